"""ONNX speaker models: their front ends, their faults, and the spans that they hear."""

import csv
from importlib.util import find_spec
from itertools import pairwise

import kaldi_native_fbank as kaldi
import numpy as np
import onnx
import onnxruntime
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from onnx import helper, numpy_helper

from benchmark import InputError
from benchmark.features.encoder import Encoder
from benchmark.features.fbank import MAKERS, FrontEnd
from benchmark.systems.encoders import locate, with_encoders
from benchmark.systems.registry import Registry

NOISE = np.random.default_rng(0).normal(0.02, 0.1, 16_000).astype(np.float32)


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def save(nodes, inputs, arrays=(), **metadata):
    ends = [helper.make_tensor_value_info(name, *own) for name, own in inputs.items()]
    constants = [numpy_helper.from_array(values, name) for name, values in dict(arrays).items()]
    graph = helper.make_graph(nodes, "model", ends, [helper.make_tensor_value_info("y", 1, None)], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, "model.onnx")
    return "model.onnx"


def reference(samples, window="povey", slaney=False, frame_ms=25, hop_ms=10):
    options = kaldi.FbankOptions()
    options.frame_opts.frame_length_ms, options.frame_opts.frame_shift_ms = frame_ms, hop_ms
    options.frame_opts.dither, options.frame_opts.window_type, options.mel_opts.num_bins = 0, window, 80
    if slaney:
        options.mel_opts.is_librosa, options.mel_opts.low_freq, options.frame_opts.remove_dc_offset = True, 0, False
    bank = kaldi.OnlineFbank(options)
    bank.accept_waveform(16_000, samples.tolist())
    return np.array([bank.get_frame(index) for index in range(bank.num_frames_ready)])


@pytest.mark.parametrize(("window", "mel"), [("povey", "kaldi"), ("hamming", "kaldi"), ("hann", "slaney")])
def test_the_filter_bank_is_kaldis(window, mel):
    expected = reference(100 * NOISE, window.replace("hann", "hanning"), mel == "slaney")
    assert FrontEnd(window=window, mel=mel, normalise="none").frames(100 * NOISE, 80) == pytest.approx(
        expected, abs=5e-3
    )


def test_campplus_gives_pytorchs_embeddings(campplus, crema_d):
    if not (file := campplus.with_name("campplus-reference.csv")).exists():
        pytest.skip(f"needs {file.name} beside the encoder: rows of a CREMA-D clip's name and its embedding")
    _, *rows = csv.reader(file.read_text().splitlines())
    clips = [soundfile.read(next(crema_d.rglob(f"{row[0].rpartition('.')[0]}.*")), dtype="float32")[0] for row in rows]
    for row, embedding in zip(rows, Encoder(str(campplus)).embed(clips), strict=True):
        assert cosine(embedding, np.array(row[1:], float)) > 0.9999


@pytest.mark.parametrize("model", ["small_encoder", "campplus"])
def test_the_changed_graph_in_batches_gives_what_the_file_does_alone(request, model):
    file = request.getfixturevalue(model)
    spans = [NOISE[:8_000], np.concatenate([NOISE * 3**power for power in range(-3, 2)]), NOISE[8_000:]]
    session = onnxruntime.InferenceSession(file)
    for span, embedding in zip(spans, Encoder(str(file)).embed(spans), strict=True):
        frames = reference(span).astype(np.float32)
        assert embedding == pytest.approx(session.run(None, {"x": (frames - frames.mean(0))[None]})[0][0], abs=1e-3)


@pytest.mark.parametrize("counts_padding", [0, 1])
def test_a_last_partial_window_is_averaged_over_what_it_holds(counts_padding):
    from benchmark.features.onnx_graph import prepared

    options = {"kernel_shape": [60], "strides": [60], "ceil_mode": 1, "count_include_pad": counts_padding}
    nodes = [
        helper.make_node("AveragePool", ["x"], ["p"], **options),
        helper.make_node("ReduceMean", ["p"], ["y"], axes=[2]),
    ]
    file = save(nodes, {"x": (1, ["N", 80, "T"])})
    frames = reference(NOISE)
    expected = (frames[:60].mean(0) + frames[60:].mean(0)) / 2
    assert Encoder(file, normalise="none").embed([NOISE])[0] == pytest.approx(expected, abs=1e-3)
    [setting] = (each.i for each in onnx.load_from_string(prepared(file)).graph.node[0].attribute if "pad" in each.name)
    assert setting == 0  # so no runtime has a choice


