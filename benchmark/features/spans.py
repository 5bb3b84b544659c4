"""One row for each span of speech, from a feature that describes audio as a whole. A span hears its own audio alone."""

from collections.abc import Callable
from functools import cache

import numpy as np

from benchmark.arrays import Floats, Ints
from benchmark.features.base import Feature, Signal
from benchmark.features.extraction import whole_rows

_AT_ONCE = 256  # spans whose audio is in memory

type Span = tuple[int, int]  # speech frames of the joined clips


def span_rows(
    feature: Feature,
    signal_of: Callable[[int], Signal],
    bounds: Ints,
    known: dict[Span, Floats],
    spans: Ints,
    frame_rate: float,
) -> Floats:
    """(spans, dimensions). Clip i has the frames from `bounds[i]`, and `known` holds the rows of the uncut clips."""
    signal_of, rows = cache(signal_of), dict(known)
    wanted: list[Span] = [(start, stop) for start, stop in spans.tolist()]
    parts = [{span: 1.0} if span in known else feature.span_parts(*span, frame_rate) for span in wanted]
    missing = sorted({part for own in parts for part in own} - rows.keys())
    for first in range(0, len(missing), _AT_ONCE):
        batch = missing[first : first + _AT_ONCE]
        signals = [cut(signal_of, bounds, *part) for part in batch]
        try:
            rows.update(zip(batch, whole_rows(feature, signals), strict=True))
        except Exception as error:
            start = next((part[0] for part, signal in zip(batch, signals, strict=True) if _fails(feature, signal)), 0)
            vars(error)["clip"] = int(np.searchsorted(bounds, start, "right")) - 1  # for the message
            raise
    return np.array([np.average([rows[part] for part in own], 0, list(own.values())) for own in parts], np.float32)


def _fails(feature: Feature, signal: Signal) -> bool:
    try:
        whole_rows(feature, [signal])
    except Exception:
        return True
    return False


def cut(signal_of: Callable[[int], Signal], bounds: Ints, start: int, stop: int) -> Signal:
    """The audio of those speech frames: in each clip, from the first of them to the last, with the pauses between."""
    samples, masks = [], []
    for clip in range(np.searchsorted(bounds, start, "right") - 1, np.searchsorted(bounds, stop)):
        signal = signal_of(clip)
        own = np.flatnonzero(signal.speech)[max(start - bounds[clip], 0) : min(stop, bounds[clip + 1]) - bounds[clip]]
        grid, end = signal.grid, own[-1] * signal.grid.hop
        piece = signal.samples[own[0] * grid.hop : end + (grid.length if stop <= bounds[clip + 1] else grid.hop)]
        samples.append(piece)
        masks.append(signal.speech[own[0] : own[-1] + 1])
    joined = np.concatenate(samples)
    return Signal(joined, grid, np.concatenate(masks)[: grid.count(len(joined))])
