"""A CSV file of another toolkit's scores, as a ScoreTable."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmark.corpora.spreadsheet import Form, numbers, read_sheet, tidy
from benchmark.errors import InputError
from benchmark.limits import MAX_SCORES
from benchmark.scores.table import ScoreTable, TrialLabels

_HEADERS = {"trialid": "trial_id", "trial": "trial_id", "speaker": "speaker", "speakerid": "speaker", "score": "score"}
_SCORES = Form(
    "score file", ("trial_id", "speaker", "score"), _HEADERS, "trial and speaker", MAX_SCORES, numeric="score"
)


def read_scores(path: Path, trials: TrialLabels) -> ScoreTable:
    """From a CSV of `trial_id, speaker, score`. Durations that it leaves out are NaN."""
    if trials.cells.shape[1] * len(trials.axes.speakers) > MAX_SCORES:
        raise InputError(
            f"{path} cannot be imported: trials × speakers exceeds the limit of {MAX_SCORES:,}. Lengthen "
            "`hop_seconds`, or use fewer durations, folds or speakers."
        )
    table = read_sheet(path, _SCORES).table
    ids, speakers = pd.Index(trials.ids), pd.Index([tidy(speaker) for speaker in trials.axes.speakers])
    named = table["speaker"].astype("category")
    named = named.map(lambda name: name if name in speakers else name.removeprefix("'"))  # see write_table
    trial, speaker = ids.get_indexer(table["trial_id"]), speakers.get_indexer(named)
    with np.errstate(over="ignore"):
        values = numbers(table["score"]).to_numpy(np.float32)
    faults = {
        "trial_id": (trial < 0, "is not a trial of this run. Export the trials again, with the same options"),
        "speaker": (speaker < 0, "is not in the gallery. Use the ids of enrolment.csv"),
        "score": (~np.isfinite(values), "is not a finite number"),
    }
    for column, (bad, problem) in faults.items():
        if bad.any():
            raise InputError(
                f"{path}, row {table.index[bad.argmax()]}: {table[column].iloc[bad.argmax()]!r} {problem}."
            )
    if (twice := table.duplicated(["trial_id", "speaker"])).any():
        raise InputError(f"{path}, row {twice.idxmax()}: this trial and speaker were scored before. Keep one row.")

    scores = np.full((len(ids), len(speakers)), np.nan, np.float32)
    scores[trial, speaker] = values
    durations = trials.cells[3]
    covered = np.isin(durations, durations[trial])
    if len(gaps := np.argwhere(np.isnan(scores) & covered[:, None])):
        raise InputError(
            f"{path} lacks {len(gaps):,} scores, the first for trial {ids[gaps[0, 0]]} against {speakers[gaps[0, 1]]}. "
            "Score every trial of a duration against every speaker, or leave that duration out."
        )
    return ScoreTable(scores, trials)
