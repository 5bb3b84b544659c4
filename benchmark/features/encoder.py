"""A pretrained speaker encoder: an ONNX file, a function, a Transformers model or stored embeddings."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from benchmark.arrays import Floats
from benchmark.errors import InputError
from benchmark.features.embedder import Embedder
from benchmark.features.encoder_cards import DEFAULT, source_kind
from benchmark.features.fbank import FrontEnd
from benchmark.features.function_encoder import FunctionEncoder
from benchmark.features.onnx_encoder import OnnxEncoder, onnx_files, open_onnx
from benchmark.features.stored_embeddings import StoredEmbeddings
from benchmark.features.transformers_encoder import TransformersEncoder, transformers_digest
from benchmark.runtime.sources import Source

_STEP_SECONDS = 0.5  # the usual step between trials
_LONG, _SHORT = 5, 2  # steps in the windows that stand for a longer span


@dataclass(frozen=True)
class Weights:
    """What an encoder's `model` held when it was read."""

    source: Source
    size: int | None = None  # bytes
    function: FunctionEncoder | None = field(default=None, repr=False)


def read_weights(model: str) -> Weights:
    if model == "default":
        raise InputError(
            f"A system needs an encoder. Get one with `speakerbench encoder download {DEFAULT}`, "
            "or name a file with --encoder."
        )
    name = Path(model).name
    match source_kind(model):
        case "function":
            function = FunctionEncoder.read(model)
            return Weights(Source("encoder", name, function.content), function=function)
        case "onnx":
            files = onnx_files(Path(model))
            return Weights(Source.of_files("encoder", name, files), sum(file.stat().st_size for file in files))
        case "stored":
            return Weights(Source("encoder", name, StoredEmbeddings.read(Path(model)).digest))
        case _:
            return Weights(Source("encoder", name, transformers_digest(model)))


@dataclass(frozen=True)
class Encoder(Embedder):
    """The parameters that are None describe an ONNX model's front end, and are read from its file where it has them."""

    model: str = "default"  # a run turns a name into its file
    provider: str = "CPUExecutionProvider"  # ONNX Runtime's
    windows: bool = True  # a span of 3 s or more is the mean of windows within it, which overlapping spans share
    front_end: Literal["3d-speaker", "wespeaker", "nemo", "speechbrain"] | None = None  # gives all of the next seven
    sample_rate: int | None = None
    sample_scale: float | None = None  # what a full-scale sample is to the model: 1, or 32768
    window: Literal["povey", "hamming", "hann"] | None = None
    mel: Literal["kaldi", "slaney", "speechbrain"] | None = None
    normalise: Literal["mean", "mean-sd", "none"] | None = None  # of each band, over the span
    frame_ms: float | None = None
    hop_ms: float | None = None
    layer: int = 1  # of a Transformers model with no speaker head: early layers keep the voice, later ones the words

    @cached_property
    def weights(self) -> Weights:
        return read_weights(self.model)

    def holding(self, weights: Weights) -> Self:
        """With the weights that the run's cache keys were made from."""
        vars(self)["weights"] = weights
        return self

    @cached_property
    def network(self) -> OnnxEncoder | FunctionEncoder | StoredEmbeddings | TransformersEncoder:
        kind = source_kind(self.model)
        stated = {name: value for name in FrontEnd._fields if (value := getattr(self, name)) is not None}
        if kind != "onnx" and (unused := [*stated, *["front_end"] * bool(self.front_end)]):
            raise InputError(f"`{unused[0]}` describes an ONNX file, and the encoder {self.model} is none. Remove it.")
        if self.weights.function:
            return self.weights.function
        if read_weights(self.model) != self.weights:
            raise InputError(f"The encoder {self.model} changed during the run. Run again.")
        if kind == "onnx":
            return open_onnx(Path(self.model), self.provider, self.front_end, stated)
        return (
            StoredEmbeddings.read(Path(self.model)) if kind == "stored" else TransformersEncoder(self.model, self.layer)
        )

    @property
    def front_end_in_use(self) -> dict[str, Any]:
        return self.network.front_end_in_use if isinstance(self.network, OnnxEncoder) else {}

    @property
    def fingerprint(self) -> str:
        """Changes with the weights, so that cached embeddings do not outlive them."""
        return self.weights.function.key if self.weights.function else self.weights.source.digest

    @property
    def pretraining(self) -> str:  # type: ignore[override]
        return self.network.pretraining

    @property
    def rate(self) -> int:
        return self.network.rate

    def embed(self, spans: list[Floats]) -> Floats:
        return self.network.embed(spans)

    def span_parts(self, start: int, stop: int, frame_rate: float) -> dict[tuple[int, int], float]:
        """Windows of 2.5 s on every second step, and of 1 s for an end that those leave out."""
        step = max(1, round(_STEP_SECONDS * frame_rate))
        if not self.windows or stop - start < (_LONG + 1) * step:
            return {(start, stop): 1.0}
        first, last = start + start // step % 2 * step, stop - (stop - start) % step
        last = last if stop - last <= 0.01 * (stop - start) else stop  # or rounding would make windows that none share
        parts = {(at, at + _LONG * step): 1.0 for at in range(first, stop - _LONG * step + 1, 2 * step)}
        ends = [start] * (first > start) + [last - _SHORT * step] * (max(parts)[1] < last)
        return parts | {(at, at + _SHORT * step): _SHORT / _LONG for at in ends}
