"""About how much CPU time a study's runs take from a cold cache.

Features are timed here, on simulated speech, since an encoder's cost differs most between machines. Every model of
frames is taken at the GMM's rate on a server's core.
"""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
from threadpoolctl import threadpool_limits

from benchmark.corpora.audio import AudioFault, read_audio
from benchmark.corpora.simulated import Simulation, simulated_manifest, synthesise
from benchmark.features.framing import FrameGrid
from benchmark.features.store import to_signal
from benchmark.protocol.schema import CLIP, Framing
from benchmark.runs.plan import Plan
from benchmark.systems.registry import Component

_SAMPLE = 12  # clips that are read for their length
_RUN = 3.0  # seconds of statistics, files and tracking
_MODEL = 1.5e-3  # seconds of training and scoring, for each second of audio in each fold
_SPANS = 5  # how many times over an embedder hears the speech, where trials are spans of several durations


def cpu_seconds(plans: Sequence[Plan]) -> list[float]:
    """For each run, without the features that an earlier one leaves in the cache."""
    rates: dict[str, float | None] = {}
    extracted, costs = set(), []
    for plan in plans:
        audio, cost = _audio_seconds(plan), _RUN
        for part in plan.parts().values():
            work = part.key, plan.sources["corpus"], str(plan.degradation.key)
            if part.kind == "feature" and work not in extracted:
                extracted.add(work)
                rates[part.key] = rates.get(part.key) or feature_seconds([part], plan.protocol.framing)
                heard = _SPANS if part.is_embedder and plan.protocol.durations != (CLIP,) else 1
                cost += audio * heard * (rates[part.key] or 0)
        classifiers = {each for system in plan.systems for each in system.classifiers}
        of_frames = sum(not plan.registry.features[each.streams[0]].is_embedder for each in classifiers)
        costs.append(cost + _MODEL * audio * len(plan.design.folds.enrol) * (of_frames + len(plan.audit) / 2))
    return costs


@threadpool_limits.wrap(1)  # as in a run
def feature_seconds(features: Iterable[Component], framing: Framing) -> float | None:
    """CPU seconds to extract them all from a second of speech, or None if one cannot, as stored embeddings cannot."""
    samples, rate = synthesise(simulated_manifest(Simulation(speakers=2, seconds=3)).clips["path"][0])
    grid, instances = FrameGrid.of(16_000, framing.frame_ms, framing.hop_ms), [each.instance for each in features]
    times = []
    for _ in range(5):  # the first also loads code
        start, signal = time.process_time(), to_signal(samples, rate, grid)
        try:
            for instance in instances:
                instance.extract(signal)
        except Exception:  # a user's feature may raise anything, and the run reports it
            return None
        times.append(time.process_time() - start)
    return min(times) * rate / len(samples)


def _audio_seconds(plan: Plan) -> float:
    clips, lengths = plan.design.folds.clips, []
    for clip in clips[:: -(-len(clips) // _SAMPLE)].itertuples():
        with suppress(AudioFault):
            samples, rate = read_audio(clip.source, clip.path)
            lengths.append(len(samples) / rate)
    return float(np.mean(lengths or [3])) * (len(clips) + len(plan.background))
