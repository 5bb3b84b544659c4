"""The cache, killed runs, full disks, lost workers and earlier results."""

import errno
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import mlflow
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from benchmark import InputError
from benchmark.cli import main
from benchmark.runtime.cache import Cache

SYSTEMS = "mfcc-gmm,lfpc-sphmm,mfcc.lsf-gmm-sum-tuned"
KEY = "kind/" + "0" * 32


def computed(results):
    return results.record["timings"]["tasks_computed"]


def figures(folder):
    return [(folder / f"{name}.csv").read_bytes() for name in ("sia", "per_speaker", "significance", "tuning")]


def command(corpus, *options):
    return [sys.executable, "-m", "benchmark", "run", "--corpus", str(corpus), "--systems", SYSTEMS, *options]


def test_only_what_is_new_is_computed(run, own, isolated, no_report):
    first = run(corpus=own, systems="mfcc-gmm")
    assert computed(run(corpus=own, systems="mfcc-gmm")) == {}
    more = computed(run(corpus=own, systems="mfcc-gmm,mfcc-hmm"))
    assert more == {"Training": 3, "Scoring": 3, "Fusing and tuning": 1, "Verifying": 1}

    (isolated / "own.yaml").write_text("extends: emotional\nmodels: {gmm: {components: 2}}")
    changed = run("own.yaml", corpus=own, systems="mfcc-gmm")
    assert "Extracting features" not in computed(changed)
    assert not changed.sia["sia"].equals(first.sia["sia"])

    file = own.parent / "s001/neutral/c01_01.wav"
    stat = file.stat()
    samples, rate = soundfile.read(own.parent / "s004/anger/c06_01.wav")
    soundfile.write(file, np.resize(samples[::-1], soundfile.info(file).frames), rate, "PCM_16")
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))  # the same name, size and time
    edited = run(corpus=own, systems="mfcc-gmm")
    assert computed(edited)["Extracting features"] == 1
    assert not edited.sia["sia"].equals(first.sia["sia"])


def test_damaged_entries_are_recomputed_and_the_cache_can_be_cleared(run, corpus, isolated, capsys, no_report):
    first = run(corpus=corpus, systems=SYSTEMS)
    for index, file in enumerate(sorted(Path(each.path) for each in Cache(isolated / "cache").files())):
        content = bytearray(file.read_bytes())
        content[len(content) // 2] ^= 0xFF
        file.write_bytes([content, content[:100], b""][index % 3])
    assert figures(run(corpus=corpus, systems=SYSTEMS).folder) == figures(first.folder)

    (mine := isolated / "cache" / "frames" / "notes.txt").write_text("not the cache's")
    assert main(["cache"]) == main(["cache", "clear"]) == 0
    assert "frames" in capsys.readouterr().out
    assert [file for file in (isolated / "cache").rglob("*") if file.is_file()] == [mine]


@given(st.integers(0, 10_000), st.integers(1, 255))
def test_a_changed_byte_never_gives_other_arrays(isolated, place, flip):
    cache, arrays = Cache(isolated), {"a": np.arange(9.0), "b": np.ones(3)}
    cache.save(KEY, arrays)
    content = bytearray((file := Path(next(cache.files()).path)).read_bytes())
    content[place % len(content)] ^= flip
    file.write_bytes(content)
    loaded = cache.load(KEY)
    assert loaded is None or {k: v.tolist() for k, v in loaded.items()} == {k: v.tolist() for k, v in arrays.items()}


def test_nothing_is_unpickled(isolated):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(isolated / "sprung"),)

    (isolated / "kind").mkdir()
    np.savez(isolated / f"{KEY}.npz", _seal=f"{KEY} a", a=np.array([Trap()]))
    assert Cache(isolated).load(KEY) is None
    assert not (isolated / "sprung").exists()


@pytest.mark.parametrize(
    ("writer", "message"),
    [("numpy.savez", "No space left.*cache clear"), ("benchmark.results.write_table", "disk of .* is full")],
)
def test_a_full_disk_is_a_clear_error(run, corpus, isolated, monkeypatch, writer, message):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer, full)
    with pytest.raises(InputError, match=message):
        run(corpus=corpus, systems="mfcc-gmm", out="out")
    assert not list(isolated.rglob("*.part"))
    assert not (isolated / "out").exists()


