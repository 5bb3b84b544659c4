"""A manifest file as rows of tidy cells, however a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from benchmark.corpora.files import EXTENSIONS
from benchmark.corpora.vocabulary import HEADERS, squash
from benchmark.errors import InputError
from benchmark.limits import MAX_MANIFEST_ROWS

REQUIRED = ("path", "speaker", "condition")

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50  # rows
_MAX_ROW_BYTES = 1_000  # on average, in a file of the most rows allowed
# Left to choose among all code pages, charset-normalizer takes a short Western manifest for a Central European one.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]
_FORMULA_GUARD = re.compile(r"""^'(?=[-=+@])|^="(.*)"$""")  # '-x and ="007" keep a spreadsheet's hands off a value
_LISTED_FILE = re.compile(rf"[\r\n].*\.(?:{'|'.join(sorted(EXTENSIONS))})\b", re.IGNORECASE)  # on a cell's later line
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u202a\u202c"))  # not the joiners: Devanagari needs them


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # by the Manifest's name for the column


class Sheet(NamedTuple):
    rows: list[Row]
    notes: list[str]


def read_sheet(file: Path) -> Sheet:
    """The rows below the header, without the empty ones, in the columns that a Manifest knows."""
    text, encoding = _text(file)
    text = text.rstrip(f"{_DELIMITERS}\r\n ")  # a spreadsheet may save its every empty row
    if max(text.count("\n"), text.count("\r")) > MAX_MANIFEST_ROWS:
        raise InputError(f"{file} has more than {MAX_MANIFEST_ROWS:,} rows, which is the limit. List fewer clips.")
    delimiter, start, header = _find_header(file, text)
    columns = _columns(file, start, header)
    rows = [
        Row(number, {name: cells[at] if at < len(cells) else "" for name, at in columns.items()})
        for number, cells in _body(file, text, delimiter, start, header)
    ]
    if not rows:
        raise InputError(f"{file} has a header and no rows. Add a row for each recording.")
    notes = []
    if ignored := [name for at, name in enumerate(header) if name and at not in columns.values()]:
        notes.append(f"Columns of {file.name} that are not used: {', '.join(ignored)}.")
    if not encoding.startswith(("utf", "ascii")):
        notes.append(f"{file.name} was read as {encoding}. If names look wrong, save it as CSV UTF-8.")
    return Sheet(rows, notes)


def _text(file: Path) -> tuple[str, str]:
    try:
        if file.stat().st_size > MAX_MANIFEST_ROWS * _MAX_ROW_BYTES:
            raise InputError(f"{file} is too large to be a manifest of at most {MAX_MANIFEST_ROWS:,} rows.")
        match = charset_normalizer.from_bytes(file.read_bytes(), cp_isolation=_ENCODINGS).best()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    if match is None:
        raise InputError(f"{file} is not text in a known encoding. Save the manifest as CSV UTF-8.")
    return str(match), match.encoding


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return enumerate(([_tidy(cell) for cell in cells] for cells in reader), 1)


def _body(file: Path, text: str, delimiter: str, number: int, header: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The rows of data below row `number`. A stray quote, which would swallow the rows after it, is refused."""
    records = islice(_records(text, delimiter), number, None)
    unclosed = "a double quote opens a value and is not closed. Close it or remove it."
    try:
        for number, cells in records:
            if any(_LISTED_FILE.search(cell) for cell in cells):
                raise InputError(f"{file}, row {number}: {unclosed}")
            if any(cells[len(header) :]):
                raise InputError(
                    f"{file}, row {number}: {len(cells)} values under {len(header)} headings, the last "
                    f"{cells[-1]!r}. Put a value that contains {delimiter!r} in double quotes."
                )
            is_comment = any(cells) and cells[0].startswith("#") and not any(cells[1:])
            if any(cells) and cells != header and not is_comment:
                yield number, cells
    except csv.Error as error:  # a value grew past the csv module's limit
        raise InputError(f"{file}, row {number + 1}: {unclosed}") from error


def _tidy(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
    return _FORMULA_GUARD.sub(r"\1", cell.strip()).strip()


def _find_header(file: Path, text: str) -> tuple[str, int, list[str]]:
    """The delimiter, number and cells of the first row that names the most of the required columns."""

    def missing(cells: list[str]) -> list[str]:
        named = {HEADERS.get(squash(cell)) for cell in cells}
        return [name for name in REQUIRED if name not in named]

    top = text[:100_000]
    candidates = [
        (delimiter, number, cells)
        for delimiter in _DELIMITERS
        for number, cells in islice(_records(top, delimiter), _HEADER_WITHIN)
        if any(cells)
    ]
    if not candidates:
        raise InputError(f"{file} is empty. A manifest starts with the header {','.join(REQUIRED)}.")
    delimiter, number, cells = min(candidates, key=lambda found: (len(missing(found[2])), found[1]))
    if absent := missing(cells):
        raise InputError(
            f"{file} has no column named {' or '.join(map(repr, absent))}: row {number} reads "
            f"{delimiter.join(cells)[:200]!r}. A manifest needs a header row with {', '.join(REQUIRED)}."
        )
    return delimiter, number, cells


def _columns(file: Path, number: int, header: list[str]) -> dict[str, int]:
    """Where each known column is. Its own name wins over a synonym."""
    words = [squash(cell) for cell in header]
    columns = {}
    for name in dict.fromkeys(HEADERS[word] for word in words if word in HEADERS):
        places = [at for at, word in enumerate(words) if word == name]
        places = places or [at for at, word in enumerate(words) if HEADERS.get(word) == name]
        if len(places) > 1:
            raise InputError(
                f"{file}, row {number}: {' and '.join(repr(header[at]) for at in places)} could each be the {name} "
                f"column. Name exactly one of them {name!r}."
            )
        columns[name] = places[0]
    return columns
