"""A listener's returned sheet, as an answer for each item and the list of what could not be used."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from benchmark.corpora.spreadsheet import Form, read_sheet
from benchmark.corpora.vocabulary import squash
from benchmark.errors import InputError

_HEADERS = dict.fromkeys(("clip", "file", "item"), "clip") | dict.fromkeys(("answer", "speaker", "label"), "answer")
_SHEET = Form("sheet of answers", ("clip", "answer"), _HEADERS, row="clip")
_LABEL = re.compile(r"(?:speaker)?\s*s?[\s-]*(\d{1,9})(?:[.,]0+|\.)?")  # S07, s7, 7, 7.0 or Speaker 7


class Answers(NamedTuple):
    labels: dict[str, str]  # by item; an item without a usable answer is absent
    problems: list[str]


def read_answers(file: Path, items: Collection[str], labels: Collection[str]) -> Answers:
    """Rows may be in any order."""
    by_name, by_number = {squash(item): item for item in items}, {int(label[1:]): label for label in labels}
    given: dict[str, set[str]] = defaultdict(set)
    listed, blank, problems = set(), [], []
    for number, cells in read_sheet(file, _SHEET).rows:
        clip, answer = cells["clip"], cells["answer"]
        if (item := by_name.get(squash(clip).removesuffix("wav"))) is None:
            problems.append(f"row {number}: {clip!r} is not a clip of this test, so its answer is not used")
            continue
        listed.add(item)
        match = _LABEL.fullmatch(unicodedata.normalize("NFKC", answer).casefold())
        if match and int(match[1]) in by_number:
            given[item].add(by_number[int(match[1])])
        elif answer:
            given[item].add("")
            problems.append(f"row {number}: {answer!r} for {item} is none of {min(labels)} to {max(labels)}")
        else:
            blank.append(item)
    if not listed:
        raise InputError(
            f"{file} names no clip of this test, whose clips are like {min(items)}. Name the folder that it came from."
        )
    if not any(map(any, given.values())):
        raise InputError(f"{file} has no usable answer. Write labels such as {min(labels)} in its column `answer`.")
    kinds = {
        "left blank": [item for item in dict.fromkeys(blank) if item not in given],
        "missing from the sheet": [item for item in items if item not in listed],
        "answered twice, differently": [item for item, answers in given.items() if len(answers) > 1],
    }
    problems += [f"{len(found)} {kind}: {', '.join(found)}" for kind, found in kinds.items() if found]
    return Answers({item: min(own) for item, own in given.items() if len(own) == 1 and min(own)}, problems)
