"""Each feature against a closed form, or a calculation that shares no code with it."""

import numpy as np
import pytest
import scipy.fft
import scipy.linalg
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from benchmark.corpora.simulated import Simulation, simulated_manifest, synthesise
from benchmark.features.audit import Level, NonSpeech
from benchmark.features.base import Signal
from benchmark.features.channel import through_channel
from benchmark.features.extraction import pack, unpack
from benchmark.features.framing import FrameGrid
from benchmark.features.lfpc import Lfpc
from benchmark.features.lsf import Lsf
from benchmark.features.mfcc import Mfcc
from benchmark.features.pca import fit_projection, project
from benchmark.features.pitch import track_pitch
from benchmark.features.prosody import Prosody
from benchmark.features.speaker import SpeakerFeatures
from benchmark.features.tesbcc import Tesbcc, Ttesbcc
from benchmark.features.wif import Wif
from benchmark.speed.direct import DirectLsf, DirectTesbcc, DirectWif

JAWARKAR, SHAHIN = FrameGrid.of(22050, 23.22, 11.61), FrameGrid.of(16000, 30, 5)
GRIDS = [JAWARKAR, FrameGrid.of(16000, 23.22, 11.61), SHAHIN, FrameGrid.of(8000, 25, 10)]
FEATURES = [Mfcc(), Lsf(), Tesbcc(), Ttesbcc(), Wif(), Lfpc(), Prosody(), NonSpeech(), Level()]


def signal(samples, grid=JAWARKAR):
    return Signal(np.asarray(samples, np.float32), grid)


def tone(hertz, grid=JAWARKAR, amplitude=0.3):
    return signal(amplitude * np.cos(2 * np.pi * hertz * np.arange(grid.rate) / grid.rate + 0.4), grid)


def voice(grid=JAWARKAR, condition="neutral"):
    recipe = simulated_manifest(Simulation(1, (condition,), 1, rate=grid.rate)).clips["path"][0]
    return signal(synthesise(recipe)[0], grid)


def test_the_papers_framing():
    assert (JAWARKAR.length, JAWARKAR.hop, round(JAWARKAR.frame_rate)) == (512, 256, 86)
    assert (SHAHIN.length, SHAHIN.hop, SHAHIN.n_fft) == (480, 80, 512)


