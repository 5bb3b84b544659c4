"""Open-set identification: the first split is trained again without a third of its speakers, who become strangers.

Dropping a speaker's column of scores would be cheaper, but WCCN, PCA, cohorts and fusions would have heard them.
Spare speakers of the corpus are the background, so they are no strangers either.

The curve sets its thresholds on the test trials. `GalleryRule` sets them as a gallery does, from the enrolment alone.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmark.analysis.deciding import Decide
from benchmark.analysis.detection import FALSE_ACCEPTS, open_set_curve
from benchmark.analysis.evaluation import Evaluation
from benchmark.analysis.findings import Findings, FinishedRun
from benchmark.analysis.tally import mean_known
from benchmark.analysis.verification import curve_table
from benchmark.arrays import Arrays
from benchmark.engine.enrolment import Enrolment, piece_spans, tuned
from benchmark.engine.fusion import needs_tuning
from benchmark.engine.scoring import priors, trained_system
from benchmark.engine.tables import OnScores, score_table
from benchmark.engine.task import Task
from benchmark.engine.threshold import calibrate
from benchmark.features.channel import Degradation
from benchmark.record import OpenSetRecord
from benchmark.runtime.digests import own_code, source_digest
from benchmark.runtime.steps import Step, run_steps
from benchmark.systems.spec import System

_FEWEST = 6  # tested speakers, for two strangers and four members
_GALLERY_COLUMNS = "gallery_accepted", "gallery_named"


class OpenSet(Decide):
    """A system's `open_set_curve` on the primary trials of a Task with strangers."""

    label = "Testing with strangers"

    def identity(self, task: Task) -> object:
        return super().identity(task), own_code("analysis.open_set")

    def compute(self, task: Task) -> Arrays:
        scores = score_table(task, self.system, footed=task.primary).values[task.primary]
        members, strangers = (task.trials.shares(task.primary & side) for side in (task.is_member, ~task.is_member))
        right = members[task.primary] * (scores.argmax(1) == task.truth[task.primary])
        return {"identified": open_set_curve(scores.max(1), right, strangers[task.primary])}


class GalleryRule(OnScores):
    """For each of FALSE_ACCEPTS that a gallery of the members is asked for: the per cent of strangers' trials that it
    accepts, and of members' that it names rightly. Both are NaN where it has too little speech for a threshold.
    """

    label = "Testing a gallery's threshold"

    def needs(self, task: Task) -> Sequence[Step]:
        features = task.trainer.registry.features
        embeds = any(features[name].is_encoder for name in task.trainer.registry.inputs(self.system.classifiers))
        return [*super().needs(task), *(_Pieces(self.system, part) for part in task.parts if embeds)]

    def identity(self, task: Task) -> object:
        code = own_code("analysis.open_set"), source_digest("engine.threshold", "models.cosine", "models.mahalanobis")
        return super().identity(task), code

    def compute(self, task: Task) -> Arrays:
        trained = replace(trained_system(task, self.system, 0), priors=priors(task, self.system))
        members = [gallery_enrolment(task, self.system, speaker) for speaker in task.members]
        trained = tuned(trained, members) if needs_tuning(self.system.root) else trained
        if not (rule := calibrate(trained, members)) or not rule.voices.any():
            return dict.fromkeys(_GALLERY_COLUMNS, np.full(len(FALSE_ACCEPTS), np.nan))
        names, confidence, named = task.trainer.registry.inputs(self.system.classifiers), [], []
        for speaker in np.unique(task.trials.speaker[task.primary]).tolist():
            test = task.store.select(task.gallery[speaker], names, task.splits[0].test[speaker], task.spans(0, speaker))
            kept = task.primary[task.trials.rows(0, speaker)]
            embeddings = {name: rows[kept] for name, rows in test.embeddings.items()}
            scores = trained.score(test := replace(test, trials=test.spans[kept], embeddings=embeddings))
            confidence.append(rule.confidence(rule.margins(trained, test, scores), scores).max(1))
            named.append(scores.argmax(1))
        accepted = np.concatenate(confidence)[:, None] >= 1 - FALSE_ACCEPTS / 100
        is_right, sides = np.concatenate(named) == task.truth[task.primary], (~task.is_member, task.is_member)
        of_strangers, of_members = (task.trials.shares(task.primary & side)[task.primary] for side in sides)
        rates = 100 * of_strangers @ accepted, 100 * (of_members * is_right) @ accepted
        return dict(zip(_GALLERY_COLUMNS, rates, strict=True))


