"""A system's features and models as `gallery.json` describes them: by their parameters, and never by their code."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmark.corpora.audio import file_digest
from benchmark.errors import InputError
from benchmark.features.encoder import Encoder
from benchmark.systems.registry import Registry
from benchmark.systems.spec import Classifier

_FORMERLY = {"highest_hz": None, "added_variance": 0}  # parameters that format 1 lacked, as it behaved


def describe(registry: Registry, classifiers: Sequence[Classifier]) -> tuple[dict[str, Any], dict[str, Path]]:
    """The index's entries, and the encoders' files by the names that they take in the gallery."""
    features, digests, files = {}, {}, {}
    for name in registry.inputs(classifiers):
        features[name], feature = registry.features[name].parameters, registry.features[name].instance
        if isinstance(feature, Encoder) and Path(feature.model).is_file():
            sha256 = file_digest(feature.model)
            own = features[name]["model"] = f"encoder-{sha256[:16]}.onnx"
            digests[own], files[own] = sha256, Path(feature.model)
    models = {each.model: registry.models[each.model].parameters for each in classifiers}
    return {"features": features, "models": models, "encoders": digests}, files


def restore(index: dict[str, Any], folder: Path, protocol: str | Path | None) -> Registry:
    """The stored parameters, for classes that are built in, installed, or named by the caller's own protocol."""
    named: dict[str, Any] = {}
    if protocol:
        from benchmark.protocol.loading import read_protocol

        named = read_protocol(str(protocol)).own
    installed, definitions = Registry.gather(), []
    for kind in ("features", "models"):
        own = {}
        for name, parameters in index[kind].items():
            own[name] = {key: value for key, value in parameters.items() if key != "use"}
            if isinstance(file := parameters.get("model"), str) and file in index["encoders"]:
                own[name]["model"] = str(folder.absolute() / Path(file).name)
            if use := named.get(kind, {}).get(name, {}).get("use"):
                own[name]["use"] = use
            elif name not in getattr(installed, kind):
                raise InputError(f"The gallery uses the plug-in {name!r}. Give the --protocol file that names it.")
        definitions.append(own)
    gathered = Registry.gather(*definitions)
    for stored, components in zip(definitions, (gathered.features, gathered.models), strict=True):
        for name, own in stored.items():
            stored[name] = {key: old for key, old in _FORMERLY.items() if key in components[name].parameters} | own
    return Registry.gather(*definitions)
