"""From a recording to the features that a gallery scores or enrols: those of a run, without its cache."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmark.arrays import Arrays, Floats, Ints
from benchmark.corpora.audio import AudioFault, read_audio
from benchmark.engine.enrolment import Enrolment, joined, piece_spans
from benchmark.engine.trained import TrainedSystem
from benchmark.errors import InputError, RunFailed, describe
from benchmark.features.augmentation import augmented_views
from benchmark.features.bandwidth import SAFE_SHARE, safe_top
from benchmark.features.base import Feature, Signal
from benchmark.features.extraction import clip_features
from benchmark.features.framing import FrameGrid
from benchmark.features.spans import span_rows
from benchmark.features.speaker import SpeakerFeatures
from benchmark.features.store import Recordings, to_signal
from benchmark.gallery.speech_check import holds_speech
from benchmark.systems.registry import Component

TELEPHONE_RATE = 8_000


class Heard(NamedTuple):
    enrolment: Enrolment | None  # None where no clip holds speech
    spoken: list[int]  # the places of the clips that hold some
    edge: float  # the median of their band edges, in Hz


@dataclass(frozen=True)
class FrontEnd:
    features: dict[str, Component]
    grid: FrameGrid
    edge: float = 0.0  # in Hz: how far up the first enrolment reached
    augmented: tuple[str, ...] = ()  # the embedders that also hear the enrolment whispered and in rooms

    @classmethod
    def of(cls, trained: TrainedSystem, grid: FrameGrid, edge: float = 0.0) -> FrontEnd:
        registry, classifiers = trained.trainer.registry, trained.system.classifiers
        features = {name: registry.features[name] for name in registry.inputs(classifiers)}
        return cls(features, grid, edge, tuple(registry.augmented(classifiers)))

    @property
    def of_the_voice(self) -> list[Feature]:
        """The features without those that only serve a model or a gate, unless there are no others."""
        components = self.features.values()
        return [each.instance for each in [each for each in components if each.tier != "internal"] or components]

    @property
    def full_rate(self) -> int:
        """The lowest sample rate that holds all that the features hear."""
        rates = []
        for feature in self.of_the_voice:
            if highest := getattr(feature, "highest_hz", None):
                rates.append(math.ceil(2 * safe_top(self.grid.rate, highest) / SAFE_SHARE))
            else:
                rates.append(getattr(feature, "rate", self.grid.rate) if feature.gives_embeddings else self.grid.rate)
        return min(max(rates), self.grid.rate)

    def signal(self, samples: Floats, rate: int) -> Signal:
        """As a run makes it."""
        if rate < min(TELEPHONE_RATE, self.grid.rate):
            raise AudioFault(f"sampled at {rate} Hz, which is too low for this gallery; enrol one with --rate {rate}")
        if len(samples) / rate < self.grid.length / self.grid.rate:
            raise AudioFault("shorter than one frame; give at least a second of speech")
        return to_signal(samples, rate, self.grid)

    def matched(self, signal: Signal) -> Signal:
        """With bandwidth extension where it lacks a band that the enrolment has, for features that do none."""
        if all(feature.gives_embeddings or getattr(feature, "highest_hz", None) for feature in self.of_the_voice):
            return signal
        return signal.restored(self.edge) if signal.edge < 0.98 * self.edge else signal

    def trials(self, signal: Signal, parts: Ints | None = None) -> SpeakerFeatures:
        """One clip, whose trials are all of it and then the (parts, 2) spans of its speech frames."""
        clip = clip_features({name: component.instance for name, component in self.features.items()}, [signal])
        if parts is None:
            return clip
        spans = np.concatenate([clip.spans, parts])
        return replace(clip, trials=spans, embeddings=self._embedded(clip, lambda _: signal, spans))

    def hear(self, clips: Recordings, augment: bool = True) -> Heard:
        """One speaker's clips, for enrolment. Those that will not be trained on need no augmenting."""
        spoken, features, edges = [], [], []
        for place, (source, path) in enumerate(zip(clips.sources, clips.paths, strict=True)):
            with _blamed([path]):
                samples, rate = read_audio(source, path)
                if source == "simulated" or holds_speech(samples, rate):
                    spoken.append(place)
                    edges.append((signal := self.signal(samples, rate)).edge)
                    features.append(replace(self.trials(self.matched(signal)), conditions=(clips.conditions[place],)))
        if not spoken:
            return Heard(None, [], self.grid.rate / 2)
        paths, frame_rate = [clips.paths[place] for place in spoken], self.grid.frame_rate
        signal_of = cache(lambda clip: self.signal(*read_audio(clips.sources[spoken[clip]], paths[clip])))
        with _blamed(paths):
            spans = piece_spans((speech := joined(features)).lengths, frame_rate)
            pieces = self._embedded(speech, signal_of, spans)
            for name in self.augmented * augment:
                speech.views[name] = augmented_views(
                    self.features[name].instance, signal_of, speech.lengths, frame_rate
                )
        return Heard(Enrolment(**vars(speech), piece_spans=spans, pieces=pieces), spoken, float(np.median(edges)))

    def _embedded(self, clips: SpeakerFeatures, signal_of: Callable[[int], Signal], spans: Ints) -> Arrays:
        """Each embedder's (spans, dimensions), given the features of the whole clips."""
        whole, frame_rate, embedded = list(map(tuple, clips.spans.tolist())), self.grid.frame_rate, {}
        for name, rows in clips.embeddings.items():
            known = dict(zip(whole, rows, strict=True))
            embedded[name] = span_rows(self.features[name].instance, signal_of, clips.bounds, known, spans, frame_rate)
        return embedded


@contextmanager
def _blamed(paths: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except AudioFault as fault:
        raise InputError(f"{paths[0]}: {fault}.") from fault
    except InputError, MemoryError:
        raise
    except Exception as error:  # a plug-in's or an encoder's. `span_rows` says which clip it failed on
        path = paths[getattr(error, "clip", 0)]
        raise RunFailed(f"Nothing was enrolled: a feature failed on {path}: {describe(error)}") from error