@pytest.mark.parametrize("grid", GRIDS)
def test_mfcc_equals_a_frame_by_frame_calculation(grid):
    clip = voice(grid)
    emphasised = scipy.signal.lfilter([1, -0.97], 1, clip.samples)
    edges = 700 * np.expm1(np.linspace(0, np.log1p(grid.rate / 1400), 32))
    hertz = np.arange(grid.n_fft // 2 + 1) * grid.rate / grid.n_fft
    ours = Mfcc().extract(clip)
    for t in (0, 60, 127, 128, clip.n_frames - 1):
        frame = emphasised[t * grid.hop :][: grid.length] * scipy.signal.windows.hamming(grid.length)
        power = np.abs(np.fft.rfft(frame, grid.n_fft)) ** 2
        triangles = zip(edges, edges[1:], edges[2:], strict=False)
        energies = [
            power @ np.maximum(0, np.minimum((hertz - a) / (b - a), (c - hertz) / (c - b))) for a, b, c in triangles
        ]
        assert ours[t] == pytest.approx(scipy.fft.dct(np.log(energies), norm="ortho")[1:20], abs=2e-3)


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize(
    ("fast", "direct"),
    [(Tesbcc(), DirectTesbcc()), (Ttesbcc(), DirectTesbcc(teager=True)), (Wif(), DirectWif()), (Lsf(), DirectLsf())],
)
def test_fast_forms_match_the_direct_ones(fast, direct, grid):
    clip = voice(grid)
    ours, theirs = (feature.extract(clip)[clip.speech] for feature in (fast, direct))
    errors = np.abs(ours - theirs) / theirs.std(0)
    assert np.median(errors) < 0.01
    assert np.quantile(errors, 0.99) < 0.1


def test_nyquist_filters_sum_to_one():
    spacing = Tesbcc().spacing(22050)
    assert Tesbcc().responses(np.linspace(spacing, 30 * spacing, 999), 22050).sum(0) == pytest.approx(1)


@pytest.mark.parametrize("band", [2, 14, 27])
def test_energy_and_teager_energy_of_a_tone(band):
    hertz = (band + 1) * Tesbcc().spacing(22050)
    plain, teager = (kind(emphasis=0).energies(tone(hertz))[10:-10, band] for kind in (Tesbcc, Ttesbcc))
    assert plain == pytest.approx(0.3**2 / 2, rel=1e-3)
    assert teager == pytest.approx(0.3**2 * np.sin(2 * np.pi * hertz / 22050) ** 2, rel=1e-3)


@given(st.integers(1, 23), st.floats(-0.5, 0.5))
def test_wif_of_a_tone_is_its_frequency(band, offset):
    centres, widths = Wif().bands(22050)
    hertz = centres[band] + offset * widths[band]
    assert Wif().extract(tone(hertz))[10:-10, band] == pytest.approx(hertz, abs=0.5)


def test_lsfs_give_back_the_predictor():
    clip = voice()
    emphasised, lines = scipy.signal.lfilter([1, -0.97], 1, clip.samples), Lsf().extract(clip).astype(float)
    for t in np.flatnonzero(clip.speech)[::20]:
        frame = emphasised[t * 256 :][:512] * np.hamming(512)
        r = np.correlate(frame, frame, "full")[511:528]
        p, q = (
            np.poly(np.r_[np.exp(1j * w), np.exp(-1j * w), end])
            for w, end in ((lines[t, ::2], -1), (lines[t, 1::2], 1))
        )
        assert ((p + q).real / 2)[1:17] == pytest.approx(-scipy.linalg.solve_toeplitz(r[:-1], r[1:]), abs=2e-3)


def test_lfpc_bands_and_power():
    edges = Lfpc().edges(16000)
    assert (edges[0], edges[1], edges[-1]) == pytest.approx((100, 154, 8000))
    assert np.diff(edges)[1:] / np.diff(edges)[:-1] == pytest.approx(1.2563, abs=1e-4)
    parseval = 512 / 2 * 0.3**2 / 2 * np.sum(np.hamming(480) ** 2)
    assert Lfpc().extract(tone(edges[10:12].mean(), SHAHIN))[:, 10] == pytest.approx(10 * np.log10(parseval), abs=0.02)


@given(
    st.sampled_from(["zeros", "constant", "impulse", "tone", "square", "faint", "noise"]),
    st.integers(0, 3000),
    st.sampled_from(GRIDS),
)
def test_degenerate_clips_give_finite_features_on_one_grid(kind, extra, grid):
    n = np.arange(grid.length + extra)
    noise = np.random.default_rng(extra).normal(size=len(n))
    shapes = {"zeros": 0 * n, "constant": 0 * n + 0.5, "impulse": n == 100, "tone": np.sin(0.3 * n)}
    clip = signal((shapes | {"square": n // 20 % 2, "faint": 1e-7 * noise, "noise": noise})[kind], grid)
    assert clip.speech.any()
    for feature in FEATURES:
        frames = feature.extract(clip)
        assert len(frames) == clip.n_frames
        assert np.isfinite(frames).all()
    lines = Lsf().extract(clip)
    assert (np.diff(lines, prepend=0, append=np.pi) >= 0).all()


@pytest.mark.parametrize("gain", [1, 0.003])
@pytest.mark.parametrize("padding", [0, 22050])
def test_silence_is_removed_from_unvoiced_speech_at_any_level(gain, padding):
    noise = np.random.default_rng(0).normal(size=3 * 22050) * np.repeat([0.005, 0.1, 0.005], 22050)
    speech = signal(np.pad(gain * noise + 0.2 * gain, (0, padding), "edge")).speech
    assert speech[88:170].all()
    assert speech.sum() <= 91


@given(st.floats(70, 500), st.sampled_from(GRIDS), st.booleans())
def test_pitch_of_a_harmonic_series(hertz, grid, fundamental):
    t = np.arange(grid.rate // 2) / grid.rate
    harmonics = sum(np.cos(2 * np.pi * k * hertz * t + k) / k for k in range(2 - fundamental, 7))
    noise = 0.05 * np.random.default_rng(0).normal(size=len(t))
    assert track_pitch(signal(0.1 * (harmonics + noise), grid))[5:-5] == pytest.approx(hertz, rel=0.01)


def test_pitch_follows_a_glide():
    t = np.arange(16000) / 16000
    clip = signal(0.2 * scipy.signal.sawtooth(2 * np.pi * (120 * t + 50 * t**2)), SHAHIN)
    centres = (np.arange(clip.n_frames) * 80 + 240) / 16000
    assert track_pitch(clip)[5:-5] == pytest.approx((120 + 100 * centres)[5:-5], rel=0.015)


def test_whisper_has_no_pitch_and_speech_has():
    spoken = voice(SHAHIN)
    assert Prosody().extract(spoken)[spoken.speech, 1].mean() > 0.5
    assert not Prosody().extract(voice(SHAHIN, "whisper"))[:, :2].any()


def test_pca_equals_scikit_learns():
    rng = np.random.default_rng(0)
    frames = (rng.normal(size=(900, 35)) @ rng.normal(size=(35, 35)) * rng.uniform(0.1, 50, 35) + 100).astype(
        np.float32
    )
    ours = project(frames, fit_projection(np.array_split(frames, 4)))
    assert np.abs(ours) == pytest.approx(
        np.abs(PCA(19).fit_transform(StandardScaler().fit_transform(frames.astype(float)))), abs=5e-3
    )


def test_mean_subtraction_is_per_clip_and_over_the_frames_kept():
    clips = [np.random.default_rng(seed).normal(seed, 1, (9, 2)).astype(np.float32) for seed in range(3)]
    lengths = np.array([9, 4])
    frames = SpeakerFeatures({"f": unpack(pack(clips, None), np.array([2, 0]), lengths)}, lengths).stream("f", cms=True)
    assert frames == pytest.approx(
        np.vstack([clips[2] - clips[2].mean(0), clips[0][:4] - clips[0][:4].mean(0)]), abs=1e-5
    )


def test_the_audit_feature_hears_no_speech():
    room = np.random.default_rng(0).normal(0, 0.002, 3 * 22050)
    clips = [signal(room + np.pad(tone(hertz).samples, 22050)) for hertz in (400, 2500)]
    assert np.array_equal(*(NonSpeech().extract(clip)[clip.speech] for clip in clips))


def test_a_random_channel_is_seeded_and_adds_noise_at_the_snr():
    clip = tone(1000)
    clean, noisy, again = (through_channel(clip, snr, np.random.default_rng(3)) for snr in (100, 15, 15))
    assert np.array_equal(noisy, again)
    assert 10 * np.log10(np.mean(clean**2) / np.mean((noisy - clean) ** 2)) == pytest.approx(15, abs=0.2)
    assert not np.allclose(clean, through_channel(clip, 100, np.random.default_rng(4)), atol=0.01)
