"""Detection measures on raw scores: EER, minDCF, Cllr, the DET curve, and open-set identification.

Each trial claims to be each speaker. All but EER and minDCF are computed from counts at a few hundred thresholds, since
a run has hundreds of systems with a million scores each.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from benchmark.arrays import Floats, Ints

TARGET_PRIOR = 0.01  # of minDCF, with equal costs
CALIBRATION_GROUPS = 5
FALSE_ACCEPTS = np.array([0.1, 0.2, 0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90])  # per cent
_QUANTILES = ndtr(np.linspace(-4.2, 4.2, 160))  # dense in the tails, where good systems make their errors


class Detection(NamedTuple):
    eer: float  # per cent
    min_dcf: float  # 1 is no better than rejecting every claim
    cllr: float  # bits; 1 is no information
    eer_values: Floats  # (speakers,) jackknife pseudo-values around the EER; NaN for a speaker without trials
    det: Floats  # false rejections in per cent, at each of FALSE_ACCEPTS


def detect(scores: Floats, truth: Ints) -> Detection:
    """From (trials, speakers) scores, pooled over the trials."""
    order, n_speakers = np.argsort(truth, kind="stable"), scores.shape[1]
    others, own = scores[order], (np.arange(len(truth)), truth[order])
    by_speaker, others[own] = others[own], np.inf
    targets, impostors = np.sort(by_speaker), np.sort(others, None)[: -len(truth)]
    picks = [side[(_QUANTILES * len(side)).astype(int)] for side in (targets, impostors)]
    edges = np.unique(np.concatenate([*picks, targets[:1], impostors[:1], np.array([np.inf], scores.dtype)]))

    def below(parts: list[Floats] | Floats) -> Floats:
        """(parts, edges): how many of each part's scores are under each edge."""
        return np.array([np.sort(part, None).searchsorted(edges) for part in parts], float)

    bounds = np.cumsum(np.bincount(truth, minlength=n_speakers))[:-1]
    own_below, as_true = below(np.split(by_speaker, bounds)), below(np.split(others, bounds))
    eer, rejected, accepted = _errors(targets, impostors)
    thresholds = impostors[-1 - (FALSE_ACCEPTS / 100 * len(impostors)).astype(int)]
    return Detection(
        eer,
        float(min(1, (rejected + accepted * (1 - TARGET_PRIOR) / TARGET_PRIOR).min())),
        _cllr((targets, impostors), (own_below, as_true)),
        eer + _eer_influence(own_below, as_true, as_claimed=below(np.ascontiguousarray(others.T))),
        100 * targets.searchsorted(thresholds, "right") / len(targets),
    )


def open_set_curve(top: Floats, right: Floats, strangers: Floats) -> Floats:
    """The detection and identification rate in per cent, where each of FALSE_ACCEPTS of strangers' trials is named.

    Each is (trials,): the best score, and the trial's weight if it is a member's and right, or if it is a stranger's.
    """
    order = np.argsort(-top, kind="stable")
    refused = np.cumsum(strangers[order]).searchsorted(FALSE_ACCEPTS / 100 * strangers.sum() * (1 + 1e-9), "right")
    return 100 * (top > top[order][refused][:, None]) @ right


def equal_error(targets: Floats, impostors: Floats) -> tuple[float, float]:
    """The rate in per cent at which false rejections equal false acceptances, and the least score accepted there."""
    rate, rejected, accepted = _errors(np.sort(targets), np.sort(impostors))
    return rate, float(_thresholds(targets)[np.argmax(rejected >= accepted)])


def _thresholds(targets: Floats) -> Floats:
    return np.unique([targets, np.nextafter(targets, np.inf)])


