"""A pitch tracker after YIN (de Cheveigné and Kawahara, 2002), on the run's frame grid."""

import numpy as np
import soxr

from benchmark.arrays import Floats
from benchmark.features.base import Signal
from benchmark.runtime.kernels import kernel
from benchmark.runtime.lanes import WIDTH, load, splat, store

LOWEST_HZ, HIGHEST_HZ = 60.0, 600.0
_RATE = 8_000
_WINDOW = 240  # samples that are compared with their delayed copy
_SHORTEST, _LONGEST = int(_RATE / HIGHEST_HZ), int(_RATE / LOWEST_HZ) + 2  # periods, in samples
_LAGS = -(-(_LONGEST + 1) // (3 * WIDTH)) * 3 * WIDTH  # three vectors of lags are summed at a time
_DIP = 0.1  # the period is the first dip within this of the deepest
_VOICED = 0.45  # a frame is voiced if the normalised difference at its period is below this
_SHORTEST_RUN = 0.03  # seconds of steady voicing; noise passes the threshold only briefly
_JUMP = 0.2  # octaves between neighbouring frames that end a run


def track_pitch(signal: Signal) -> Floats:
    """(frames,) fundamental frequency in Hz, and 0 where there is none."""
    reach = _WINDOW + _LAGS
    low = np.pad(soxr.resample(signal.samples, signal.rate, _RATE, "LQ"), reach)
    centres = (np.arange(signal.n_frames) * signal.grid.hop + signal.grid.length / 2) * _RATE / signal.rate
    starts = centres.astype(np.int64) + reach - (_WINDOW + _LONGEST // 2) // 2
    pitch, differences = np.zeros(len(starts), np.float32), np.empty((2, _LAGS), np.float32)
    _yin(low, starts, differences, np.empty((2, _LONGEST)), pitch)
    _drop_brief_runs(pitch, max(2, round(_SHORTEST_RUN * signal.grid.frame_rate)))
    return pitch


@kernel
def _yin(samples: Floats, starts: np.ndarray, differences: Floats, found: Floats, pitch: Floats) -> None:
    raw, sums, periods, depths = differences[0], differences[1], found[0], found[1]
    for t in range(len(starts)):
        for lag in range(0, _LAGS, 3 * WIDTH):
            first = second = third = splat(0)
            for n in range(starts[t], starts[t] + _WINDOW):
                value, at = splat(samples[np.uintp(n)]), n + lag
                a, b = value - load(samples, (at,)), value - load(samples, (at + WIDTH,))
                c = value - load(samples, (at + 2 * WIDTH,))
                first, second, third = first + a * a, second + b * b, third + c * c
            store(raw, (lag,), first)
            store(raw, (lag + WIDTH,), second)
            store(raw, (lag + 2 * WIDTH,), third)
        running = np.float32(0)
        for lag in range(_LONGEST):
            running += raw[lag]
            sums[lag] = running
        dips, deepest = 0, 1.0
        for lag in range(_SHORTEST, _LONGEST):  # a parabola finds each dip's bottom between the samples
            if raw[lag - 1] > raw[lag] <= raw[lag + 1] and sums[lag] > 1e-14 * lag:
                fall = raw[lag - 1] - raw[lag + 1]
                shift = fall / (2 * (raw[lag - 1] - 2 * raw[lag] + raw[lag + 1]))
                periods[dips], depths[dips] = lag + shift, (raw[lag] - fall * shift / 4) * lag / sums[lag]
                dips, deepest = dips + 1, min(deepest, depths[dips])
        for dip in range(dips):
            if depths[dip] < min(deepest + _DIP, _VOICED):
                pitch[t] = _RATE / periods[dip]
                break


@kernel
def _drop_brief_runs(pitch: Floats, least: int) -> None:
    start = 0
    for t in range(1, len(pitch) + 1):
        if t == len(pitch) or pitch[t] == 0 or pitch[t - 1] == 0 or abs(np.log2(pitch[t] / pitch[t - 1])) > _JUMP:
            if t - start < least:
                pitch[start:t] = 0
            start = t
