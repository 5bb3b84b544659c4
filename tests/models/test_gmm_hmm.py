"""The GMM, the HMM and the SPHMM against scikit-learn, hmmlearn and brute force."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from benchmark.engine.fusion import system_scores
from benchmark.models import hmm
from benchmark.models.base import Speech, span_means, stack
from benchmark.models.clusters import cluster
from benchmark.models.emissions import Expectation, Mixtures, maximise, standardise
from benchmark.models.expansion import Expanded
from benchmark.models.gmm import Gmm, expect
from benchmark.models.hmm import Hmm
from benchmark.models.reference import HmmlearnHmm, SklearnGmm, hmmlearn_model
from benchmark.models.sphmm import Suprasegmental
from benchmark.systems.names import parse_system
from benchmark.systems.registry import Registry
from benchmark.systems.spec import rule_named


def speech(seed, clips=4, length=150, dimensions=5, voice=None, pitch=0.0, voiced=True):
    """A slow walk among six sounds, which `voice` places."""
    rng = np.random.default_rng(seed)
    sounds = np.random.default_rng(seed if voice is None else voice).normal(0, 2, (6, dimensions))
    path = np.repeat(rng.integers(6, size=clips * length), 12)[: clips * length]
    frames = 500 + 40 * (sounds[path] + rng.normal(size=(len(path), dimensions)))
    prosody = np.column_stack([voiced * rng.normal(pitch, 1, len(path)), np.full(len(path), voiced), path - 2.5])
    return Speech(frames.astype(np.float32), np.arange(clips + 1) * length, prosody=prosody.astype(np.float32))


def random_hmms(rng, speakers, states, components, dimensions):
    shape = (speakers, states, components)
    sticky = 0.01 + rng.dirichlet(np.ones(states), shape[:2]) + 10 * np.eye(states)
    return {
        "starts": rng.dirichlet(np.full(states, 3), speakers),
        "transitions": sticky / sticky.sum(-1, keepdims=True),
        "weights": rng.dirichlet(np.full(components, 3), shape[:2]),
        "means": rng.normal(size=(*shape, dimensions)),
        "variances": rng.uniform(0.3, 2, (*shape, dimensions)),
    }


@pytest.mark.parametrize("repeats", [1, np.arange(600) % 3])
def test_gmm_scores_equal_scikit_learns(repeats):
    state, test = Gmm().fit([speech(s) for s in range(20)], {}, 0), speech(99)
    test = Speech(test.frames.repeat(repeats, 0), test.bounds)
    spans = np.array([[0, 600], [17, 18], [100, 403]])
    exact = Speech(test.frames.astype(float), test.bounds)
    assert Gmm().score(state, test, spans) == pytest.approx(SklearnGmm().score(state, exact, spans), rel=1e-5)


@pytest.mark.filterwarnings("ignore:Best performing")
def test_one_gmm_step_equals_scikit_learns():
    frames = standardise(speech(0, clips=7).frames)[0]
    start = Mixtures(np.full((1, 4), 0.25), frames[None, ::300].astype(float), np.ones((1, 4, 5)))
    moments, log_likelihood = expect(Expectation(Expanded(frames), 1, 4), start)
    ours = maximise(moments, 0)
    initial = {"weights_init": start.weights[0], "means_init": start.means[0], "precisions_init": np.ones((4, 5))}
    theirs = GaussianMixture(4, covariance_type="diag", max_iter=1, reg_covar=0, **initial).fit(frames.astype(float))
    assert log_likelihood == pytest.approx(theirs.lower_bound_, rel=1e-5)
    for own, other in zip(ours, (theirs.weights_, theirs.means_, theirs.covariances_), strict=True):
        assert own[0] == pytest.approx(other, abs=1e-4)
    widened = theirs.covariances_ + 0.5 * np.average(theirs.covariances_, 0, theirs.weights_)
    assert Gmm(4, added_variance=0.5).maximise(moments).variances[0] == pytest.approx(widened, abs=1e-4)


@given(st.integers(0, 99), st.sampled_from([1, 70, 700, 9000]), st.integers(1, 9))
def test_k_means_finds_clusters_that_lie_apart_and_sums_them(seed, length, count):
    rng = np.random.default_rng(seed)
    truth = rng.integers(count, size=length)
    frames = (5 * np.eye(9)[truth] + rng.normal(0, 0.02, (length, 9))).astype(np.float32)
    labels, moments = cluster(Expanded(frames), count, rng)
    assert adjusted_rand_score(truth, labels) == 1
    terms = np.column_stack([frames**2, frames, np.ones(length)])
    assert moments == pytest.approx(np.eye(count)[labels].T @ terms, rel=1e-4, abs=1e-4)


def test_hmm_likelihoods_equal_hmmlearns_on_overlapping_spans():
    state, test = Hmm().fit([speech(s, clips=8) for s in range(3)], {}, 0), speech(5, voice=1)
    spans = np.array([(start, start + length) for length in (1, 40, 200) for start in range(0, 400, 67)] + [(599, 600)])
    assert Hmm().score(state, test, spans) == pytest.approx(HmmlearnHmm().score(state, test, spans), rel=1e-5)


@pytest.mark.parametrize("states", [3, 17])
def test_one_hmm_step_equals_hmmlearns(states):
    frames = standardise(speech(0, clips=10, dimensions=3).frames)[0]
    bounds, state = np.array([0, 170, 171, 700, 1500]), random_hmms(np.random.default_rng(0), 1, states, 2, 3)
    start = hmm.Parameters(state["starts"][0], state["transitions"][0], Mixtures(*(v[0] for v in Mixtures.of(state))))
    ours = Hmm(states, 2, variance_floor=1e-9).step(start, Expectation(Expanded(frames), states, 2), bounds)
    theirs = hmmlearn_model({name: values.copy() for name, values in state.items()}, 0).set_params(n_iter=1)
    theirs.fit(frames.astype(float), np.diff(bounds))
    assert ours.starts == pytest.approx(theirs.startprob_, abs=1e-4)
    assert ours.transitions == pytest.approx(theirs.transmat_, abs=1e-4)
    assert ours.mixtures.weights == pytest.approx(theirs.weights_, abs=1e-4)
    assert ours.mixtures.means == pytest.approx(theirs.means_, abs=1e-4)
    # hmmlearn takes variances about the old means, and we about the new.
    assert ours.mixtures.variances + (ours.mixtures.means - state["means"][0]) ** 2 == pytest.approx(
        theirs.covars_, abs=1e-4
    )


@given(st.integers(0, 999), st.integers(1, 3), st.integers(1, 3), st.integers(1, 6))
def test_forward_and_viterbi_equal_brute_force(seed, speakers, states, length):
    rng = np.random.default_rng(seed)
    state, frames = random_hmms(rng, speakers, states, 2, 2), rng.normal(size=(length, 2)).astype(np.float32)
    twice = Speech(np.concatenate([frames, frames]), np.array([0, length, 2 * length]))
    passage = next(hmm.passages(state, twice, twice.clip_spans))
    scores, paths = passage.scores(), passage.paths()
    every = np.array(list(product(range(states), repeat=length)))
    for s in range(speakers):
        densities = norm.logpdf(frames[:, None, None], state["means"][s], state["variances"][s] ** 0.5).sum(-1)
        emitted = logsumexp(densities + np.log(state["weights"][s]), axis=-1)[np.arange(length), every].sum(1)
        logs = emitted + np.log(
            state["starts"][s, every[:, 0]] * state["transitions"][s, every[:, :-1], every[:, 1:]].prod(1)
        )
        assert scores[:, s] * length == pytest.approx(logsumexp(logs), rel=1e-5)
        assert paths[s].tolist() == 2 * every[logs.argmax()].tolist()


def test_scoring_in_batches_of_speakers_and_passages_changes_nothing():
    enrolment, test = [speech(s) for s in range(19)], speech(9, clips=16)
    state = Suprasegmental().fit(enrolment, Hmm().fit(enrolment, {}, 0), 0)
    spans = np.vstack([test.clip_spans, [[900, 1300]]])
    prosodic, acoustic = Suprasegmental().score_with_base(state, test, spans)
    assert np.array_equal(acoustic, Hmm().score(state, test, spans))
    for s, trial in product((0, 15, 18), (0, 7, 15, 16)):
        own = {name: values[s : s + 1] for name, values in state.items()}
        alone = Suprasegmental().score_with_base(own, test, spans[trial : trial + 1])
        assert np.ravel(alone) == pytest.approx([prosodic[trial, s], acoustic[trial, s]], rel=1e-5)


def test_a_speakers_model_does_not_depend_on_the_others():
    for model in (Gmm(), Hmm()):
        alone, among = model.fit([speech(1)], {}, 0), model.fit([speech(0), speech(1)], {}, 0)
        assert all(np.array_equal(alone[name][0], among[name][1]) for name in alone)


@given(st.sampled_from(["constant", "one dimension constant", "whisper", "plain"]), st.sampled_from([1, 2, 5, 40, 400]))
def test_poor_enrolment_gives_no_nan_and_no_collapsed_state(kind, length):
    poor = speech(0, clips=1, length=length, voiced=kind != "whisper")
    poor.frames[:, : {"constant": 5, "one dimension constant": 1}.get(kind, 0)] = 7
    enrolment = [poor, speech(1)]
    acoustic = Hmm().fit(enrolment, {}, 0)
    trained = [
        (Gmm(), Gmm().fit(enrolment, {}, 0)),
        (Hmm(), acoustic),
        (Suprasegmental(), Suprasegmental().fit(enrolment, acoustic, 0)),
    ]
    for model, state in trained:
        assert all(np.isfinite(values).all() for values in state.values())
        assert (state["variances"][0] >= np.maximum(0.0099 * poor.frames.var(0), 1e-11)).all()
        assert state["weights"].min() > 0
        for test in (poor, speech(2), speech(3, voiced=False)):
            assert np.isfinite(model.score(state, test, test.clip_spans)).all()
    assert acoustic["transitions"].min() > 0
    assert acoustic["transitions"].sum(-1) == pytest.approx(1)


def test_prosody_alone_tells_speakers_apart_for_the_sphmm_and_not_the_hmm():
    enrolment = [speech(s, clips=30, voice=0, pitch=3.0 * s) for s in range(5)]
    tests = [speech(10 + s, clips=30, voice=0, pitch=3.0 * s) for s in range(5)]
    acoustic = Hmm().fit(enrolment, {}, 0)
    trained = {"hmm": (Hmm(), acoustic), "sphmm": (Suprasegmental(), Suprasegmental().fit(enrolment, acoustic, 0))}
    tables = {
        name: np.vstack([model.score(state, own, own.clip_spans) for own in tests])
        for name, (model, state) in trained.items()
    }
    root = parse_system("lfpc-sphmm", Registry.gather(), False).root
    published = system_scores(root, lambda leaf: tables[leaf.model])
    truth = np.repeat(np.arange(5), 30)
    assert (tables["hmm"].argmax(1) == truth).mean() < 0.35
    assert (published.argmax(1) == truth).mean() > 0.95
    acoustic_alone = rule_named("linear").combine(np.stack(list(tables.values())), np.tile([1.0, 0.0], (150, 1)))
    assert np.array_equal(acoustic_alone, tables["hmm"])
    both = trained["sphmm"][0].score_with_base(trained["sphmm"][1], tests[0], tests[0].clip_spans)
    assert np.array_equal(both[1], tables["hmm"][:30])
    assert all(np.bincount(groups).tolist() == [3, 3, 3] for groups in trained["sphmm"][1]["groups"])


@pytest.mark.parametrize("model", [SklearnGmm(4), HmmlearnHmm(3, 2)])
def test_the_reference_models_identify_speakers(model):
    state = model.fit([speech(s) for s in range(3)], {}, 0)
    for s in range(3):
        test = speech(7, voice=s)
        assert (model.score(state, test, test.clip_spans).argmax(1) == s).all()


@given(st.lists(st.tuples(st.integers(0, 49), st.integers(1, 50)), min_size=1, max_size=9))
def test_span_means_equal_slices(pairs):
    values, spans = np.random.default_rng(0).normal(size=(99, 3)), np.array([(a, a + n) for a, n in pairs])
    assert span_means(values, spans) == pytest.approx(np.array([values[a:b].mean(0) for a, b in spans]))


def test_stack_puts_speakers_first():
    assert stack({"a": np.full(2, s)} for s in range(3))["a"].tolist() == [[0, 0], [1, 1], [2, 2]]
