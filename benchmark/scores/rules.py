"""The rules that combine classifiers (Jawarkar et al., eq. 10–13; Shahin, eq. 1). None sees a label."""

import numpy as np

from benchmark.arrays import Floats, Ints
from benchmark.systems.spec import GATED, LINEAR, LOGISTIC, Scale

NONE = -1


def log_posteriors(scores: Floats) -> Floats:
    """(trials, speakers) log softmax. Scores are means per frame: of sums, the posteriors would be 0 or 1."""
    shifted = scores - scores.max(1, keepdims=True)
    return shifted - np.log(np.einsum("ts->t", _exp(shifted)))[:, None]


def _exp(values: Floats) -> Floats:
    """Without float32 denormals, which are slow."""
    clamped = np.maximum(values, -60)
    return np.exp(clamped, out=clamped)


def evidence(rule: str, scores: Floats, scale: Scale = "log") -> Floats:
    """What `rule` weighs of one member's (trials, speakers) scores: posteriors (eq. 11), or the scores themselves."""
    if rule in (LINEAR, GATED):
        return scores
    if scale == "posterior":
        scores = np.log(np.maximum(scores, 1e-30))
    if rule == LOGISTIC:
        return scores - scores.mean(1, keepdims=True)
    if scale == "any":  # each trial's are standardised, so that their unit does not matter
        scores = scores.astype(np.float64)
        scores = ((scores - scores.mean(1, keepdims=True)) / (scores.std(1, keepdims=True) + 1e-300)).astype(np.float32)
    odds = _exp(scores - scores.max(1, keepdims=True))
    return np.divide(odds, np.einsum("ts->t", odds)[:, None], out=odds)


def settled(rule: str, members: Floats) -> Ints:
    """(trials,) the speaker who wins whatever the weights, or NONE, from (members, trials, speakers) evidence."""
    winners = members.argmax(2)
    if rule == "vote":  # eq. 10: a majority's choice is the median one
        middle = np.sort(winners, axis=0)[len(winners) // 2]
        return np.where(2 * (winners == middle).sum(0) > len(winners), middle, NONE)
    return np.where((winners == winners[0]).all(0), winners[0], NONE)


def combine(rule: str, members: Floats, weights: Floats) -> Floats:
    """(trials, speakers) fused scores, highest for the decision, under (members,) or (trials, members) `weights`."""
    if rule == GATED:
        return members[1] + members[0] * (members[2] - members[1])
    weights = np.broadcast_to(weights.astype(members.dtype), members.shape[1::-1])
    fused = np.einsum("mts,tm->ts", members, weights)  # eq. 13
    if rule == "vote":
        majority = settled(rule, members)
        agreed = np.flatnonzero(majority != NONE)
        fused[agreed, majority[agreed]] += 1  # more than any weighted sum of posteriors
    return log_posteriors(fused) if rule == LOGISTIC else fused
