"""Stands for another toolkit: scores exported clip trials by their long-term spectra, without speakerbench.

Usage: python other_toolkit.py TRIALS_FOLDER SCORES.csv
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import welch


@cache
def spectrum(path: str) -> np.ndarray:
    decibels = 10 * np.log10(welch(soundfile.read(path, always_2d=True)[0].mean(1))[1] + 1e-15)
    return decibels - decibels.mean()


def main(folder: Path, out: Path) -> None:
    enrolment, trials = (
        pd.read_csv(folder / name, dtype=str, keep_default_na=False) for name in ("enrolment.csv", "trials.csv")
    )
    rows = []
    for split, enrolled in enrolment.groupby(["fold", "environment"]):
        speakers = {name: np.mean(list(map(spectrum, own["path"])), 0) for name, own in enrolled.groupby("speaker")}
        clips = trials[(trials[["fold", "environment"]] == split).all(axis=1) & (trials["duration"] == "clip")]
        for trial, path in zip(clips["trial_id"], clips["path"], strict=True):
            rows += [(trial, name, -np.abs(spectrum(path) - own).mean()) for name, own in speakers.items()]
    pd.DataFrame(rows, columns=["trial_id", "speaker", "score"]).to_csv(out, index=False)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
