"""One speaker's frames, as a gallery keeps them so that it can be trained again without the audio."""

from dataclasses import dataclass

import numpy as np

from benchmark.arrays import Arrays, Ints
from benchmark.features.extraction import pack
from benchmark.protocol.trials import Selection


@dataclass(frozen=True)
class Voice:
    stored: dict[str, Arrays]  # feature → the packed frames of all the clips
    lengths: Ints  # (clips,) speech frames
    conditions: tuple[str, ...]
    sounds: tuple[str, ...]  # each clip's digest, so that none is enrolled twice

    @property
    def everything(self) -> Selection:
        return Selection(np.arange(len(self.lengths)), self.lengths)

    def pieces(self, feature: str) -> list[np.ndarray]:
        """Each clip's rows."""
        return np.split(self.stored[feature]["rows"], self.stored[feature]["bounds"][1:-1])

    def joined(self, other: "Voice") -> "Voice":
        stored = {name: pack(self.pieces(name) + other.pieces(name)) for name in self.stored}
        lengths = np.concatenate([self.lengths, other.lengths])
        return Voice(stored, lengths, self.conditions + other.conditions, self.sounds + other.sounds)

    def divided(self, turn: int, turns: int) -> tuple["Voice", "Voice | None"]:
        """What is kept and what is held out in one of several turns. A single clip gives up a part of its frames."""
        if len(self.lengths) == 1:
            held = np.arange(self.lengths[0]) * turns // self.lengths[0] == turn
            return (self._frames(~held), self._frames(held)) if 0 < held.sum() < len(held) else (self, None)
        held = np.arange(len(self.lengths)) % turns == turn
        return (self._clips(~held), self._clips(held)) if held.any() else (self, None)

    def _clips(self, chosen: np.ndarray) -> "Voice":
        clips = np.flatnonzero(chosen)
        stored = {
            name: pack([piece for piece, kept in zip(self.pieces(name), chosen, strict=True) if kept])
            for name in self.stored
        }
        return Voice(
            stored,
            self.lengths[clips],
            *(tuple(labels[clip] for clip in clips) for labels in (self.conditions, self.sounds)),
        )

    def _frames(self, chosen: np.ndarray) -> "Voice":
        rows = {name: packed["rows"] for name, packed in self.stored.items()}
        stored = {name: pack([values if len(values) == 1 else values[chosen]]) for name, values in rows.items()}
        return Voice(stored, np.array([chosen.sum()]), self.conditions, self.sounds)
