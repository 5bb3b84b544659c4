"""An audio file as mono samples, or the reason why it cannot be used."""

import re
from pathlib import Path

import numpy as np
import soundfile

from benchmark.errors import InputError
from benchmark.limits import MAX_CLIP_SECONDS

MIN_RATE = 4_000  # Hz; half the telephone's
_DEAD_CHANNEL = 0.1  # a channel 20 dB below the loudest holds only hiss or crosstalk
_UNKNOWN_LENGTH = 2**63 - 1
_STREAMED_SIZE = 0x7F00_0000  # a program that writes to a pipe declares a size above this

# libsndfile reads what is left of a truncated file without complaint, and says so only in its log.
_SHORT_CHUNK = re.compile(r"^ *(?:data|SSND|Data Size|riff|Riff size) +: (\d+) \(should be (\d+)\)", re.MULTILINE)
_SPHERE_LENGTH = re.compile(rb"sample_count -i (\d+)")

_CUT_SHORT = "cut short or damaged: part of the sound that its header announces is not there; copy or export it again"


class AudioFault(Exception):
    """A clip that cannot be used. The text is the reason and the remedy, without the file's name."""


def unreadable(error: OSError) -> AudioFault:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return AudioFault("missing: there is no such file; correct its path or restore it")
    if isinstance(error, IsADirectoryError):
        return AudioFault("a folder, not a file; list each recording in it")
    return AudioFault(f"unreadable ({error.strerror}); check the file and its permissions")


def decode(path: str) -> tuple[np.ndarray, int]:
    """Float32 mono samples at the file's own rate. The format is told by content, whatever the extension."""
    try:
        sound = soundfile.SoundFile(path)
    except (soundfile.LibsndfileError, TypeError) as error:  # TypeError: a .raw file, which has no header
        raise _not_audio(_head(path)) from error
    with sound:
        _check_header(sound, path)
        try:
            channels = sound.read(sound.frames, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise AudioFault(_CUT_SHORT) from error
        if _is_cut_short(sound, len(channels), path):
            raise AudioFault(_CUT_SHORT)
    if not len(channels):
        raise AudioFault("empty: a header with no samples, as when a recorder stops unexpectedly; export it again")
    if not np.isfinite(channels).all():
        raise AudioFault("holds NaN or infinite samples; export it again from the original")
    samples = channels[:, 0] if sound.channels == 1 else _mix(channels)
    if samples.min() == samples.max():
        raise AudioFault("silent: every sample has the same value; record it again or remove it")
    return samples, sound.samplerate


def _check_header(sound: soundfile.SoundFile, path: str) -> None:
    if sound.frames == _UNKNOWN_LENGTH:
        raise AudioFault("cut short, or written to a pipe: its header gives no length; export it again to a file")
    if sound.samplerate < MIN_RATE:
        raise AudioFault(f"sampled at {sound.samplerate} Hz, which is too low for speech; export it at 8 kHz or more")
    if (seconds := sound.frames / sound.samplerate) > MAX_CLIP_SECONDS:
        raise InputError(
            f"{path} lasts {seconds:,.0f} s, and the limit for a clip is {MAX_CLIP_SECONDS:,} s. "
            "Cut it into shorter clips."
        )


def _is_cut_short(sound: soundfile.SoundFile, frames_read: int, path: str) -> bool:
    if sound.format == "NIST":
        declared = _SPHERE_LENGTH.search(_head(path))
        return declared is not None and frames_read < int(declared[1])
    if sound.format == "MP3":  # without one of these tags, the length is only an estimate
        return frames_read < sound.frames and re.search(rb"Xing|Info", _head(path)) is not None
    log = sound.extra_info
    if sound.format == "OGG":  # it declares no length, but a cut leaves part of a page
        return "Junk after the last page" in log
    sizes = ((int(declared), int(found)) for declared, found in _SHORT_CHUNK.findall(log))
    # One byte may be the padding of a chunk of odd size.
    return frames_read < sound.frames or any(found + 1 < declared < _STREAMED_SIZE for declared, found in sizes)


def _mix(channels: np.ndarray) -> np.ndarray:
    """The mean of the live channels, each with the polarity of the first, so that none cancels or dilutes another."""
    level = channels.std(axis=0, dtype=np.float64)
    live = channels[:, level >= _DEAD_CHANNEL * level.max()].astype(np.float64)
    polarity = np.where((live[:, 0] - live[:, 0].mean()) @ live < 0, -1.0, 1.0)
    return (live @ polarity / len(polarity)).astype(np.float32)


def _head(path: str) -> bytes:
    try:
        with Path(path).open("rb") as stream:
            return stream.read(4096)
    except OSError as error:
        raise unreadable(error) from error


def _not_audio(head: bytes) -> AudioFault:
    """What a file that libsndfile refuses is instead."""
    if not head:
        return AudioFault("empty: a file of 0 bytes; copy or export it again")
    if head.startswith(b"version https://git-lfs"):
        return AudioFault("a Git LFS pointer, not audio; run `git lfs pull` in the clone, or download the corpus")
    if head.startswith(b"\x00\x05\x16\x07"):
        return AudioFault("macOS metadata (a `._` file), not audio; it can be deleted")
    if head.startswith(b"NIST_1A") and b"shorten" in head:
        return AudioFault("SPHERE compressed with shorten, which cannot be read; convert it with `sph2pipe -f wav`")
    if head.startswith((b"RIFF", b"fLaC", b"OggS", b"FORM", b"NIST_1A", b"caff")):
        return AudioFault("unreadable: cut short, damaged, or in an unusual codec; export it again as PCM WAV or FLAC")
    return AudioFault("unreadable: not WAV, FLAC, MP3, OGG or SPHERE audio; convert it, as with `ffmpeg -i IN OUT.wav`")
