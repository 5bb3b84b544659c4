"""The speed benchmark runs, and its outputs agree. No time is asserted."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import normalize

from benchmark.cli import main
from benchmark.speed import script
from benchmark.speed.timing import Timing, largest_relative, time_side_by_side


def test_every_stage_agrees_with_its_peers(corpus):
    command = [
        sys.executable,
        "-m",
        "benchmark",
        "speed",
        "--corpus",
        corpus,
        "--speakers",
        "2",
        "--rounds",
        "1",
        "--csv",
        "speed.csv",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    timed = pd.read_csv("speed.csv").dropna(subset="ratio")
    assert {"scikit-learn", "hmmlearn", "direct SciPy"} <= set(timed["peer"])


def test_a_peer_that_disagrees_or_is_missing_is_marked():
    def missing():
        raise ImportError

    timing = Timing(
        "stage",
        lambda: 1.0,
        {"same": lambda: lambda: 1.0, "other": lambda: lambda: 2.0, "gone": missing},
        largest_relative,
        "",
        0.1,
    )
    assert {row["peer"]: row["agrees"] for row in time_side_by_side(timing, 1, 1.0)} == {
        "same": "yes",
        "other": "NO",
        "gone": "not installed",
    }


def test_a_clone_or_a_corpus_that_is_missing_is_named_before_anything_is_timed(root, isolated, capsys, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))  # the command unsets some
    assert main(["speed", "--against", str(isolated)]) == 2
    assert f"{isolated} has no MLproject" in capsys.readouterr().err
    assert main(["speed", "--against", str(root), "--data-dir", str(isolated)]) == 2
    assert "corpus download crema-d" in capsys.readouterr().err
    assert main(["speed", "--against", str(root), "--only", "lrage"]) == 2
    assert "Did you mean 'large'" in capsys.readouterr().err


def test_the_script_counts_as_nearest_centroids_do():
    rng, speakers = np.random.default_rng(0), np.arange(120) % 6
    vectors = normalize(rng.normal(size=(6, 8))[speakers] + rng.normal(size=(120, 8)))
    enrol = np.arange(120) < 30
    task = {"speakers": speakers, "conditions": ["a"] * 120, "ranked": ["a"], "folds": [[enrol, ~enrol]]}
    centroids = NearestCentroid().fit(vectors[enrol], speakers[enrol]).centroids_
    nearest = pairwise_distances_argmin(vectors[~enrol], centroids, metric="cosine")
    assert 50 < script.sia(vectors, task) == 100 * np.mean(nearest == speakers[~enrol]) < 100
