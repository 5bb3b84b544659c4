"""From recordings to cached frames: one entry per speaker and feature, from one decoding of the audio."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from benchmark.arrays import Arrays, Floats, Ints
from benchmark.corpora.audio import AudioFault, file_digest, read_audio, resample
from benchmark.errors import InputError, describe
from benchmark.features.augmentation import augmented_views
from benchmark.features.base import Feature, Signal
from benchmark.features.cached_encoder import CachedEncoder
from benchmark.features.channel import Degradation
from benchmark.features.extraction import is_embedding, pack, speech_rows, unpack, whole_rows
from benchmark.features.framing import FrameGrid
from benchmark.features.quantisation import dequantised
from benchmark.features.spans import span_rows
from benchmark.features.speaker import SpeakerFeatures
from benchmark.protocol.trials import Selection
from benchmark.runtime.cache import Cache
from benchmark.runtime.digests import digest, own_code, source_digest
from benchmark.runtime.recent import remembered

if TYPE_CHECKING:
    import pandas as pd

TIMES = "#times"  # stands where a feature's name does: the start of each speech frame, in seconds
_MATERIAL_OFFSET = 0.01  # of full scale. A larger DC offset is removed; those of clean corpora stay below it
_BATCH_SAMPLES = 1 << 22  # of audio that an embedder is given at once
_MAKERS = {"whispered": "corpora.whisperise", "simulated": "corpora.simulated"}
_CODE = own_code("features.store", "corpora.audio"), source_digest("features.spans"), version("soxr")


@dataclass(frozen=True)
class Recordings:
    """One speaker's clips. Every field has one item per clip."""

    sources: tuple[str, ...]
    paths: tuple[str, ...]
    contents: tuple[str, ...]  # digests of the files
    audio_ids: tuple[str, ...]  # digests of their samples
    conditions: tuple[str, ...]

    @classmethod
    def by_speaker(cls, clips: pd.DataFrame) -> list[Recordings]:
        """From examined manifest rows, in which each speaker's are together."""
        columns = ("source", "path", "content", "audio_id", "condition")
        speakers = clips.groupby("speaker", sort=False)
        return [cls(*(tuple(rows[name].tolist()) for name in columns)) for _, rows in speakers]

    @cached_property
    def key(self) -> str:
        return digest(self.sources, self.audio_ids)


class StoredRows(NamedTuple):
    """Each clip's row among some stored embeddings."""

    by_audio_id: dict[str, int]
    digest: str


