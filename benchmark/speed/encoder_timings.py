"""An ONNX encoder beside sherpa-onnx: on whole clips, and on a speaker's overlapping trials of every duration."""

from collections.abc import Callable, Iterator

import numpy as np

from benchmark.arrays import Floats
from benchmark.corpora.audio import resample
from benchmark.features.base import Signal
from benchmark.features.embedder import spoken
from benchmark.features.encoder import Encoder
from benchmark.features.extraction import whole_rows
from benchmark.features.spans import cut, span_rows
from benchmark.models.wccn import unit
from benchmark.protocol.schema import Protocol
from benchmark.protocol.trials import Axes, Selection, Split, make_trials
from benchmark.speed.script import sherpa_onnx
from benchmark.speed.timing import Runner, Timing

_MEASURE = "1 − mean cosine; the front ends differ"


def encoder_timings(encoder: Encoder, conditions: list[list[Signal]], protocol: Protocol) -> Iterator[Timing]:
    """`conditions` holds one speaker's test clips in each."""
    signals = [signal for own in conditions for signal in own]
    lengths, rate = np.array([signal.speech.sum() for signal in signals]), signals[0].grid.frame_rate
    bounds, tested = np.cumulative_sum(lengths, include_initial=True), Selection(np.arange(len(signals)), lengths)
    axes = Axes((1,), ("",), tuple(map(str, range(len(conditions)))), protocol.durations, ("",))
    labels = np.repeat(np.arange(len(conditions)), list(map(len, conditions)))
    spans = make_trials(axes, [Split(0, "", (), (tested,))], [labels], rate, protocol.hop_seconds).spans

    def trials() -> Floats:
        clips = zip(
            zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True), whole_rows(encoder, signals), strict=True
        )
        return span_rows(encoder, signals.__getitem__, bounds, dict(clips), spans, rate)

    apart = [cut(signals.__getitem__, bounds, start, stop) for start, stop in spans]
    peers = {"sherpa-onnx": _sherpa(encoder.model, signals)}
    yield Timing("encoder, whole clips", lambda: whole_rows(encoder, signals), peers, _distance, _MEASURE, 0.25)
    yield Timing(
        "encoder, all trials", trials, {"sherpa-onnx": _sherpa(encoder.model, apart)}, _distance, _MEASURE, 0.25
    )


def _sherpa(model: str, signals: list[Signal]) -> Callable[[], Runner]:
    def set_up() -> Runner:
        embed = sherpa_onnx(model)
        return lambda: np.array([embed(resample(spoken(signal), signal.rate, 16_000)) for signal in signals])

    return set_up


def _distance(ours: Floats, theirs: Floats) -> float:
    return float(1 - (unit(ours) * unit(theirs)).sum(1).mean())
