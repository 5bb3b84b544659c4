"""Spectral ripples too fine for a vocal tract. Averaged over a clip, they tell where in the room the speaker was."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy.fft

from benchmark.arrays import Floats, Ints
from benchmark.features.base import Feature, Signal
from benchmark.features.framing import POWER_FLOOR, FrameGrid

_BLOCK = 256  # frames transformed at once
_PART_SECONDS = 0.5


@dataclass(frozen=True)
class Echoes(Feature):
    """The real cepstrum of a long window on each frame's centre. It measures a corpus, and is no part of `robust`."""

    window_ms: float = 64.0
    shortest_ms: float = 10.0
    longest_ms: float = 25.0

    def extract(self, signal: Signal) -> Floats:
        return self.cepstra(signal, np.arange(signal.n_frames))

    def cepstra(self, signal: Signal, chosen: Ints) -> Floats:
        """(chosen frames, quefrencies)."""
        length, first, last = (
            round(ms * signal.rate / 1000) for ms in (self.window_ms, self.shortest_ms, self.longest_ms)
        )
        grid, window = FrameGrid(signal.rate, length, signal.grid.hop), np.hanning(length).astype(np.float32)
        padded = np.pad(signal.emphasised(0.97), length)[(length + signal.grid.length) // 2 :]
        frames = grid.frames(padded)
        out = np.empty((len(chosen), last - first), np.float32)
        for start in range(0, len(chosen), _BLOCK):
            powers = np.abs(scipy.fft.rfft(frames[chosen[start : start + _BLOCK]] * window, grid.n_fft)) ** 2
            out[start : start + _BLOCK] = scipy.fft.irfft(np.log(np.maximum(powers, POWER_FLOOR)))[:, first:last]
        return out


@dataclass(frozen=True)
class MeanEchoes(Echoes):
    def extract(self, signal: Signal) -> Floats:
        """(1, quefrencies): the mean over windows that overlap by half, which a small part of the work gives."""
        step = max(1, round(self.window_ms / 2000 * signal.grid.frame_rate))
        return self.cepstra(signal, np.flatnonzero(signal.speech)[::step]).mean(0, keepdims=True)

    def span_parts(self, start: int, stop: int, frame_rate: float) -> dict[tuple[int, int], float]:
        """A mean is the mean of its parts, and overlapping trials share those."""
        step = max(1, round(_PART_SECONDS * frame_rate))
        edges = [*range(start, max(stop - step // 2, start + 1), step), stop]
        return {(first, last): last - first for first, last in pairwise(edges)}
