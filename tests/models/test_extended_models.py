"""What every extended model promises, on made-up frames."""

from dataclasses import replace

import numpy as np
import pytest

from benchmark.models.base import Speech
from benchmark.models.embedding import Embedding
from benchmark.models.mlp import Mlp
from benchmark.models.supervector import Supervector
from benchmark.models.svm import Svm
from benchmark.models.ubm import Ubm

SIZE = 12
SOUNDS = np.random.default_rng(0).normal(0, 2, (4, SIZE))
EMOTION = np.random.default_rng(1).normal(0, 3, SIZE)
MODELS = [
    Embedding(),
    Supervector(components=4),
    Svm(components=4),
    Ubm(8),
    Mlp(hidden=32, examples=30_000, learning_rate=0.02),
]
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def speak(speaker, conditions=("neutral",) * 4, length=100, take=0, rate=86.0):
    """Each speaker shifts the same few sounds, and anger shifts everyone's along one direction."""
    voice, rng = np.random.default_rng(100 + speaker).normal(0, 0.8, SIZE), np.random.default_rng([speaker, take])
    clips = [
        SOUNDS[rng.integers(4, size=length)]
        + voice
        + rng.normal(size=(length, SIZE))
        + (condition == "anger") * rng.uniform(0.5, 1.5) * EMOTION
        for condition in conditions
    ]
    return Speech(np.concatenate(clips, dtype=np.float32), np.arange(len(clips) + 1) * length, rate, tuple(conditions))


def others(count):
    return [speak(50 + speaker, ("neutral", "anger") * 10, 60) for speaker in range(count)]


def enrol(model, enrolment, background=(), seed=0):
    return model.fit(enrolment, model.learn(background, seed) if background else {}, seed)


def scores_of(model, state, speech):
    return model.score(state, replace(speech, conditions=()), speech.clip_spans)


def accuracy(model, state, count, condition="neutral"):
    tests = [speak(speaker, (condition,) * 6, take=1) for speaker in range(count)]
    return np.mean([scores_of(model, state, test).argmax(1) == speaker for speaker, test in enumerate(tests)])


@every_model
@pytest.mark.parametrize("background", [0, 1, 6])
@pytest.mark.parametrize("count", [2, 5])
def test_speakers_are_identified_with_any_background(model, background, count):
    assert accuracy(model, enrol(model, [speak(s) for s in range(count)], others(background)), count) > 0.9


@every_model
def test_a_foreign_channel_on_the_background_changes_little(model):
    enrolment, test = [speak(s) for s in range(4)], speak(0, take=1)
    foreign = [replace(one, frames=one.frames + 7) for one in others(3)]
    near, far = (scores_of(model, enrol(model, enrolment, background), test) for background in (others(3), foreign))
    np.testing.assert_allclose(near, far, atol=0.05)


@pytest.mark.parametrize("model", [Embedding(), Supervector(components=4)], ids=["embedding", "supervector"])
def test_the_background_teaches_what_emotion_does(model):
    enrolment = [speak(s) for s in range(12)]
    alone, taught = (accuracy(model, enrol(model, enrolment, known), 12, "anger") for known in ((), others(20)))
    assert 1 - taught < (1 - alone) / 2  # under half of the errors


@every_model
def test_a_score_depends_on_its_own_frames_only(model):
    state, test = enrol(model, [speak(s) for s in range(3)], others(2)), speak(1, length=300, take=1)
    starts = np.random.default_rng(0).permutation(1_100)  # more spans than one block, in no order
    spans = np.column_stack([starts, starts + 90])
    together = model.score(state, test, spans)
    for trial in (0, 500, 1_099):
        alone = Speech(test.frames[slice(*spans[trial])], np.array([0, 90]), test.frame_rate)
        np.testing.assert_allclose(together[trial], scores_of(model, state, alone)[0], atol=2e-3)
    assert model.score(state, test, spans[:0]).shape == (0, 3)


@every_model
def test_scores_do_not_grow_with_length(model):
    state, test = enrol(model, [speak(s) for s in range(3)]), speak(1, ("neutral",), take=1)
    thrice = Speech(np.tile(test.frames, (3, 1)), np.array([0, 300]), test.frame_rate)
    np.testing.assert_allclose(scores_of(model, state, thrice), scores_of(model, state, test), atol=2e-3)


@every_model
def test_a_stranger_scores_below_the_enrolled(model):
    state = enrol(model, [speak(s) for s in range(6)], others(6))
    known, strangers = (
        np.concatenate([scores_of(model, state, speak(s, take=1)).max(1) for s in group])
        for group in (range(6), range(20, 26))
    )
    assert np.mean(known[:, None] > strangers) > 0.9


@every_model
def test_the_state_is_plain_arrays_and_repeats_for_a_seed(model, tmp_path):
    enrolment = [speak(s) for s in range(3)]
    np.savez(tmp_path / "prior.npz", **model.learn(others(2), 5))
    np.savez(tmp_path / "state.npz", **model.fit(enrolment, dict(np.load(tmp_path / "prior.npz")), 5))
    saved, again = dict(np.load(tmp_path / "state.npz")), enrol(model, enrolment, others(2), 5)
    np.testing.assert_array_equal(scores_of(model, saved, speak(0)), scores_of(model, again, speak(0)))


@every_model
@pytest.mark.parametrize("length", [1, 3, 40])
@pytest.mark.parametrize("constant", [False, True])
def test_tiny_and_constant_speech_scores_finitely(model, length, constant):
    speakers = [speak(s, ("neutral",), length, rate=200.0) for s in range(3)]
    if constant:
        speakers = [replace(one, frames=np.full_like(one.frames, -27.6), conditions=()) for one in speakers]
    for background in ((), speakers[2:]):
        state = enrol(model, speakers[:2], background)
        for test in (speakers[0], speak(0)):
            assert np.isfinite(scores_of(model, state, test)).all()
