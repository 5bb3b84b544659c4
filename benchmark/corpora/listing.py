"""A manifest CSV as a Manifest."""

import csv
from pathlib import Path

from benchmark.corpora.manifest import Clip, Manifest, clip_table


def read_listing(file: Path) -> Manifest:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    clips = [
        Clip(
            row["path"], "file", str(file.absolute().parent / row["path"]), *(row.get(c, "") for c in Clip._fields[3:])
        )
        for row in rows
    ]
    return Manifest(file.stem, clip_table(clips))
