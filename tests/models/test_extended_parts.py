"""The extended models' arithmetic, against closed forms, brute force and scikit-learn."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from benchmark.models.base import Speech
from benchmark.models.embedding import Embedding
from benchmark.models.emissions import Mixtures
from benchmark.models.excerpts import aligned_background, excerpts, keep_background, windows
from benchmark.models.nuisance import Nuisance
from benchmark.models.perceptron import Perceptron
from benchmark.models.supervector import posteriors, weighted_span_means
from benchmark.models.svm import Svm
from benchmark.models.ubm import Ubm, adapt
from benchmark.models.wccn import WINDOW_SECONDS, shrunk, whitening, within_covariance


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def mixture(rng):
    return Mixtures(np.array([[0.2, 0.3, 0.5]]), rng.normal(size=(1, 3, 4)), rng.uniform(0.5, 2, (1, 3, 4)))


@pytest.fixture
def gallery(rng):
    return [clips_of(rng.normal(size=(400, 4)) + rng.normal(size=4), 4) for _ in range(3)]


def clips_of(frames, count, rate=86.0, conditions=()):
    return Speech(frames.astype(np.float32), np.linspace(0, len(frames), count + 1).astype(int), rate, conditions)


def log_joint(frames, weights, means, variances):
    return np.log(weights[0]) + norm.logpdf(frames[:, None], means[0], np.sqrt(variances[0])).sum(-1)


def test_posteriors_follow_bayes(mixture, rng):
    frames = rng.normal(size=(50, 4)).astype(np.float32)
    expected = softmax(log_joint(frames, *mixture), 1)
    np.testing.assert_allclose(posteriors(frames, mixture.coefficients()), expected, atol=1e-4)


def test_map_means_lie_between_the_data_and_the_prior(mixture, rng):
    frames = rng.normal(1, 1, (500, 4)).astype(np.float32)
    weights = softmax(log_joint(frames, *mixture), 1)
    counts = weights.sum(0)[:, None]
    alpha = counts / (counts + 16)
    expected = alpha * (weights.T @ frames / counts) + (1 - alpha) * mixture.means
    np.testing.assert_allclose(adapt(mixture, frames, 16), expected, atol=1e-4)


def test_ubm_scores_are_mean_log_likelihood_ratios(gallery):
    model, test = Ubm(4), gallery[0]
    state = model.fit(gallery, {}, 0)
    logs = [logsumexp(log_joint(test.frames, state["weights"], m, state["variances"]), 1) for m in state["means"]]
    expected = np.mean(logs[1:], 1) - np.mean(logs[0])
    np.testing.assert_allclose(model.score(state, test, np.array([[0, 400]]))[0], expected, atol=1e-4)


def test_weighted_span_means_match_brute_force(rng):
    weights, values, spans = rng.random((60, 3)), rng.normal(size=(60, 5)), np.array([[20, 60], [3, 4], [0, 31]])
    expected = [weights[a:b].T @ values[a:b] / (b - a) for a, b in spans]
    np.testing.assert_allclose(weighted_span_means(weights, values, spans), expected, atol=1e-6)


def test_the_embedding_is_the_mean_and_deviation(gallery):
    frames, state = gallery[0].frames, {"centre": np.zeros(4), "scale": np.ones(4)}
    expected = np.concatenate([frames[7:90].mean(0), frames[7:90].std(0)])
    np.testing.assert_allclose(Embedding().embed(state, frames, np.array([[7, 90]]))[0], expected, atol=1e-5)


def test_within_covariance_is_that_of_lda_and_whitening_undoes_it(rng):
    mixing = rng.normal(size=(4, 4)) + 3 * np.eye(4)
    groups = [rng.normal(size=(count, 4)) @ mixing + 5 * rng.normal(size=4) for count in (30, 50, 20)]
    lda = LinearDiscriminantAnalysis(store_covariance=True).fit(np.vstack(groups), np.repeat([0, 1, 2], (30, 50, 20)))
    covariance = within_covariance(groups)
    np.testing.assert_allclose(covariance, lda.covariance_, atol=1e-4)
    np.testing.assert_allclose(whitening(covariance).T @ covariance @ whitening(covariance), np.eye(4), atol=1e-3)
    assert np.trace(shrunk(covariance, 2)) == pytest.approx(3 * np.trace(covariance), rel=1e-4)


def test_a_large_cohort_sets_the_unit_of_the_scores(rng):
    cohort = rng.normal(size=(5_000, 6))
    scores = Embedding().compare({"cohort": cohort, "speakers": cohort}, rng.normal(size=(3, 6)))
    np.testing.assert_allclose(np.mean(scores**2, 1), 1, atol=0.01)


def test_svm_scores_are_the_margins_of_a_linear_machine(gallery):
    model, test = Svm(components=2), gallery[1]
    state = model.fit(gallery, {}, 0)
    groups = [model.directions(state, one.frames, windows(one, WINDOW_SECONDS)) for one in gallery]
    machine = SVC(kernel="linear", class_weight="balanced")
    machine.fit(np.vstack(groups), np.repeat([False, True, False], len(groups[0])))
    expected = machine.decision_function(model.directions(state, test.frames, test.clip_spans))
    np.testing.assert_allclose(model.score(state, test, test.clip_spans)[:, 1], expected, atol=0.01)


def test_nuisance_is_one_smooth_filter_per_group_of_the_stated_size(rng):
    offsets = Nuisance(tilt=0.5, contrast=0)(np.zeros((4_000, 2, 40), np.float32), 6.0, rng)
    powers = np.mean(offsets[:, 0] ** 2, 0)
    np.testing.assert_array_equal(offsets[:, 0], offsets[:, 1])
    assert np.sqrt(powers.sum()) == pytest.approx(3, rel=0.05)
    assert powers[:10].sum() > 0.9 * powers.sum()


def test_excerpts_cut_thin_and_bound_long_speech():
    hour = clips_of(np.arange(720_000)[:, None], 2, 200.0, ("neutral", "whisper"))
    for one in excerpts([hour, hour], 0, 20_000):
        assert one.frame_rate == 100
        assert len(one.frames) == pytest.approx(10_000, rel=0.05)
        for piece, condition in zip(one.clips(), one.conditions, strict=True):
            assert set(np.diff(piece[:, 0])) == {2}
            assert (piece[0, 0] >= 360_000) == (condition == "whisper")


def test_the_background_is_bounded_in_speakers(rng):
    prior = keep_background([clips_of(rng.normal(size=(8, 2)), 2)] * 1_200, 0)
    assert len(prior["pieces"]) <= 500


@pytest.mark.parametrize(("enrolled_in", "expected"), [("neutral", [1, 5]), ("calm", [-1, 3])])
def test_the_background_is_aligned_on_shared_conditions(enrolled_in, expected):
    background = clips_of(np.repeat([10, 14], 40)[:, None], 2, conditions=("neutral", "whisper"))
    enrolment = clips_of(np.ones((40, 1)), 1, conditions=(enrolled_in,))
    (moved,) = aligned_background(keep_background([background], 0), [enrolment])
    assert [clip.mean() for clip in moved.clips()] == expected


def test_the_perceptron_takes_scikit_learns_steps(rng):
    inputs, labels = rng.normal(size=(200, 6)).astype(np.float32), np.arange(200) % 4
    ours, theirs = Perceptron((6, 9, 4), 0.01, rng), MLPClassifier((9,), batch_size=20, shuffle=False, max_iter=1)
    with pytest.warns(match="converged"):
        theirs.set_params(warm_start=True, learning_rate_init=0.01).fit(inputs, labels)  # to make its arrays
        theirs.coefs_, theirs.intercepts_ = ([own.copy() for own in ours.parameters[first::2]] for first in (0, 1))
        theirs.fit(inputs, labels)
    for start in range(0, 200, 20):
        ours.step(inputs[start : start + 20], labels[start : start + 20])
    for own, other in zip(
        ours.parameters[::2] + ours.parameters[1::2], theirs.coefs_ + theirs.intercepts_, strict=True
    ):
        np.testing.assert_allclose(own, other, atol=1e-5)
