"""The prosody stream that the SPHMM observes."""

from dataclasses import dataclass

import numpy as np

from benchmark.arrays import Floats
from benchmark.features.base import Feature, Signal
from benchmark.features.pitch import track_pitch

_LEAST_VOICED = 0.2  # a clip with a smaller share of voiced speech has no pitch, as whisper has none


@dataclass(frozen=True)
class Prosody(Feature):
    def extract(self, signal: Signal) -> Floats:
        """(frames, 3): pitch in semitones above 100 Hz, voicing as 0 or 1, and dB above the clip's mean speech level.

        Pitch is interpolated across unvoiced frames. In a clip without pitch, the first two columns are zero.
        """
        pitch = track_pitch(signal)
        voiced = np.flatnonzero((pitch > 0) & signal.speech)
        out = np.zeros((signal.n_frames, 3), np.float32)
        if len(voiced) >= _LEAST_VOICED * signal.speech.sum():
            out[:, 0] = np.interp(np.arange(len(out)), voiced, 12 * np.log2(pitch[voiced] / 100))
            out[voiced, 1] = 1
        out[:, 2] = signal.levels - signal.levels[signal.speech].mean()
        return out
