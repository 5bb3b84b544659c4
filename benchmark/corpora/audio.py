"""A manifest row's `source` and `path` as samples. Worker processes import this, so it stays free of pandas."""

import hashlib
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmark.errors import InputError
from benchmark.limits import MAX_CLIP_SECONDS


class AudioFault(Exception):
    """A clip that cannot be used. The text is the reason and the remedy, without the file's name."""


def read_audio(source: str, path: str) -> tuple[np.ndarray, int]:
    """A clip as float32 mono samples, and its own sample rate."""
    if source == "simulated":
        from benchmark.corpora.simulated import synthesise

        return synthesise(path)
    samples, rate = _read_file(path)
    if source == "whispered":
        from benchmark.corpora.whisperise import whisperise

        seed = int(samples_digest(samples, rate)[:8], 16)
        samples = np.asarray(whisperise(samples, rate, seed), dtype=np.float32)
    return samples, rate


def resample(samples: np.ndarray, rate: int, target: int) -> np.ndarray:
    return samples if rate == target else soxr.resample(samples, rate, target)


def file_digest(path: str | Path) -> str:
    """The SHA-256 of a file's bytes."""
    try:
        with Path(path).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise AudioFault(str(error.strerror)) from error


def samples_digest(samples: np.ndarray, rate: int) -> str:
    """A digest of the sound itself, which is the same in any lossless container or depth."""
    digest = hashlib.sha256(f"{rate}:".encode())
    digest.update(samples.astype("<f4") + np.float32(0))  # adding zero turns −0 into +0
    return digest.hexdigest()


def _read_file(path: str) -> tuple[np.ndarray, int]:
    try:
        with soundfile.SoundFile(path) as sound:
            if sound.frames > MAX_CLIP_SECONDS * sound.samplerate:
                raise InputError(f"{path} is longer than {MAX_CLIP_SECONDS} s. Cut it into shorter clips.")
            samples, rate = sound.read(dtype="float32", always_2d=True).mean(axis=1), sound.samplerate
    except soundfile.LibsndfileError as error:
        raise AudioFault(error.error_string) from error
    if not len(samples) or not samples.min() < samples.max():
        raise AudioFault("silent")
    return samples, rate
