"""Listeners beside the systems, on the very same clips."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark.analysis.intervals import sia_interval
from benchmark.analysis.kappa import cohen_kappa
from benchmark.errors import InputError
from benchmark.listening.answers import read_answers
from benchmark.listening.export import KEY
from benchmark.tables import read_table

ALL = "(all)"  # in place of a condition
PANEL = "all listeners"


@dataclass(frozen=True)
class Scores:
    about: dict[str, Any]  # test.json, with n_clips and n_speakers
    table: pd.DataFrame  # a row for each listener or system, in each condition and in ALL
    problems: dict[str, list[str]]  # by listener


def score_sheets(test: Path, sheets: list[Path]) -> Scores:
    """An item without a usable answer counts as wrong, so that everyone is scored on the same clips."""
    key = next((folder for folder in (test / KEY, test) if (folder / "test.json").is_file()), None)
    if key is None:
        raise InputError(f"{test} holds no key. Name the --out folder of `speakerbench listening export` first.")
    try:
        about = json.loads((key / "test.json").read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{key / 'test.json'} cannot be read: {error}. Export again with the same options.") from error
    items, references, decisions = (read_table(key / f"{name}.csv") for name in ("items", "references", "decisions"))
    speakers = dict(zip(references["label"], references["speaker"], strict=True))

    raters: dict[tuple[str, str, str], pd.DataFrame] = {}
    problems = {}
    for name, sheet in _names(sheets).items():
        labels, problems[name] = read_answers(sheet, list(items["item"]), speakers)
        raters["listener", name, ""] = items.assign(identified_as=items["item"].map(labels).map(speakers))
    if len(sheets) > 1:
        raters["panel", PANEL, ""] = pd.concat(raters.values())
    for (system, cms), own in decisions.groupby(["system", "cms"], sort=False):
        if (own["identified_as"] != "").any():  # imported scores may leave the clips out
            raters["system", system, cms] = items.merge(own, "left", "clip")

    gallery = pd.Index(speakers.values())
    rows = [
        dict(zip(("kind", "name", "cms"), rater, strict=True), condition=condition, **_figures(part, gallery))
        for rater, answers in raters.items()
        for condition, part in ((ALL, answers), *answers.groupby("condition"))
    ]
    return Scores(about | {"n_clips": len(items), "n_speakers": len(gallery)}, pd.DataFrame(rows), problems)


def _names(sheets: list[Path]) -> dict[str, Path]:
    """A listener is named after the file, or after its whole path where two files have one name."""
    if len({sheet.resolve() for sheet in sheets}) < len(sheets):
        raise InputError("One sheet is named twice. Name each once.")
    stems = [sheet.stem for sheet in sheets]
    return {sheet.stem if stems.count(sheet.stem) == 1 else sheet.as_posix(): sheet for sheet in sheets}


def _figures(answers: pd.DataFrame, gallery: pd.Index) -> dict[str, Any]:
    truth, said = gallery.get_indexer(answers["speaker"]), gallery.get_indexer(answers["identified_as"])
    by_speaker = answers.assign(right=100.0 * (truth == said)).groupby("speaker")
    sia, low, high = sia_interval(by_speaker["right"].mean().to_numpy(), by_speaker["clip"].nunique().to_numpy(float))
    kappa = cohen_kappa(np.where(said < 0, len(gallery), said), truth, truth, len(gallery) + 1)
    return {
        "sia": float(sia),
        "ci_low": float(low),
        "ci_high": float(high),
        "kappa": kappa["kappa"],
        "kappa_low": kappa["ci_low"],
        "kappa_high": kappa["ci_high"],
        "band": kappa["band"],
        "n_answers": len(answers),
        "n_unusable": int((said < 0).sum()),
    }
