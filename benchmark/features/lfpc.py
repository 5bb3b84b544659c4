"""Log-frequency power coefficients (Shahin, section 4.2, eq. 5–6)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from benchmark.arrays import Floats
from benchmark.features.base import Feature, Signal
from benchmark.features.framing import POWER_FLOOR, FrameGrid


@dataclass(frozen=True)
class Lfpc(Feature):
    bands: int = 16
    lowest_hz: float = 100.0
    first_width_hz: float = 54.0

    def extract(self, signal: Signal) -> Floats:
        powers = signal.powers(0) @ _rectangles(self, signal.grid)  # eq. 6
        return 10 * np.log10(np.maximum(powers, np.float32(POWER_FLOOR)))

    def edges(self, rate: int) -> Floats:
        """(bands + 1,) in Hz. Each band is wider than the last by the one ratio that ends them at half the rate."""
        series = np.ones(self.bands)
        series[-1] -= (rate / 2 - self.lowest_hz) / self.first_width_hz
        roots = np.roots(series)
        ratio = roots[np.isreal(roots)].real.max()
        return self.lowest_hz + np.cumulative_sum(
            self.first_width_hz * ratio ** np.arange(self.bands), include_initial=True
        )


@lru_cache
def _rectangles(feature: Lfpc, grid: FrameGrid) -> Floats:
    """(bins, bands), eq. 5. Each bin above the lowest edge is in exactly one band."""
    band = np.searchsorted(feature.edges(grid.rate)[:-1], grid.frequencies, side="right") - 1
    return (band[:, None] == np.arange(feature.bands)).astype(np.float32)
