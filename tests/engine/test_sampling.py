"""A run that decides in blocks, against the same run with whole tables."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmark.analysis import deciding
from benchmark.audit import leakage
from benchmark.engine import sampling
from benchmark.protocol.trials import Selection

FIXED = ["mfcc-gmm", "lfpc-sphmm", "mfcc.lsf-gmm-sum-equal"]
TUNED = "mfcc.lsf-gmm-sum-tuned"


def test_blocks_decide_every_trial_as_whole_tables_do(run, corpus, monkeypatch, no_report):
    whole = run(corpus=corpus, systems=[*FIXED, TUNED])
    size = whole.scores("mfcc-gmm").size
    monkeypatch.setattr(sampling, "HELD_SCORES", size // 2)
    blocks = run(corpus=corpus, systems=[*FIXED, TUNED])

    assert blocks.record["trials"] == whole.record["trials"]
    assert any("drawn at random" in note for note in blocks.record["notes"])
    for table in ("per_speaker", "decisions", "cmc"):
        ours, theirs = (each.tables[table].query(f"system in {FIXED}") for each in (blocks, whole))
        assert ours.equals(theirs)

    kept, every = blocks.scores("mfcc-gmm"), whole.scores("mfcc-gmm")
    assert size // 5 < kept.size <= size // 4
    for labels, own in kept.droplevel("trial_id").iterrows():
        alike = every.droplevel("trial_id").sort_index().loc[[labels]]
        assert np.abs(alike - own).max(axis=1).min() < 1e-4


def test_a_sampled_audit_finds_what_the_whole_one_does(run, corpus, monkeypatch, no_report):
    whole = run(corpus=corpus, systems="mfcc-gmm")
    monkeypatch.setattr(leakage, "AUDITED_SCORES", whole.scores("mfcc-gmm").size - 1)
    part = run(corpus=corpus, systems="mfcc-gmm")
    assert any(note.startswith("The leakage audit takes") for note in part.record["notes"])
    assert part.sia.equals(whole.sia) and not part.audit.equals(whole.audit)
    both = part.audit.merge(whole.audit, on=["check", "duration"], suffixes=("", "_whole")).dropna()
    assert set(both["check"]) == set(whole.audit["check"]) - {"overlap"}
    assert both["sia_whole"].between(both["ci_low"], both["ci_high"]).all()


def test_each_speaker_is_decided_under_their_own_groups_weights(run, corpus, monkeypatch, no_report):
    whole = run(corpus=corpus, systems=TUNED)
    assert len(whole.tuning.query("chosen").filter(like="weight").drop_duplicates()) > 1
    monkeypatch.setattr(deciding, "sampled", replace)  # a sample of every trial, so that the weights are the same
    blocks = run(corpus=corpus, systems=TUNED)
    assert "Deciding in blocks" in blocks.record["timings"]["tasks_computed"]
    assert blocks.per_speaker.equals(whole.per_speaker)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=9), st.integers(0, 999), st.integers(0, 3))
def test_spans_keep_their_frames_when_unheard_clips_are_dropped(lengths, seed, count):
    rng, bounds = np.random.default_rng(seed), np.cumsum([0, *lengths])
    spans = np.sort([rng.permutation(bounds[-1] + 1)[:2] for _ in range(count)]).reshape(-1, 2).astype(np.int32)
    expected = [list(range(*span)) for span in spans]
    heard = sampling._heard(Selection(np.arange(len(lengths)), np.array(lengths)), spans)
    frames = [frame for clip in heard.clips for frame in range(bounds[clip], bounds[clip + 1])]
    assert [frames[start:stop] for start, stop in spans] == expected
    assert len(heard.clips) == len(np.unique(bounds.searchsorted([f for own in expected for f in own], "right")))