def _errors(targets: Floats, impostors: Floats) -> tuple[float, Floats, Floats]:
    """From sorted scores: the EER, and the shares falsely rejected and accepted at each threshold that matters."""
    thresholds = _thresholds(targets)
    rejected = targets.searchsorted(thresholds) / len(targets)
    accepted = 1 - impostors.searchsorted(thresholds) / len(impostors)
    return float(_crossing(rejected[None], accepted[None])[0]), rejected, accepted


def _crossing(rejected: Floats, accepted: Floats) -> Floats:
    """(rows,) EERs in per cent, from (rows, thresholds) error rates. The last threshold rejects everything."""
    after = np.argmax(rejected >= accepted, 1)
    pair = np.arange(len(after)), np.array([np.maximum(after - 1, 0), after])
    (first, last), (start, stop) = rejected[pair], (rejected - accepted)[pair]
    return 100 * (first + (last - first) * np.divide(start, start - stop, out=np.zeros_like(start), where=start < stop))


def _eer_influence(targets: Floats, as_true: Floats, as_claimed: Floats) -> Floats:
    """(speakers,) centred jackknife pseudo-values, from (speakers, edges) counts.

    A speaker is left out both as the one who speaks and as the one who is claimed: errors cluster by each.
    """
    tested, values = targets[:, -1] > 0, np.full(len(targets), np.nan)
    if tested.sum() > 2:
        rejected, refused = (targets.sum(0) - targets)[tested], (as_true.sum(0) - as_true - as_claimed)[tested]
        without = _crossing(rejected / rejected[:, -1:], 1 - refused / refused[:, -1:])
        values[tested] = (tested.sum() - 1) * (without.mean() - without)
    return values


def _cllr(scores: tuple[Floats, Floats], below: tuple[Floats, Floats]) -> float:
    """Cllr after logistic calibration, which each group of speakers takes from the other groups' trials.

    Both hold the targets and then the impostors: their sorted scores, and (speakers, edges) counts under each edge.
    The scores between two edges stand at their mean.
    """
    tested = np.flatnonzero(below[0][:, -1])
    if len(tested) < 2:
        return np.nan
    groups = np.arange(len(tested)) % CALIBRATION_GROUPS == np.arange(min(CALIBRATION_GROUPS, len(tested)))[:, None]
    means, counts = [], []
    for side, under in zip(scores, below, strict=True):
        between = groups @ np.diff(under[tested])
        used = between.any(0)
        sums = np.add.reduceat(side, under.sum(0)[:-1][used].astype(int), dtype=float)
        means.append(sums / between.sum(0)[used])
        counts.append(between[:, used])
    x, is_target = np.concatenate(means), np.repeat([True, False], [len(side) for side in means])
    centre, spread = np.mean([side[len(side) // 2] for side in means]), max(np.ptp(x), 1e-30)
    inputs = np.array([np.ones_like(x), (x - centre) / spread])
    training = [side.sum(0) - side for side in counts]
    n_targets, n_impostors = (side.sum(1, keepdims=True) for side in training)
    # Platt's softened labels keep the slope finite where the training scores do not overlap.
    labels = np.where(is_target, 1 - 1 / (n_targets + 2), 1 / (n_impostors + 2))
    ratios = _logistic(inputs, labels, np.hstack([training[0] / n_targets, training[1] / n_impostors]))
    costs = np.logaddexp(0, np.where(is_target, -ratios, ratios)) / np.log(2)
    return float((costs * np.hstack([side / side.sum() for side in counts])).sum() / 2)


def _logistic(inputs: Floats, labels: Floats, weights: Floats) -> Floats:
    """(fits, points) log odds by Newton's method, from (2, points) inputs. A library's fit costs 20 times as much."""
    odds = np.zeros_like(labels)
    for _ in range(60):
        chances = expit(odds)
        gradient = (weights * (labels - chances)) @ inputs.T
        hessian = (weights * chances * (1 - chances))[:, None] * inputs @ inputs.T + 1e-14 * np.eye(2)
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        odds += step @ inputs
        if (step * gradient).sum(1).max() < 1e-10:
            break
    return odds
