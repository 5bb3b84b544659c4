"""wTIMIT, whispered TIMIT: Lim (2010), University of Illinois; given on request. It is not the LDC's wideband WTIMIT.

48 speakers from Singapore and the United States read TIMIT's sentences normally and in whisper, at 44.1 kHz.
`TRAIN/normal/US/116/s116u180n.WAV` is speaker, sentence, and n or w. The corpus's own TRAIN and TEST split is ignored.
The names do not give a speaker's sex.
"""

import re

from benchmark.corpora.layouts.base import Labels, Layout


def _label(match: re.Match[str]) -> Labels:
    speaker, sentence, style = match.groups()
    return Labels(speaker, "whisper" if style == "w" else "neutral", text=sentence)


LAYOUT = Layout(
    name="wtimit",
    example="s116u180n.WAV",
    pattern=re.compile(r"s(\d{3})(u\d{3})([nw])"),
    label=_label,
)
