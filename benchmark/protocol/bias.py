"""Shahin's biased environments (section 5.2): in each, one emotion is spoken in sentences of its own."""

import numpy as np
import pandas as pd

from benchmark.arrays import Ints

COMMON = "common"


def sentence_kinds(clips: pd.DataFrame) -> pd.Series:
    """For each clip: COMMON if its sentence occurs in several conditions, its emotion if several speakers say the
    sentence in that emotion alone, else "". A `kind` column, once added, stands for any part of the corpus.
    """
    if "kind" in clips:
        return clips["kind"]
    by_text = clips.groupby("text")
    conditions, speakers = (by_text[column].transform("nunique") for column in ("condition", "speaker"))
    specific = (speakers > 1) & (clips["condition"] != "neutral")
    return clips["condition"].where(specific, "").where(conditions == 1, COMMON).where(clips["text"] != "", "")


def biased_emotions(clips: pd.DataFrame, conditions: tuple[str, ...]) -> list[str]:
    """Those of `conditions` that are spoken both in common sentences and in their own."""
    pairs = set(zip(clips["condition"], sentence_kinds(clips), strict=True))
    return [emotion for emotion in conditions if {(emotion, COMMON), (emotion, emotion)} <= pairs]


def comparable_speakers(clips: pd.DataFrame, unit: pd.Series, emotions: list[str]) -> set[str]:
    """The speakers who have both kinds of sentence, for both sides of a split, in at least half of the `emotions`."""
    kinds = sentence_kinds(clips)
    useful = clips["condition"].isin(emotions) & (kinds != "")
    counts = unit[useful].groupby([clips["speaker"], clips["condition"], kinds == COMMON]).nunique()
    complete = (counts >= 2).groupby(level=[0, 1]).sum() == 2
    emotions_each = complete.groupby(level=0).sum()
    return set(emotions_each.index[emotions_each >= len(emotions) / 2])


def match_amounts(common: Ints, specific: Ints, lengths: Ints) -> tuple[Ints, Ints, Ints]:
    """Pair two sets of clips by length, so that both hold the same number of clips and the same amount of speech.

    Returns the clips kept of each set, and the frames kept of each pair.
    """
    count = min(len(common), len(specific))
    common, specific = (clips[np.argsort(-lengths[clips], kind="stable")][:count] for clips in (common, specific))
    return common, specific, np.minimum(lengths[common], lengths[specific])
