"""The HMM's recursions, on the relative likelihoods of `emissions`, scaled at every frame.

In scoring each lane is a speaker, and in training a state.
"""

import numpy as np

from benchmark.arrays import Floats, Ints
from benchmark.models.base import span_sums
from benchmark.models.emissions import Expectation
from benchmark.runtime.kernels import kernel
from benchmark.runtime.lanes import WIDTH, aligned, lane_sum, load, maximum, padded, splat, store, where_above

MERGED = 1e-4  # two forward passes count as one when all their state probabilities differ by less than this share


class Chains:
    """Up to WIDTH speakers' first-state (speakers, states) and transition (speakers, from, to) probabilities, all
    positive. Their `likelihoods` are (frames, states, WIDTH).
    """

    def __init__(self, starts: Floats, transitions: Floats) -> None:
        lanes, self._count = np.arange(WIDTH) % len(starts), len(starts)
        self._starts, self._transitions = aligned(starts.shape[1], WIDTH), aligned(*transitions.shape[1:], WIDTH)
        self._starts[:], self._transitions[:] = starts[lanes].T, transitions[lanes].T  # (to, from, speakers)

    def forward(self, likelihoods: Floats, peaks: Floats, spans: Ints) -> Floats:
        """(trials, speakers) log-likelihood of each span.

        Overlapping spans share one pass over all the frames. A forward pass soon forgets where it began, so a span
        runs its own only until the two agree. That changes its log-likelihood by less than `MERGED`.
        """
        scores, predicted = span_sums(peaks, spans), aligned(len(likelihoods) + 3, *self._starts.shape)
        totals, heads, merges = aligned(len(likelihoods) + 1, WIDTH), np.zeros((len(spans), WIDTH)), spans[:, 0].copy()
        stops = spans[:, 1].copy()
        _forward(likelihoods, self._starts, self._transitions, merges, stops, predicted, totals, np.ones(WIDTH), heads)
        scores += heads + span_sums(np.log(totals[:-1]), np.column_stack([merges, stops]))
        return scores[:, : self._count]

    def viterbi(self, likelihoods: Floats, bounds: Ints) -> Ints:
        """(speakers, frames): each speaker's likeliest states, in each of the clips between `bounds`."""
        paths, origins = np.empty((self._count, len(likelihoods)), np.int8), aligned(*likelihoods.shape)
        _viterbi(likelihoods, bounds, self._starts, self._transitions, aligned(2, *self._starts.shape), origins, paths)
        return paths


def forward_backward(
    emitted: Expectation, bounds: Ints, starts: Floats, transitions: Floats
) -> tuple[Floats, Floats, Floats]:
    """The E-step on one speaker's clips: the expected first states (states,) and transitions (from, to), and the
    weights for `emitted.moments`.
    """
    count, size = len(starts), emitted.frames.size
    onwards, backwards = aligned(count + 1, padded(count)), aligned(count, padded(count))
    onwards[:, :count], backwards[:, :count] = np.vstack([transitions, starts]), transitions.T
    weights, filtered, ahead = (aligned(size + 1, padded(count)) for _ in range(3))
    _forward_backward(emitted.likelihoods, bounds, onwards, backwards, weights, filtered, ahead)
    firsts = (weights[bounds[:-1], :count] * emitted.likelihoods[bounds[:-1], :, 0]).sum(0, dtype=np.float64)
    return firsts, (filtered[:-1].T @ ahead[1:])[:count, :count] * transitions, weights