@dataclass(frozen=True)
class _Pieces(Step):
    """Leaves the embeddings of some members' pieces in the cache, so that all workers share that work."""

    system: System
    speakers: tuple[int, ...]

    kind, label = "decisions", GalleryRule.label

    def identity(self, task: Task) -> object:
        audio = [task.audio_keys[0][0][speaker] for speaker in self.speakers]
        return "pieces", [task.features_key(each, False) for each in self.system.classifiers], audio

    def compute(self, task: Task) -> Arrays:
        for speaker in set(self.speakers) & set(task.members):
            gallery_enrolment(task, self.system, speaker)
        return {}


def gallery_enrolment(task: Task, system: System, speaker: int) -> Enrolment:
    """That of the first split. Stored embeddings serve whole clips alone, so with them no clip is cut into pieces."""
    registry, clips, chosen = task.trainer.registry, task.gallery[speaker], task.splits[0].enrol[speaker]
    store = replace(task.store, degradation=Degradation())
    views = {name: store.views(clips, name, chosen) for name in registry.augmented(system.classifiers)}
    speech = replace(store.select(clips, registry.inputs(system.classifiers), chosen), views=views)
    is_stored = any(registry.features[name].is_stored for name in speech.embeddings)
    spans = speech.spans if is_stored else piece_spans(speech.lengths, task.trainer.frame_rate)
    pieces = store.select(clips, list(speech.embeddings), chosen, spans).embeddings
    return Enrolment(**vars(speech), piece_spans=spans, pieces=pieces)


def open_set(finished: FinishedRun, named: Collection[str]) -> Findings:
    """A gallery's rule trains a system five more times, so it is tested where that is quick, or it is `named`."""
    evaluation, first_split = finished.evaluation, finished.task.open_set(())
    tested, systems = np.unique(first_split.trials.speaker[first_split.primary]), _systems(evaluation)
    if len(tested) < _FEWEST:
        return _absent(f"The corpus has no one to spare: strangers take {_FEWEST} tested speakers, not {len(tested)}.")
    if not systems:
        return _absent("Imported scores and searched parameters cannot be had again without the strangers.")
    task, speakers = finished.task.open_set(tuple(tested[2::3].tolist())), evaluation.trials.axes.speakers
    features = task.trainer.registry.features
    quick = [each for each in systems if all(features[name].is_encoder for c in each.classifiers for name in c.streams)]
    steps: list[OnScores] = [*(GalleryRule(each) for each in systems if each in quick or each.name in named)]
    steps += map(OpenSet, systems)
    ends, curves, notes = dict(run_steps(task, steps, finished.runtime, OpenSet.label)), dict[int, Arrays](), []
    for step in reversed(steps):
        if isinstance(end := ends[step], str):
            notes.append(f"{step.label} failed for {step.system.name}: {end}")
        else:
            curves.setdefault(evaluation.systems.index(step.system), {}).update(end)
    curves = {index: curves[index] for index in map(evaluation.systems.index, systems) if index in curves}
    absent = np.full(len(FALSE_ACCEPTS), np.nan)
    table = curve_table(evaluation, "identified", {key: each.get("identified", absent) for key, each in curves.items()})
    for name in _GALLERY_COLUMNS:
        table[name] = np.ravel([each.get(name, absent) for each in curves.values()])[table.index]
    record = OpenSetRecord(
        environment=task.splits[0].environment,
        members=[speakers[place] for place in task.members],
        strangers=[speakers[place] for place in task.strangers],
    )
    return Findings({"open_set": table}, notes, fields={"open_set": record})


def _absent(reason: str) -> Findings:
    return Findings(fields={"open_set": OpenSetRecord(absent=reason)})


def _systems(evaluation: Evaluation) -> list[System]:
    """Of those that can be trained again: the best, the best published one, and the recommended ones."""
    order = np.argsort(-mean_known(evaluation.primary_accuracy, 1), kind="stable")
    ranked = [system for index in order if not ((system := evaluation.systems[index]).score_files or system.searched)]
    published = [system for system in ranked if system.origin == "paper"]
    recommended = {system.name: system for system in reversed(ranked) if system.recommended}
    return list(dict.fromkeys([*ranked[:1], *published[:1], *recommended.values()]))
