"""From surveyed clips to the Work that the workers share: frames are extracted, and the trials are laid out."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from benchmark.analysis.tally import Cells
from benchmark.arrays import Ints
from benchmark.features.framing import Grid
from benchmark.pipeline.front_end import TIMES, FrontEnd, Recordings
from benchmark.pipeline.plan import Plan
from benchmark.pipeline.survey import Survey
from benchmark.pipeline.work import Work
from benchmark.pipeline.workshop import Workshop
from benchmark.protocol.splits import make_splits
from benchmark.protocol.systems import IMPORTED, Table, inputs_of
from benchmark.protocol.trials import Axes, Selection, make_trials


def prepare(plan: Plan, survey: Survey, tables: Iterable[Table], workshop: Workshop) -> tuple[Work, dict[str, str]]:
    """The work, with the frames of `tables` in the cache, and the cause of failure of each feature that failed."""
    protocol, settings, folds = plan.protocol, plan.settings, survey.design.folds
    grid = Grid.of(survey.rate, protocol.framing.frame_ms, protocol.framing.hop_ms)
    front = FrontEnd(workshop.cache, plan.components, grid, settings.channel_snr, settings.seed)
    gallery, background = by_speaker(folds.clips), by_speaker(survey.background)

    tables = [table for table in tables if table.model != IMPORTED]
    learners = [table for table in tables if plan.components.models[table.model].instance.uses_background]
    features, taught = inputs_of(tables, plan.components), inputs_of(learners, plan.components)
    requests = [(speaker, [TIMES, *features], False) for speaker in gallery]
    requests += [(speaker, features, True) for speaker in gallery if settings.channel_snr is not None]
    requests += [(speaker, [TIMES, *taught], False) for speaker in background]
    failures = extract(front, requests, workshop)

    present = list(folds.clips["condition"].unique())
    conditions = (*(name for name in protocol.test if name in present), *sorted(set(present) - set(protocol.test)))
    splits = make_splits(
        survey.design, conditions, [speech_lengths(front, speaker) for speaker in gallery], grid.frame_rate
    )
    tested = {
        own.conditions[clip]
        for split in splits
        for own, chosen in zip(gallery, split.test, strict=True)
        for clip in chosen.clips
    }
    conditions = tuple(name for name in conditions if name in tested)
    environments = tuple(dict.fromkeys(split.environment for split in splits))
    axes = Axes(
        tuple(range(1, len(folds.enrol) + 1)), environments, conditions, protocol.durations, tuple(folds.speakers)
    )
    labels = [pd.Index(conditions).get_indexer(speaker.conditions) for speaker in gallery]
    trials = make_trials(axes, splits, labels, grid.frame_rate, protocol.hop_seconds)

    cells = Cells(trials, protocol)
    whole = [(own, Selection(np.arange(len(own.paths)), speech_lengths(front, own))) for own in background]
    tuning = protocol.tuning.groups, protocol.tuning.trials
    return Work(front, gallery, whole, splits, trials, cells.select(cells.primary), tuning, settings.seed), failures


def by_speaker(clips: pd.DataFrame) -> list[Recordings]:
    """From examined manifest rows, in which each speaker's are together."""
    columns = ("source", "path", "content", "sound", "condition")
    return [
        Recordings(*(tuple(own[name].tolist()) for name in columns)) for _, own in clips.groupby("speaker", sort=False)
    ]


def extract(front: FrontEnd, requests: list[tuple[Recordings, list[str], bool]], workshop: Workshop) -> dict[str, str]:
    """Cache what is missing of each speaker's features, clean or degraded."""
    tasks = []
    for recordings, features, degraded in requests:
        if missing := [name for name in features if front.key(recordings, name, degraded) not in workshop.cache]:
            tasks.append((FrontEnd.extract, (recordings, missing, degraded)))
    results = sorted(workshop.map("Extracting features", front, tasks), key=lambda result: -result[0])
    return {feature: cause for _, failures in results for feature, cause in failures.items()}


def speech_lengths(front: FrontEnd, recordings: Recordings) -> Ints:
    """(clips,) speech frames."""
    return np.diff(front.get(recordings, TIMES)["bounds"])
