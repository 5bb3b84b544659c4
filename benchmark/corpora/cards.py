"""The corpus cards in `datasets/`: what each corpus is, its terms, its known defects and where to get it."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import yaml

from benchmark.resources import DATASETS


@dataclass(frozen=True)
class Card:
    name: str
    title: str
    summary: str  # one line
    licence: str
    citation: str
    address: str  # the makers' page; "" for what this project generates
    defects: list[str]
    verified: bool  # whether the loader has met the real corpus
    layout: str = ""  # how the files are named
    made_from: str = ""  # the corpus whose files this one reads
    download: dict[str, Any] = field(default_factory=dict)  # empty where there is no open address


@cache
def cards() -> dict[str, Card]:
    """Every card, by corpus name, in alphabetical order."""
    paths = sorted(DATASETS.glob("*.yaml"), key=lambda path: path.stem)
    return {path.stem: Card(name=path.stem, **yaml.safe_load(path.read_text(encoding="utf-8"))) for path in paths}


def how_to_get(name: str) -> str:
    """One sentence on how a corpus comes to be in the data folder."""
    card = cards()[cards()[name].made_from or name]
    if card.download:
        return f"Get it with `speakerbench corpus download {card.name}`."
    return f"It has no open download: ask its makers for a copy ({card.address})."
