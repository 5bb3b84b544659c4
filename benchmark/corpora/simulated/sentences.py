"""Sentences: seeded strings of syllables, with stress and intonation. All speakers say the same ones."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from benchmark.arrays import Floats, Ints
from benchmark.corpora.simulated.phones import INDEX, PHONES
from benchmark.corpora.simulated.recipe import stream

_VOWELS = [name for name, phone in PHONES.items() if phone.kind == "vowel"]
_ONSETS = [name for name, phone in PHONES.items() if phone.kind == "consonant"]
_CODAS = ["n", "n", "m", "l", "r", "s", "z", "t", "d", "k"]
CODA_SHARE, SCHWA_SHARE = 0.35, 0.4  # of syllables; of unstressed vowels
STRESS_LENGTHENING, FINAL_LENGTHENING = 1.4, 1.4


class Sentence(NamedTuple):
    """Each field is (phones,)."""

    phones: Ints  # rows of the inventory
    seconds: Floats
    stress: Floats  # 1 in a stressed syllable, otherwise 0
    melody: Floats  # pitch, in units of the speaker's range


@lru_cache(maxsize=4096)
def draw_sentence(seed: int, text: str, seconds: float) -> Sentence:
    rng = stream(seed, "sentence", text)
    rows: list[tuple[int, float, bool, float]] = []
    elapsed, stressed = 0.0, False
    while elapsed < seconds:
        stressed = not stressed and rng.random() < 0.7
        accent = rng.uniform(0.6, 2.0) if stressed else rng.uniform(-0.4, 0.2)
        for name in _syllable(rng, stressed):
            phone = PHONES[name]
            length = phone.seconds * (STRESS_LENGTHENING if stressed and phone.kind == "vowel" else 1.0)
            rows.append((INDEX[name], length, stressed, accent))
            elapsed += length
    phones, lengths, stress, accents = (np.array(column) for column in zip(*rows, strict=True))
    lengths[-2:] *= FINAL_LENGTHENING
    melody = accents + np.linspace(1.0, -1.0, len(rows))  # declination
    melody[-2:] -= 1.0  # the fall that ends a statement
    return Sentence(phones, lengths * seconds / lengths.sum(), stress.astype(float), melody - melody.mean())


def _syllable(rng: np.random.Generator, stressed: bool) -> list[str]:
    def pick(names: list[str]) -> str:
        return names[rng.integers(len(names))]

    names = [pick(_ONSETS), "ax" if not stressed and rng.random() < SCHWA_SHARE else pick(_VOWELS)]
    if rng.random() < CODA_SHARE:
        names.append(pick(_CODAS))
    return [part for name in names for part in (name, f"{name}-burst") if part in PHONES]
