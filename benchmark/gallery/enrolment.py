"""Builds a gallery from recordings, adds to one, or removes a speaker from it."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console
from threadpoolctl import threadpool_limits

from benchmark.corpora.background import NO_BACKGROUND, also_in
from benchmark.corpora.examination import common_rate
from benchmark.corpora.opening import open_corpus
from benchmark.engine.trained import TrainedSystem
from benchmark.engine.training import Trainer
from benchmark.errors import InputError
from benchmark.features.framing import FrameGrid
from benchmark.features.speaker import SpeakerFeatures
from benchmark.gallery import storage
from benchmark.gallery.contents import Contents
from benchmark.gallery.front_end import FrontEnd
from benchmark.gallery.gallery import Gallery
from benchmark.gallery.intake import Addition, Intake
from benchmark.gallery.membership import doubts, with_additions, with_members
from benchmark.gallery.names import find_speaker
from benchmark.gallery.sources import gather, respelt
from benchmark.limits import MAX_SPEAKERS
from benchmark.protocol.loading import read_protocol
from benchmark.runtime.runtime import open_runtime
from benchmark.settings import Settings
from benchmark.systems.catalogue import RECOMMENDED
from benchmark.systems.encoders import with_encoders
from benchmark.systems.names import parse_system
from benchmark.systems.registry import Registry

_NO_ENCODER = (
    "This gallery has no encoder. With one, it would name over twice as many emotional clips: run "
    "`speakerbench encoder download campplus`, and enrol a new gallery."
)


def enrol(
    gallery: str | Path,
    *sources: str | Path,
    speaker: str | None = None,
    system: str | None = None,
    rate: int | None = None,
    false_accepts: float | str | None = None,
    progress: bool = True,
    **options: Any,
) -> Gallery:
    """Enrol recordings in the gallery in that folder, which is made if it is new, as `speakerbench enrol` does.

    Without sources, it sets an existing gallery's `false_accepts` and saves it in the current format.
    """
    settings, folder = Settings.parse(**options), Path(gallery).expanduser()
    asked = None if false_accepts is None else _percent(false_accepts)
    notify = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True).print
    exists = (folder / storage.INDEX).exists()
    if not exists and not storage.is_vacant(folder):
        raise InputError(
            f"{folder} is not a gallery, and not empty. Name the gallery's folder first, then the recordings."
        )
    if not sources and (not exists or speaker is not None):
        raise InputError(f"Name the recordings to enrol, after the gallery's folder ({folder}).")
    clips, left_out = gather(list(map(str, sources)), speaker, settings.data_dir)
    for exclusion in left_out:
        notify(f"Left out {exclusion.clip}: {exclusion.reason}")
    if is_small := exists and clips["speaker"].nunique() <= 1:  # workers would take longer to start than the work does
        settings = replace(settings, jobs=1)
    with (
        storage.locked(folder, create=True),
        open_runtime(settings, Console(stderr=True, quiet=not progress), trim=not is_small) as runtime,
    ):
        intake, additions = Intake(runtime, notify), list[Addition]()
        if (folder / storage.INDEX).exists():
            old = storage.load(folder, options.get("protocol"), settings.encoder)
            _refuse_changes(old, system, rate, settings, clips)
            if sources:
                clips, grid = _within_limit(respelt(clips, old.members), old.members), old.front_end.grid
                additions = intake.additions(intake.usable(clips, grid.length / grid.rate), old.members, old.front_end)
        else:
            old, additions = _create(_within_limit(clips, ()), system, rate, settings, intake)
        new = replace(with_additions(old, additions, folder), false_accepts=asked or old.false_accepts)
        for doubt in doubts(old, new, additions):
            notify(doubt)
        return Gallery(**vars(storage.save(new, folder)))


def remove(
    gallery: str | Path, speaker: str, protocol: str | Path | None = None, encoder: Any = None, retrain: bool = False
) -> Gallery:
    """Delete a speaker's features from the gallery in that folder, and train it again without them.

    A large gallery keeps what it has averaged over its members, unless it is to `retrain`.
    """
    folder = Path(gallery).expanduser()
    with storage.locked(folder), threadpool_limits(1):
        old = Gallery.load(folder, protocol, encoder)
        speaker, trained = find_speaker(speaker, old.members), old.trained
        if trained.projections.keys() & trained.priors.keys():
            raise InputError(
                f"{trained.system.name} learnt from its background through a PCA of the first speakers, which "
                f"cannot forget one. Enrol a new gallery without {speaker}, and delete this one."
            )
        members = {name: member for name, member in old.members.items() if name != speaker}
        return Gallery(**vars(storage.save(with_members(old, members, {}, folder, retrain), folder)))


def _create(
    clips: pd.DataFrame, name: str | None, rate: int | None, settings: Settings, intake: Intake
) -> tuple[Contents, list[Addition]]:
    """An empty gallery that has learnt from its background, and what to enrol in it."""
    protocol = read_protocol(settings.protocol).bind("", cms=settings.cms)
    features, typed = with_encoders(protocol.features, settings.encoder, settings.data_dir)
    registry, framing = Registry.gather(features, protocol.models, protocol.model_dump()["systems"]), protocol.framing
    system = parse_system(name or RECOMMENDED[0 if registry.encoders else -1], registry, protocol.cms)
    inputs = [registry.features[each] for each in registry.inputs(system.classifiers)]
    if unused := [each for each in typed if each not in {component.name for component in inputs}]:
        raise InputError(f"{system.name} uses no encoder {unused[0]}. Leave it out, or leave out --system.")
    if system.score_files or any(component.is_stored for component in inputs):
        raise InputError(
            f"{system.name} reads stored scores or embeddings, which cannot serve new recordings. "
            "Name another --system or --encoder."
        )
    if rate is not None and rate < 4_000:
        raise InputError(f"--rate {rate} is too low for speech. Give at least 4000 Hz.")
    others = clips[clips["role"] == "background"]
    if settings.background:
        none = settings.background.lower() == NO_BACKGROUND
        others = (
            others.iloc[:0] if none else open_corpus(settings.background, settings.data_dir, protocol.simulation).clips
        )
    clips = intake.usable(clips[clips["role"] != "background"], framing.frame_ms / 1000)
    grid = FrameGrid.of(common_rate(clips, rate or framing.rate), framing.frame_ms, framing.hop_ms)
    trained = TrainedSystem(system, Trainer(registry, grid.frame_rate, settings.seed))
    additions = intake.additions(clips, {}, FrontEnd.of(trained, grid))
    front = FrontEnd.of(trained, grid, min((each.edge for each in additions), default=0.0))
    if not (name or registry.encoders):
        intake.notify(_NO_ENCODER)
    background, learners = list[SpeakerFeatures](), registry.learners(system.classifiers)
    if learners and not others.empty:
        others = intake.usable(others, framing.frame_ms / 1000, every_speaker=False)
        background = intake.background(others[~also_in(clips, others)], registry.inputs(learners), front)
    for note in registry.prior_notes(system.classifiers, bool(background)):
        intake.notify(note)
    taught = trained.taught(background, [each.speech for each in additions if not each.is_test])
    return Contents(taught, front, background=f"{len(background)} speakers" if background else ""), additions


def _percent(false_accepts: float | str) -> float:
    with suppress(ValueError):
        if 0.1 <= (number := float(str(false_accepts).strip().removesuffix("%"))) <= 50:
            return number
    raise InputError(f"--false-accepts is in per cent, from 0.1 to 50, and cannot be {false_accepts}.")


def _within_limit(clips: pd.DataFrame, enrolled: Collection[str]) -> pd.DataFrame:
    if (count := len({*enrolled, *clips.loc[clips["role"] != "background", "speaker"]})) > MAX_SPEAKERS:
        raise InputError(
            f"That makes {count:,} speakers, and the limit is {MAX_SPEAKERS:,}. Divide them among galleries."
        )
    return clips


def _refuse_changes(old: Contents, name: str | None, rate: int | None, settings: Settings, clips: pd.DataFrame) -> None:
    system, grid = old.trained.system, old.front_end.grid
    features, typed = with_encoders({}, settings.encoder, settings.data_dir)
    given = {Registry.gather(features).features[each].sources for each in typed}
    changes = {
        "--system": name
        and name.lower() != system.name
        and parse_system(name, old.trained.trainer.registry, False).name != system.name,
        "--encoder": given and given - {component.sources for component in old.front_end.features.values()},
        "--rate": rate and rate != grid.rate,
        "--cms": settings.cms and (settings.cms == "on") != system.cms,
        "background speakers": settings.background or (clips["role"] == "background").any(),
    }
    if changed := [option for option, differs in changes.items() if differs]:
        raise InputError(
            f"This gallery runs {system.name} at {grid.rate} Hz, and cannot take other {changed[0]}. Enrol a new one."
        )
