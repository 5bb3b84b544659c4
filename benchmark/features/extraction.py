"""From a feature's output for each clip to the frames that a model is given."""

from collections.abc import Sequence

import numpy as np

from benchmark.arrays import Arrays, Floats, Ints
from benchmark.features.base import Feature, Signal


def speech_rows(feature: Feature, signal: Signal) -> Floats:
    """(speech frames, dimensions) float32, or one row where the feature describes the whole clip."""
    rows = np.asarray(feature.extract(signal), np.float32)
    if rows.ndim != 2 or len(rows) not in (1, signal.n_frames) or not rows.size:
        raise ValueError(f"extract gave the shape {rows.shape}, where ({signal.n_frames} frames, dimensions) belongs")
    rows = rows if len(rows) == 1 else rows[signal.speech]
    if not np.isfinite(rows).all():
        raise ValueError("extract gave NaN or infinity")
    return rows


def pack(clips: Sequence[Floats]) -> Arrays:
    """One feature of several clips, as stored."""
    return {"rows": np.concatenate(clips), "bounds": np.cumsum([0, *map(len, clips)])}


def unpack(packed: Arrays, clips: Ints, lengths: Ints, cms: bool) -> Floats:
    """(frames, dimensions): the first `lengths` frames of the `clips`, each less its own mean if `cms`."""
    out = np.empty((lengths.sum(), packed["rows"].shape[1]), np.float32)
    for start, end, length, stop in zip(
        packed["bounds"][clips], packed["bounds"][clips + 1], lengths, np.cumsum(lengths), strict=True
    ):
        clip = out[stop - length : stop]
        clip[:] = packed["rows"][start : min(end, start + length)]
        if cms:
            clip -= np.full(length, 1 / length, np.float32) @ clip
    return out
