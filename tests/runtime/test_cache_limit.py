import os

import numpy as np

from benchmark.runtime.cache import Cache


def test_the_least_recently_used_entries_go_first(isolated):
    cache, keys = Cache(isolated), [f"frames/{number:032x}" for number in range(4)]
    for age, key in enumerate(keys):
        cache.save(key, {"rows": np.zeros(1_000)})
        os.utime(isolated / f"{key}.npz", (0, 1_000 - age))
    cache.load(keys[3])
    cache.trim(20_000, since=2_000)
    assert sorted(file.path[-5] for file in cache.files()) == ["0", "3"]


def test_a_run_trims_the_cache_and_keeps_what_it_used(run, corpus, isolated, monkeypatch):
    cache = Cache(isolated / "cache")
    cache.save(old := f"frames/{0:032x}", {"rows": np.zeros(9)})
    os.utime(cache.folder / f"{old}.npz", (0, 0))
    monkeypatch.setenv("SPEAKERBENCH_CACHE_GB", "0")
    run(corpus=corpus, systems="mfcc-gmm", folds=1)
    assert old not in cache
    assert "Training" not in run(corpus=corpus, systems="mfcc-gmm", folds=1).record["timings"]["tasks_computed"]
