"""A feature of your own: where the power lies within each of a few bands."""

from dataclasses import dataclass

import numpy as np

from benchmark import Feature, Signal


@dataclass(frozen=True)
class Centroids(Feature):
    bands: int = 12

    def extract(self, signal: Signal) -> np.ndarray:
        """(frames, bands) in Hz."""
        power = np.abs(np.fft.rfft(signal.frames * np.hamming(signal.grid.length), signal.grid.n_fft)) ** 2 + 1e-12
        bands = np.array_split(np.arange(power.shape[1]), self.bands)
        hertz = signal.grid.frequencies
        return np.column_stack([power[:, band] @ hertz[band] / power[:, band].sum(1) for band in bands])
