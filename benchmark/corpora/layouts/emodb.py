"""EmoDB, the Berlin Database of Emotional Speech: Burkhardt, Paeschke, Rolfes, Sendlmeier and Weiss (2005).

10 actors say 10 German sentences in seven emotions: 535 clips at 16 kHz, those that listeners recognised.
`wav/03a01Fa.wav` is speaker, sentence, emotion (by its German initial) and take.
"""

import re

from benchmark.corpora.layouts.base import Labels, Layout

_EMOTIONS = {
    "w": "anger",
    "l": "boredom",
    "e": "disgust",
    "a": "fear",
    "f": "happiness",
    "t": "sadness",
    "n": "neutral",
}
_SEXES = dict.fromkeys(("03", "10", "11", "12", "15"), "male") | dict.fromkeys(("08", "09", "13", "14", "16"), "female")


def _label(match: re.Match[str]) -> Labels:
    speaker, sentence, emotion, take = match.groups()
    return Labels(speaker, _EMOTIONS[emotion], _SEXES.get(speaker, ""), sentence, take)


LAYOUT = Layout(
    name="emodb",
    example="03a01Fa.wav",
    pattern=re.compile(rf"(\d\d)([ab]\d\d)([{''.join(_EMOTIONS)}])([a-z])"),
    label=_label,
)
