"""Jawarkar's feature pairs (section 3.1.2): two features joined, standardised and reduced by PCA."""

from collections.abc import Iterable

import numpy as np

from benchmark.arrays import Arrays, Floats

DIMENSIONS = 19


def fit_projection(parts: Iterable[Floats]) -> Arrays:
    """From the enrolment's (frames, dimensions), one speaker at a time, so that memory does not grow with them."""
    moments = sum(padded.T @ padded for padded in (np.column_stack([part, np.ones(len(part))]) for part in parts))
    assert isinstance(moments, np.ndarray)
    centre = moments[-1, :-1] / moments[-1, -1]
    covariance = moments[:-1, :-1] / moments[-1, -1] - np.outer(centre, centre)
    scale = np.sqrt(np.maximum(np.diag(covariance), 1e-8))
    axes = np.linalg.eigh(covariance / np.outer(scale, scale))[1][:, ::-1][:, :DIMENSIONS]
    return {"centre": centre.astype(np.float32), "axes": (axes / scale[:, None]).astype(np.float32)}


def project(frames: Floats, projection: Arrays) -> Floats:
    return (frames - projection["centre"]) @ projection["axes"]
