"""CHAINS, CHAracterizing INdividual Speakers: Cummins, Grimaldi, Leonard and Simko (2006); LDC2008S09.

36 speakers at 44.1 kHz. `whsp/frf01/frf01_s01_whsp.wav` is speaker (whose third letter is the sex), item (sentences
s01 to s33, fables f01 to f04) and style. Solo reading is from the first session, and whisper from the second, about two
months later. The other four styles are not used.
"""

import re

from benchmark.corpora.layouts.base import Labels, Layout, Unused

_STYLES = {"solo": ("neutral", "1"), "whsp": ("whisper", "2")}  # condition and session


def _label(match: re.Match[str]) -> Labels | Unused:
    if match["style"] not in _STYLES:
        return Unused("fast, retold, synchronous and imitated speech")
    condition, session = _STYLES[match["style"]]
    sex = "female" if match["sex"] == "f" else "male"
    return Labels(match["speaker"], condition, sex, match["item"], session=session)


LAYOUT = Layout(
    name="chains",
    example="frf01_s01_whsp.wav",
    pattern=re.compile(
        r"(?P<speaker>[a-z]{2}(?P<sex>[fm])\d\d)_"
        r"(?:(?P<item>[sf]\d\d)_(?P<style>solo|whsp)|\w*(?:fast|retell|sync|rsi)\w*)"
    ),
    label=_label,
)
