"""What is kept of one system's scores: its decisions, and the ranks and error rates that need the scores themselves."""

import numpy as np

from benchmark.analysis.detection import FALSE_ACCEPTS, Detection, detect
from benchmark.arrays import Arrays, Bools, Floats, Ints

UNSCORED = -1


def summarise(scores: Floats, truth: Ints, primary: Bools, environment: Ints) -> Arrays:
    """From (trials, speakers) raw scores; a row of NaN was not scored.

    `decisions` and `ranks` are those of `decide`. The rest is on the `primary` trials: `eers` and
    `costs` have a row for each value of (trials,) `environment`, and then one for all together.
    """
    decisions, ranks = decide(scores, truth)
    count = int(environment.max()) + 1
    found = [_detect(scores, truth, primary & (environment == index)) for index in range(count)]
    found.append(_detect(scores, truth, primary) if count > 1 else found[0])
    return {"decisions": decisions, "ranks": ranks, "det": found[-1].det, **_stack(found)}


def decide(scores: Floats, truth: Ints) -> tuple[Ints, Ints]:
    """(trials,) the best speaker, and the true one's rank. A tie goes to the earlier speaker."""
    own, scored = np.take_along_axis(scores, truth[:, None].astype(np.int64), 1), ~np.isnan(scores[:, 0])
    ahead, level = scores > own, scores == own
    if np.count_nonzero(level) > scored.sum():
        ahead |= level & (np.arange(scores.shape[1], dtype=truth.dtype) < truth[:, None])
    decisions, ranks = scores.argmax(1).astype(np.int16), 1 + np.einsum("ts->t", ahead, dtype=np.int16)
    return np.where(scored, decisions, UNSCORED), np.where(scored, ranks, UNSCORED)


def verify_cells(scores: Floats, truth: Ints, cells: dict[tuple[int, int, int], Bools]) -> Arrays:
    """`eers` and `costs` of each (environment, condition, duration), from its (trials,) selection."""
    return {"cells": np.array(list(cells)), **_stack([_detect(scores, truth, chosen) for chosen in cells.values()])}


def _detect(scores: Floats, truth: Ints, chosen: Bools) -> Detection:
    if len(rows := np.flatnonzero(chosen & ~np.isnan(scores[:, 0]))):
        return detect(scores[rows], truth[rows])
    return Detection(np.nan, np.nan, np.nan, np.full(scores.shape[1], np.nan), np.nan * FALSE_ACCEPTS)


def _stack(found: list[Detection]) -> Arrays:
    """`eers` is (cells, 1 + speakers): the EER, then its pseudo-values. `costs` is (cells, 2): minDCF and Cllr."""
    eers = np.array([[each.eer, *each.eer_values] for each in found])
    return {"eers": eers, "costs": np.array([(each.min_dcf, each.cllr) for each in found])}


def in_smaller_gallery(ranks: Ints, n_speakers: int, size: int) -> Floats:
    """(trials,) the chance of a right decision among `size` speakers drawn at random, the true one among them."""
    behind, drawn = n_speakers - np.arange(1, n_speakers + 1)[:, None], np.arange(size - 1)
    chances = (np.maximum(behind - drawn, 0) / (n_speakers - 1 - drawn)).prod(1)  # that every rival drawn ranks lower
    return np.append(0, chances)[np.maximum(ranks, 0)]
