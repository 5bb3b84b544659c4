"""The frame grid, and the window of its frames."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import as_strided

from benchmark.arrays import Floats

POWER_FLOOR = 1e-12  # under a logarithm; far below the noise of 16-bit audio


@dataclass(frozen=True)
class FrameGrid:
    """Frame t covers samples t · hop to t · hop + length. Nothing is padded."""

    rate: int
    length: int
    hop: int

    @classmethod
    def of(cls, rate: int, frame_ms: float, hop_ms: float) -> FrameGrid:
        return cls(rate, round(rate * frame_ms / 1000), round(rate * hop_ms / 1000))

    @property
    def frame_rate(self) -> float:
        return self.rate / self.hop

    @property
    def n_fft(self) -> int:
        """The first power of two that holds a frame."""
        return 1 << (self.length - 1).bit_length()

    @property
    def frequencies(self) -> Floats:
        """(bins,) of a frame's spectrum, in Hz."""
        return np.fft.rfftfreq(self.n_fft, 1 / self.rate)

    def count(self, n_samples: int) -> int:
        return max(0, (n_samples - self.length) // self.hop + 1)

    def frames(self, samples: Floats) -> Floats:
        """(frames, length) read-only view of (samples,)."""
        step = samples.strides[0]
        return as_strided(samples, (self.count(len(samples)), self.length), (self.hop * step, step), writeable=False)


@lru_cache
def hamming(length: int) -> Floats:
    return np.hamming(length).astype(np.float32)
