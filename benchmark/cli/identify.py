"""`speakerbench identify`."""

import argparse
import json
import sys
from pathlib import Path

from benchmark.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gallery", help="a folder made by `speakerbench enrol`")
    parser.add_argument("files", nargs="+", metavar="FILE", help="recordings, each of one speaker, or folders of them")
    parser.add_argument("--top", type=int, default=3, metavar="N", help="candidates to show (default: 3)")
    parser.add_argument(
        "--threshold", type=float, metavar="X", help="instead of the gallery's own; --threshold=-inf never says unknown"
    )
    parser.add_argument(
        "--protocol", metavar="FILE", help="the protocol that names the system's plug-ins, if it has any"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object per file")


def main(options: argparse.Namespace) -> int:
    """A file that cannot be used is named, and the others are still identified."""
    from benchmark.gallery.gallery import Gallery

    gallery, status = Gallery.load(options.gallery, options.protocol), 0
    gallery.scores([])  # a gallery that cannot identify says so once
    for file in (file for given in options.files for file in _recordings(given)):
        try:
            row = gallery.identify(file, options.top, options.threshold).to_dict("records")[0]
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            status = 2
            continue
        places = [name.removeprefix("candidate_") for name in row if name.startswith("candidate_")]
        first, *others = (f"{row[f'candidate_{place}']} ({row[f'confidence_{place}']:.2f})" for place in places)
        answer, rest = (first, others) if row["known"] else (row["speaker"], [first, *others])
        tail = f"; {'then' if row['known'] else 'nearest'} {', '.join(rest)}" if rest else ""
        print(json.dumps(row, ensure_ascii=False) if options.json else f"{file}: {answer}{tail}")
    return status


def _recordings(given: str) -> list[str]:
    from benchmark.corpora.files import walk

    if not Path(given).is_dir():
        return [given]
    return [str(Path(given, file.clip)) for file in walk(Path(given)) if not file.is_hidden] or [given]
