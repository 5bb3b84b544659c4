"""A control that must score at chance: the GMM, with the enrolment clips dealt to the speakers at random."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmark.arrays import Arrays
from benchmark.models.base import Speech, stack
from benchmark.models.gmm import Gmm


@dataclass(frozen=True)
class Shuffled(Gmm):
    iterations: int = 10

    separable = False

    def fit(self, enrolment: Sequence[Speech], prior: Arrays, seed: int) -> Arrays:
        clips = [clip for speech in enrolment for clip in speech.clips()]
        hands = np.array_split(np.random.default_rng(seed).permutation(len(clips)), len(enrolment))
        return stack(self.train(np.concatenate([clips[index] for index in hand]), seed)._asdict() for hand in hands)
