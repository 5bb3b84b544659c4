"""Where the commands that read finished runs put their files, without harm to what is there."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmark.errors import InputError


@contextmanager
def delivering(folder: Path, overwrite: bool = False) -> Iterator[Path]:
    """A temporary folder to write in. Its files go to `folder` once all are made, unless one would replace another."""
    with tempfile.TemporaryDirectory(prefix="speakerbench-") as name:
        yield (draft := Path(name))
        files = sorted(file.relative_to(draft) for file in draft.rglob("*") if file.is_file())
        try:
            if not overwrite and (taken := next((file for file in files[::-1] if (folder / file).exists()), None)):
                raise InputError(
                    f"{folder} already has {taken}, which is left as it is. Name a new folder, or add --overwrite."
                )
            for file in files:
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(draft / file, folder / file)
        except OSError as error:
            raise InputError(f"--out {folder} cannot be written: {error.strerror}. Name another folder.") from error
