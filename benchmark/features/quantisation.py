"""Frames in 16 bits, which halves the cache. Each clip has its own scale, so that its values depend on no other."""

import numpy as np

from benchmark.arrays import Arrays
from benchmark.runtime.repeats import without_repeats

_STEPS = 65_535
_LEAST_DIMENSIONS = 8  # narrower features save little, and may hold flags


def quantised(packed: Arrays) -> Arrays:
    """Packed `rows`, as steps between the least and the greatest value of their clip and dimension."""
    rows, starts, lengths = packed["rows"], packed["bounds"][:-1], np.diff(packed["bounds"])
    if rows.shape[1] < _LEAST_DIMENSIONS or len(rows) == len(lengths):  # or they are embeddings
        return packed
    lows = np.array([clip.min(0) for clip in np.split(rows, starts[1:])])
    levels = rows - lows.repeat(lengths, 0)
    steps = np.array([clip.max(0) for clip in np.split(levels, starts[1:])]) / np.float32(_STEPS) + np.float32(1e-30)
    levels /= steps.repeat(lengths, 0)
    levels, runs = without_repeats(np.rint(levels).astype(np.uint16))
    stored = {"levels": levels, "lows": lows, "steps": steps, "bounds": packed["bounds"]}
    return stored if runs is None else stored | {"runs": runs}


def dequantised(stored: Arrays) -> Arrays:
    if "rows" in stored:
        return stored
    lengths = np.diff(stored["bounds"])
    rows = stored["steps"].repeat(lengths, 0)
    rows *= stored["levels"].repeat(stored["runs"], 0) if "runs" in stored else stored["levels"]
    rows += stored["lows"].repeat(lengths, 0)
    return {"rows": rows, "bounds": stored["bounds"]}
