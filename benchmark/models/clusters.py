"""Where EM starts: k-means, compiled, because a gallery needs thousands of small runs of it."""

import numpy as np

from benchmark.arrays import Floats, Ints
from benchmark.models.expansion import BLOCK, Expanded
from benchmark.runtime.kernels import kernel
from benchmark.runtime.lanes import WIDTH, aligned, lane_sum, load, maximum, splat, store, where_above
from benchmark.runtime.products import multiply

_ROUNDS = 10
_CANDIDATES = 4  # drawn for each first centre, of which the one that leaves the least error is kept
_MAX_FRAMES = 4_096  # that place the centres; all frames are then assigned to them


def cluster(frames: Expanded, count: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """K-means from a k-means++ start: (frames,) labels, of which some may go unused, and each one's
    (count, 2 · dimensions + 1) sums of [x², x, 1].
    """
    n_terms = frames.columns.shape[1]
    if not len(frames):
        return np.zeros(0, int), np.zeros((count, n_terms))
    sample = frames if len(frames) <= _MAX_FRAMES else Expanded(frames.frames[:: -(-len(frames) // _MAX_FRAMES)])
    centres, odds = aligned(count, n_terms), aligned(_CANDIDATES + 1, sample.size)
    odds[-1, : len(sample)], candidates = 1, aligned(_CANDIDATES, n_terms)
    products = aligned(max(count, _CANDIDATES), BLOCK)
    _seed(sample.frames, sample.columns, rng.random((count, _CANDIDATES)), candidates, products, odds, centres)
    labels, sums = aligned(frames.size), aligned(count, sample.rows.shape[2])
    for own, rounds in ((sample, _ROUNDS), (frames, 1)):
        _refine(own.columns, own.rows, rounds, centres, products, labels, sums)
    return labels[: len(frames)].astype(int), sums[:, :n_terms].astype(float)


@kernel
def _place(centres: Floats, k: int, point: Floats, scale: float) -> None:
    """centres[k] @ [x², x, 1] becomes the squared distance from `scale` times `point`."""
    dimensions, square = centres.shape[1] // 2, 0.0
    for d in range(dimensions):
        value = scale * point[d]
        centres[k, d], centres[k, dimensions + d] = 1, -2 * value
        square += value * value
    centres[k, 2 * dimensions] = square


@kernel
def _seed(
    frames: Floats, columns: Floats, draws: Floats, candidates: Floats, products: Floats, odds: Floats, centres: Floats
) -> None:
    """The last row of `odds` holds each frame's chance to be drawn, and the others what each candidate would leave."""
    last, total = _CANDIDATES, float(len(frames))
    for k in range(len(draws)):
        for c in range(_CANDIDATES):
            target, pick = draws[k, c] * total, 0
            while pick + WIDTH < len(frames) and target >= lane_sum(load(odds, (last, pick))):
                target, pick = target - lane_sum(load(odds, (last, pick))), pick + WIDTH
            while pick < len(frames) - 1 and target >= odds[last, pick]:
                target, pick = target - odds[last, pick], pick + 1
            _place(candidates, c, frames[pick], 1.0)
        for block in range(len(columns)):
            multiply(candidates, columns[block], products)
            for c in range(_CANDIDATES):
                for t in range(0, BLOCK, WIDTH):
                    new, old = maximum(load(products, (c, t)), splat(0)), load(odds, (last, block * BLOCK + t))
                    store(odds, (c, block * BLOCK + t), where_above(new, old, old, new) if k else new)
        best, total = 0, np.inf
        for c in range(_CANDIDATES):
            left = splat(0)
            for t in range(0, odds.shape[1], WIDTH):
                left += load(odds, (c, t))
            if lane_sum(left) < total:
                best, total = c, lane_sum(left)
        for t in range(0, odds.shape[1], WIDTH):
            store(odds, (last, t), load(odds, (best, t)))
        for term in range(centres.shape[1]):
            centres[k, term] = candidates[best, term]


@kernel
def _refine(
    columns: Floats, rows: Floats, rounds: int, centres: Floats, products: Floats, labels: Floats, sums: Floats
) -> None:
    """Lloyd's rounds. `labels` and `sums` are those of the last."""
    dimensions = centres.shape[1] // 2
    for _ in range(rounds):
        for k in range(len(sums)):
            for term in range(0, sums.shape[1], WIDTH):
                store(sums, (k, term), splat(0))
        for block in range(len(columns)):
            multiply(centres, columns[block], products)
            for t in range(0, BLOCK, WIDTH):
                least, label = load(products, (0, t)), splat(0)
                for k in range(1, len(centres)):
                    distance = load(products, (k, t))
                    label = where_above(least, distance, splat(k), label)
                    least = where_above(least, distance, distance, least)
                store(labels, (block * BLOCK + t,), label)
            for t in range(BLOCK):
                k = int(labels[block * BLOCK + t])
                for term in range(0, sums.shape[1], WIDTH):
                    store(sums, (k, term), load(sums, (k, term)) + load(rows, (block, t, term)))
        for k in range(len(centres)):
            if sums[k, 2 * dimensions] > 0:
                _place(centres, k, sums[k, dimensions:], 1 / sums[k, 2 * dimensions])
