"""The cached steps from a Task's features to one classifier's scores."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmark.arrays import Arrays
from benchmark.engine.task import Task
from benchmark.engine.trained import TrainedSystem, joined_states
from benchmark.models.excerpts import keep_background
from benchmark.runtime.digests import digest, own_code, source_digest
from benchmark.runtime.recent import remembered
from benchmark.runtime.steps import Step
from benchmark.systems.spec import LINEAR, Classifier, Fusion, System

_CODE = own_code(
    "engine.scoring", "engine.task", "engine.trained", "engine.training", "features.speaker", "features.pca"
)


@dataclass(frozen=True)
class Project(Step):
    """The PCA of a pair of features, from one split's enrolment."""

    pair: Classifier  # without a model
    split: int

    kind, label = "models", "Training"

    def identity(self, task: Task) -> object:
        audio = [task.audio_keys[self.split][0][speaker] for speaker in task.members]
        return "project", task.features_key(self.pair, False), audio, _CODE

    def compute(self, task: Task) -> Arrays:
        return task.trainer.project(self.pair, (task.enrolment(self.pair, self.split, each) for each in task.members))


@dataclass(frozen=True)
class Learn(Step):
    """What a model takes from the background speakers, or from the directions that ship for its encoder."""

    classifier: Classifier
    pca: Project | None

    kind, label = "models", "Learning from the background"

    def needs(self, task: Task) -> Sequence[Step]:
        return [self.pca] if self.pca else []

    def identity(self, task: Task) -> object:
        key = _training_key(task, self.classifier)
        if shipped := task.trainer.registry.shipped_prior(self.classifier):
            return "shipped", shipped
        if task.trainer.registry.model(self.classifier).learn is keep_background:  # alike for every model that does so
            key[0] = source_digest("models.excerpts")
        return "learn", key, [(clips.key, clips.conditions) for clips in task.background]

    def compute(self, task: Task) -> Arrays:
        if shipped := task.trainer.registry.shipped_prior(self.classifier):
            return shipped
        names = task.trainer.registry.inputs([self.classifier])
        background = (task.store.select(clips, names) for clips in task.background)
        return task.trainer.learn(self.classifier, background, _result(task, self.pca))


@dataclass(frozen=True)
class _OnSpeakers(Step):
    classifier: Classifier
    split: int
    speakers: tuple[int, ...]

    @property
    def family(self) -> Hashable:
        return type(self), self.classifier.model

    @property
    def pca(self) -> Project | None:
        return Project(replace(self.classifier, model=""), self.split) if self.classifier.streams[1:] else None


class Fit(_OnSpeakers):
    """The state of some of the gallery, or of all its members for a model that is not separable."""

    kind, label = "models", "Training"

    def prior(self, task: Task) -> Step | None:
        if base := task.trainer.registry.base(self.classifier):
            return Fit(base, self.split, self.speakers)
        registry = task.trainer.registry
        learns = registry.shipped_prior(self.classifier) or (task.background and registry.learners([self.classifier]))
        return Learn(self.classifier, self.pca) if learns else None

    def needs(self, task: Task) -> Sequence[Step]:
        return [step for step in (self.prior(task), self.pca) if step]

    def identity(self, task: Task) -> object:
        audio = [task.audio_keys[self.split][0][speaker] for speaker in self.speakers]
        return "fit", _training_key(task, self.classifier), audio

    def compute(self, task: Task) -> Arrays:
        enrolment = (task.enrolment(self.classifier, self.split, speaker) for speaker in self.speakers)
        return task.trainer.fit(self.classifier, enrolment, _result(task, self.prior(task)), _result(task, self.pca))


class Score(_OnSpeakers):
    """The (trials, members) `scores` of some speakers' trials in one split, and those of the classifier's `base`."""

    kind, label = "scores", "Scoring"

    def needs(self, task: Task) -> Sequence[Fit]:
        return fit_steps(task, self.classifier, self.split)

    def identity(self, task: Task) -> object:
        audio = [task.audio_keys[self.split][1][speaker] for speaker in self.speakers]
        spans = [task.spans(self.split, speaker) for speaker in self.speakers]
        return task.features_key(self.classifier, True), audio, np.concatenate(spans), task.strangers

    def compute(self, task: Task) -> Arrays:
        base = task.trainer.registry.base(self.classifier)
        leaves = {"base": base, "scores": self.classifier} if base else {"scores": self.classifier}
        together = Fusion(tuple(leaves.values()), LINEAR, ())
        trained = trained_system(task, System("", together, "", ""), self.split)
        tested = (speaker for speaker in self.speakers if len(task.spans(self.split, speaker)))
        rows = [trained.leaf_scores(task.test(self.classifier, self.split, speaker)) for speaker in tested]
        empty = np.empty((0, trained.size), np.float32)
        return {name: np.concatenate([empty, *(row[leaf] for row in rows)]) for name, leaf in leaves.items()}


def fit_steps(task: Task, classifier: Classifier, split: int) -> list[Fit]:
    """A separable model fits each speaker alone, so its parts serve the closed and the open set alike."""
    parts = task.parts if task.trainer.registry.model(classifier).separable else [task.members]
    return [Fit(classifier, split, part) for part in parts]


def score_steps(task: Task, classifier: Classifier) -> list[Score]:
    """Those of a classifier that is built on this one, where the run has it: they score both at once."""
    classifier = task.built_on.get(classifier, classifier)
    return [Score(classifier, split, part) for split in range(len(task.splits)) for part in task.parts]


def trained_system(task: Task, system: System, split: int) -> TrainedSystem:
    """As it was trained on the members' enrolment in that split. Its weights are not tuned, and it lacks `priors`."""
    fits = {each: fit_steps(task, each, split) for each in system.classifiers}
    projections = {each: task.get(fit.pca) for each, (fit, *_) in fits.items() if fit.pca}
    states = {each: _state(task, steps) for each, steps in fits.items()}
    return TrainedSystem(system, task.trainer, len(task.members), {}, projections, states)


def priors(task: Task, system: System) -> dict[Classifier, Arrays]:
    """What its models learnt from the background, which only training them again needs."""
    steps = {each: fit_steps(task, each, 0)[0].prior(task) for each in system.classifiers}
    return {each: task.get(step) for each, step in steps.items() if isinstance(step, Learn)}


def _state(task: Task, fits: list[Fit]) -> Arrays:
    """A copy, since a plug-in may write to it."""
    state = remembered(digest(list(map(task.key, fits))), lambda: joined_states(list(map(task.get, fits))))
    has_strangers = sum(len(fit.speakers) for fit in fits) > len(task.members)
    return {name: rows[list(task.members)] if has_strangers else rows.copy() for name, rows in state.items()}


def _training_key(task: Task, classifier: Classifier) -> list[object]:
    model = task.trainer.registry.models[classifier.model]
    return [model.key, task.features_key(classifier, False), task.trainer.seed, _CODE]


def _result(task: Task, step: Step | None) -> Arrays:
    return task.get(step) if step else {}
