"""The script that a lab would write in place of the suite: two processes embed every clip, and cosines decide.

Run as `python script.py TOOLKIT MODEL TASKS.json`. It prints each task's SIA, and imports nothing of speakerbench.
"""

import json
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

type Embed = Callable[[np.ndarray], Any]  # of samples at 16 kHz


def sherpa_onnx(model: str) -> Embed:
    from sherpa_onnx import SpeakerEmbeddingExtractor, SpeakerEmbeddingExtractorConfig

    extractor = SpeakerEmbeddingExtractor(SpeakerEmbeddingExtractorConfig(model=model, num_threads=1))

    def embed(samples: np.ndarray) -> Any:
        stream = extractor.create_stream()
        stream.accept_waveform(16_000, samples)
        stream.input_finished()
        return extractor.compute(stream)

    return embed


def speechbrain(folder: str) -> Embed:
    import torch
    from hyperpyyaml import load_hyperpyyaml

    torch.set_num_threads(1)
    parts = load_hyperpyyaml(Path(folder, "hyperparams.yaml").read_text("utf-8-sig"))["modules"]
    bank, normaliser, network = (
        parts[name].eval() for name in ("compute_features", "mean_var_norm", "embedding_model")
    )
    network.load_state_dict(torch.load(Path(folder, "embedding_model.ckpt"), "cpu", weights_only=True))

    def embed(samples: np.ndarray) -> Any:
        with torch.inference_mode():
            return network(normaliser(bank(torch.from_numpy(samples)[None]), torch.ones(1))).numpy()

    return embed


@cache
def _opened(toolkit: str, model: str) -> Embed:
    return (speechbrain if toolkit == "speechbrain" else sherpa_onnx)(model)


def _embedding(toolkit: str, model: str, path: str) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    vector = np.ravel(_opened(toolkit, model)(soxr.resample(samples.mean(1), rate, 16_000)))
    return vector / np.linalg.norm(vector)


def sia(vectors: np.ndarray, task: dict[str, Any]) -> float:
    """The mean over the ranked conditions and the folds, from the (clips, dimensions) `vectors`."""
    speakers, conditions, cells = np.array(task["speakers"]), np.array(task["conditions"]), []
    for enrol, test in np.array(task["folds"]):
        names = np.unique(speakers[enrol])
        gallery = np.array([vectors[enrol & (speakers == name)].mean(0) for name in names])
        right = names[(vectors @ gallery.T / np.linalg.norm(gallery, axis=1)).argmax(1)] == speakers
        cells += [right[own].mean() for name in task["ranked"] if (own := test & (conditions == name)).any()]
    return 100 * float(np.mean(cells))


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        for task in json.loads(Path(sys.argv[3]).read_bytes()):
            rows = pool.map(partial(_embedding, *sys.argv[1:3]), task["paths"], chunksize=8)
            print(sia(np.array(list(rows)), task))
