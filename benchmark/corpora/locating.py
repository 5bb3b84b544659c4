"""From a path as a manifest spells it to the file on this machine."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple


class Located(NamedTuple):
    clip: str
    path: str
    exists: bool


class Locator:
    """Finds files as Windows and macOS do, whatever their letter case or Unicode form. A folder is listed once."""

    def __init__(self, folder: Path) -> None:
        self._prefix = folder.resolve().as_posix().rstrip("/") + "/"
        self._listings: dict[str, dict[str, list[str]]] = {}
        self._spellings: dict[str, str | None] = {}

    def locate(self, written: str) -> Located:
        """A relative path starts at the manifest's folder. A file that is not there keeps the name as written."""
        name = os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111  (Path's raises for an unknown ~user)
        is_absolute = name.startswith("/") or PureWindowsPath(name[:3]).is_absolute()
        path = posixpath.normpath(name if is_absolute else self._prefix + name)
        found = self._spelling(path)
        path = found or path
        clip = path.removeprefix(self._prefix) if is_absolute else posixpath.relpath(path, self._prefix)
        return Located(unicodedata.normalize("NFC", clip), path, found is not None)

    def _spelling(self, path: str) -> str | None:
        """The path as the disk spells it: itself, or else the only one that differs in case or Unicode form."""
        if path not in self._spellings:
            parent, name = posixpath.split(path)
            folder = self._spelling(parent) if parent and name else None
            names = self._listing(folder).get(_fold(name), []) if folder else []
            if folder and (name in names or len(names) == 1):
                self._spellings[path] = posixpath.join(folder, name if name in names else names[0])
            else:  # a root, or a folder that may be entered but not listed
                self._spellings[path] = path if os.path.exists(path) else None  # noqa: PTH110  (never raises)
        return self._spellings[path]

    def _listing(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._listings:
            names: dict[str, list[str]] = defaultdict(list)
            self._listings[folder] = names
            for _, folders, files in islice(os.walk(folder + "/"), 1):  # nothing, if it cannot be listed
                for name in folders + files:
                    names[_fold(name)].append(name)
        return self._listings[folder]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
