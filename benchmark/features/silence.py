"""Silence removal by an energy threshold relative to the clip. It asks for no voicing, so it serves whisper too."""

import numpy as np

from benchmark.arrays import Bools, Floats
from benchmark.features.framing import POWER_FLOOR, FrameGrid
from benchmark.runtime.kernels import recurrence

RUMBLE_HZ = 150.0  # corner of the high-pass filter before the level is taken
FLOOR_QUANTILE, PEAK_QUANTILE = 0.10, 0.95
RISE = 0.2  # the threshold's place between the clip's floor and its peak, in dB
MAX_DEPTH_DB = 40.0  # what lies this far below the peak is never speech
MIN_DEPTH_DB = 6.0  # what lies this near to the peak always is
_NOTHING_DB = 10 * np.log10(POWER_FLOOR) + 1


def frame_levels(samples: Floats, grid: FrameGrid) -> Floats:
    """(frames,) mean power in dB, without offset and rumble."""
    frames = grid.frames(_high_pass(samples, np.exp(-2 * np.pi * RUMBLE_HZ / grid.rate), np.zeros_like(samples)))
    return 10 * np.log10(np.maximum(np.einsum("tn,tn->t", frames, frames) / grid.length, POWER_FLOOR))


def speech_mask(levels: Floats) -> Bools:
    """(frames,) which frames are speech; at least one is. Digital silence, such as padding, moves no threshold."""
    audible = np.sort(levels[levels >= np.clip(levels.max() - 2 * MAX_DEPTH_DB, _NOTHING_DB, levels.max())])
    floor, peak = (audible[round(quantile * (len(audible) - 1))] for quantile in (FLOOR_QUANTILE, PEAK_QUANTILE))
    return levels >= peak - min(max((1 - RISE) * (peak - floor), MIN_DEPTH_DB), MAX_DEPTH_DB)


@recurrence
def _high_pass(samples: Floats, pole: float, out: Floats) -> Floats:
    state = 0.0
    for n in range(1, len(samples)):
        state = pole * state + (samples[n] - samples[n - 1])
        out[n] = state if abs(state) > 1e-15 else 0.0  # denormal numbers are slow
    return out
