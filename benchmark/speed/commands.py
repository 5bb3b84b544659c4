"""Whole commands, timed from the shell's side. Each starts with no cache, no compiled kernel and no MLflow store."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmark.errors import InputError, RunFailed, unknown
from benchmark.features.encoder_cards import DEFAULT, encoder_file, split_source
from benchmark.features.speechbrain_export import HYPERPARAMS
from benchmark.protocol.frozen import read_task
from benchmark.resources import PACKAGE
from benchmark.results import Results
from benchmark.runtime.cache import Cache
from benchmark.settings import Settings
from benchmark.speed import script
from benchmark.studies.plan import StudyRun
from benchmark.studies.suite import plan_suite
from benchmark.systems.encoders import locate

_GRID_SPREAD, _SYSTEM_SPREAD = 1.0, 3.0  # points by which another seed or front end may lower the SIA
_LARGE = """extends: emotional
corpora:
  simulated:
    split: {by: sentence, enrol_share: 0.4}
    simulation:
      {speakers: 51, conditions: [neutral, anger, disgust, fear, happiness, sadness], sentences: 13, seconds: 1.6}
systems:
  both: {members: [mfcc-gmm, lfcc-embedding], rule: sum, weights: tuned}
"""


class _Timed(NamedTuple):
    seconds: float
    sia: pd.Series  # first by duration, and then by system or task
    megabytes: float = np.nan  # of the cache


def version_rows(other: Path, settings: Settings, only: list[str]) -> Iterator[dict[str, Any]]:
    """Beside the checkout of another version."""
    for checkout in (checkouts := (PACKAGE.parent, other.absolute())):
        if not (checkout / "MLproject").is_file():
            raise InputError(f"--against compares two clones of speakerbench, and {checkout} has no MLproject.")
        compileall.compile_dir(checkout / "benchmark", quiet=1)  # as installing does
    for name, options in _commands(settings, only).items():
        stages, sides = [name, f"{name}, repeated"][: 1 + (name == "emodb")], []
        for checkout in checkouts:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "large.yaml").write_text(_LARGE)
                sides.append([_run(Path(folder), checkout, name == "readme", options) for _ in stages])
        spread = 0.5 if name == "encoder" else _SYSTEM_SPREAD if "systems" in options else _GRID_SPREAD
        yield from (_row(stage, other.name, a, b, spread) for stage, a, b in zip(stages, *sides, strict=True))


def _commands(settings: Settings, only: list[str]) -> dict[str, dict[str, Any]]:
    data_dir = settings.data_dir.absolute()
    crema_d, emodb = ({"corpus": f"{name}:{data_dir / name}"} for name in ("crema-d", "emodb"))
    large = {"protocol": "large.yaml", "corpus": "simulated", "speakers": settings.speakers or 2_000}
    commands: dict[str, dict[str, Any]] = {
        "readme": {"protocol": "whisper"},
        "crema-d": crema_d,
        "emodb": emodb | {"systems": "mfcc-gmm"},
        "encoder": crema_d | {"systems": "encoder-cosine", "encoder": encoder_file(DEFAULT, data_dir)},
        "large": large | {"systems": "mfcc-gmm,lfcc-embedding,both"},
    }
    for name in set(only) - commands.keys():
        raise unknown("command in --only:", name, commands)
    names = only or ["readme", "crema-d", "emodb", *["encoder"] * encoder_file(DEFAULT, data_dir).is_file()]
    for corpus, is_file, _ in (commands[name].get("corpus", "").partition(":") for name in names):
        if is_file and not (data_dir / corpus).is_dir():
            raise InputError(f"{data_dir} lacks {corpus}. Get it with `speakerbench corpus download {corpus}`.")
    if "encoder" in names:
        locate(DEFAULT, data_dir)
    return {name: commands[name] for name in names}


def suite_rows(settings: Settings, tasks: str) -> Iterator[dict[str, Any]]:
    """The suite with each encoder beside `script.py`, and then `ensemble` beside all that its encoders took."""
    encoders, data_dir, firsts = settings.encoder or (DEFAULT,), settings.data_dir.absolute(), []
    runs = plan_suite(tasks, encoder=encoders, data_dir=data_dir).runs
    if not (runs := [run for run in runs if set(run.plan.design.folds.clips["source"]) == {"file"}]):
        raise InputError("A script reads files, and these tasks' speech is simulated. Name others with --tasks.")
    sources = {text: locate(split_source(text)[1], data_dir) for text in encoders}
    options = {"tasks": ",".join(run.corpus for run in runs), "data_dir": data_dir}
    with tempfile.TemporaryDirectory() as folder:
        (listed := Path(folder, "tasks.json")).write_text(json.dumps(list(map(_for_script, runs))))
        for text, file in sources.items():
            source = Path(split_source(text)[1]).absolute()
            toolkit, model = ("speechbrain", source) if (source / HYPERPARAMS).is_file() else ("sherpa_onnx", file)
            firsts.append(ours := _suite(Path(folder), options | {"encoder": file}))
            if not find_spec(toolkit):
                yield {"stage": f"suite, {source.name}", "peer": toolkit, "agrees": "not installed"}
                continue
            seconds, printed = _timed(Path(folder), ["-P", script.__file__, toolkit, str(model), str(listed)])
            theirs = _Timed(seconds, _per_clip(pd.Series(printed.split(), [run.corpus for run in runs], float)))
            yield _row(f"suite, {source.name}", f"{toolkit} script", ours, theirs, _SYSTEM_SPREAD)
        both = _suite(Path(folder), options | {"encoder": ",".join(sources.values()), "systems": "ensemble"})
        before = _Timed(sum(each.seconds for each in firsts), firsts[0].sia)
        yield _row("suite, ensemble afterwards", "its encoders' runs", both, before, _SYSTEM_SPREAD)


def _for_script(run: StudyRun) -> dict[str, Any]:
    folds = run.plan.design.folds
    sides = np.stack([folds.enrol, folds.test], 1)
    clips = folds.clips[used := sides.any((0, 1))]
    columns = {f"{name}s": clips[name].tolist() for name in ("path", "speaker", "condition")}
    return columns | {"folds": sides[..., used].tolist(), "ranked": read_task(run.corpus).ranked}


def _run(folder: Path, checkout: Path, launched: bool, options: dict[str, Any]) -> _Timed:
    """`speakerbench run`, or if `launched`, `mlflow run`. As the data folder, `folder` has no encoder and no corpus."""
    options = options | {"data_dir": folder, "cache_dir": folder / "cache", "out": tempfile.mkdtemp(dir=folder)}
    launch = ["mlflow", "run", str(checkout), "--env-manager=local", *(f"-P{k}={v}" for k, v in options.items())]
    seconds, _ = _timed(folder, ["-m", *(launch if launched else ["benchmark", "run", *_flags(options)])], checkout)
    cells = Results.load(options["out"]).sia.query("sex == 'all' and condition != 'average'")
    megabytes = sum(file.size for file in Cache(folder / "cache").files()) / 1e6
    return _Timed(seconds, cells.groupby(["duration", "system", "cms"])["sia"].mean(), megabytes)


def _suite(folder: Path, options: dict[str, Any]) -> _Timed:
    options = options | {"cache_dir": folder / "cache", "out": tempfile.mkdtemp(dir=folder)}
    seconds, _ = _timed(folder, ["-m", "benchmark", "suite", *_flags(options)])
    return _Timed(seconds, _per_clip(pd.read_csv(Path(options["out"], "suite.csv"), index_col="task")["sia"]))


def _per_clip(sia: pd.Series) -> pd.Series:
    return pd.concat({"clip": sia.rename_axis("task")})


def _flags(options: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def _timed(folder: Path, arguments: list[str], checkout: Path = PACKAGE.parent) -> tuple[float, str]:
    """The seconds and the output of Python with those arguments. The store and the kernels are in `folder`."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MLFLOW_")} | {
        "MLFLOW_TRACKING_URI": f"sqlite:///{folder}/mlflow.db",
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "NUMBA_CACHE_DIR": str(folder / "kernels"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}",
        "PYTHONPATH": str(checkout),
    }
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True, cwd=folder)
    if done.returncode:
        raise RunFailed(f"`{' '.join(arguments)}` failed: {done.stderr[-2000:]}")
    return time.perf_counter() - start, done.stdout


def _row(stage: str, peer: str, ours: _Timed, theirs: _Timed, tolerance: float) -> dict[str, Any]:
    gap = (theirs.sia - ours.sia).groupby(level=0).mean().max()
    times = {"seconds": ours.seconds, "peer_seconds": theirs.seconds, "ratio": theirs.seconds / ours.seconds}
    sizes = {"cache_mb": ours.megabytes, "peer_cache_mb": theirs.megabytes}
    verdict = {
        "measure": "mean SIA below the peer's, at the worst duration",
        "agrees": "yes" if gap <= tolerance else "NO",
    }
    return {"stage": stage, "peer": peer, **times, **sizes, "difference": gap, **verdict}
