"""`speakerbench speed`."""

import argparse
import os
from pathlib import Path
from typing import Any

from benchmark.cli.options import add_settings, read_settings
from benchmark.errors import InputError
from benchmark.settings import Settings

_FORMATS = {
    "seconds": "{:.4f}",
    "peer_seconds": "{:.3f}",
    "ratio": "{:.1f}×",
    "cache_mb": "{:,.0f}",
    "peer_cache_mb": "{:,.0f}",
    "share_of_peak": "{:.0%}",
    "difference": "{:.1e}",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, ["corpus", "speakers", "seed", "encoder", "data_dir"])
    parser.add_argument(
        "--rounds", type=int, default=3, metavar="N", help="each time is the best of this many (default: 3)"
    )
    parser.add_argument(
        "--commands", action="store_true", help="also time the suite with each encoder, beside a script for its toolkit"
    )
    parser.add_argument("--tasks", default="", metavar="A,B", help="the suite's, for --commands (default: all present)")
    parser.add_argument(
        "--against", type=Path, metavar="CLONE", help="time whole commands beside this other version, and no stages"
    )
    parser.add_argument(
        "--only",
        metavar="A,B",
        help="for --against: any of readme, crema-d, emodb, encoder and large (default: all but large)",
    )
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the table to this new file")


def main(options: argparse.Namespace) -> int:
    """Exits with 1 if any output disagrees with a peer's."""
    if options.csv and (options.csv.exists() or not options.csv.parent.is_dir()):
        raise InputError(f"--csv {options.csv} must be a new file in a folder that exists.")
    if (options.only and not options.against) or (options.tasks and not options.commands):
        raise InputError("--only goes with --against, and --tasks with --commands.")
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # before NumPy loads: both sides get the best BLAS kernels
        os.environ.pop(name, None)

    import pandas as pd

    from benchmark.speed.commands import suite_rows, version_rows
    from benchmark.studies.suite import listed_names
    from benchmark.tables import write_table

    settings = read_settings(options)
    rows = (
        list(version_rows(options.against, settings, listed_names(options.only)))
        if options.against
        else _stage_rows(settings, options.rounds)
    )
    if options.commands:
        rows += suite_rows(settings, options.tasks)

    table = pd.DataFrame(rows, columns=["stage", "peer", *_FORMATS, "measure", "agrees"])
    formats = {name: text.format for name, text in _FORMATS.items()}
    print(table.dropna(axis=1, how="all").to_string(index=False, na_rep="", formatters=formats))
    if options.csv:
        write_table(table, options.csv)
    return int((table["agrees"] == "NO").any())


def _stage_rows(settings: Settings, rounds: int) -> list[dict[str, Any]]:
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    if cores:  # one core for all, since not every peer obeys a thread limit
        os.sched_setaffinity(0, {max(cores)})

    from threadpoolctl import threadpool_limits

    from benchmark.speed.stages import timings
    from benchmark.speed.timing import matrix_product_rate, time_side_by_side

    (corpus, stages), rows = timings(settings), []
    with threadpool_limits(1):
        peak = matrix_product_rate()
        print(f"On {corpus}, one thread. Float32 matrix products peak at {peak / 1e9:.0f} GFLOP/s.", flush=True)
        for timing in stages:
            print(f"  timing {timing.stage}", flush=True)
            rows += time_side_by_side(timing, max(rounds, 1), peak)
    if cores:
        os.sched_setaffinity(0, cores)
    return rows
