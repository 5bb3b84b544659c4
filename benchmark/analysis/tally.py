"""Each speaker's accuracy in each cell (Jawarkar et al., eq. 9), from which every statistic is computed."""

from dataclasses import dataclass

import numpy as np

from benchmark.arrays import Bools, Floats
from benchmark.protocol.schema import AVERAGE, CLIP, Cell, Protocol
from benchmark.protocol.trials import Trials


def mean_known(values: Floats, axis: int) -> Floats:
    """The mean of the values that are not NaN, and NaN where there are none."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / (~np.isnan(values)).sum(axis)


def enough(known: Bools) -> Bools:
    """A cell is reported where it covers at least half of the speakers, who are on the last axis."""
    return known.any(-1) & (2 * known.sum(-1) >= known.shape[-1])


@dataclass(frozen=True)
class Tally:
    """One system's figures. Conditions end with `average`. A speaker without trials in a cell is NaN there."""

    by_fold: Floats  # (folds, environments, conditions, durations, speakers) accuracy in per cent
    accuracy: Floats  # (environments, conditions, durations, speakers), with the folds averaged
    n_trials: Floats  # like `accuracy`


@dataclass(frozen=True)
class Cells:
    """The cells of a run, and which of them ranks its systems."""

    trials: Trials
    protocol: Protocol

    @property
    def conditions(self) -> tuple[str, ...]:
        return (*self.trials.axes.conditions, AVERAGE)

    def members(self, condition: str) -> tuple[str, ...]:
        """The conditions that a cell's condition stands for."""
        return self.protocol.average if condition == AVERAGE else (condition,)

    def tally(self, correct: Floats | Bools, scored: Bools | None = None) -> Tally:
        """From (trials,) correctness, counting only the trials that were `scored`."""
        total = self.trials.count(scored)
        with np.errstate(invalid="ignore"):
            by_fold = 100 * self.trials.count(correct) / total
        return Tally(
            self._with_average(by_fold), self._with_average(mean_known(by_fold, 0)), self._with_sum(total.sum(0))
        )

    @property
    def n_clips(self) -> Floats:
        """(environments, conditions, durations, speakers) distinct clips behind the trials."""
        return self._with_sum(self.trials.used.astype(float))

    @property
    def filled(self) -> Bools:
        """(conditions, durations): the cells that the corpus can fill in some environment."""
        return np.asarray(enough(self.n_clips > 0).any(0))

    @property
    def primary(self) -> Cell:
        """The protocol's primary cell; else its clips; else the clips of the condition that most speakers have."""
        wanted, filled = self.protocol.primary, self.filled
        for cell in (wanted, Cell(condition=wanted.condition, duration=CLIP)):
            if cell.condition in self.conditions and filled[self.index(cell)]:
                return cell
        covered = (self.n_clips[:, :, self.trials.axes.durations.index(CLIP)] > 0).any(0).sum(1)
        return Cell(condition=self.conditions[len(covered) - 1 - int(covered[::-1].argmax())], duration=CLIP)

    def index(self, cell: Cell) -> tuple[int, int]:
        return self.conditions.index(cell.condition), self.trials.axes.durations.index(cell.duration)

    def select(self, cell: Cell) -> Bools:
        """(trials,) those in `cell`, in any fold and environment."""
        return self.trials.within(self.members(cell.condition), cell.duration)

    def _averaged(self, values: Floats) -> Floats:
        return values[..., np.isin(self.trials.axes.conditions, self.protocol.average), :, :]

    def _with_average(self, values: Floats) -> Floats:
        return np.concatenate([values, np.expand_dims(mean_known(self._averaged(values), -3), -3)], -3)

    def _with_sum(self, values: Floats) -> Floats:
        return np.concatenate([values, self._averaged(values).sum(-3, keepdims=True)], -3)