@kernel
def _forward(
    likelihoods: Floats,
    starts: Floats,
    transitions: Floats,
    merges: Ints,
    stops: Ints,
    predicted: Floats,
    totals: Floats,
    product: Floats,
    heads: Floats,
) -> None:
    """First the shared pass, which fills `predicted` and `totals`. Then each span's own, in their spare rows, which
    moves `merges` on from its start and gives `heads`, its log-likelihood until there.
    """
    n_frames, n_states, _ = likelihoods.shape
    own, filtered = n_frames + 1, n_frames + 2
    for span in range(-1, len(stops)):
        t, stop = (0, n_frames) if span < 0 else (merges[span], stops[span] if merges[span] else 0)
        for i in range(n_states):
            store(predicted, (0 if span < 0 else own, i, 0), load(starts, (i, 0)))
        while t < stop:
            source, target = (t, t + 1) if span < 0 else (own, own)
            total, apart = splat(0), splat(0)
            for i in range(n_states):
                joint = load(predicted, (source, i, 0)) * load(likelihoods, (t, i, 0))
                store(predicted, (filtered, i, 0), joint)
                total += joint
            store(totals, (t if span < 0 else n_frames, 0), total)
            scale, t = splat(1) / total, t + 1
            for j in range(n_states):
                chance = splat(0)
                for i in range(n_states):
                    chance += load(predicted, (filtered, i, 0)) * load(transitions, (j, i, 0))
                chance = chance * scale
                store(predicted, (target, j, 0), chance)
                shared = load(predicted, (t, j, 0))
                apart = maximum(apart, maximum(chance - shared, shared - chance) - splat(MERGED) * shared)
            if span >= 0:
                merges[span], stop = t, stop if lane_sum(apart) > 0 else t
                for lane in range(WIDTH):
                    product[lane] *= totals[n_frames, lane]
                    if t == stop or t % 32 == 0:  # before the product can underflow
                        heads[span, lane], product[lane] = heads[span, lane] + np.log(product[lane]), 1


@kernel
def _viterbi(
    likelihoods: Floats, bounds: Ints, starts: Floats, transitions: Floats, best: Floats, origins: Floats, paths: Ints
) -> None:
    """State j at t + 1 is best reached from state `origins[t, j]`. After a clip's last frame, all moves are alike."""
    n_states = len(starts)
    for clip in range(len(bounds) - 1):
        for t in range(bounds[clip], bounds[clip + 1]):
            total = splat(0)
            for i in range(n_states):
                joint = load(best, (0, i, 0)) if t > bounds[clip] else load(starts, (i, 0))
                joint = joint * load(likelihoods, (t, i, 0))
                store(best, (1, i, 0), joint)
                total += joint
            scale, goes_on = splat(1) / total, t + 1 < bounds[clip + 1]
            for j in range(n_states):
                most, origin, state = splat(0), splat(0), splat(0)
                for i in range(n_states):
                    chance = load(best, (1, i, 0)) * (load(transitions, (j, i, 0)) if goes_on else scale)
                    origin, most = where_above(chance, most, state, origin), maximum(chance, most)
                    state += splat(1)
                store(best, (0, j, 0), most * scale)
                store(origins, (t, j, 0), origin)
    for t in range(len(likelihoods) - 1, -1, -1):
        for speaker in range(len(paths)):
            paths[speaker, t] = origins[t, paths[speaker, t + 1] if t + 1 < len(likelihoods) else 0, speaker]


@kernel
def _forward_backward(
    likelihoods: Floats,
    bounds: Ints,
    onwards: Floats,
    backwards: Floats,
    weights: Floats,
    filtered: Floats,
    ahead: Floats,
) -> None:
    """The last row of `onwards` has the first states. Lanes past the states meet zeros, whatever they read.

    On the way forward `weights` holds the predictions, and `ahead` the scales.
    """
    n_states, width = backwards.shape
    for clip in range(len(bounds) - 1):
        first, last = bounds[clip], bounds[clip + 1] - 1
        for t in range(first, last + 1):
            total = splat(0)
            for j in range(0, width, WIDTH):
                chance = load(onwards, (n_states, j))
                if t > first:
                    chance = splat(0)
                    for i in range(n_states):
                        chance += splat(filtered[t - 1, i]) * load(onwards, (i, j))
                store(weights, (t, j), chance)
                total += chance * load(likelihoods, (t, j, 0))
            ahead[t, 0] = 1 / lane_sum(total)
            for j in range(0, width, WIDTH):
                store(filtered, (t, j), load(weights, (t, j)) * load(likelihoods, (t, j, 0)) * splat(ahead[t, 0]))
        for t in range(last, first - 1, -1):
            scale = splat(ahead[t, 0])
            for i in range(0, width, WIDTH):
                beta = splat(t == last)
                for j in range(n_states if t < last else 0):
                    beta += splat(ahead[t + 1, j]) * load(backwards, (j, i))
                store(weights, (t, i), load(weights, (t, i)) * scale * beta)
                store(ahead, (t, i), load(likelihoods, (t, i, 0)) * scale * beta if t > first else splat(0))