def test_the_front_end_follows_the_metadata_and_then_the_parameters():
    nodes = [helper.make_node("ReduceMax", ["feats"], ["y"], axes=[1], keepdims=0)]
    file = save(nodes, {"feats": (1, [1, "T", 80])}, framework="wespeaker", normalize_samples="0")
    frames = reference(32_768 * NOISE, "hamming")
    assert Encoder(file).embed([NOISE, NOISE])[1] == pytest.approx((frames - frames.mean(0)).max(0), abs=5e-3)
    assert Encoder(file, normalise="none").embed([NOISE])[0] == pytest.approx(frames.max(0), abs=5e-3)


def peaks(name="x", **metadata):
    """A model that gives each band's largest value."""
    node = helper.make_node("ReduceMax", [name], ["y"], axes=[1], keepdims=0)
    return save([node], {name: (1, [1, "T", 80])}, **metadata)


def test_all_of_sherpas_metadata_counts_and_is_recorded():
    stated = {"framework": "nemo", "window_size_ms": "20", "window_stride_ms": "8", "window_type": "hamming"}
    frames = reference(100 * NOISE, "hamming", slaney=True, frame_ms=20, hop_ms=8)
    centred = frames - frames.mean(0)
    for kind, expected in {"": frames, "global-mean": centred, "per_feature": centred / frames.std(0, ddof=1)}.items():
        encoder = Encoder(peaks(**stated, feature_normalize_type=kind))
        assert encoder.embed([100 * NOISE])[0] == pytest.approx(expected.max(0), abs=5e-3)
    assert encoder.front_end_in_use == FrontEnd(16_000, 1, "hamming", "slaney", "mean-sd", 20, 8)._asdict()
    for key, value in {"feature_normalize_type": "all_features", "window_type": "sine", "output_dim": "192"}.items():
        with pytest.raises(InputError, match=value):
            Encoder(peaks(**stated | {key: value})).embed([NOISE])


def test_a_front_end_that_the_file_does_not_show_must_be_stated(isolated):
    for metadata in ({}, {"sample_rate": "16000"}, {"framework": "unheard-of"}):
        with pytest.raises(InputError, match=r"does not say how.*--encoder model\.onnx:wespeaker"):
            Encoder(peaks("feats", **metadata)).embed([NOISE])
    frames = reference(32_768 * NOISE, "hamming")
    expected = pytest.approx((frames - frames.mean(0)).max(0), abs=5e-3)
    features, _ = with_encoders({}, [f"net={peaks()}:WeSpeaker"], isolated)
    assert Registry.gather(features).features["net"].instance.embed([NOISE])[0] == expected

    model = onnx.load(peaks("feats"))  # as WeSpeaker's own script names its two ends
    model.graph.node[0].output[0] = model.graph.output[0].name = "embs"
    onnx.save(model, "theirs.onnx")
    assert Encoder("theirs.onnx").embed([NOISE])[0] == expected


def test_speechbrains_filter_bank_follows_from_scipys_stft():
    from scipy.signal import ShortTimeFFT, get_window

    powers = np.abs(ShortTimeFFT(get_window("hamming", 400), 160, 16_000).stft(NOISE, 0, 101)) ** 2
    centres = 700 * (10 ** (np.linspace(0, 2595 * np.log10(1 + 8_000 / 700), 82) / 2595) - 1)
    triangles = [np.interp(np.arange(201) * 40, [a, b, 2 * b - a], [0, 1, 0]) for a, b in pairwise(centres[:-1])]
    expected = 10 * np.log10(np.array(triangles) @ powers).T
    assert MAKERS["speechbrain"].frames(NOISE, 80) == pytest.approx(expected - expected.mean(0), abs=5e-3)


