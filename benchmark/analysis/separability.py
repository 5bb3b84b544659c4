"""How well a feature separates speakers, before any model (Jawarkar et al., eq. 14–15)."""

import numpy as np

from benchmark.arrays import Floats


def j_measures(means: Floats, covariances: Floats) -> dict[str, float]:
    """J1 and J2, from each speaker's (speakers, dimensions) mean and (speakers, dimensions, dimensions) covariance."""
    between, within = np.atleast_2d(np.cov(means.T, bias=True)), covariances.mean(0)
    scale = np.sqrt(np.maximum(np.diag(within), 1e-30))
    between, within = (matrix / np.outer(scale, scale) for matrix in (between, within))
    return {"j1": float(np.trace(np.linalg.pinv(within, hermitian=True) @ between)), "j2": float(np.trace(between))}


def pseudo_values(means: Floats, covariances: Floats, measure: str) -> Floats:
    """(speakers,) jackknife pseudo-values, centred on the measure, so that it is compared as accuracies are."""
    others = [np.arange(len(means)) != speaker for speaker in range(len(means))]
    left_out = np.array([j_measures(means[rest], covariances[rest])[measure] for rest in others])
    return j_measures(means, covariances)[measure] + (len(means) - 1) * (left_out.mean() - left_out)
