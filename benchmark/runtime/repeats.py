"""Rows that repeat the one before, which need be neither stored nor scored again."""

import numpy as np

from benchmark.arrays import Ints

_LEAST_SHARE = 0.1  # of repeats, for leaving them out to pay


def without_repeats(rows: np.ndarray) -> tuple[np.ndarray, Ints | None]:
    """The first of each run of equal (rows, dimensions), and the runs' lengths; or all of them, and None."""
    if np.count_nonzero(rows[1:, 0] == rows[:-1, 0]) <= _LEAST_SHARE * len(rows):
        return rows, None
    firsts = np.flatnonzero(np.r_[True, (rows[1:] != rows[:-1]).any(1)])
    return rows[firsts], np.diff(firsts, append=len(rows)).astype(np.int32)