@dataclass(frozen=True)
class FeatureStore:
    cache: Cache
    features: Mapping[str, Any]  # the registry's: each has an `instance`, and a `key` to its parameters and code
    grid: FrameGrid
    degradation: Degradation = field(default_factory=Degradation)
    sources: frozenset[str] = frozenset()  # of the clips: some audio is made by code, which its features depend on
    stored: Mapping[str, StoredRows] = field(default_factory=dict)  # by feature: see `matched`

    def matched(
        self,
        features: Iterable[str],
        clips: pd.DataFrame,
        background: pd.DataFrame,
        taught: Collection[str],
        corpus: pd.DataFrame,
    ) -> FeatureStore:
        """With a vector for each of the examined `clips`, from those `features` that are stored embeddings.

        The `taught` ones need the `background` too. No key may also fit another manifest row of the `corpus`.
        """
        stored = {}
        for name in (name for name in features if self.features[name].is_stored):
            embeddings, tables = self.features[name].instance.network, [clips, *[background] * (name in taught)]
            if self.degradation or any((table["source"] != "file").any() for table in tables):
                raise InputError(
                    f"{embeddings.file} holds embeddings of files as they are, and this run "
                    f"{'changes the test clips' if self.degradation else 'makes some of its audio'}. "
                    "Name the encoder that made it, or run on plain files with no mismatch."
                )
            needed = [row for table in tables for row in table[["clip", "path", "audio_id"]].to_numpy().tolist()]
            others = zip(corpus["clip"], corpus["path"], strict=True)
            found = embeddings.rows_of([(clip, path) for clip, path, _ in needed], others)
            rows = {audio_id: row for (*_, audio_id), row in zip(needed, found, strict=True)}
            stored[name] = StoredRows(rows, digest(rows))
        return replace(self, stored=stored)

    def serves(self, feature: str, clips: pd.DataFrame) -> bool:
        """Whether it can give that feature of those examined clips. Stored embeddings may lack a background."""
        return feature not in self.stored or self.stored[feature].by_audio_id.keys() >= set(clips["audio_id"])

    def key(self, recordings: Recordings, feature: str, degraded: bool = False) -> str:
        """`degraded`: as a test clip, which may be under a mismatch."""
        return f"frames/{digest(recordings.key, self.feature_key(feature, degraded))}"

    def feature_key(self, feature: str, degraded: bool) -> str:
        channel = self.degradation.key if degraded else None
        own = feature if feature == TIMES else self.features[feature].key
        own += self.stored[feature].digest if feature in self.stored else ""
        makers = source_digest(*(module for source, module in _MAKERS.items() if source in self.sources))
        return digest(own, vars(self.grid), channel and (channel, source_digest("features.channel")), makers, _CODE)

    def get(self, recordings: Recordings, feature: str, degraded: bool = False) -> Arrays:
        def compute() -> Arrays:
            if feature in self.stored:
                if not (known := self.stored[feature].by_audio_id).keys() >= set(recordings.audio_ids):
                    raise InputError(f"{feature} has no embedding of {recordings.paths[0]}. Add `--background none`.")
                rows = [known[each] for each in recordings.audio_ids]
                return self._pack(feature, list(self.features[feature].instance.network.vectors[rows, None]))
            signal_of = partial(self.signal, recordings, degraded)
            return self._pack(feature, [self._rows(feature, signal_of(i)) for i in range(len(recordings.paths))])

        key = self.key(recordings, feature, degraded)
        return remembered(key, lambda: dequantised(self.cache.get(key, compute)))

    def lengths(self, recordings: Recordings) -> Ints:
        """(clips,) speech frames."""
        return np.diff(self.get(recordings, TIMES)["bounds"])

    def select(
        self,
        recordings: Recordings,
        features: Sequence[str],
        chosen: Selection | None = None,
        trials: Ints | None = None,
    ) -> SpeakerFeatures:
        """The `chosen` speech, or all. With `trials` it is test speech, which carries no labels."""
        chosen, test = (
            chosen or Selection(np.arange(len(recordings.paths)), self.lengths(recordings)),
            trials is not None,
        )
        if not test and self.stored.keys() & features:
            chosen = self._whole_clips(recordings, chosen)
        conditions = () if test else tuple(recordings.conditions[clip] for clip in chosen.clips)
        speaker, lengths = SpeakerFeatures({}, chosen.lengths, conditions, trials), self.lengths(recordings)
        for name in features:
            packed = self.get(recordings, name, test)
            if is_embedding(self.features[name].instance, packed, lengths):
                speaker.embeddings[name] = self._embeddings(recordings, name, packed["rows"], chosen, speaker)
            elif self.features[name].instance.describes_recording and not test:
                speaker.embeddings[name] = packed["rows"][chosen.clips]
            else:
                speaker.frames[name] = unpack(packed, *chosen)
        return speaker

    def _whole_clips(self, recordings: Recordings, enrolment: Selection) -> Selection:
        """Without the clip that `enrol_seconds` cuts short: its stored embedding has heard more than is allowed."""
        if not (whole := enrolment.lengths == self.lengths(recordings)[enrolment.clips]).any():
            raise InputError(
                f"`enrol_seconds` is shorter than {recordings.paths[enrolment.clips[0]]}, and a stored embedding is of "
                "the whole clip. Raise it, or name the encoder that made the embeddings."
            )
        return Selection(enrolment.clips[whole], enrolment.lengths[whole])

    def spans_key(self, recordings: Recordings, feature: str, chosen: Selection, trials: Ints | None) -> str:
        return f"embeddings/{digest(self.key(recordings, feature, trials is not None), *chosen, trials)}"

    def views_key(self, recordings: Recordings, feature: str, chosen: Selection) -> str:
        return f"embeddings/{digest(self.key(recordings, feature), *chosen, source_digest('features.augmentation'))}"

    def views(self, recordings: Recordings, feature: str, chosen: Selection) -> Floats:
        """An embedder's `augmented_views` of enrolment."""

        def compute() -> Arrays:
            signal_of = cache(lambda index: self.signal(recordings, False, int(chosen.clips[index])))
            return {"rows": augmented_views(self._embedder(feature), signal_of, chosen.lengths, self.grid.frame_rate)}

        return self.cache.get(self.views_key(recordings, feature, chosen), compute)["rows"]

    def embed(
        self, recordings: Recordings, feature: str, chosen: Selection, trials: Ints | None, views: bool
    ) -> dict[str, str]:
        """Cache the spans' embeddings, and perhaps their `views`. Returns what `extract` does."""
        try:
            self.select(recordings, [feature], chosen, trials)
            if views:
                self.views(recordings, feature, chosen)
        except InputError, MemoryError:
            raise
        except Exception as error:
            clip = recordings.paths[chosen.clips[getattr(error, "clip", 0)]]
            return {feature: f"the feature {feature} failed on speech cut from {clip}: {describe(error)}"}
        return {}

    def extract(self, recordings: Recordings, features: Sequence[str], degraded: bool) -> dict[str, str]:
        """Cache these features. Returns the cause of failure for each that failed."""
        for name in self.stored.keys() & features:
            self.get(recordings, name)
        if not (features := [name for name in features if name not in self.stored]):
            return {}
        rows: dict[str, list[Floats]] = {feature: [] for feature in features}
        embedders, failures = {name for name in features if name != TIMES and self.features[name].is_embedder}, {}
        for paths, signals in self._batches(recordings, degraded, _BATCH_SAMPLES if embedders else 0):
            for feature in list(rows):
                try:
                    batch = self._batch_rows(feature, signals) if feature in embedders else None
                    for place, (path, signal) in enumerate(zip(paths, signals, strict=True)):  # noqa: B007
                        rows[feature].append(self._rows(feature, signal) if batch is None else batch[place, None])
                        if (size := rows[feature][-1].shape[1]) != (usual := rows[feature][0].shape[1]):
                            raise ValueError(f"it gave another number of dimensions than before: {size}, not {usual}")
                except InputError, MemoryError:
                    raise
                except Exception as error:
                    failures[feature] = f"the feature {feature} failed on {path}: {describe(error)}"
                    del rows[feature]
        for feature, clips in rows.items():
            self.cache.save(self.key(recordings, feature, degraded), self._pack(feature, clips))
        return failures

    def _batch_rows(self, feature: str, signals: list[Signal]) -> Floats | None:
        """(signals, dimensions), or None if it fails: the clips then go one at a time, to find the one at fault."""
        try:
            return whole_rows(self._embedder(feature), signals)
        except InputError, MemoryError:
            raise
        except Exception:
            return None

    def _batches(self, recordings: Recordings, degraded: bool, size: int) -> Iterator[tuple[list[str], list[Signal]]]:
        signals: list[Signal] = []
        for stop in range(1, len(recordings.paths) + 1):
            signals.append(self.signal(recordings, degraded, stop - 1))
            if stop == len(recordings.paths) or sum(len(signal.samples) for signal in signals) > size:
                yield list(recordings.paths[stop - len(signals) : stop]), signals
                signals = []

    def _pack(self, feature: str, clips: list[Floats]) -> Arrays:
        return pack(clips, None if feature == TIMES else self.features[feature].instance)

    def _rows(self, feature: str, signal: Signal) -> Floats:
        if feature == TIMES:
            return (np.flatnonzero(signal.speech) / self.grid.frame_rate).astype(np.float32)[:, None]
        if self.features[feature].is_embedder:
            return whole_rows(self._embedder(feature), [signal])
        return speech_rows(self.features[feature].instance, signal)

    def _embedder(self, feature: str) -> Feature:
        """For clips and their views, which recur in other folds and runs. Trials that are cut from clips seldom do."""
        component = self.features[feature]
        return CachedEncoder(component, self.cache) if component.is_encoder else component.instance

    def _embeddings(
        self, recordings: Recordings, feature: str, rows: Floats, chosen: Selection, speaker: SpeakerFeatures
    ) -> Floats:
        """(spans, dimensions), given the (clips, dimensions) `rows` of all the whole clips."""
        bounds, test, uncut = (
            speaker.bounds,
            speaker.trials is not None,
            chosen.lengths == self.lengths(recordings)[chosen.clips],
        )
        known = {(int(bounds[i]), int(bounds[i + 1])): rows[chosen.clips[i]] for i in np.flatnonzero(uncut)}

        def compute() -> Arrays:
            instance, signal_of = self.features[feature].instance, partial(self.signal, recordings, test)
            rows = span_rows(
                instance, lambda i: signal_of(chosen.clips[i]), bounds, known, speaker.spans, self.grid.frame_rate
            )
            return {"rows": rows}

        return self.cache.get(self.spans_key(recordings, feature, chosen, speaker.trials), compute)["rows"]

    def signal(self, recordings: Recordings, degraded: bool, clip: int) -> Signal:
        source, path, content = recordings.sources[clip], recordings.paths[clip], recordings.contents[clip]
        try:
            samples, rate = read_audio(source, path)
            if content and file_digest(path) != content:
                raise AudioFault("its content is not what it was when the run began")
        except AudioFault as fault:
            raise InputError(
                f"{path} changed during the run, or a worker cannot see it: {fault}. Run again."
            ) from fault
        signal = to_signal(samples, rate, self.grid)
        return self.degradation.apply(signal, recordings.audio_ids[clip], source) if degraded else signal


def to_signal(samples: Floats, rate: int, grid: FrameGrid) -> Signal:
    """A clip of at least one frame's time. Rounding in the resampler may leave it a sample short, which is made up."""
    offset = samples.mean()
    samples = resample(samples - offset if abs(offset) > _MATERIAL_OFFSET else samples, rate, grid.rate)
    samples = np.pad(samples, (0, grid.length - len(samples))) if len(samples) < grid.length else samples.view()
    samples.flags.writeable = False  # all features share them
    return Signal(samples, grid)
