"""`speakerbench cache`."""

import argparse
from collections import Counter
from pathlib import Path

from benchmark.cli.options import add_settings, read_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("size", "clear"), default="size", help="default: size")
    add_settings(parser, ["cache_dir"])


def main(options: argparse.Namespace) -> int:
    from benchmark.runtime.cache import Cache

    cache = Cache(read_settings(options).cache_dir)
    sizes: Counter[str] = Counter()
    for file in list(cache.files()):
        sizes[file.kind] += file.size
        if options.action == "clear":
            Path(file.path).unlink(missing_ok=True)
    verb = "Cleared" if options.action == "clear" else "The cache holds"
    print(f"{verb} {sizes.total() / 1e6:,.1f} MB in {cache.folder}")
    for kind, size in sizes.most_common():
        print(f"  {kind:<10}{size / 1e6:>10,.1f} MB")
    return 0
