"""Short-time power spectra, and the cepstra of band powers."""

from functools import lru_cache

import numpy as np
import scipy.fft

from benchmark.arrays import Floats
from benchmark.features.framing import POWER_FLOOR, FrameGrid, hamming
from benchmark.runtime.kernels import exact

_BLOCK = 128  # frames transformed at once, so that they stay in the processor's cache


def power_spectra(samples: Floats, grid: FrameGrid, emphasis: float = 0.0) -> Floats:
    """(frames, bins) float32, of Hamming-windowed frames of x[n] − emphasis · x[n − 1]."""
    n_frames, samples = grid.count(len(samples)), np.require(samples, np.float32, "C").view()
    samples.flags.writeable = False  # so that one kernel is compiled for all callers
    out = np.empty((n_frames, grid.n_fft // 2 + 1), np.float32)
    padded = np.zeros((min(_BLOCK, n_frames), grid.n_fft), np.float32)
    for first in range(0, n_frames, _BLOCK):
        block = padded[: n_frames - first]
        _window(samples, first * grid.hop, grid.hop, np.float32(emphasis), hamming(grid.length), block)
        _square(scipy.fft.rfft(block).view(np.float32).ravel(), out[first : first + _BLOCK].ravel())
    return out


def cepstra(powers: Floats, count: int) -> Floats:
    """(frames, count): c1 onwards, of the orthonormal DCT of the logarithm of (frames, bands) `powers`."""
    return np.log(np.maximum(powers, np.float32(POWER_FLOOR))) @ _cosines(powers.shape[1], count)


@lru_cache
def _cosines(bands: int, count: int) -> Floats:
    return scipy.fft.dct(np.eye(bands), norm="ortho")[:, 1 : count + 1].astype(np.float32)


@exact
def _window(samples: Floats, start: int, hop: int, emphasis: np.float32, window: Floats, out: Floats) -> None:
    for t in range(len(out)):
        at = start + t * hop
        out[t, 0] = (samples[at] - emphasis * samples[at - 1] if at else samples[0]) * window[0]
        earlier, later, taper, row = samples[at:], samples[at + 1 :], window[1:], out[t, 1:]
        for n in range(len(taper)):
            row[n] = (later[n] - emphasis * earlier[n]) * taper[n]


@exact
def _square(parts: Floats, out: Floats) -> None:
    """A complex value is two numbers in a row."""
    for k in range(len(out)):
        out[k] = parts[2 * k] * parts[2 * k] + parts[2 * k + 1] * parts[2 * k + 1]
