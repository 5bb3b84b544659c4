"""The phone inventory: typical targets for an adult male speaker of American English."""

from typing import NamedTuple

import numpy as np


class Phone(NamedTuple):
    kind: str  # "vowel", "consonant", or the "burst" that follows a stop's closure
    seconds: float
    formants: tuple[float, float, float]  # Hz; for a consonant, the locus that its neighbours move towards
    voicing: float = 1.0  # the three sources' amplitudes, relative to a vowel's
    aspiration: float = 0.0
    frication: float = 0.0
    noise_hz: float = 4000.0  # the resonance of the cavity in front of the constriction
    noise_width: float = 0.3  # its bandwidth, as a share of its frequency
    nasal_zero: float = 0.0  # Hz: the antiresonance of the closed mouth, or 0 for an oral sound


_LABIAL, _ALVEOLAR, _PALATAL, _VELAR = (280, 950, 2200), (280, 1650, 2600), (280, 1900, 2600), (280, 1950, 2350)

PHONES = {
    "iy": Phone("vowel", 0.115, (270, 2290, 3010)),
    "ih": Phone("vowel", 0.085, (390, 1990, 2550)),
    "eh": Phone("vowel", 0.095, (530, 1840, 2480)),
    "ae": Phone("vowel", 0.135, (660, 1720, 2410)),
    "aa": Phone("vowel", 0.130, (730, 1090, 2440)),
    "ao": Phone("vowel", 0.130, (570, 840, 2410)),
    "uh": Phone("vowel", 0.085, (440, 1020, 2240)),
    "uw": Phone("vowel", 0.115, (300, 870, 2240)),
    "ah": Phone("vowel", 0.095, (640, 1190, 2390)),
    "er": Phone("vowel", 0.120, (490, 1350, 1690)),
    "ax": Phone("vowel", 0.070, (500, 1500, 2500)),
    "l": Phone("consonant", 0.065, (340, 1050, 2800), 0.6),
    "r": Phone("consonant", 0.065, (330, 1060, 1450), 0.6),
    "w": Phone("consonant", 0.065, (300, 650, 2200), 0.6),
    "y": Phone("consonant", 0.060, (260, 2100, 3000), 0.6),
    "m": Phone("consonant", 0.075, (260, 1100, 2200), 0.6, nasal_zero=900),
    "n": Phone("consonant", 0.065, (260, 1500, 2500), 0.6, nasal_zero=1600),
    "h": Phone("consonant", 0.060, (500, 1500, 2500), 0.0, aspiration=0.25),
    "f": Phone("consonant", 0.090, _LABIAL, 0.0, frication=0.05, noise_hz=5000, noise_width=1.0),
    "v": Phone("consonant", 0.055, _LABIAL, 0.25, frication=0.03, noise_hz=5000, noise_width=1.0),
    "s": Phone("consonant", 0.100, _ALVEOLAR, 0.0, frication=0.20, noise_hz=5500, noise_width=0.25),
    "z": Phone("consonant", 0.075, _ALVEOLAR, 0.25, frication=0.12, noise_hz=5500, noise_width=0.25),
    "sh": Phone("consonant", 0.105, _PALATAL, 0.0, frication=0.25, noise_hz=2900),
    "p": Phone("consonant", 0.060, _LABIAL, 0.0),
    "t": Phone("consonant", 0.050, _ALVEOLAR, 0.0),
    "k": Phone("consonant", 0.055, _VELAR, 0.0),
    "b": Phone("consonant", 0.060, _LABIAL, 0.12),
    "d": Phone("consonant", 0.050, _ALVEOLAR, 0.12),
    "g": Phone("consonant", 0.055, _VELAR, 0.12),
    "p-burst": Phone("burst", 0.030, _LABIAL, 0.0, 0.2, 0.07, noise_hz=1100, noise_width=1.0),
    "t-burst": Phone("burst", 0.040, _ALVEOLAR, 0.0, 0.2, 0.14, noise_hz=4200, noise_width=0.4),
    "k-burst": Phone("burst", 0.045, _VELAR, 0.0, 0.2, 0.12, noise_hz=2100),
    "b-burst": Phone("burst", 0.012, _LABIAL, 0.3, 0.0, 0.07, noise_hz=1100, noise_width=1.0),
    "d-burst": Phone("burst", 0.015, _ALVEOLAR, 0.3, 0.0, 0.12, noise_hz=4200, noise_width=0.4),
    "g-burst": Phone("burst", 0.020, _VELAR, 0.3, 0.0, 0.12, noise_hz=2100),
}

# The same table by column, each (phones, …).
INDEX = {name: index for index, name in enumerate(PHONES)}
FORMANTS = np.array([phone.formants for phone in PHONES.values()], dtype=float)
SOURCES = np.array([(phone.voicing, phone.aspiration, phone.frication) for phone in PHONES.values()])
NOISE = np.array([(phone.noise_hz, phone.noise_width) for phone in PHONES.values()])
NASAL_ZERO = np.array([phone.nasal_zero for phone in PHONES.values()], dtype=float)
