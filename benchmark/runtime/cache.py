"""Named arrays on disk, keyed by what made them.

An entry appears whole or not at all, so runs can share a cache and can be killed. Its checksums are read with it, and
a damaged entry counts as missing. Nothing is ever unpickled.
"""

import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmark.arrays import Arrays
from benchmark.errors import InputError

_FILE = re.compile(r"[0-9a-f]{32}\.(npz|[0-9a-f]{32}\.part)")


class CacheFile(NamedTuple):
    used: float  # when it last was
    size: int
    kind: str
    path: str


@dataclass(frozen=True)
class Cache:
    """A key is `kind/digest`."""

    folder: Path

    def __contains__(self, key: str) -> bool:
        """Asking counts as a use."""
        with suppress(OSError):  # it may be missing, or another user's
            os.utime(self._path(key))
        return self._path(key).exists()

    def load(self, key: str) -> Arrays | None:
        try:
            with self._path(key).open("rb") as stream, np.load(stream, allow_pickle=False) as entry:
                arrays = {name: entry[name] for name in entry.files}
            return arrays if arrays.pop("_seal").item() == _seal(key, arrays) and key in self else None
        except MemoryError:
            raise
        except Exception:  # damage takes many forms: zipfile, zlib and NumPy each raise their own
            return None

    def save(self, key: str, arrays: Arrays) -> None:
        path = self._path(key)
        partial = path.with_suffix(f".{uuid.uuid4().hex}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as stream:
                np.savez(stream, allow_pickle=False, _seal=_seal(key, arrays), **arrays)
            try:
                partial.replace(path)
            except PermissionError:  # on Windows, while another process reads the same entry, which it has just made
                partial.unlink()
        except FileNotFoundError:
            pass  # the cache is being cleared; the entry is computed again when it is needed
        except OSError as error:
            with suppress(OSError):
                partial.unlink()
            raise InputError(
                f"The cache in {self.folder} cannot be written: {error.strerror or error}. Make room, for instance "
                "with `speakerbench cache clear`, or choose another --cache-dir. Finished work is kept."
            ) from error

    def get(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """The entry, computed and saved if it is missing or damaged."""
        arrays = self.load(key)
        if arrays is None:
            self.save(key, arrays := compute())
        return arrays

    def files(self) -> Iterator[CacheFile]:
        """The cache's own files, and no others that the folder may hold. There may be 100,000, too many for `glob`."""
        for kind in self.folder.glob("*/"):
            with suppress(OSError), os.scandir(kind) as entries:
                for entry in filter(lambda each: _FILE.fullmatch(each.name), entries):
                    with suppress(FileNotFoundError):  # a run may be using the cache
                        yield CacheFile((status := entry.stat()).st_mtime, status.st_size, kind.name, entry.path)

    def trim(self, most_bytes: float, since: float) -> None:
        """Remove the least recently used entries that do not fit, but none that has been used `since` that time."""
        for file in sorted(self.files(), reverse=True):
            most_bytes -= file.size
            if most_bytes < 0 and file.used < since:
                with suppress(OSError):
                    Path(file.path).unlink()

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"


def _seal(key: str, arrays: Arrays) -> str:
    """What the checksums do not cover: that this is the entry asked for, with all of its arrays."""
    return " ".join([key, *sorted(arrays)])
