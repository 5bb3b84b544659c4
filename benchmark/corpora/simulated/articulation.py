"""From a sentence, a tract and a manner to the tracks that drive the synthesiser."""

from typing import NamedTuple

import numpy as np

from benchmark.arrays import Floats
from benchmark.corpora.simulated import phones
from benchmark.corpora.simulated.dsp import glide
from benchmark.corpora.simulated.manner import Manner
from benchmark.corpora.simulated.sentences import Sentence
from benchmark.corpora.simulated.tract import Tract

STEP_SECONDS = 0.005
PITCH_HZ, PITCH_RANGE_SEMITONES = 115.0, 2.2
UNSTRESSED_REDUCTION, UNSTRESSED_LEVEL = 0.8, 0.7  # of the distance from schwa; of the amplitude
TOKEN_SD = np.array([0.05, 0.035, 0.025, 0.02])  # log ratio by which each phone misses its targets for F1–F4
MIN_FORMANT_GAP = 150.0
# Time constants, in steps. The slow tongue and jaw do not reach a short phone's target: that is coarticulation.
TRACT_LAG, PITCH_LAG, SOURCE_LAG = 2.5, 7.0, 0.8
_SCHWA = phones.INDEX["ax"]


class Tracks(NamedTuple):
    """The synthesiser's controls, at each step."""

    formants: Floats  # (steps, formants) Hz
    pitch: Floats  # (steps,) Hz
    voicing: Floats  # (steps,) amplitudes
    aspiration: Floats
    frication: Floats
    noise: Floats  # (steps, 2) frequency and bandwidth of frication, in Hz
    nasality: Floats  # (steps,) from 0 to 1
    nasal_zero: Floats  # (steps,) Hz; at the nasal pole, which it cancels, in oral sounds


def articulate(
    sentence: Sentence, tract: Tract, manner: Manner, rise: Floats, n_formants: int, rng: np.random.Generator
) -> Tracks:
    """One take of `sentence`. `rise` is (4,): Hz added to F1–F4."""
    said, count = sentence.phones, len(sentence.phones)
    timing, melody, loudness = rng.standard_normal((3, count))
    steps = np.ceil(sentence.seconds * np.exp(0.12 * timing - manner.tempo) / STEP_SECONDS - 0.5).astype(np.int64)

    formants = tract.formants[said, :n_formants]
    schwa = tract.formants[_SCHWA, :3]
    reach = np.exp(manner.precision) * (UNSTRESSED_REDUCTION + (1 - UNSTRESSED_REDUCTION) * sentence.stress)
    formants[:, :3] = schwa * (formants[:, :3] / schwa) ** reach[:, None]
    formants[:, :4] *= np.exp(TOKEN_SD * rng.standard_normal((count, 4)) + (manner.jaw, manner.lips, 0.0, 0.0))
    formants[:, :4] += rise
    gaps = MIN_FORMANT_GAP * np.arange(n_formants)
    formants = np.maximum.accumulate(formants * np.exp(manner.larynx) - gaps, axis=1) + gaps

    semitones = manner.pitch + PITCH_RANGE_SEMITONES * np.exp(manner.pitch_range) * (sentence.melody + 0.4 * melody)
    level = (UNSTRESSED_LEVEL + (1 - UNSTRESSED_LEVEL) * sentence.stress) * np.exp(0.15 * (loudness + sentence.melody))
    nasal = tract.nasal_zero[said] > 0
    nasal_zero = np.where(nasal, tract.nasal_zero[said], tract.nasal_pole)

    slow = glide(formants, steps, TRACT_LAG)
    pitch = glide(PITCH_HZ * 2 ** (semitones[:, None] / 12), steps, PITCH_LAG)
    sources = phones.SOURCES[said] * level[:, None]
    fast = glide(np.column_stack([sources, tract.noise[said], nasal, nasal_zero]), steps, SOURCE_LAG)
    fast[:4, :3] *= np.linspace(0, 1, 4)[:, None]  # the breath starts, and runs out
    fast[-12:, :3] *= np.linspace(1, 0, 12)[:, None]
    return Tracks(slow, pitch[:, 0], fast[:, 0], fast[:, 1], fast[:, 2], fast[:, 3:5], fast[:, 5], fast[:, 6])
