"""Finding the audio files below a folder, by name alone."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmark.corpora.manifest import Exclusion
from benchmark.errors import InputError
from benchmark.limits import MAX_MANIFEST_ROWS

LOSSLESS = frozenset({"wav", "wave", "flac", "sph", "nist", "aif", "aiff", "aifc", "au", "caf", "w64", "rf64"})
LOSSY = frozenset({"mp3", "ogg", "oga", "opus"})
UNDECODABLE = frozenset({"m4a", "aac", "wma", "amr", "3gp", "webm"})  # listed all the same, so as to be reported
_EXTENSIONS = LOSSLESS | LOSSY | UNDECODABLE

# While this file is in a corpus's folder, the download has not finished.
UNFINISHED = "DOWNLOAD-UNFINISHED.txt"


class AudioFile(NamedTuple):
    clip: str  # the path below the folder, with forward slashes
    path: str
    stem: str  # in lower case
    extension: str  # in lower case, without the dot

    @property
    def is_hidden(self) -> bool:
        return any(part.startswith(".") or part == "__MACOSX" for part in self.clip.split("/"))


def walk(folder: Path) -> Iterator[AudioFile]:
    """Every audio-like file at any depth. Links to folders are followed, each folder once."""

    def refuse(error: OSError) -> None:
        if not Path(error.filename).name.startswith((".", "lost+found")):
            raise InputError(f"Cannot list {error.filename}: {error.strerror}. Check its permissions.")

    seen: set[Path] = set()
    for parent, folders, names in os.walk(folder.absolute(), onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if name != ".git")
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder.absolute()).parts)
        for name in sorted(names):
            stem, dot, extension = name.lower().rpartition(".")
            if dot and extension in _EXTENSIONS:
                yield AudioFile(prefix + name, f"{parent}{os.sep}{name}", stem, extension)


def find_audio(folder: Path) -> tuple[list[AudioFile], list[Exclusion]]:
    """The recordings below a folder, and the hidden files that only look like recordings."""
    files, hidden = [], []
    for count, file in enumerate(walk(folder), 1):
        if count > MAX_MANIFEST_ROWS:
            raise InputError(f"{folder} holds more than {MAX_MANIFEST_ROWS:,} audio files. Name a folder below it.")
        if not file.is_hidden:
            files.append(file)
        elif file.stem.startswith("._"):
            hidden.append(Exclusion(file.clip, "macOS metadata (a `._` file), not audio; it can be deleted"))
        else:
            hidden.append(Exclusion(file.clip, "a hidden file, or in a hidden folder; rename it to have it used"))
    return files, hidden
