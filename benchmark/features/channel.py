"""A random recording channel: a smooth filter, a gain and coloured noise."""

import numpy as np
import scipy.fft

from benchmark.arrays import Floats
from benchmark.features.base import Signal
from benchmark.features.mfcc import to_mel
from benchmark.features.subbands import clip_spectrum

RIPPLES = 6  # cosines over the mel scale that make up the filter
RIPPLE_DB = 4.0  # the standard deviation of the first one's height; the k-th has 1 / √k of it
GAIN_DB = 10.0  # the gain is uniform within this either way
STEEPEST_NOISE = 1.0  # the noise's power falls as 1 / fᵃ, with a uniform from 0 (white) to this (pink)


def through_channel(signal: Signal, snr_db: float, rng: np.random.Generator) -> Floats:
    """(samples,) of the clip after a channel drawn from `rng`, with noise `snr_db` below its speech frames."""
    spectrum, size = clip_spectrum(signal.samples, signal.rate)
    hertz = np.fft.rfftfreq(size, 1 / signal.rate)
    orders, knots = np.arange(1, RIPPLES + 1), np.linspace(0, 1, 128)
    ripple = (rng.normal(0, RIPPLE_DB, RIPPLES) / np.sqrt(orders)) @ np.cos(np.pi * orders[:, None] * knots)
    decibels = np.interp(to_mel(hertz) / to_mel(signal.rate / 2), knots, ripple) + rng.uniform(-GAIN_DB, GAIN_DB)
    filtered = scipy.fft.irfft(spectrum * 10 ** (decibels / 20), size)[: len(signal.samples)]

    colour = np.maximum(hertz, 50) ** (-rng.uniform(0, STEEPEST_NOISE) / 2)
    noise = scipy.fft.irfft(scipy.fft.rfft(rng.standard_normal(size)) * colour, size)[: len(filtered)]
    speech_power = np.mean(signal.grid.frames(filtered)[signal.speech] ** 2)
    return (filtered + noise * np.sqrt(speech_power / np.mean(noise**2) / 10 ** (snr_db / 10))).astype(np.float32)
