"""Whole commands, timed from the shell's side, each in a folder and with a cache of its own."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark.errors import RunFailed
from benchmark.results import Results


def command_rows(corpus: str, data_dir: Path) -> Iterator[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("MLFLOW_")}
        environment["MLFLOW_TRACKING_URI"] = f"sqlite:///{folder}/mlflow.db"

        def run(name: str, cache: str, *options: str) -> tuple[float, float]:
            """Seconds, and the best SIA."""
            places = [
                "--corpus",
                corpus,
                "--data-dir",
                data_dir,
                "--cache-dir",
                Path(folder, cache),
                "--out",
                Path(folder, "out", name),
            ]
            command = [sys.executable, "-m", "benchmark", "run", *options, *map(str, places)]
            start = time.perf_counter()
            done = subprocess.run(command, env=environment, capture_output=True, text=True, cwd=folder)
            if done.returncode:
                raise RunFailed(f"`speakerbench run {' '.join(options)}` failed: {done.stderr[-2000:]}")
            return time.perf_counter() - start, Results.load(Path(folder, "out", name)).ranking["sia"].max()

        def row(
            stage: str, peer: str, ours: tuple[float, float], theirs: tuple[float, float], tolerance: float
        ) -> dict[str, Any]:
            gap = theirs[1] - ours[1]
            times = {"seconds": ours[0], "peer_seconds": theirs[0], "ratio": theirs[0] / ours[0]}
            verdict = {
                "difference": gap,
                "measure": "SIA below the peer's, in points",
                "agrees": "yes" if gap <= tolerance else "NO",
            }
            return {"stage": stage, "peer": peer, **times, **verdict}

        hmm = ("--protocol", "unbiased", "--systems", "lfpc-hmm")
        run("warm-up", "warm-up", *hmm, "--speakers", "2", "--folds", "1")  # compiles, and makes the store
        ours, theirs = run("hmm", "hmm", *hmm), run("hmmlearn", "hmmlearn", *hmm[:-1], "lfpc-hmmlearn")
        yield row("unbiased, lfpc-hmm, cold cache", "lfpc-hmmlearn", ours, theirs, 0.5)

        grid = ("--protocol", "emotional")
        cold = run("cold", "grid", *grid, "--jobs", "2")
        yield row("emotional, full grid, repeated", "cold cache", run("again", "grid", *grid, "--jobs", "2"), cold, 0)
        yield row(
            "emotional, full grid, two workers", "one worker", cold, run("single", "single", *grid, "--jobs", "1"), 0
        )
