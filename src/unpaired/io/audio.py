"""Audio files and folders of them. Reading needs the extra ``audio``."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from natsort import natsorted, ns

from unpaired.core import limits
from unpaired.core.arrays import Floats
from unpaired.core.errors import InputError, needing
from unpaired.io import images

SUFFIXES = {
    ".aif", ".aifc", ".aiff", ".au", ".bwf", ".caf", ".flac", ".mp3", ".oga", ".ogg", ".opus",
    ".rf64", ".sph", ".w64", ".wav", ".wave",
    ".aac", ".m4a", ".wma",  # not decoded, but named in a message and not passed over
}  # fmt: skip


class BadAudio(InputError):
    """One file cannot be used, which says nothing against the others."""


def is_audio(path: Path) -> bool:
    """Whether this is a recording or a folder of them, and not of images with a stray sound."""
    suffixes = [file.suffix.lower() for file in _files(path)]
    recordings = sum(suffix in SUFFIXES for suffix in suffixes)
    return 2 * recordings > sum(suffix in images.SUFFIXES for suffix in suffixes)


def list_audio(path: Path) -> list[Path]:
    """The recordings here and in subfolders, in natural order."""
    found = sorted(file for file in _files(path) if file.suffix.lower() in SUFFIXES)
    return natsorted(found, key=lambda file: file.parts, alg=ns.IGNORECASE)


@dataclass(frozen=True)
class AudioFile:
    """A recording on disk, from which stretches are read. It is never held whole."""

    path: Path
    rate: int
    length: int
    """In samples of one channel."""
    channels: int

    @classmethod
    def open(cls, path: Path) -> Self:
        with _decoding(path) as file:
            audio = cls(path, file.samplerate, file.frames, file.channels)
        if not audio.length:
            raise BadAudio("it is empty; record or copy it again")
        if audio.seconds > 3600 * limits.AUDIO_HOURS:
            raise BadAudio(
                f"its header gives no length within the limit of {limits.AUDIO_HOURS} hours; "
                "split it, or save it again"
            )
        return audio

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    def read(self, start: int, stop: int) -> Floats:
        """(channels, stop - start) samples. Any past the end repeat the last."""
        with _decoding(self.path) as file:
            file.seek(start)
            samples = file.read(stop - start, "float32", always_2d=True).T
        if not samples.size:
            raise BadAudio("it ends before its header says; copy it again")
        if not np.isfinite(samples).all():
            raise BadAudio("it holds NaN or infinity; save it again from the original")
        return np.pad(samples, [(0, 0), (0, stop - start - samples.shape[1])], "edge")


@contextmanager
def _decoding(path: Path) -> Iterator[Any]:
    with needing("audio"):
        import soundfile

    try:
        if not path.stat().st_size:
            raise BadAudio("it is empty; record or copy it again")
        with path.open("rb") as raw, soundfile.SoundFile(raw.fileno(), closefd=False) as file:
            yield file
    except OSError as error:
        raise BadAudio(f"it cannot be read ({error.strerror}); check the file") from None
    except soundfile.LibsndfileError as error:
        raise BadAudio(
            f"it is damaged or in an unknown format ({error.error_string.strip('. ')}); "
            "save it again as WAV or FLAC"
        ) from None


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for file in path.rglob("*"):
        hidden = any(part.startswith((".", "__")) for part in file.relative_to(path).parts)
        if not (hidden or file.is_dir()):
            yield file
