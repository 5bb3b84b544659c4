"""Frames as [x², x, 1], in which log densities and squared distances are linear, laid out for the kernels."""

from functools import cached_property

import numpy as np

from benchmark.arrays import Floats
from benchmark.runtime.kernels import kernel
from benchmark.runtime.lanes import aligned, padded

BLOCK = 64  # frames per product: its factors and its result stay in the nearest cache


class Expanded:
    """(frames, dimensions) in blocks. What pads them is zero."""

    def __init__(self, frames: Floats) -> None:
        self.frames, n_blocks = np.ascontiguousarray(frames, np.float32), -(-len(frames) // BLOCK)
        self.size, self.columns = n_blocks * BLOCK, aligned(n_blocks, 2 * frames.shape[1] + 1, BLOCK)
        _expand(self.frames, self.columns.swapaxes(1, 2))

    def __len__(self) -> int:
        return len(self.frames)

    @cached_property
    def rows(self) -> Floats:
        """(blocks, BLOCK, padded terms), where `columns` is (blocks, terms, BLOCK)."""
        rows = aligned(len(self.columns), BLOCK, padded(self.columns.shape[1]))
        _expand(self.frames, rows[..., : self.columns.shape[1]])
        return rows


@kernel
def _expand(frames: Floats, out: Floats) -> None:
    dimensions = frames.shape[1]
    for t in range(len(frames)):
        block, place = t // BLOCK, t % BLOCK
        for d in range(dimensions):
            out[block, place, d], out[block, place, dimensions + d] = frames[t, d] * frames[t, d], frames[t, d]
        out[block, place, 2 * dimensions] = 1
