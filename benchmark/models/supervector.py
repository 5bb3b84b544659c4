"""Supervectors: how a span's frames depart from the mean of each broad class of sound."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmark.arrays import Arrays, Floats, Ints
from benchmark.models.base import Speech
from benchmark.models.emissions import Expectation, standardise
from benchmark.models.excerpts import joined
from benchmark.models.expansion import Expanded
from benchmark.models.gmm import Gmm
from benchmark.models.wccn import WccnCosine

_MIXTURE_FRAMES = 50_000


@dataclass(frozen=True)
class Supervector(WccnCosine):
    """The classes are the components of one mixture, trained on the enrolment, so that they suit its recordings."""

    components: int = 16
    temperature: float = 4.0  # softens the posteriors, so that a sound stays in its classes when emotion moves it
    relevance: float = 0.4  # a class needs this much of its usual share of a span for half of its full effect

    def prepare(self, enrolment: Sequence[Speech], seed: int) -> Arrays:
        frames = joined(enrolment)
        frames, centre, scale = standardise(frames[:: -(-len(frames) // _MIXTURE_FRAMES)])
        mixture = Gmm(self.components, iterations=20, added_variance=0).train(frames, seed)
        state = {
            "centre": centre.astype(np.float32),
            "scale": scale.astype(np.float32),
            "classes": mixture.coefficients() / np.float32(self.temperature),
        }
        weights = posteriors(frames, state["classes"])
        counts = weights.sum(0)[:, None] + 1e-3
        return state | {"shares": counts / counts.sum(), "means": weights.T @ _levelled(frames) / counts}

    def embed(self, state: Arrays, frames: Floats, spans: Ints) -> Floats:
        frames = (frames - state["centre"]) / state["scale"]
        terms = np.column_stack([_levelled(frames), np.ones(len(frames), np.float32)])
        moments = weighted_span_means(posteriors(frames, state["classes"]), terms, spans)
        sums, shares = moments[..., :-1], moments[..., -1:]
        offsets = (sums - shares * state["means"]) / (shares + self.relevance * state["shares"])
        return (offsets * np.sqrt(state["shares"])).reshape(len(spans), -1)


def posteriors(frames: Floats, coefficients: Floats) -> Floats:
    """(frames, components) for float32 (frames, dimensions), under the mixture with these `coefficients`."""
    emitted = Expectation(Expanded(frames), 1, len(coefficients))
    totals = emitted.emit(coefficients)
    return emitted.components.swapaxes(1, 2).reshape(-1, len(coefficients))[: len(frames)] / totals


def weighted_span_means(weights: Floats, values: Floats, spans: Ints) -> Floats:
    """(spans, classes, n) float32 means of (frames, classes) `weights` times (frames, n) `values`, by running sums."""
    edges, places = np.unique(spans, return_inverse=True)
    sums = np.zeros((len(edges), weights.shape[1], values.shape[1]))
    for e in range(1, len(edges)):
        between = slice(edges[e - 1], edges[e])
        np.add(sums[e - 1], weights[between].T @ values[between], out=sums[e])
    return ((sums[places[:, 1]] - sums[places[:, 0]]) / np.diff(spans)[:, None]).astype(np.float32)


def _levelled(frames: Floats) -> Floats:
    """Standardised frames scaled to unit mean square, so that outlying ones do not dominate a span."""
    return frames / np.sqrt(np.maximum(np.einsum("td,td->t", frames, frames) / frames.shape[1], 0.1))[:, None]
