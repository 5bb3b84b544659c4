"""Frames as the cache stores them."""

from dataclasses import dataclass

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmark.features.extraction import pack
from benchmark.features.mfcc import Mfcc
from benchmark.features.quantisation import dequantised


@given(st.integers(0, 999), st.lists(st.integers(2, 200), min_size=1, max_size=4), st.sampled_from([0, 1e-6, 1, 1e4]))
def test_a_clip_keeps_16_bits_of_its_own_range_whatever_is_beside_it(seed, lengths, scale):
    rng = np.random.default_rng(seed)
    clips = [(scale * rng.normal(3, 10.0**-index, (n, 19))).astype(np.float32) for index, n in enumerate(lengths)]
    stored = pack(clips, Mfcc())
    assert stored["levels"].repeat(stored.get("runs", 1), 0).nbytes == sum(clip.nbytes for clip in clips) / 2
    last = dequantised(stored)["rows"][-lengths[-1] :]
    assert (np.abs(last - clips[-1]) <= np.ptp(clips[-1], 0) / 2**17 * 1.1 + 1e-6 * scale).all()
    assert np.array_equal(last, dequantised(pack(clips[-1:], Mfcc()))["rows"])


@given(st.integers(0, 999), st.lists(st.integers(1, 4), min_size=2, max_size=50))
def test_repeated_frames_are_stored_once_and_come_back(seed, runs):
    distinct = np.random.default_rng(seed).normal(size=(len(runs), 19)).astype(np.float32)
    stored = pack([distinct.repeat(np.add(runs, 1), 0)], Mfcc())
    assert len(stored["levels"]) == len(runs)
    expected = dequantised(pack([distinct], Mfcc()))["rows"].repeat(np.add(runs, 1), 0)
    assert np.array_equal(dequantised(stored)["rows"], expected)


def test_a_plug_ins_values_are_exact():
    @dataclass(frozen=True)
    class Powers(Mfcc):
        pass

    clip = np.logspace(-20, 0, 190, dtype=np.float32).reshape(10, 19)
    assert np.array_equal(dequantised(pack([clip], Powers()))["rows"], clip)
