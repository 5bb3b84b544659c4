"""A neural classifier of single frames, with one hidden layer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from benchmark.arrays import Arrays, Floats, Ints
from benchmark.models.base import Model, Speech, span_means
from benchmark.models.emissions import standardise
from benchmark.models.excerpts import aligned_background, excerpts, joined, keep_background
from benchmark.models.nuisance import Nuisance, spread_of
from benchmark.models.perceptron import Perceptron

_BATCH = 512
_ROUNDS = 20  # the weights of the later half are averaged
_MAX_VIEWS = 40  # of each frame, on average, so that little speech trains quickly
_BLOCK = 8_192  # frames scored at once


@dataclass(frozen=True)
class Mlp(Model):
    """Background speakers are further classes. A span's score is its mean logit, less the mean over all classes."""

    hidden: int = 512
    examples: int = 400_000  # frames drawn for training, each changed afresh
    learning_rate: float = 5e-3
    noise: float = 0.4  # added to the standardised frames
    nuisance: Nuisance = field(default_factory=Nuisance)

    uses_background = True
    learn = staticmethod(keep_background)

    def fit(self, enrolment: Sequence[Speech], prior: Arrays, seed: int) -> Arrays:
        sample = excerpts(enrolment, seed)
        state = self._train(sample + aligned_background(prior, sample), seed)
        return state | {name: state[name][..., : len(enrolment)] for name in ("output_weights", "output_biases")}

    def score(self, state: Arrays, speech: Speech, spans: Ints) -> Floats:
        blocks = np.split(speech.frames, range(_BLOCK, len(speech.frames), _BLOCK))
        logits = np.concatenate([_activations(state, block) @ state["output_weights"] for block in blocks])
        return span_means(logits, spans) + state["output_biases"]

    def _train(self, speakers: Sequence[Speech], seed: int) -> Arrays:
        """A network with one output for each of `speakers`, who are drawn equally often."""
        rng, frames, classes = np.random.default_rng(seed), joined(speakers), np.arange(len(speakers))
        (_, centre, scale), spread = standardise(frames), spread_of(frames)
        centre, scale = centre.astype(np.float32), scale.astype(np.float32)
        lengths = np.array([len(one.frames) for one in speakers])
        count = _BATCH * -(-min(self.examples, _MAX_VIEWS * len(frames)) // (_ROUNDS * _BATCH))
        network = Perceptron((frames.shape[1], self.hidden, len(classes)), self.learning_rate, rng)
        history = []
        for _ in range(_ROUNDS):
            labels = rng.choice(classes, count)
            drawn = frames[np.cumsum(lengths)[labels] - 1 - rng.integers(lengths[labels])]
            inputs = (self.nuisance(drawn[:, None], spread, rng)[:, 0] - centre) / scale
            inputs += self.noise * rng.standard_normal(inputs.shape, np.float32)
            for start in range(0, count, _BATCH):
                network.step(inputs[start : start + _BATCH], labels[start : start + _BATCH])
            history.append([array.copy() for array in network.parameters])
        first, first_biases, second, second_biases = (np.mean(a, 0) for a in zip(*history[_ROUNDS // 2 :], strict=True))
        return {
            "centre": centre,
            "scale": scale,
            "hidden_weights": first,
            "hidden_biases": first_biases,
            "output_weights": _centred(second),
            "output_biases": _centred(second_biases),
        }


def _activations(state: Arrays, frames: Floats) -> Floats:
    """(frames, hidden) outputs of the hidden layer."""
    hidden = (frames - state["centre"]) / state["scale"] @ state["hidden_weights"]
    hidden += state["hidden_biases"]
    return np.maximum(hidden, 0, out=hidden)


def _centred(outputs: Floats) -> Floats:
    """(..., classes) that sum to zero."""
    return outputs - outputs.mean(-1, keepdims=True)
