"""Jawarkar's features written as the paper states them, with SciPy at the full rate.

They are the reference for the fast forms, in the tests and in the speed benchmark, and share no code with them.
"""

from dataclasses import dataclass

import numpy as np
import scipy.fft
import scipy.linalg
import scipy.signal
from numpy.lib.stride_tricks import sliding_window_view

from benchmark.arrays import Floats
from benchmark.features.base import Feature, Signal


def _frames(values: Floats, signal: Signal) -> Floats:
    """(..., frames, frame length) of (..., samples)."""
    return sliding_window_view(values, signal.grid.length, axis=-1)[..., :: signal.grid.hop, :][
        ..., : signal.n_frames, :
    ]


def _spectrum(samples: Floats, rate: int) -> tuple[np.ndarray, Floats, int]:
    size = scipy.fft.next_fast_len(len(samples) + rate // 10, real=True)
    return scipy.fft.rfft(samples.astype(np.float64), size), scipy.fft.rfftfreq(size, 1 / rate), size


@dataclass(frozen=True)
class DirectTesbcc(Feature):
    teager: bool = False

    def extract(self, signal: Signal) -> Floats:
        spectrum, hertz, size = _spectrum(scipy.signal.lfilter([1, -0.97], 1, signal.samples), signal.rate)
        centres, spacing = np.linspace(0, signal.rate / 2, 32, retstep=True)
        energies = []
        for centre in centres[1:-1]:
            gain = np.cos(np.pi / 2 * np.clip((hertz - centre) / spacing, -1, 1)) ** 2  # eq. 1
            x = scipy.fft.irfft(spectrum * gain, size)
            energy = x**2 - np.roll(x, 1) * np.roll(x, -1) if self.teager else x**2  # eq. 7
            energies.append(_frames(energy, signal).mean(-1))
        return scipy.fft.dct(np.log(np.maximum(np.column_stack(energies), 1e-12)), norm="ortho")[:, 1:20]


@dataclass(frozen=True)
class DirectWif(Feature):
    def extract(self, signal: Signal) -> Floats:
        spectrum, hertz, size = _spectrum(signal.samples, signal.rate)
        columns = []
        for mel in np.linspace(0, 1127 * np.log1p(signal.rate / 2 / 700), 27)[1:-1]:
            low, centre, high = 700 * np.expm1((mel + np.array([-53, 0, 53])) / 1127)
            gain = np.exp(-2 * np.log(2) * ((hertz - centre) / (high - low)) ** 2)
            z = scipy.fft.ifft(2 * spectrum * gain, size)  # eq. 2
            turn = z * np.roll(z, 1).conj() * np.exp(-2j * np.pi * centre / signal.rate)  # unwrapped about the centre
            frequency = centre + np.angle(turn) * signal.rate / (2 * np.pi)  # eq. 4
            power = np.abs(z) ** 2
            columns.append(_frames(power * frequency, signal).sum(-1) / _frames(power, signal).sum(-1))  # eq. 6
        return np.column_stack(columns)


@dataclass(frozen=True)
class DirectLsf(Feature):
    def extract(self, signal: Signal) -> Floats:
        rows = []
        for frame in _frames(scipy.signal.lfilter([1, -0.97], 1, signal.samples), signal):
            windowed = frame * np.hamming(len(frame))
            r = np.correlate(np.pad(windowed, (0, 16)), windowed)
            r[0] += 1e-30  # digital silence
            a = np.r_[1, -scipy.linalg.solve_toeplitz(r[:-1], r[1:]), 0]
            angles = np.angle(np.r_[np.roots(a + a[::-1]), np.roots(a - a[::-1])])
            rows.append(np.sort(angles[(angles > 1e-6) & (angles < np.pi - 1e-6)]))
        return np.array(rows)
