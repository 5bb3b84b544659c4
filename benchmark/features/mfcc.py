"""Mel-frequency cepstral coefficients (Jawarkar et al., section 2.1)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from benchmark.arrays import Floats
from benchmark.features.base import Feature, Signal
from benchmark.features.framing import FrameGrid
from benchmark.features.spectra import cepstra


@dataclass(frozen=True)
class Mfcc(Feature):
    filters: int = 30
    coefficients: int = 19  # c1 onwards
    emphasis: float = 0.97

    def extract(self, signal: Signal) -> Floats:
        powers = signal.powers(self.emphasis) @ _triangles(signal.grid, self.filters)
        return cepstra(powers, self.coefficients)


def to_mel(hertz: Floats | float) -> Floats:
    return 2595 * np.log10(1 + np.asarray(hertz) / 700)


def from_mel(mel: Floats) -> Floats:
    return 700 * (10 ** (mel / 2595) - 1)


@lru_cache
def _triangles(grid: FrameGrid, count: int) -> Floats:
    """(bins, count) triangles of height one, evenly spaced in mel from 0 Hz to half the rate."""
    edges = from_mel(np.linspace(0, to_mel(grid.rate / 2), count + 2))
    triangles = [np.interp(grid.frequencies, edges[i : i + 3], [0, 1, 0]) for i in range(count)]
    return np.column_stack(triangles).astype(np.float32)
