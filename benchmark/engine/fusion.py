"""A system's scores from those of its leaves, with the weights of its fusions fixed or tuned."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from benchmark.arrays import Bools, Floats, Ints
from benchmark.scores.rules import Rule, Scale
from benchmark.systems.spec import Fusion, Leaf, Node, nodes

type LeafScores = Callable[[Leaf], Floats]  # (trials, speakers)
type Evidence = Callable[[Node, Rule], Floats]  # what a rule weighs of a node's scores


class _Moments(Rule):
    normalises = True

    def evidence(self, scores: Floats, scale: Scale) -> Floats:
        """(trials, 2) means and spreads."""
        return np.hstack([scores.mean(1, keepdims=True), _spreads(scores)])


RAW, _MOMENTS = Rule(), _Moments()  # the evidence of the first is the scores themselves


def evidence_of(scores: LeafScores) -> Evidence:
    def evidence(node: Node, rule: Rule) -> Floats:
        return rule.evidence(fuse([node], evidence) if isinstance(node, Fusion) else scores(node), node.scale)

    return evidence


def of_trials(evidence: Evidence, chosen: Bools) -> Evidence:
    rows = np.flatnonzero(chosen)
    return lambda node, rule: evidence(node, rule).take(rows, 0)


def members_of(fusion: Fusion, evidence: Evidence) -> Floats:
    """(members, trials, speakers), as the fusion's rule weighs them."""
    return np.stack([evidence(member, fusion.method) for member in fusion.members])


def fuse(trees: Sequence[Node], evidence: Evidence, groups: Ints | int = 0) -> Floats:
    """(trials, speakers), where each trial takes the tree that (trials,) `groups` gives it."""
    first, fusions = trees[0], [tree for tree in trees if isinstance(tree, Fusion)]
    if isinstance(first, Fusion) and len({tree.members for tree in fusions}) == 1:
        members, weights = members_of(first, evidence), np.array([tree.weights for tree in fusions])[groups]
        return first.method.combine(members, np.broadcast_to(weights, members.shape[1::-1]))
    fused = evidence(first, RAW).copy()
    for group, tree in enumerate(trees[1:], 1):
        fused[groups == group] = evidence(tree, RAW)[groups == group]
    return fused


def system_scores(root: Node, scores: LeafScores) -> Floats:
    """(trials, speakers), under the weights that the tree holds."""
    evidence = evidence_of(scores)
    return on_raw_footing(evidence(root, RAW), root, evidence)


def on_raw_footing(fused: Floats, root: Node, evidence: Evidence, typical: Evidence | None = None) -> Floats:
    """A system's (trials, speakers) scores in the same order, with the mean and spread that its members give a trial.

    A rule that normalises over the gallery does the work of T-norm, which lowers EER for any system. This undoes that,
    so that a system fused with itself has its own scores. Members that are no log-likelihoods have no natural unit
    or zero, and are standardised by their median spread and mean on some `typical` trials, where there are any.
    """
    if not (isinstance(root, Fusion) and _normalises(root)):
        return fused
    scores, (mean, spread) = root.method.unbounded(fused), _moments(root, evidence, typical)
    centred = scores - scores.mean(1, keepdims=True)
    return (mean + centred * (spread / (centred.std(1, keepdims=True) + 1e-30))).astype(mean.dtype)


def _normalises(root: Node) -> bool:
    return any(isinstance(node, Fusion) and node.method.normalises for node in nodes(root))


def _moments(node: Node, evidence: Evidence, typical: Evidence | None) -> Floats:
    """(2, trials, 1) means and spreads. Tuned members count equally, since their weights differ between speakers."""
    if isinstance(node, Fusion) and _normalises(node):
        members = np.array([_moments(member, evidence, typical) for member in node.members])
        shares = None if node.tuned else (np.abs(node.weights) + 1e-30).astype(members.dtype)
        return np.average(members, 0, shares)
    moments = evidence(node, _MOMENTS).T[..., None].copy()
    if typical and node.scale != "log" and len(usual := typical(node, _MOMENTS)):
        moments[0] -= np.median(usual[:, 0])
        moments /= np.median(usual[:, 1]) or 1
    return moments


def _spreads(scores: Floats) -> Floats:
    """(trials, 1) SDs. In float64 the range is divided out first, or the squares of tiny likelihoods would be 0."""
    if scores.dtype == np.float32:
        return scores.std(1, keepdims=True)
    span = np.ptp(scores, 1, keepdims=True)
    return span * np.std((scores - scores[:, :1]) / np.where(span, span, 1), 1, keepdims=True)


class Labelled(NamedTuple):
    """Trials to tune on."""

    evidence: Evidence
    truth: Ints  # (trials,)
    shares: Floats  # (trials,) the weight of each in the SIA

    def only(self, chosen: Bools) -> Labelled:
        return Labelled(of_trials(self.evidence, chosen), self.truth[chosen], self.shares[chosen])


def needs_tuning(root: Node) -> bool:
    return any(isinstance(node, Fusion) and node.tuned for node in nodes(root))


def tune(node: Node, data: Labelled, n_tries: int, seed: int) -> tuple[Node, Floats]:
    """The tree with its weights tuned, from the leaves up; and the root's (tries, members + 1) weights and SIA."""
    if not isinstance(node, Fusion):
        return node, np.empty(0)
    node = replace(node, members=tuple(tune(member, data, n_tries, seed)[0] for member in node.members))
    if not (node.tuned and len(data.truth)):
        return node, np.empty(0)
    tried = node.method.tune(members_of(node, data.evidence), data.truth, data.shares, node.weights, n_tries, seed)
    return replace(node, weights=tuple(tried[tried[:, -1].argmax(), :-1].tolist())), tried  # of equals, the earliest


def cross_fit(
    roots: Sequence[Node], data: Labelled, groups: Ints, n_tries: int, seed: int
) -> list[tuple[Node, Floats]]:
    """`tune` each group's tree on the other groups' trials, so that no label helps to decide its own trial."""
    return [
        tune(root, data.only(groups[data.truth] != group), n_tries, seed + group) for group, root in enumerate(roots)
    ]


def weights_of(root: Node) -> list[float]:
    return [weight for node in nodes(root) if isinstance(node, Fusion) for weight in node.weights]


def with_weights(node: Node, weights: Iterator[float]) -> Node:
    """The inverse of `weights_of`."""
    if not isinstance(node, Fusion):
        return node
    first = tuple(islice(weights, len(node.weights)))
    return replace(node, weights=first, members=tuple(with_weights(member, weights) for member in node.members))
