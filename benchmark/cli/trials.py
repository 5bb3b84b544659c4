"""`speakerbench trials`."""

import argparse

from benchmark.cli.options import add_settings, read_settings
from benchmark.errors import InputError

_SHAPING = ("protocol", "corpus", "speakers", "folds", "seed", "split", "gallery", "jobs", "data_dir", "cache_dir")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, _SHAPING)
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder for enrolment.csv and trials.csv")


def main(options: argparse.Namespace) -> int:
    from rich.console import Console

    from benchmark.pipeline.exchange import export_trials

    settings = read_settings(options)
    if settings.out is None or (settings.out.exists() and (settings.out.is_file() or any(settings.out.iterdir()))):
        raise InputError(f"--out {options.out} is not an empty folder. Name a new one.")
    count = export_trials(settings, settings.out, Console(stderr=True))
    print(
        f"Wrote {count:,} trials to {settings.out}. Score each against every speaker of its fold and environment, as "
        "rows of `trial_id,speaker,score`, then add `--scores FILE` to `speakerbench run` with the same options."
    )
    return 0
