"""How a clip is spoken: the speaker's habit, plus the condition's change, plus the take's."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from benchmark.arrays import Floats
from benchmark.corpora.simulated.recipe import EMOTIONS, sex_of, stream


class Manner(NamedTuple):
    """Departures from an average man's neutral speech. They add, so ratios are natural logarithms."""

    pitch: float = 0.0  # semitones
    pitch_range: float = 0.0  # log ratio
    tempo: float = 0.0  # log ratio
    level: float = 0.0  # dB
    tilt: float = 0.0  # log ratio of the corner above which the glottal spectrum falls faster: effort raises it
    open_quotient: float = 0.0  # log ratio of the share of a period for which the glottis is open
    breath: float = 0.0  # dB of aspiration during voicing
    jitter: float = 0.0  # log ratio, for shimmer too
    jaw: float = 0.0  # log ratio of F1
    lips: float = 0.0  # log ratio of F2: spread lips raise it
    larynx: float = 0.0  # log ratio of all formants: a raised larynx shortens the tract
    precision: float = 0.0  # log ratio of the vowel space's size


# fmt: off
#                    pitch  range  tempo  level   tilt   open breath jitter    jaw   lips larynx precision
FEMALE =      Manner( 9.5,   0.05,  0.0,    0.0, -0.15,  0.15,  3.0,   0.0,   0.0,   0.0,  0.0,    0.05)
SPEAKER_SD =  Manner( 2.0,   0.2,   0.08,   2.0,  0.35,  0.12,  3.0,   0.3,   0.0,   0.0,  0.0,    0.06)
TAKE_SD =     Manner( 0.8,   0.15,  0.05,   1.5,  0.2,   0.06,  1.5,   0.15,  0.025, 0.015, 0.008, 0.04)
EMOTION_SD =  Manner( 1.5,   0.15,  0.06,   2.0,  0.3,   0.08,  2.0,   0.2,   0.03,  0.02, 0.012,  0.04)
WHISPER_SD =  Manner( 0.0,   0.0,   0.06,   3.0,  0.3,   0.0,   0.0,   0.0,   0.0,   0.0,  0.0,    0.04)
CHANGES = {
    "neutral":   Manner(),
    "anger":     Manner( 5.0,  0.45,  0.08,  10.0,  1.1,  -0.3,  -2.0,  0.3,   0.10,  0.0,   0.015,  0.08),
    "disgust":   Manner( 0.5,  0.2,  -0.16,   2.0,  0.2,  -0.15,  0.0,  0.5,   0.04, -0.03,  0.015,  0.0),
    "fear":      Manner( 7.0,  0.0,   0.14,   4.0,  0.3,   0.1,   4.0,  0.7,   0.03,  0.02,  0.025, -0.05),
    "happiness": Manner( 5.0,  0.5,   0.05,   6.0,  0.6,  -0.1,   0.0,  0.1,   0.06,  0.04,  0.02,   0.05),
    "sadness":   Manner(-1.0, -0.4,  -0.18,  -4.0, -0.6,   0.15,  4.0,  0.3,  -0.04, -0.01, -0.01,  -0.1),
    "whisper":   Manner(tempo=-0.1, level=-14.0),
}
# fmt: on
EXPRESSIVENESS_SD = 0.25  # of the log of how strongly a speaker shows an emotion

# Hz by which whisper raises F1–F4, and the SD between speakers (Swerdlin, Smith and Wolfe, 2010).
WHISPER_RISE, WHISPER_RISE_SD = (255.0, 115.0, 125.0, 75.0), (90.0, 105.0, 125.0, 120.0)


def draw_manner(seed: int, speaker: str, condition: str, take: np.random.Generator) -> Manner:
    return Manner(*(_usual_manner(seed, speaker, condition) + _vary(TAKE_SD, take)).tolist())


@lru_cache(maxsize=1024)
def whisper_rise(seed: int, speaker: str) -> Floats:
    """(4,) Hz by which this speaker's whisper raises F1–F4."""
    return WHISPER_RISE + _vary(WHISPER_RISE_SD, stream(seed, "whisper", speaker))


@lru_cache(maxsize=4096)
def _usual_manner(seed: int, speaker: str, condition: str) -> Floats:
    habit = _vary(SPEAKER_SD, stream(seed, "habit", speaker)) + (FEMALE if sex_of(speaker) == "female" else Manner())
    rng = stream(seed, "change", speaker, condition)
    change = np.array(CHANGES[condition])
    if condition in EMOTIONS:
        change = change * np.exp(_vary((EXPRESSIVENESS_SD,), rng)) + _vary(EMOTION_SD, rng)
    elif condition == "whisper":
        change += _vary(WHISPER_SD, rng)
    return habit + change


def _vary(spread: tuple[float, ...], rng: np.random.Generator) -> Floats:
    return rng.standard_normal(len(spread)).clip(-2.5, 2.5) * spread
