"""From what the user typed after `--corpus` to a Manifest. No audio is read."""

from pathlib import Path
from typing import TYPE_CHECKING

from benchmark.corpora.cards import cards, how_to_get
from benchmark.corpora.files import UNFINISHED, find_audio, walk
from benchmark.corpora.layouts import LAYOUTS, crema_d
from benchmark.corpora.listing import read_listing
from benchmark.corpora.manifest import Manifest
from benchmark.errors import InputError, unknown

if TYPE_CHECKING:
    from benchmark.corpora.simulated import Simulation

SIMULATED = "simulated"


def open_corpus(corpus: str, data_dir: Path, simulation: "Simulation") -> Manifest:
    """Open a corpus name, `NAME:PATH`, a folder or a manifest CSV. A name wins over a folder of that name."""
    name, _, place = corpus.strip().partition(":")
    name = name.lower()
    if name == SIMULATED and not place:
        from benchmark.corpora.simulated import simulated_manifest

        return simulated_manifest(simulation)
    if name in cards() and name != SIMULATED:
        return _open_named(name, [Path(place).expanduser()] if place else _places(name, data_dir))
    path = Path(corpus).expanduser()
    if path.is_dir():
        return _open_folder(path)
    if path.exists():
        return read_listing(path)
    raise unknown("corpus", corpus, cards())


def is_present(name: str, data_dir: Path) -> bool:
    """Whether a named corpus is in the data folder, and is not a download that was cut off."""
    name = name.lower()
    return name == SIMULATED or any(_holds(name, folder) for folder in _places(name, data_dir))


def _source(name: str) -> str:
    """The corpus whose files `name` reads."""
    return cards()[name].made_from or name


def _places(name: str, data_dir: Path) -> list[Path]:
    return [data_dir / folder for folder in dict.fromkeys((name, _source(name)))]


def _holds(name: str, folder: Path) -> bool:
    if not folder.is_dir() or (folder / UNFINISHED).exists() or _source(name) not in LAYOUTS:
        return False
    return any(LAYOUTS[_source(name)].match(file) and not file.is_hidden for file in walk(folder))


def _open_named(name: str, places: list[Path]) -> Manifest:
    for folder in places:
        if _holds(name, folder):
            manifest = LAYOUTS[_source(name)].read(folder, *find_audio(folder))
            return crema_d.whispered(manifest) if name == crema_d.WHISPERED else manifest
    raise InputError(f"Corpus {name!r} was not found in {', '.join(map(str, places))}. {how_to_get(name)}")


def _open_folder(folder: Path) -> Manifest:
    for name in LAYOUTS:
        if _holds(name, folder):
            return _open_named(name, [folder])
    return read_listing(folder / "manifest.csv")