def test_earlier_results_and_other_files_are_never_overwritten(run, corpus, isolated, no_report):
    before = figures(run(corpus=corpus, systems=SYSTEMS, out="out").folder)
    with pytest.raises(InputError, match="already holds results"):
        run(corpus=corpus, systems="lsf-gmm", out="out")
    assert figures(isolated / "out") == before
    (isolated / "mine").mkdir()
    (isolated / "mine" / "ranking.csv").write_text("my own")
    with pytest.raises(InputError, match=r"left as it is\. The results are in"):
        run(corpus=corpus, systems="mfcc-gmm", out="mine")
    assert (isolated / "mine" / "ranking.csv").read_text() == "my own"
    assert list((isolated / "mine").glob("results-*/sia.csv"))


def test_a_run_killed_at_random_moments_resumes(run, corpus, isolated, capsys, no_report):
    run(corpus=corpus, systems=SYSTEMS, cache_dir="warm")  # compiles the kernels, which would skew the time
    start = time.perf_counter()
    subprocess.run(command(corpus, "--out", "unbroken", "--cache-dir", "other"), check=True, capture_output=True)
    seconds, rng, killed = time.perf_counter() - start, np.random.default_rng(0), 0
    for moment in (np.array([0.2, 0.35, 0.45, 0.55]) + rng.uniform(0, 0.1, 4)) * seconds:
        process = subprocess.Popen(
            command(corpus, "--out", f"out{killed}"), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        time.sleep(moment)
        process.kill()
        killed += (
            process.wait() != -signal.SIGKILL or (isolated / f"out{killed}" / "run.json").exists()
        )  # then a new folder
    subprocess.run(command(corpus, "--out", f"out{killed}"), check=True, capture_output=True)
    assert all(figures(folder) == figures(isolated / "unbroken") for folder in isolated.glob("out*"))

    client = mlflow.MlflowClient()
    runs = client.search_runs(["0"], max_results=500)
    assert any(run.info.status == "RUNNING" for run in runs)
    for run in (run for run in runs if run.info.status == "FINISHED" and "mlflow.parentRunId" not in run.data.tags):
        assert "run.json" in [artifact.path for artifact in client.list_artifacts(run.info.run_id)]
    assert main(["leaderboard"]) == 0
    assert capsys.readouterr().out.count("lfpc-sphmm") == 1


def test_two_runs_share_one_cache_and_a_new_store(corpus, isolated):
    processes = [
        subprocess.Popen(
            command(corpus, "--out", out, "--jobs", "1"), stderr=subprocess.PIPE, stdout=subprocess.DEVNULL
        )
        for out in "ab"
    ]
    for process in processes:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors
    assert figures(isolated / "a") == figures(isolated / "b")


def test_a_cluster_gives_the_local_results_when_a_worker_is_killed(run, corpus, isolated, no_report):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, dask, quiet = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"], {"stderr": subprocess.DEVNULL}
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    processes = [subprocess.Popen([*dask, "scheduler", "--port", str(port), *common], **quiet)]
    processes += [
        subprocess.Popen([*dask, "worker", address, "--nthreads", "1", "--no-nanny", *common], **quiet)
        for _ in range(2)
    ]
    try:
        with distributed.Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        processes.append(subprocess.Popen(command(corpus, "--scheduler", address, "--out", "cluster")))
        deadline = time.monotonic() + 240
        while (
            not list(isolated.glob("cache/models/*.npz"))
            and processes[-1].poll() is None
            and time.monotonic() < deadline
        ):
            time.sleep(0.005)
        processes[1].kill()
        assert not list(isolated.glob("cache/decisions/*.npz"))  # so it was killed midway
        assert processes[-1].wait(240) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert figures(isolated / "cluster") == figures(run(corpus=corpus, systems=SYSTEMS, cache_dir="local").folder)
