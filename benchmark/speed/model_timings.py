"""The GMM and the HMM beside their peers, from the same parameters and on the same frames."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmark.arrays import Arrays, Floats
from benchmark.models.base import Speech, stack
from benchmark.models.emissions import Expectation, standardise
from benchmark.models.expansion import Expanded
from benchmark.models.gmm import Gmm
from benchmark.models.hmm import Hmm
from benchmark.models.reference import SklearnGmm, hmmlearn_model, sklearn_mixtures
from benchmark.speed import hmm_peers
from benchmark.speed.timing import Runner, Timing, largest_relative

SEQUENCE = 200  # frames. Sequences of one length let the batched peers run at their fastest
_RELATIVE = "largest relative difference"


def gmm_timings(enrolment: list[Speech], test: Speech) -> Iterator[Timing]:
    model, spans = Gmm(), test.clip_spans
    state = model.fit(enrolment, {}, 0)

    def sklearn_scores() -> Runner:
        mixtures, lengths = sklearn_mixtures(state, np.dtype(np.float32)), np.diff(test.bounds)
        return lambda: (
            np.array([np.add.reduceat(m.score_samples(test.frames), spans[:, 0]) / lengths for m in mixtures]).T
        )

    flops = 2 * len(test.frames) * (2 * state["means"].size + state["weights"].size)
    ours = partial(model.score, state, test, spans)
    yield Timing("GMM scoring", ours, {"scikit-learn": sklearn_scores}, largest_relative, _RELATIVE, 1e-4, flops)

    def fit_gap(*states: Arrays) -> float:
        """Each starts from its own k-means, so they agree in how well they fit and not in their parameters."""
        ours, theirs = (
            np.mean([model.score(each, own, np.array([[0, len(own.frames)]]))[0, s] for s, own in enumerate(enrolment)])
            for each in states
        )
        return float(theirs - ours)

    peers: dict[str, Callable[[], Runner]] = {"scikit-learn": lambda: partial(SklearnGmm().fit, enrolment, {}, 0)}
    yield Timing(
        "GMM training",
        partial(model.fit, enrolment, {}, 0),
        peers,
        fit_gap,
        "log-likelihood per frame below the peer's",
        0.05,
    )


def hmm_timings(enrolment: list[Speech], test: Speech) -> Iterator[Timing]:
    model = Hmm()
    _, centre, scale = standardise(np.concatenate([speech.frames for speech in enrolment]))
    own = [_in_sequences(((speech.frames - centre) / scale).astype(np.float32)) for speech in enrolment]
    test = _in_sequences(((test.frames - centre) / scale).astype(np.float32))
    state, batch = model.fit(own, {}, 0), test.frames.reshape(-1, SEQUENCE, test.frames.shape[1])

    def hmmlearn_scores() -> Runner:
        models = [hmmlearn_model(state, speaker) for speaker in range(len(own))]
        for each in models:
            each.implementation = "scaling"
        return lambda: np.array([[each.score(sequence) for each in models] for sequence in batch]) / SEQUENCE

    scorers = {"pomegranate": hmm_peers.pomegranate_scores, "dynamax": hmm_peers.dynamax_scores}
    peers: dict[str, Callable[[], Runner]] = {"hmmlearn": hmmlearn_scores}
    peers |= {name: partial(make, state, batch) for name, make in scorers.items()}
    per_frame = 2 * (2 * state["means"][0].size + state["weights"][0].size)
    ours = partial(model.score, state, test, test.clip_spans)
    yield Timing("HMM scoring", ours, peers, largest_relative, _RELATIVE, 1e-4, per_frame * len(own) * len(test.frames))

    speech = own[0]
    emitted = Expectation(Expanded(speech.frames), model.states, model.components)
    start, batch_own = model.initial(emitted.frames, 0), speech.frames.reshape(-1, *batch.shape[1:])
    steppers = {
        "hmmlearn": _hmmlearn_step,
        "pomegranate": hmm_peers.pomegranate_step,
        "dynamax": hmm_peers.dynamax_step,
    }
    yield Timing(
        "HMM training, per iteration",
        lambda: model.step(start, emitted, speech.bounds).mixtures.means,
        {name: partial(make, stack([start.arrays()]), batch_own) for name, make in steppers.items()},
        lambda ours, theirs: float(np.median(np.abs(ours - theirs))),
        "median difference of the new means in SDs",
        1e-3,
        2 * per_frame * len(speech.frames),
    )


def _in_sequences(frames: Floats) -> Speech:
    count = len(frames) // SEQUENCE
    return Speech(frames[: count * SEQUENCE], np.arange(count + 1) * SEQUENCE)


def _hmmlearn_step(state: Arrays, batch: Floats) -> Runner:
    """Only the E-step and the M-step are timed: `fit` would run its k-means too."""
    frames, lengths = batch.reshape(-1, batch.shape[2]), np.full(len(batch), SEQUENCE)

    def step() -> Floats:
        model = hmmlearn_model({name: values.copy() for name, values in state.items()}, 0)
        model.implementation = "scaling"
        model._init_covar_priors()
        model._fix_priors_shape()
        with np.errstate(divide="ignore", invalid="ignore"):
            model._do_mstep(model._do_estep(frames, lengths)[0])
        return np.nan_to_num(model.means_)

    return step
