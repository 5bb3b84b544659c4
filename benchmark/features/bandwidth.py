"""Where a codec or a resampler has cut a clip's spectrum off, and bandwidth extension for the band above."""

from functools import cache

import numpy as np
import scipy.fft
import scipy.ndimage

from benchmark.arrays import Floats

SAFE_SHARE = 0.9  # of the band; resamplers and codecs roll off above it
WIDEBAND_HZ = 7_200.0  # what is safe at 16 kHz, the rate of most speech codecs
_WINDOW_SECONDS = 0.032
_CLIFF_DB, _CLIFF_HZ = 25.0, 375.0  # a filter falls this far, this quickly and for good; a voice does not
_LOWEST_CLIFF_HZ = 2_500.0
_SOURCE_HZ = 1_000.0  # the strip below the edge that the extension follows
_ENVELOPE_SECONDS = 0.01


def safe_top(rate: int, highest_hz: float | None) -> float:
    """The top of a feature's band, in Hz: `highest_hz` where the rate safely holds it. None asks for half the rate."""
    return rate / 2 if highest_hz is None else min(highest_hz, SAFE_SHARE * rate / 2)


def band_edge(samples: Floats, rate: int) -> float:
    """The frequency in Hz above which the clip is empty, or half the rate where it has no such cliff."""
    size = scipy.fft.next_fast_len(round(_WINDOW_SECONDS * rate), real=True)
    if len(samples) < size:
        return rate / 2
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    spectra = scipy.fft.rfft(frames * _kaiser(size))
    levels = 10 * np.log10(np.mean(np.abs(spectra) ** 2, 0) + 1e-20)
    loudest_above = np.maximum.accumulate(levels[::-1])[::-1]
    lowest, width = round(_LOWEST_CLIFF_HZ * size / rate), round(_CLIFF_HZ * size / rate)
    cliffs = lowest + np.flatnonzero(levels[lowest:-width] - loudest_above[lowest + width :] > _CLIFF_DB)
    if not len(cliffs):
        return rate / 2
    return float(cliffs[0] + np.argmax(levels[cliffs[0] :] < levels[cliffs[0]] - 6)) * rate / size


@cache
def _kaiser(size: int) -> Floats:
    return np.kaiser(size, 12).astype(np.float32)


def extended(samples: Floats, rate: int, edge: float) -> Floats:
    """The clip with noise above `edge`, which rises and falls with the strip below it and loses 6 dB an octave.

    An empty band has a logarithm far from any voice's, and would outweigh all that the other bands say.
    """
    size = scipy.fft.next_fast_len(len(samples), real=True)
    hertz = scipy.fft.rfftfreq(size, 1 / rate).astype(np.float32)
    strip = scipy.fft.irfft(scipy.fft.rfft(samples, size) * ((hertz > edge - _SOURCE_HZ) & (hertz < edge)), size)
    power = scipy.ndimage.uniform_filter1d(strip**2, round(_ENVELOPE_SECONDS * rate)) * (rate / 2 / _SOURCE_HZ)
    noise = np.random.default_rng(0).standard_normal(size, np.float32) * np.sqrt(np.maximum(power, 0))
    above = scipy.fft.irfft(scipy.fft.rfft(noise) * (hertz >= edge) * edge / np.maximum(hertz, edge), size)
    return (samples + above[: len(samples)]).astype(np.float32)
