"""The GMM by scikit-learn and the HMM by hmmlearn, at the same settings as ours: to check ours, and to time them."""

import logging
import warnings
from dataclasses import dataclass

import numpy as np
from hmmlearn.hmm import GMMHMM
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from benchmark.arrays import Arrays, Floats, Ints
from benchmark.models.base import Speech, span_means
from benchmark.models.emissions import Mixtures, probabilities, standardise
from benchmark.models.gmm import Gmm
from benchmark.models.hmm import Hmm, Parameters


@dataclass(frozen=True)
class SklearnGmm(Gmm):
    """scikit-learn has no floor. It adds `variance_floor` to each variance, in place of that and `added_variance`."""

    def train(self, frames: Floats, seed: int) -> Mixtures:
        frames, centre, scale = standardise(frames)
        mixture = GaussianMixture(
            self.components,
            covariance_type="diag",
            tol=self.tolerance,
            reg_covar=self.variance_floor,
            max_iter=self.iterations,
            random_state=seed,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the limit on iterations is a setting
            mixture.fit(frames)
        return Mixtures(mixture.weights_[None], mixture.means_[None], mixture.covariances_[None]).rescaled(
            centre, scale
        )

    def score(self, state: Arrays, speech: Speech, spans: Ints) -> Floats:
        columns = [mixture.score_samples(speech.frames) for mixture in sklearn_mixtures(state, speech.frames.dtype)]
        return span_means(np.column_stack(columns), spans)


@dataclass(frozen=True)
class HmmlearnHmm(Hmm):
    def train(self, speech: Speech, seed: int) -> Parameters:
        frames, centre, scale = standardise(speech.frames)
        model = FlooredGmmHmm(
            self.states,
            self.components,
            min_covar=self.variance_floor,
            covariance_type="diag",
            n_iter=self.iterations,
            tol=-np.inf,
            random_state=seed,
        )
        logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # it warns when a floor lowers the likelihood
        with warnings.catch_warnings(), np.errstate(divide="ignore", invalid="ignore"):
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(frames.astype(np.float64), np.diff(speech.bounds))
        mixtures = Mixtures(model.weights_, model.means_, model.covars_).rescaled(centre, scale)
        return Parameters(model.startprob_, model.transmat_, mixtures)

    def score(self, state: Arrays, speech: Speech, spans: Ints) -> Floats:
        models = [hmmlearn_model(state, speaker) for speaker in range(len(state["starts"]))]
        frames = speech.frames.astype(np.float64)
        return np.array([[model.score(frames[a:b]) / (b - a) for model in models] for a, b in spans])


class FlooredGmmHmm(GMMHMM):
    """hmmlearn applies `min_covar` only at the start, and leaves NaN where no frame went. This mends each M-step."""

    means_: Floats
    covars_: Floats
    weights_: Floats
    startprob_: Floats
    transmat_: Floats

    def _do_mstep(self, stats: dict[str, Floats]) -> None:
        super()._do_mstep(stats)
        self.means_ = np.nan_to_num(self.means_)
        self.covars_ = np.maximum(np.nan_to_num(self.covars_, nan=1.0, posinf=1.0), self.min_covar)
        self.weights_, self.startprob_, self.transmat_ = (
            probabilities(np.nan_to_num(values)) for values in (self.weights_, self.startprob_, self.transmat_)
        )


def sklearn_mixtures(state: Arrays, dtype: np.dtype) -> list[GaussianMixture]:
    """Each speaker of a GMM gallery as a fitted scikit-learn model."""
    mixtures = []
    for weights, means, variances in zip(*(values[:, 0].astype(dtype) for values in Mixtures.of(state)), strict=True):
        mixture = GaussianMixture(len(weights), covariance_type="diag")
        mixture.weights_, mixture.means_, mixture.covariances_ = weights, means, variances
        mixture.precisions_cholesky_ = variances**-0.5
        mixtures.append(mixture)
    return mixtures


def hmmlearn_model(state: Arrays, speaker: int) -> GMMHMM:
    """One speaker of an HMM gallery as a fitted hmmlearn model."""
    model = GMMHMM(*state["weights"].shape[1:], covariance_type="diag", init_params="")
    model.startprob_, model.transmat_ = state["starts"][speaker], state["transitions"][speaker]
    model.weights_, model.means_, model.covars_ = (values[speaker] for values in Mixtures.of(state))
    model.n_features = model.means_.shape[-1]
    return model
