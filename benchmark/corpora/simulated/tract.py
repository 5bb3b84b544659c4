"""What a speaker keeps in every condition: the vocal tract and its targets."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from benchmark.arrays import Floats
from benchmark.corpora.simulated import phones
from benchmark.corpora.simulated.recipe import sex_of, stream

TUBE_SPACING = 1000.0  # Hz between the resonances of the inventory's tract, a tube of 17.5 cm
N_FORMANTS = 32  # enough for the longest tract at the highest sample rate


class Tract(NamedTuple):
    scale: float  # of all resonances: 17.5 cm over the tract's length
    formants: Floats  # (phones, N_FORMANTS) targets in Hz
    bandwidths: Floats  # (N_FORMANTS,) Hz
    noise: Floats  # (phones, 2) frequency and bandwidth of frication, in Hz
    nasal_zero: Floats  # (phones,) Hz, or 0
    nasal_pole: float  # Hz
    piriform: float  # Hz: the notch of the side cavities above the larynx


@lru_cache(maxsize=1024)
def draw_tract(seed: int, speaker: str) -> Tract:
    rng = stream(seed, "tract", speaker)

    def factor(spread: float | Floats, *shape: int) -> Floats:
        return np.exp(spread * rng.standard_normal(shape).clip(-2.5, 2.5))

    scale = float((1.16 if sex_of(speaker) == "female" else 1.0) * factor(0.04))
    count = len(phones.PHONES)
    tube = (np.arange(N_FORMANTS) + 0.5) * TUBE_SPACING
    formants = np.tile(tube, (count, 1))
    formants[:, :3] = phones.FORMANTS * factor(np.array([0.04, 0.03, 0.03]), 3)
    formants[:, :3] *= factor(np.array([0.05, 0.04, 0.03]), count, 3)  # accent: the speaker's own target for each phone
    formants[:, 3:] += rng.normal(0, 110, N_FORMANTS - 3) + rng.normal(0, 60, (count, N_FORMANTS - 3))
    formants[:, 3:] += stream("higher formants").normal(0, 100, (count, N_FORMANTS - 3))  # the phone's, for everyone
    bandwidths = (60 + 0.02 * tube + 7e-6 * tube**2) * factor(0.12) * factor(0.15, N_FORMANTS)
    noise_hz = phones.NOISE[:, 0] * scale * factor(0.06) * factor(0.04, count)
    return Tract(
        scale=scale,
        formants=formants * scale,
        bandwidths=bandwidths,
        noise=np.column_stack([noise_hz, noise_hz * phones.NOISE[:, 1] * factor(0.2)]),
        nasal_zero=phones.NASAL_ZERO * scale * factor(0.08),
        nasal_pole=float(1000 * scale * factor(0.1)),
        piriform=float(4500 * scale * factor(0.07)),
    )
