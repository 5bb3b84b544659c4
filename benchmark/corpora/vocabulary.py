"""The words that people use for columns, conditions, sexes and roles, and the one word that a Manifest uses."""

import re


def _synonyms(**words: str) -> dict[str, str]:
    """From each word and each of its synonyms to the word."""
    return {synonym: word for word, synonyms in words.items() for synonym in (word, *synonyms.split())}


HEADERS = _synonyms(
    path="file filename filepath audio audiofile audiopath audiofilepath wav wavfile wavpath recording clip",
    speaker="speakerid speakername spk spkid talker talkerid actor actorid subject subjectid participant participantid",
    condition="emotion style speakingstyle mode",
    sex="gender",
    text="sentence sentenceid textid prompt transcript transcription",
    take="repetition rep",
    session="sessionid",
    role="split set subset partition",
)
CONDITIONS = _synonyms(
    neutral="neu normal regular modal",
    anger="ang angry",
    disgust="dis disgusted",
    fear="fea fearful afraid scared",
    happiness="hap happy joy",
    sadness="sad",
    whisper="whsp whispered whispering",
    surprise="surprised",
    boredom="bored",
    calm="",
)
SEXES = _synonyms(female="f w woman fem girl", male="m man boy") | dict.fromkeys(
    ("u", "x", "o", "other", "diverse", "nonbinary", "nb", "undisclosed", "prefernottosay"), ""
)
ROLES = _synonyms(
    enrol="enroll enrolment enrollment train training gallery",
    test="testing probe eval evaluation",
    background="ubm world bg",
)

# What people and programs write in an optional cell that they cannot fill. A speaker may well be called NA.
PLACEHOLDERS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "-", "--", "–", "—", "?"})

RESERVED_CONDITION = "average"  # the results use it for the mean over conditions


def squash(word: str) -> str:
    """`Speaker ID`, `speaker_id` and `speakerId` alike as `speakerid`."""
    return re.sub(r"[\W_]+", "", word.casefold())


def condition_name(word: str) -> str:
    """The usual name of a known condition, and any other in lower case with hyphens for spaces."""
    name = "-".join(word.casefold().split())
    return CONDITIONS.get(name.rstrip(".!"), name)
