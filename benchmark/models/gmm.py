"""One diagonal Gaussian mixture per speaker, by EM (Jawarkar et al., section 3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmark.arrays import Arrays, Floats, Ints
from benchmark.models.base import Model, SpanSums, Speech, stack
from benchmark.models.clusters import cluster
from benchmark.models.emissions import Emitter, Expectation, Mixtures, maximise, standardise
from benchmark.models.expansion import Expanded
from benchmark.runtime.repeats import without_repeats


@dataclass(frozen=True)
class Gmm(Model):
    components: int = 16
    iterations: int = 100  # at most
    tolerance: float = 1e-3  # EM stops when the log-likelihood per frame gains less than this
    variance_floor: float = 0.01  # as a share of the speaker's variance in that dimension
    added_variance: float = 0.02  # to each, as a share of the components' mean variance in that dimension

    separable = True

    def __post_init__(self) -> None:
        if self.components < 1 or self.variance_floor <= 0 or self.added_variance < 0:
            raise ValueError("components and variance_floor must be positive, and added_variance not negative")

    def fit(self, enrolment: Sequence[Speech], prior: Arrays, seed: int) -> Arrays:
        return stack(self.train(speech.frames, seed)._asdict() for speech in enrolment)

    def score(self, state: Arrays, speech: Speech, spans: Ints) -> Floats:
        return mean_log_likelihoods(Mixtures.of(state), speech.frames, spans)

    def train(self, frames: Floats, seed: int) -> Mixtures:
        """The one-state mixture of (frames, dimensions)."""
        frames, centre, scale = standardise(frames)
        emitted, previous = Expectation(Expanded(frames), 1, self.components), -np.inf
        moments = cluster(emitted.frames, self.components, np.random.default_rng(seed))[1]
        mixture = self.maximise(moments[None])
        for _ in range(self.iterations):
            moments, log_likelihood = expect(emitted, mixture)
            mixture = self.maximise(moments)
            if abs(log_likelihood - previous) < self.tolerance:
                break
            previous = log_likelihood
        return mixture.rescaled(centre, scale)

    def maximise(self, moments: Floats) -> Mixtures:
        """The M-step. Wider components suffer less from emotion, and scikit-learn's `reg_covar` widens its own too."""
        weights, means, variances = maximise(moments, self.variance_floor)
        return Mixtures(weights, means, variances + self.added_variance * (weights[0] @ variances[0]))


def mean_log_likelihoods(gallery: Mixtures, frames: Floats, spans: Ints) -> Floats:
    """(trials, speakers), under one-state mixtures."""
    (distinct, runs), summed, batches = without_repeats(frames), SpanSums(spans, len(frames)), []
    for emitted in Emitter(gallery)(distinct):
        logs = np.log(emitted.likelihoods[:, 0])
        logs += emitted.peaks
        batches.append(summed(logs if runs is None else logs.repeat(runs, 0)))
    return np.hstack(batches)[:, : len(gallery.weights)] / np.diff(spans)


def expect(emitted: Expectation, mixture: Mixtures) -> tuple[Floats, float]:
    """The E-step: (1, components, 2 · dimensions + 1) sums of [x², x, 1], and the mean log-likelihood of a frame."""
    likelihoods = emitted.emit(mixture.coefficients())
    total = float((np.log(likelihoods) + emitted.peaks[: len(likelihoods)]).sum())
    return emitted.moments(1 / emitted.likelihoods[: emitted.frames.size, 0]), total / len(likelihoods)


def compile_kernels(_: object) -> None:
    """A task. Every run trains mixtures, and its workers would each compile the same kernels at the same time."""
    speech = Speech(np.eye(2, dtype=np.float32), np.array([0, 2]))
    Gmm(1).score(Gmm(1).fit([speech], {}, 0), speech, speech.clip_spans)
