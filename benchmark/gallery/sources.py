"""From what the user named to the manifest rows that a gallery enrols."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from benchmark.corpora.files import AudioFile, find_audio
from benchmark.corpora.manifest import Clip, Exclusion, clip_table
from benchmark.corpora.opening import open_corpus
from benchmark.corpora.simulated import Simulation
from benchmark.errors import InputError
from benchmark.gallery.gallery import UNKNOWN


def gather(sources: Sequence[str], speaker: str | None, data_dir: Path) -> tuple[pd.DataFrame, list[Exclusion]]:
    """With `speaker`, sources are that person's files and folders. Otherwise they are corpora, or `speaker/*.wav`."""
    clips, left_out = [], []
    for source in sources:
        path = Path(source).expanduser()
        files, others = find_audio(path) if path.is_dir() else ([], [])
        if speaker is not None:
            named = (
                [(f"{source}/{file.clip}", file.path) for file in files]
                if path.is_dir()
                else [(source, str(path.absolute()))]
            )
            clips += [Clip(clip, "file", file, speaker.strip(), "neutral") for clip, file in named]
        elif AudioFile.named(path.name) and not path.is_dir():
            raise InputError(f"{source} is one recording. Say whose it is with --speaker NAME.")
        elif _is_speaker_folders(path, files):
            clips += [Clip(file.clip, "file", file.path, file.clip.partition("/")[0], "neutral") for file in files]
        else:
            manifest = open_corpus(source, data_dir, Simulation())
            clips, others = clips + [Clip(*row) for row in manifest.clips.to_numpy(object)], list(manifest.exclusions)
        left_out += others
    if not clips:
        raise InputError(
            f"No audio was found in {', '.join(sources) or 'the sources'}. Name recordings, a folder or a manifest."
        )
    if any(clip.speaker.lower() in ("", UNKNOWN) for clip in clips):
        raise InputError(
            f"A speaker cannot be nameless or called {UNKNOWN!r}, which is the answer for a stranger. Rename it."
        )
    return clip_table(clips), left_out


def _is_speaker_folders(folder: Path, files: list[AudioFile]) -> bool:
    """Audio one folder deep, which is no known corpus and has no manifest."""
    if not files or any(file.clip.count("/") != 1 for file in files):
        return False
    try:
        open_corpus(str(folder), folder, Simulation())
    except InputError:
        return not any(path.name.lower() == "manifest.csv" for path in folder.iterdir())
    return False
