"""Line spectral frequencies of the autocorrelation method's predictor (Jawarkar et al., section 2.5)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial import chebyshev

from benchmark.arrays import Floats
from benchmark.features.bandwidth import WIDEBAND_HZ, safe_top
from benchmark.features.base import Feature, Signal
from benchmark.features.framing import FrameGrid, hamming
from benchmark.runtime.kernels import kernel

WHITE_NOISE = 1e-9  # added to each frame's power, as a share: the predictor is stable even on a tone or silence
_COARSE_WHITE_NOISE = 1e-5  # the same, for correlations in float32
_MAX_ORDER = 32  # above this, roots in float64 are no longer reliable


@dataclass(frozen=True)
class Lsf(Feature):
    order: int = 16
    emphasis: float = 0.97

    def __post_init__(self) -> None:
        if self.order % 2 or not 2 <= self.order <= _MAX_ORDER:
            raise ValueError(f"order must be even, from 2 to {_MAX_ORDER}")

    def extract(self, signal: Signal) -> Floats:
        """In radians, rising, between 0 and π."""
        predictors = self.predictors(signal)
        cosines = np.empty((self.order, signal.n_frames))
        for matrix, roots in zip(_line_polynomials(self.order), np.split(cosines, 2), strict=True):
            _real_roots(matrix @ predictors, np.ones((4, signal.n_frames)), roots)
        return np.sort(np.arccos(np.clip(cosines.T, -1, 1)), axis=1).astype(np.float32)

    def predictors(self, signal: Signal) -> Floats:
        """(order + 1, frames) coefficients of A(z), the first of them 1."""
        grid, correlations = signal.grid, np.empty((self.order + 1, signal.n_frames))
        frame = np.zeros(-(-grid.length // 32) * 32 + self.order)
        _autocorrelate(signal.emphasised(self.emphasis), grid.hop, hamming(grid.length), frame, correlations)
        return _levinson(correlations)


@dataclass(frozen=True)
class FineLsf(Lsf):
    """More poles, for narrower resonances, by selective linear prediction: they model only the band that is safe."""

    order: int = 24
    highest_hz: float | None = WIDEBAND_HZ  # None: the clip as it is, up to half the rate

    def predictors(self, signal: Signal) -> Floats:
        if self.highest_hz is None:
            return super().predictors(signal)
        top = safe_top(signal.rate, self.highest_hz)
        powers = signal.restored(top).powers(self.emphasis)
        correlations = (powers @ _lags(signal.grid, top, self.order)).T.astype(float, order="C")
        correlations[0] *= 1 + _COARSE_WHITE_NOISE
        return _levinson(correlations)


@lru_cache
def _lags(grid: FrameGrid, top: float, order: int) -> Floats:
    """(bins, order + 1) map from a power spectrum to the autocorrelation of its part below `top` Hz."""
    radians = np.pi * grid.frequencies[:, None] / top
    weights = np.where(radians == 0, 0.5, radians <= np.pi)
    return (weights * np.cos(radians * np.arange(order + 1))).astype(np.float32)


@lru_cache
def _line_polynomials(order: int) -> list[Floats]:
    """Two (order / 2 + 1, order + 1) maps from A(z) to polynomials in cos ω, highest power first.

    They are the sum and the difference of A(z) and its mirror image, without their roots at z = −1 and z = 1.
    """
    half = order // 2
    padded = np.eye(order + 2, order + 1)
    to_powers = np.column_stack([np.pad(chebyshev.cheb2poly([0] * n + [1]), (0, half - n)) for n in range(half + 1)])
    maps: list[Floats] = []
    for sign in (1, -1):
        line = padded + sign * padded[::-1]
        for k in range(1, half + 1):  # divide by 1 + sign · z⁻¹
            line[k] -= sign * line[k - 1]
        line[half] /= 2
        maps.append(np.ascontiguousarray((to_powers @ line[half::-1])[::-1]))
    return maps


@kernel
def _autocorrelate(samples: Floats, hop: int, window: Floats, frame: Floats, out: Floats) -> None:
    """Fills (order + 1, frames) `out`. `frame` is zeros: whole vectors that hold a window, and then `order` more."""
    order = len(out) - 1
    length = len(frame) - order
    for t in range(out.shape[1]):
        source = samples[t * hop :]
        for n in range(len(window)):
            frame[n] = source[n] * window[n]
        for lag in range(order + 1):
            shifted, total = frame[lag:], 0.0
            for n in range(length):
                total += frame[n] * shifted[n]
            out[lag, t] = total


def _levinson(correlations: Floats) -> Floats:
    """The Levinson–Durbin recursion, on all frames at once."""
    predictors, error = np.zeros(correlations.shape), correlations[0] * (1 + WHITE_NOISE) + 1e-30
    predictors[0] = 1
    _raise_order(correlations, error, np.empty_like(error), predictors)
    return predictors


@kernel
def _raise_order(correlations: Floats, error: Floats, reflection: Floats, a: Floats) -> None:
    order, n_frames = len(correlations) - 1, correlations.shape[1]
    for m in range(1, order + 1):
        for t in range(n_frames):
            reflection[t] = 0
        for k in range(m):
            for t in range(n_frames):
                reflection[t] -= a[k, t] * correlations[m - k, t]
        for t in range(n_frames):
            reflection[t] /= error[t]
            error[t] *= 1 - reflection[t] * reflection[t]
        for k in range(m // 2 + 1):
            for t in range(n_frames):
                low, high = a[k, t], a[m - k, t]
                a[k, t], a[m - k, t] = low + reflection[t] * high, high + reflection[t] * low


@kernel
def _real_roots(polynomials: Floats, ones: Floats, roots: Floats) -> None:
    """Fills the (degree, frames) `roots` of (degree + 1, frames) polynomials, whose roots are all real and below 1.

    Laguerre's method, started above them, falls to the largest and never passes it; that one is then divided out.
    """
    n_frames = polynomials.shape[1]
    x, value, slope, curve = ones[0], ones[1], ones[2], ones[3]
    for degree in range(len(roots), 0, -1):
        for _ in range(50):
            for t in range(n_frames):
                value[t] = slope[t] = curve[t] = 0
            for k in range(degree + 1):
                for t in range(n_frames):
                    curve[t] = curve[t] * x[t] + 2 * slope[t]
                    slope[t] = slope[t] * x[t] + value[t]
                    value[t] = value[t] * x[t] + polynomials[k, t]
            moving = 0
            for t in range(n_frames):
                spread = (degree - 1) * ((degree - 1) * slope[t] * slope[t] - degree * value[t] * curve[t])
                step = degree * value[t] / (slope[t] + np.sqrt(abs(spread)) + 1e-300)
                x[t] -= step
                moving += abs(step) > 1e-7
            if moving == 0:
                break
        for t in range(n_frames):
            roots[degree - 1, t] = x[t]
        for k in range(1, degree):
            for t in range(n_frames):
                polynomials[k, t] += polynomials[k - 1, t] * x[t]
