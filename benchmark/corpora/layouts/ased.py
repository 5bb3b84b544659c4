"""ASED, the Amharic Speech Emotion Dataset: Retta, Almekhlafi, Sutcliffe, Mhamed, Ali and Feng (2022).

65 speakers in five emotions: 2,474 clips at 16 kHz, those that judges accepted. `05Angry/a5-03-01-02-50.wav` is
emotion, sentence, repetition, sex and speaker. Two sentences are common to all emotions, and each emotion has five of
its own. The makers do not say which numbers those are; the counts of clips show 01 and 02 to be the common ones.
"""

import re

from benchmark.corpora.layouts.base import Labels, Layout

_EMOTIONS = {"n1": "neutral", "f2": "fear", "h3": "happiness", "s4": "sadness", "a5": "anger"}
_COMMON = ("01", "02")


def _label(match: re.Match[str]) -> Labels:
    emotion, sentence, repetition, sex, speaker = match.groups()
    condition = _EMOTIONS[emotion]
    text = sentence if sentence in _COMMON else f"{condition}-{sentence}"
    return Labels(speaker, condition, "female" if sex == "01" else "male", text, repetition)


LAYOUT = Layout(
    name="ased",
    example="a5-03-01-02-50.wav",
    pattern=re.compile(rf"({'|'.join(_EMOTIONS)})-(0[1-7])-(\d\d)-(0[12])-(\d\d)"),
    label=_label,
)
