"""The synthesiser: a glottal or noise source through a cascade of formants, with frication beside it."""

import math

import numpy as np

from benchmark.arrays import Floats
from benchmark.corpora.simulated.articulation import STEP_SECONDS, Tracks, articulate
from benchmark.corpora.simulated.dsp import (
    cascade,
    corner,
    glottal_pulses,
    resonance,
    rms,
    section,
    shaper,
    white_noise,
)
from benchmark.corpora.simulated.manner import Manner, draw_manner, whisper_rise
from benchmark.corpora.simulated.recipe import Recipe, stream
from benchmark.corpora.simulated.room import draw_room, record
from benchmark.corpora.simulated.sentences import draw_sentence
from benchmark.corpora.simulated.tract import TUBE_SPACING, Tract, draw_tract

OPEN_QUOTIENT, TILT_HZ, JITTER, SHIMMER = 0.55, 3000.0, 0.008, 0.04
BREATH = 0.04  # aspiration during voicing, relative to the pulses
WHISPER_TILT_HZ, WHISPER_LOW_CUT_HZ = 1500.0, 500.0
WHISPER_DAMPING = np.array([120.0, 60.0, 40.0, 20.0])  # Hz that the open glottis adds to the first bandwidths
WHISPER_FRICATION = 3.0  # consonants lose less of their level in whisper than vowels do
NASAL_DAMPING = 150.0  # Hz added to the bandwidths above F1


def render(recipe: Recipe) -> Floats:
    """(samples,) float32."""
    seed, speaker, rate = recipe.seed, recipe.speaker, recipe.rate
    rng = stream(seed, "take", speaker, recipe.condition, recipe.text, recipe.take)
    whispered = recipe.condition == "whisper"
    tract = draw_tract(seed, speaker)
    manner = draw_manner(seed, speaker, recipe.condition, rng)
    n_formants = rate / 2 / (TUBE_SPACING * tract.scale * math.exp(manner.larynx))
    rise = whisper_rise(seed, speaker) if whispered else np.zeros(4)
    sentence = draw_sentence(seed, recipe.text, recipe.seconds)
    tracks = articulate(sentence, tract, manner, rise, max(math.ceil(n_formants), 4), rng)

    shape = len(tracks.pitch), round(STEP_SECONDS * rate)
    noise = white_noise(rng, shape[0] * shape[1]).reshape(shape)
    source = _whisper(tracks, manner, noise, rate) if whispered else _voice(tracks, manner, noise, rate, rng)
    speech = cascade(source, _vocal_tract(tracks, tract, n_formants, whispered, rate))
    vowel_level = rms(speech) / rms(tracks.voicing)
    speech += _frication(tracks, noise[::-1].copy(), vowel_level * (WHISPER_FRICATION if whispered else 1.0), rate)
    return record(speech, manner.level, draw_room(seed, recipe.session, rate), rate, rng)


def _voice(tracks: Tracks, manner: Manner, noise: Floats, rate: int, rng: np.random.Generator) -> Floats:
    """(steps, hop) glottal pulses and aspiration."""
    steps = len(noise)
    jitter, shimmer = np.exp(rng.standard_normal((2, steps)) * math.exp(manner.jitter) * [[JITTER], [SHIMMER]])
    pulses = np.empty_like(noise)
    glottal_pulses(
        pulses, tracks.pitch / rate, min(OPEN_QUOTIENT * math.exp(manner.open_quotient), 0.9), jitter, shimmer
    )
    breath = BREATH * 10 ** (manner.breath / 20) * tracks.voicing + 0.5 * tracks.aspiration
    breath *= rms(pulses) * math.sqrt(rate / 16_000)  # the same noise per hertz at any rate
    pulses *= tracks.voicing.astype(np.float32)[:, None]
    pulses += noise * breath.astype(np.float32)[:, None]
    return cascade(pulses, [shaper(steps, poles=corner(TILT_HZ * math.exp(manner.tilt), rate))])


def _whisper(tracks: Tracks, manner: Manner, noise: Floats, rate: int) -> Floats:
    """(steps, hop) turbulence at the glottis. Only the take's effort colours it, since the folds do not vibrate."""
    steps = len(noise)
    low_cut = section(steps, tracks.voicing + tracks.aspiration, (-1.0, 0.0), corner(WHISPER_LOW_CUT_HZ, rate))
    return cascade(noise.copy(), [low_cut, shaper(steps, poles=corner(WHISPER_TILT_HZ * math.exp(manner.tilt), rate))])


def _vocal_tract(tracks: Tracks, tract: Tract, n_formants: float, whispered: bool, rate: int) -> list[Floats]:
    """Sections, each (steps, 5). `n_formants` fit below Nyquist; its fraction is how much of the last one does."""
    steps, count = tracks.formants.shape
    bandwidths = np.tile(tract.bandwidths[:count], (steps, 1))
    bandwidths[:, 1:] += NASAL_DAMPING * tracks.nasality[:, None]
    if whispered:
        bandwidths[:, :4] += WHISPER_DAMPING
    c1, c2 = np.array(resonance(tracks.formants.T, bandwidths.T, rate))
    presence = np.clip(n_formants - np.arange(count), 0, 1)
    sections = [shaper(steps, poles=(c1[k] * presence[k], c2[k] * presence[k] ** 2)) for k in reversed(range(count))]
    sections.append(shaper(steps, resonance(tracks.nasal_zero, 250, rate), resonance(tract.nasal_pole, 250, rate)))
    if tract.piriform < rate / 2:
        sections.append(shaper(steps, resonance(tract.piriform, 300, rate), resonance(tract.piriform, 900, rate)))
    return sections


def _frication(tracks: Tracks, noise: Floats, level: float, rate: int) -> Floats:
    """(steps, hop) `noise` through the front cavity, at an RMS of `level` times the frication track."""
    poles = resonance(np.minimum(tracks.noise[:, 0], 0.45 * rate), tracks.noise[:, 1], rate)
    gain = level * tracks.frication * np.sqrt((1 - poles[1]) / 2)
    return cascade(noise, [section(len(noise), gain, (0.0, -1.0), poles)])
