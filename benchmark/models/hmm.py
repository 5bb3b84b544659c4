"""One ergodic HMM per speaker, with a diagonal Gaussian mixture in each state, by Baum–Welch (Shahin, section 4.2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from benchmark.arrays import Arrays, Floats, Ints
from benchmark.models.base import Model, Speech, stack
from benchmark.models.clusters import cluster
from benchmark.models.emissions import Emitted, Emitter, Expectation, Mixtures, maximise, probabilities, standardise
from benchmark.models.expansion import Expanded
from benchmark.models.recursions import Chains, forward_backward
from benchmark.runtime.lanes import WIDTH

_MAX_STATES = 64  # Viterbi keeps states in single bytes
_PASSAGE_FRAMES = 1_000  # short clips are scored together, about this many frames at once


class Parameters(NamedTuple):
    """One speaker's HMM."""

    starts: Floats  # (states,)
    transitions: Floats  # (from, to)
    mixtures: Mixtures

    def arrays(self) -> Arrays:
        return {"starts": self.starts, "transitions": self.transitions, **self.mixtures._asdict()}


@dataclass(frozen=True)
class Hmm(Model):
    states: int = 9
    components: int = 10
    iterations: int = 10
    variance_floor: float = 0.01  # as a share of the speaker's variance in that dimension

    separable = True

    def __post_init__(self) -> None:
        if not 1 <= self.states <= _MAX_STATES or self.components < 1 or self.variance_floor <= 0:
            raise ValueError(f"states must be from 1 to {_MAX_STATES}, and components and variance_floor positive")

    def fit(self, enrolment: Sequence[Speech], prior: Arrays, seed: int) -> Arrays:
        return stack(self.train(speech, seed).arrays() for speech in enrolment)

    def score(self, state: Arrays, speech: Speech, spans: Ints) -> Floats:
        scores = np.empty((len(spans), len(state["starts"])))
        for passage in passages(state, speech, spans):
            scores[passage.trials, passage.emitted.speakers] = passage.scores()
        return scores

    def train(self, speech: Speech, seed: int) -> Parameters:
        frames, centre, scale = standardise(speech.frames)
        emitted = Expectation(Expanded(frames), self.states, self.components)
        parameters = self.initial(emitted.frames, seed)
        for _ in range(self.iterations):
            parameters = self.step(parameters, emitted, speech.bounds)
        return parameters._replace(mixtures=parameters.mixtures.rescaled(centre, scale))

    def initial(self, frames: Expanded, seed: int) -> Parameters:
        """States by k-means on standardised frames, and components by k-means within each state."""
        rng = np.random.default_rng(seed)
        states, _ = cluster(frames, self.states, rng)
        members = (Expanded(frames.frames[states == state]) for state in range(self.states))
        moments = [cluster(own, self.components, rng)[1] for own in members]
        moves = np.bincount(states[:-1] * self.states + states[1:], minlength=self.states**2).reshape(self.states, -1)
        starts = np.full(self.states, 1 / self.states)
        return Parameters(starts, probabilities(moves + 1.0), maximise(np.stack(moments), self.variance_floor))

    def step(self, parameters: Parameters, emitted: Expectation, bounds: Ints) -> Parameters:
        """One round of EM on standardised frames, with each clip as a sequence of its own."""
        emitted.emit(parameters.mixtures.coefficients())
        firsts, moves, weights = forward_backward(emitted, bounds.astype(np.int64), *parameters[:2])
        mixtures = maximise(emitted.moments(weights), self.variance_floor)
        return Parameters(probabilities(firsts), probabilities(moves), mixtures)


class Passage(NamedTuple):
    """Some whole clips, under the HMMs of a batch of speakers. Its spans and bounds count from its first frame."""

    frames: slice
    bounds: Ints  # (clips + 1,)
    trials: Ints  # those that lie in it
    spans: Ints  # (trials, 2)
    emitted: Emitted
    chains: Chains

    def scores(self) -> Floats:
        """(trials, speakers) log-likelihoods per frame."""
        return self.chains.forward(self.emitted.likelihoods, self.emitted.peaks, self.spans) / np.diff(self.spans)

    def paths(self) -> Ints:
        """(speakers, frames) Viterbi alignments."""
        return self.chains.viterbi(self.emitted.likelihoods, self.bounds)


def passages(hmms: Arrays, speech: Speech, spans: Ints) -> Iterator[Passage]:
    """The speech in parts that cut no clip and no span, for each batch of speakers. Use each before the next."""
    emit, bounds, spans = Emitter(Mixtures.of(hmms)), speech.bounds.astype(np.int64), spans.astype(np.int64)
    batches = [slice(first, first + WIDTH) for first in range(0, len(hmms["starts"]), WIDTH)]
    chains = [Chains(hmms["starts"][batch], hmms["transitions"][batch]) for batch in batches]
    uncrossed = np.sort(spans[:, 0]).searchsorted(bounds) == np.sort(spans[:, 1]).searchsorted(bounds, "right")
    cuts = np.flatnonzero(uncrossed)[:-1]
    cuts = cuts[np.unique(bounds[cuts] // _PASSAGE_FRAMES, return_index=True)[1]]
    for first, last in pairwise([*cuts, len(bounds) - 1]):
        start, stop = bounds[first], bounds[last]
        trials = np.flatnonzero((spans[:, 0] >= start) & (spans[:, 0] < stop))
        place = slice(start, stop), bounds[first : last + 1] - start, trials, spans[trials] - start
        for emitted, own in zip(emit(speech.frames[start:stop]), chains, strict=True) if len(trials) else ():
            yield Passage(*place, emitted, own)
