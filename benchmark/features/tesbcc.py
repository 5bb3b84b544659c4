"""Temporal energy subband cepstral coefficients, plain and with Teager energy (Jawarkar et al., sections 2.2, 2.4)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from benchmark.arrays import Floats
from benchmark.features.base import Feature, Signal
from benchmark.features.framing import FrameGrid
from benchmark.features.spectra import cepstra
from benchmark.features.subbands import Bank, clip_spectrum, frame_means


@dataclass(frozen=True)
class Tesbcc(Feature):
    filters: int = 30
    coefficients: int = 19  # c1 onwards
    emphasis: float = 0.97

    def extract(self, signal: Signal) -> Floats:
        return cepstra(self.energies(signal), self.coefficients)

    def energies(self, signal: Signal) -> Floats:
        """(frames, filters) mean energy of each band's time signal."""
        spectrum, size = clip_spectrum(signal.emphasised(self.emphasis), signal.rate)
        bands = _bank(self, size, signal.grid).analytic(spectrum)
        return frame_means(bands, bands, size, signal.grid, signal.n_frames)

    def responses(self, hertz: Floats, rate: int) -> Floats:
        """(filters, n) cos² gains (eq. 1). They overlap by half, and sum to one from the first centre to the last."""
        offsets = hertz / self.spacing(rate) - np.arange(1, self.filters + 1)[:, None]
        return np.where(np.abs(offsets) < 1, np.cos(np.pi / 2 * offsets) ** 2, 0)

    def spacing(self, rate: int) -> float:
        return rate / 2 / (self.filters + 1)

    def operator_gain(self, radians: Floats) -> Floats | float:
        """The root of the energy that the operator finds in a unit tone: x² has the mean ½."""
        return 0.5**0.5


@dataclass(frozen=True)
class Ttesbcc(Tesbcc):
    def operator_gain(self, radians: Floats) -> Floats:
        """Eq. 7. In a narrow band, x²[n] − x[n−1] x[n+1] sums over a frame to the energy after a gain of sin ω."""
        return np.sin(radians)


@lru_cache(maxsize=32)
def _bank(feature: Tesbcc, size: int, grid: FrameGrid) -> Bank:
    def response(hertz: Floats) -> Floats:
        return feature.responses(hertz, grid.rate) * feature.operator_gain(2 * np.pi * hertz / grid.rate)

    spacing = feature.spacing(grid.rate)
    return Bank.sample(response, spacing * np.arange(feature.filters), 2 * spacing, size, grid)
