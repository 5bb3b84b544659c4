"""Speech detection for a whole clip. It asks for no voicing, level or bandwidth, so whisper and telephone speech pass.

Speech changes the shape of its spectrum from one sound to the next. Noise and hum keep theirs, however their level
moves; notes hold their partials still; and a gliding tone has all its power in one place.
"""

import numpy as np
import scipy.fft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from benchmark.arrays import Floats, Ints
from benchmark.corpora.audio import resample
from benchmark.features.framing import POWER_FLOOR, FrameGrid, hamming
from benchmark.features.spectra import power_spectra

NO_SPEECH = "no speech"

_GRID = FrameGrid.of(8_000, 40, 10)
_BAND_HZ = (200, 3_700)
_LAG = 8  # frames between the two that are compared: about the length of a phone
_PEAK_FRAMES = 15  # the peak is the level that this many frames reach, so that a click does not set it
_DEPTH_DB, _RISE_DB = 25, 3  # frames are compared if they lie this near to the peak, and this far above the floor
_LAYERS, _LAYER_DB = 3, 10  # what is loudest and no speech, such as a beep, is set aside down to this depth, and again
_PAIRS = 3, 3_000  # the fewest that say anything, and the most that are examined
_RANGE = 1e-4  # of a frame's spectrum; what lies below is leakage

_LEAST_CHANGE_DB = 1.7  # steady noise has up to 1.5 by chance, and speech about 5
_MOST_STEADY = 0.9  # correlation of the spectra's fine structure; notes have 1, and speech about 0.2
_PEAK_BINS, _LEAST_SPREAD = 8, 0.003  # the share of the power that lies outside the strongest bins


def holds_speech(samples: Floats, rate: int) -> bool:
    samples = resample(samples - samples.mean(), rate, _GRID.rate)
    if _GRID.count(len(samples)) <= _LAG:
        return False
    bands = np.maximum(uniform_filter1d(power_spectra(samples, _GRID) @ _triangles(), 5, axis=0), POWER_FLOOR)
    levels, heard = 10 * np.log10(bands.sum(1)), np.ones(len(bands), bool)
    for _ in range(_LAYERS):
        peak = np.sort(levels[heard])[-min(_PEAK_FRAMES, heard.sum())]
        least = np.clip(np.quantile(levels[heard], 0.1) + _RISE_DB, peak - _DEPTH_DB, peak - _RISE_DB)
        loud = heard & (levels >= least)
        if _is_speech(samples, bands, np.flatnonzero(loud[:-_LAG] & loud[_LAG:])):
            return True
        heard &= ~maximum_filter1d(heard & (levels >= peak - _LAYER_DB), _LAG + 1)
        if heard.sum() < 2 * _PEAK_FRAMES:
            break
    return False


def _is_speech(samples: Floats, bands: Floats, firsts: Ints) -> bool:
    """By the pairs of frames that start at `firsts`."""
    if len(firsts) < _PAIRS[0]:
        return False
    pairs = firsts[:: -(-len(firsts) // _PAIRS[1])] + np.array([[0], [_LAG]])
    shapes = _decibels(bands[pairs])
    inside = (_GRID.frequencies > _BAND_HZ[0]) & (_GRID.frequencies < _BAND_HZ[1])
    spectra = np.abs(scipy.fft.rfft(_GRID.frames(samples)[pairs] * hamming(_GRID.length), _GRID.n_fft)[..., inside])
    powers = spectra**2 + POWER_FLOOR
    return bool(
        np.median((shapes[1] - shapes[0]).std(1)) > _LEAST_CHANGE_DB
        and np.median(_steadiness(powers)) < _MOST_STEADY
        and np.median(np.sort(powers)[..., :-_PEAK_BINS].sum(-1) / powers.sum(-1)) > _LEAST_SPREAD
    )


def _steadiness(powers: Floats) -> Floats:
    """(pairs,) correlations between the harmonics of (2, pairs, bins) spectra."""
    levels = _decibels(powers)
    fine = levels - uniform_filter1d(levels, 25)
    return (fine[0] * fine[1]).sum(1) / (np.linalg.norm(fine, axis=2).prod(0) + 1e-9)


def _decibels(powers: Floats) -> Floats:
    return 10 * np.log10(powers + _RANGE * powers.max(-1, keepdims=True))


def _triangles(count: int = 10) -> Floats:
    """(bins, count) filters, spaced much as on the mel scale."""
    edges = np.geomspace(_BAND_HZ[0] + 500, _BAND_HZ[1] + 500, count + 2) - 500
    triangles = [np.interp(_GRID.frequencies, edges[i : i + 3], [0, 1, 0]) for i in range(count)]
    return np.column_stack(triangles).astype(np.float32)
