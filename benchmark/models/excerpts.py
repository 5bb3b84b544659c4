"""Bounded samples of speech to train on, so that time and memory do not grow with the corpus."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from benchmark.arrays import Arrays, Floats, Ints
from benchmark.models.base import Speech

_PIECE_SECONDS = 1.5  # longer clips are cut into pieces of about this length
_MAX_SPEAKERS = 500  # of the background
_BACKGROUND_RATE = 45.0  # frames a second; more pieces teach more than neighbouring frames do


def excerpts(
    speakers: Sequence[Speech], seed: int, max_frames: int = 200_000, frame_rate: float = 90.0
) -> list[Speech]:
    """About `max_frames` in all, shared equally, at about `frame_rate`. Each speaker keeps at least two pieces."""
    rng = np.random.default_rng(seed)
    return [_excerpt(speech, max_frames // len(speakers), frame_rate, rng) for speech in speakers]


def windows(speech: Speech, seconds: float) -> Ints:
    """(windows, 2) spans that overlap by half. They shrink to half of the speech where that is shorter."""
    length = max(1, min(round(seconds * speech.frame_rate), len(speech.frames) // 2))
    starts = np.arange(0, len(speech.frames) - length + 1, max(1, length // 2))
    return np.column_stack([starts, starts + length])


def joined(speakers: Sequence[Speech]) -> Floats:
    """(frames, dimensions) of all `speakers`."""
    return np.concatenate([speech.frames for speech in speakers])


def keep_background(background: Sequence[Speech], seed: int, max_frames: int = 300_000) -> Arrays:
    """Excerpts of `background` as named arrays, for models that can use it only once they see the enrolment."""
    kept = excerpts(background[:: -(-len(background) // _MAX_SPEAKERS)], seed, max_frames, _BACKGROUND_RATE)
    return {
        "frames": joined(kept),
        "lengths": np.concatenate([np.diff(speech.bounds) for speech in kept]),
        "conditions": np.concatenate([speech.conditions for speech in kept]),
        "pieces": np.array([len(speech.conditions) for speech in kept]),
        "frame_rate": np.array(kept[0].frame_rate),
    }


def aligned_background(prior: Arrays, enrolment: Sequence[Speech]) -> list[Speech]:
    """The speakers that `keep_background` kept, if any, moved onto the enrolment's mean frame.

    The means are compared in the conditions that both have, so what is removed is the other corpus's channel.
    """
    if not prior:
        return []
    shared = np.isin(prior["conditions"], [condition for speech in enrolment for condition in speech.conditions])
    comparable = prior["frames"][np.repeat(shared, prior["lengths"])] if shared.any() else prior["frames"]
    shift = joined(enrolment).mean(0, dtype=np.float64) - comparable.mean(0, dtype=np.float64)
    frames, bounds = prior["frames"] + shift.astype(np.float32), _bounds(prior["lengths"])
    return [
        Speech(
            frames[bounds[first] : bounds[last]],
            bounds[first : last + 1] - bounds[first],
            float(prior["frame_rate"]),
            tuple(prior["conditions"][first:last]),
        )
        for first, last in pairwise(_bounds(prior["pieces"]))
    ]


def _excerpt(speech: Speech, max_frames: int, frame_rate: float, rng: np.random.Generator) -> Speech:
    step = max(1, round(speech.frame_rate / frame_rate))
    pieces = [
        (piece[::step], speech.conditions[index] if speech.conditions else "")
        for index, clip in enumerate(speech.clips())
        for piece in np.array_split(clip, max(1, round(len(clip) / speech.frame_rate / _PIECE_SECONDS)))
    ]
    count = max(2, len(pieces) * max_frames * step // len(speech.frames))
    frames, conditions = zip(*(pieces[i] for i in np.sort(rng.permutation(len(pieces))[:count])), strict=True)
    return Speech(np.concatenate(frames), _bounds(list(map(len, frames))), speech.frame_rate / step, conditions)


def _bounds(lengths: Sequence[int] | Ints) -> Ints:
    return np.cumulative_sum(lengths, include_initial=True)
