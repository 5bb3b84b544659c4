"""Recording sessions: a mild channel, a gain and room noise, which all speakers share."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from benchmark.arrays import Floats
from benchmark.corpora.simulated.dsp import cascade, corner, resonance, rms, section, shaper, white_noise
from benchmark.corpora.simulated.recipe import stream

SPEECH_DB, NOISE_DB = -30.0, -68.0  # neutral speech and the room, below full scale
PAUSE_SECONDS = (0.15, 0.3)  # before the speech, and after it
PEAK = 0.99


class Room(NamedTuple):
    channel: Floats  # (2, 1, 5): two constant sections
    gain: float
    noise: Floats  # (1, 5): the section that colours the noise
    noise_level: float  # RMS


def record(speech: Floats, level: float, room: Room, rate: int, rng: np.random.Generator) -> Floats:
    """(samples,) `speech`, (steps, hop), at `level` dB above neutral, between two pauses. It is overwritten."""
    speech *= np.float32(room.gain * 10 ** ((SPEECH_DB + level) / 20) / rms(speech))
    samples = cascade(speech, list(room.channel.repeat(len(speech), axis=1))).ravel()
    before, after = (rng.uniform(*PAUSE_SECONDS, 2) * rate).astype(int)
    noise = cascade(white_noise(rng, before + len(samples) + after)[None], [room.noise]).ravel()
    out = noise * np.float32(room.noise_level / rms(noise))
    out[before:-after] += samples
    peak = max(out.max(), -out.min())
    if peak > PEAK:  # turn the gain down, rather than clip
        out *= np.float32(PEAK / peak)
    return out


@lru_cache(maxsize=32)
def draw_room(seed: int, session: str, rate: int) -> Room:
    rng = stream(seed, "room", session)
    bumps = []
    for hz in rng.uniform(300, 1200), rng.uniform(1800, 3800):
        ratio = 10 ** (rng.normal(0, 1.5) / 40)  # the bump's height has an SD of 1.5 dB
        bumps.append(shaper(1, resonance(hz, 0.6 * hz * ratio, rate), resonance(hz, 0.6 * hz / ratio, rate)))
    gain, noise_gain = 10 ** (rng.normal(0, 2.0, 2) / 20)
    colour = section(1, 1.0, corner(2000, rate), corner(rng.uniform(100, 300), rate))  # rumble over hiss
    return Room(np.array(bumps), gain, colour, gain * noise_gain * 10 ** (NOISE_DB / 20))
