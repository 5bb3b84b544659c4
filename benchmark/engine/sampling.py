"""The sample of a run with too many scores to hold: a Task of its own, for all that needs whole tables."""

from dataclasses import replace

import numpy as np

from benchmark.arrays import Ints
from benchmark.engine.task import Task
from benchmark.protocol.trials import Selection

HELD_SCORES = 30_000_000  # trials × speakers of one table; a sample has half as many


def sampled(task: Task, most: int | None = None) -> Task:
    """`task` itself if a table has at `most` so many scores, or if scores were imported, which are held already.

    Otherwise its trials are drawn at random, half of them from the primary cell, or all of that if it is smaller.
    """
    most = most or HELD_SCORES
    if len(task.trials) * len(task.gallery) <= most or task.imported:
        return task
    room = most // 2 // len(task.gallery)
    order = np.random.default_rng(task.trainer.seed).permutation(len(task.trials))
    primary, others = order[task.primary[order]], order[~task.primary[order]]
    primary = primary[: max(room // 2, room - len(others))]
    rows = np.sort(np.concatenate([primary, others[: room - len(primary)]]))
    cells, spans, bounds = task.trials.cells[:, rows], task.trials.spans[rows], rows.searchsorted(task.trials.bounds)
    trials = replace(task.trials, cells=cells, spans=spans, bounds=bounds)
    trials = replace(trials, used=np.minimum(trials.used, np.maximum(trials.count().sum(0), 1).astype(int)))
    splits = [
        split._replace(
            test=tuple(_heard(each, trials.spans[trials.rows(index, s)]) for s, each in enumerate(split.test))
        )
        for index, split in enumerate(task.splits)
    ]
    return replace(task, splits=splits, trials=trials, primary=task.primary[rows])


def _heard(tested: Selection, spans: Ints) -> Selection:
    """The clips that the (trials, 2) `spans` touch. The spans are moved, in place, to where those clips now lie."""
    stops = np.cumsum(tested.lengths)
    heard = ((spans[:, :1] < stops) & (spans[:, 1:] > stops - tested.lengths)).any(0)
    spans -= np.cumsum(tested.lengths * ~heard)[stops.searchsorted(spans[:, 0], "right")][:, None].astype(spans.dtype)
    return Selection(tested.clips[heard], tested.lengths[heard])


def sample_notes(task: Task, sample: Task) -> list[str]:
    return [
        f"SIA and ranks are of all {len(task.trials):,} trials. Their scores are too many to hold, so tuning, error "
        f"rates, the audit, the open set and the kept scores take {len(sample.trials):,} of them, drawn at random."
    ] * (sample is not task)
