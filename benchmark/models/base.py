"""What a model is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from benchmark.arrays import Arrays, Floats, Ints
from benchmark.runtime.kernels import kernel


@dataclass(frozen=True)
class Speech:
    """The speech frames of one speaker's clips, joined end to end. Every clip has at least one frame."""

    frames: Floats  # (frames, dimensions), float32
    bounds: Ints  # (clips + 1,): clip i is frames[bounds[i] : bounds[i + 1]]
    frame_rate: float = 100.0  # frames per second
    conditions: tuple[str, ...] = ()  # one per clip of enrolment or background speech; never given for test speech
    prosody: Floats | None = None  # (frames, 3), for models that set `uses_prosody`
    views: Floats | None = None  # (clips, views, dimensions) of enrolment, for models that set `uses_views`

    @property
    def clip_spans(self) -> Ints:
        """(clips, 2): each clip's first frame, and the frame after its last."""
        return np.column_stack([self.bounds[:-1], self.bounds[1:]])

    def clips(self) -> list[Floats]:
        """Each clip's frames."""
        return [self.frames[start:stop] for start, stop in pairwise(self.bounds)]


class Model(ABC):
    """A way to tell speakers apart. Subclasses are frozen dataclasses, whose fields are their parameters.

    A model holds no state. What it learns it returns as named arrays, which are cached, sent to workers and saved.
    """

    separable: ClassVar[bool] = False  # speakers are fitted independently, and every array has one row per speaker
    absolute: ClassVar[bool] = False  # on embeddings, a score is a likeness that the other speakers hardly move
    uses_background: ClassVar[bool] = False  # `learn` is called
    uses_prosody: ClassVar[bool] = False  # `Speech.prosody` is filled
    uses_views: ClassVar[bool] = False  # `Speech.views` is filled, where the feature is an embedder
    pretraining = ""  # the outside data that it was trained on, for the reports

    def learn(self, background: Sequence[Speech], seed: int) -> Arrays:
        """What other speakers teach, for `fit`. Called once for all folds, and only if there are such speakers."""
        return {}

    @abstractmethod
    def fit(self, enrolment: Sequence[Speech], prior: Arrays, seed: int) -> Arrays:
        """All that `score` needs, from one `Speech` per gallery speaker and the result of `learn`, else {}."""

    @abstractmethod
    def score(self, state: Arrays, speech: Speech, spans: Ints) -> Floats:
        """(trials, speakers) scores of the (trials, 2) spans of `speech`; higher is more likely.

        Scores do not grow with a span's length: fusion takes their softmax, as of a mean log-likelihood per frame.
        A trial's scores depend on its own clips alone, and a model whose scores do not is failed.
        """

    def score_with_base(self, state: Arrays, speech: Speech, spans: Ints) -> Sequence[Floats]:
        """Its scores, and then those of the model that it is built on, if the same work gives them."""
        return [self.score(state, speech, spans)]

    def amended(self, state: Arrays, added: Sequence[Speech], order: Ints) -> Arrays | None:
        """The state with other speakers and all that they share kept, or None if the model must be fitted again.

        `order` gives the place of each speaker among the present ones followed by those `added`.
        """
        return None


def stack(states: Iterable[Arrays]) -> Arrays:
    """The state of a separable model, from each speaker's arrays."""
    states = list(states)
    return {name: np.stack([state[name] for state in states]) for name in states[0]}


def reordered(rows: Floats, added: Iterable[Floats], order: Ints) -> Floats:
    """For `Model.amended`: an array with a row for each speaker, given each added one's row."""
    return np.concatenate([rows, *(row[None].astype(rows.dtype) for row in added)])[order]


def span_means(values: Floats, spans: Ints) -> Floats:
    """(trials, n) means of (frames, n) `values` over (trials, 2) `spans`."""
    return span_sums(values, spans) / (spans[:, 1:] - spans[:, :1])


def span_sums(values: Floats, spans: Ints) -> Floats:
    return SpanSums(spans, len(values))(values)


class SpanSums:
    """Gives the (trials, n) float64 sums of (frames, n) values over (trials, 2) `spans`, from one running sum."""

    def __init__(self, spans: Ints, n_frames: int) -> None:
        edges, places = np.unique(spans, return_inverse=True)
        if len(edges) and not 0 <= edges[0] <= edges[-1] <= n_frames:
            raise IndexError(f"Spans from {edges[0]} to {edges[-1]} do not fit in {n_frames} frames.")
        self._edges, (self._starts, self._stops) = edges.astype(np.int64), places.reshape(-1, 2).T

    def __call__(self, values: Floats) -> Floats:
        running = np.zeros((len(self._edges), values.shape[1]))
        _running_sums(np.ascontiguousarray(values), self._edges, running)
        return running.take(self._stops, 0) - running.take(self._starts, 0)


@kernel
def _running_sums(values: Floats, edges: Ints, sums: Floats) -> None:
    for e in range(1, len(edges)):
        for t in range(edges[e - 1], edges[e]):
            for n in range(values.shape[1]):
                sums[e, n] += values[t, n]
        for n in range(values.shape[1]):
            sums[e, n] += sums[e - 1, n]


def as_state(learnt: Arrays) -> Arrays:
    """What `learn` or `fit` returned, checked to be storable."""
    if not isinstance(learnt, dict):
        raise TypeError(f"a model must return a dict of arrays, not {type(learnt).__name__}")
    state = {str(name): np.asarray(values) for name, values in learnt.items()}
    if objects := [name for name, values in state.items() if values.dtype.hasobject]:
        raise TypeError(f"a model must return arrays of numbers, and {objects[0]!r} holds objects")
    return state


def as_scores(scores: Floats, n_trials: int, n_speakers: int) -> Floats:
    """What `score` returned, checked to be a score table's rows."""
    scores = np.asarray(scores, np.float32)
    if scores.shape != (n_trials, n_speakers):
        raise ValueError(
            f"score gave the shape {scores.shape}, where ({n_trials} trials, {n_speakers} speakers) belongs"
        )
    if not np.isfinite(scores).all():
        raise ValueError("score gave NaN or infinity")
    return scores