@pytest.mark.skipif(not find_spec("speechbrain"), reason="needs the encoder extra")
def test_a_speechbrain_folder_gives_speechbrains_embeddings_of_its_own_weights(isolated):
    import torch
    from hyperpyyaml import load_hyperpyyaml
    from speechbrain.inference import EncoderClassifier

    (folder := isolated / "voices").mkdir()
    text = (
        "compute_features: !new:speechbrain.lobes.features.Fbank {n_mels: 24}\n"
        "mean_var_norm: !new:speechbrain.processing.features.InputNormalization\n"
        "  {norm_type: sentence, std_norm: False}\n"
        "embedding_model: !new:speechbrain.lobes.models.ECAPA_TDNN.ECAPA_TDNN\n"
        "  {input_size: 24, channels: [16, 16, 16, 16, 48], lin_neurons: 32}\n"
    )
    (folder / "hyperparams.yaml").write_text(text)
    for seed in (0, 1):
        torch.manual_seed(seed)
        modules = load_hyperpyyaml(text)
        torch.save(modules["embedding_model"].state_dict(), folder / "embedding_model.ckpt")
        expected = EncoderClassifier(modules, {}).encode_batch(torch.from_numpy(NOISE)).numpy().ravel()
        assert Encoder(locate("voices", isolated)).embed([NOISE])[0] == pytest.approx(expected, abs=1e-4)
    (folder / "hyperparams.yaml").write_text(text.replace("{n_mels: 24}", "{n_mels: 24, f_max: 3000}"))
    with pytest.raises(InputError, match=r"unusual front end.*file\.py:function"):
        locate("voices", isolated)


def test_a_model_of_waveforms_with_their_length():
    nodes = [
        helper.make_node("Slice", ["wav", "start", "stop", "axis"], ["head"]),
        helper.make_node("Cast", ["length"], ["count"], to=1),
        helper.make_node("Mul", ["head", "count"], ["y"]),
    ]
    arrays = {"start": np.array([0]), "stop": np.array([20]), "axis": np.array([1])}
    encoder = Encoder(save(nodes, {"wav": (1, ["N", "T"]), "length": (7, ["N"])}, arrays, sample_rate="8000"))
    assert encoder.rate == 8_000
    assert encoder.embed([NOISE])[0] == pytest.approx(16_000 * NOISE[:20])


@pytest.mark.parametrize(
    ("kind", "options", "inputs", "message"),
    [
        ("Relu", {}, {"x": (1, ["N", "T", 80])}, "no speaker model: its output grows"),
        ("ReduceMax", {"axes": [1, 2]}, {"x": (1, ["N", "T", 80])}, "no speaker model: it gives only 1"),
        ("Relu", {}, {"x": (1, ["N", 3, 224, 224])}, r"unknown inputs: x tensor\(float\) \['N', 3, 224, 224\]"),
        ("Relu", {}, {"x": (1, ["N", "T", 80]), "state": (1, [2, 64])}, "unknown inputs"),
        ("Cast", {"to": 1}, {"x": (7, ["N", "T"])}, "unknown inputs"),
    ],
)
def test_what_is_no_speaker_model_stops_the_run(run, kind, options, inputs, message):
    with pytest.raises(InputError, match=message):
        run(encoder=save([helper.make_node(kind, ["x"], ["y"], **options)], inputs), systems="mfcc-gmm")


def test_a_damaged_or_missing_encoder_stops_the_run(run, small_encoder, isolated):
    (isolated / "half.onnx").write_bytes(small_encoder.read_bytes()[:9_000])
    (isolated / "empty.onnx").touch()
    faults = {
        "half.onnx": "is damaged",
        "empty.onnx": "is damaged",
        "none.onnx": "does not exist",
        "campluss": "Did you mean 'campplus'",
        "default": "speakerbench encoder download campplus",
        None: "speakerbench encoder download campplus",
    }
    for name, message in faults.items():
        with pytest.raises(InputError, match=message):
            run(encoder=name, systems="encoder-cosine")
    with pytest.raises(InputError, match=r"choose from: .*CPUExecutionProvider"):
        Encoder(str(small_encoder), provider="Abacus").embed([NOISE])


@given(st.integers(0, 5_000), st.integers(1, 2_000), st.sampled_from([86.1, 100.0, 200.0]))
def test_a_spans_windows_lie_within_it_and_cover_it(start, length, frame_rate):
    heard = np.zeros(8_000, bool)
    for first, stop in Encoder().span_parts(start, start + length, frame_rate):
        heard[first:stop] = True
    assert heard.sum() == heard[start : start + length].sum() >= 0.99 * length
