"""Linear-frequency cepstral coefficients. They keep the detail above 3 kHz, which emotion and whisper move least."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from benchmark.arrays import Floats
from benchmark.features.bandwidth import WIDEBAND_HZ, safe_top
from benchmark.features.base import Feature, Signal
from benchmark.features.framing import FrameGrid
from benchmark.features.spectra import cepstra

_FILTERS_PER_COEFFICIENT = 1.6


@dataclass(frozen=True)
class Lfcc(Feature):
    """Each coefficient is a ripple of the spectrum with some delay, so a delay sets the same detail at any rate.

    Longer delays describe less of the vocal tract, and more of the pitch and of the room's echoes.
    """

    quefrency_ms: float = 2.5  # the longest delay kept: c1 to c36 at 16 kHz and above
    lowest_hz: float = 0.0
    emphasis: float = 0.97
    highest_hz: float | None = WIDEBAND_HZ  # None: the clip as it is, up to half the rate

    def extract(self, signal: Signal) -> Floats:
        top = safe_top(signal.rate, self.highest_hz)
        lowest = min(self.lowest_hz, top / 2)  # at least half of the band is kept
        count = max(1, round(self.quefrency_ms * 2 * (top - lowest) / 1000))
        filters = _triangles(signal.grid, lowest, top, round(_FILTERS_PER_COEFFICIENT * count))
        heard = signal if self.highest_hz is None else signal.restored(top)
        return cepstra(heard.powers(self.emphasis) @ filters, count)


@dataclass(frozen=True)
class FineLfcc(Lfcc):
    """Twice the detail. It resolves narrower resonances, and also the room's earliest echoes."""

    quefrency_ms: float = 5.0


@dataclass(frozen=True)
class HighLfcc(Lfcc):
    """Without the band of the first formant and the strongest harmonics, which whisper changes most."""

    quefrency_ms: float = 3.0
    lowest_hz: float = 1_200.0


@lru_cache
def _triangles(grid: FrameGrid, lowest: float, top: float, count: int) -> Floats:
    """(bins, count) triangles of height one, evenly spaced from `lowest` to `top` Hz."""
    positions = (grid.frequencies - lowest) / (top - lowest) * (count + 1)
    return np.maximum(0, 1 - np.abs(positions[:, None] - np.arange(1, count + 1))).astype(np.float32)
