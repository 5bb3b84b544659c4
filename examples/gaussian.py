"""A model of your own: one full-covariance Gaussian per speaker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import multivariate_normal

from benchmark import Model, Speech, span_means


@dataclass(frozen=True)
class Gaussian(Model):
    shrinkage: float = 0.1  # towards the diagonal

    separable = True  # speakers are fitted independently, so they can be spread over the workers

    def fit(self, enrolment: Sequence[Speech], prior: dict, seed: int) -> dict:
        full = np.array([np.atleast_2d(np.cov(speech.frames.T, bias=True)) for speech in enrolment])
        diagonal = (full + 1e-6) * np.eye(full.shape[1])
        return {
            "means": np.array([speech.frames.mean(0) for speech in enrolment]),
            "covariances": (1 - self.shrinkage) * full + self.shrinkage * diagonal,
        }

    def score(self, state: dict, speech: Speech, spans: np.ndarray) -> np.ndarray:
        """(trials, speakers) mean log-likelihood per frame."""
        speakers = zip(state["means"], state["covariances"], strict=True)
        columns = [multivariate_normal.logpdf(speech.frames, *speaker, allow_singular=True) for speaker in speakers]
        return span_means(np.column_stack(columns), spans)
