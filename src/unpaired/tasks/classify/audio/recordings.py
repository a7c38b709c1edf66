"""A folder of recordings as a classifier's items, and its labels as annotation files."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from unpaired.core import limits
from unpaired.core.arrays import Array, Floats
from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError, naming, one_of
from unpaired.core.items import Items
from unpaired.io.audio import AudioFile, BadAudio, list_audio
from unpaired.tasks.classify.audio.analysis import Analysis, calibrate
from unpaired.tasks.classify.audio.annotations import FORMATS, Annotation, Sound, read_durations
from unpaired.tasks.classify.audio.spectrograms import background_of, noise_of

CHECKSUMS = ".unpaired-checksums"  # of the files written to a folder; no others are replaced
SILENT = "no sound stands out of its background; give sounds with pauses between them"
MOST_NAMED = 5  # files in an error, which more would bury


class Recording(NamedTuple):
    name: str
    """Its path within the folder."""
    audio: AudioFile
    times: Floats
    """The onset and offset of each sound, in seconds."""


@dataclass(frozen=True, eq=False)
class Recordings:
    """The sounds in some recordings: an image for each, and a sequence for each recording."""

    recordings: list[Recording]
    items: Items
    analysis: dict[str, float]
    """To be saved with the model, and given to ``read`` when it is applied."""
    skipped: dict[str, str]
    """Why each file that has no sequence could not be used."""

    @classmethod
    def read(
        cls,
        path: Path,
        analysis: dict[str, Any] | None = None,
        prior: Path | None = None,
        tell: Callable[[str], object] = lambda message: None,
    ) -> Self:
        """Cut a file or a folder as a saved ``analysis`` says, or else as suits it.

        If ``prior`` is of annotations with times, its sounds' durations guide the cutting.
        """
        root = path if path.is_dir() else path.parent
        names = {file: file.relative_to(root).as_posix() for file in list_audio(path)}
        files: list[AudioFile] = []
        skipped: dict[str, str] = {}
        for file, name in names.items():
            with _noting(skipped, name):
                files.append(AudioFile.open(file))
        if analysis is not None:
            settings = Analysis.from_dict(analysis)
        elif files:
            settings = calibrate(files, read_durations(prior) if prior else np.empty(0))
        recordings, images, size = [], [], 0
        for audio in files:
            with _noting(skipped, name := names[audio.path]):
                times, pictures = _sounds_in(audio, settings)
                recordings.append(Recording(name, audio, times))
                images.append(pictures)
                size += pictures.nbytes
            with naming(path):
                limits.check_bytes(size, limits.SPECTROGRAM_BYTES, "give fewer recordings at once")
        if not recordings:
            raise InputError(f"{path}: {_why_none(skipped, path.is_dir())}")
        items = Items.of(np.concatenate(images), list(map(len, images)))
        found = cls(recordings, items, settings.to_dict(), skipped)
        for line in found._account(path, settings):
            tell(line)
        return found

    def check_output(self, folder: Path, format: str, sources: Iterable[Path | None]) -> None:
        """Refuse, before any training, a folder that cannot or must not be written to."""
        targets = self._targets(folder, format)
        if os.path.realpath(folder) in {os.path.realpath(source) for source in sources if source}:
            raise InputError(f"{folder}: it is an input; give a new folder for the annotations")
        for parent in {target.parent for target in targets}:
            nearest = next(place for place in (parent, *parent.parents) if os.path.lexists(place))
            if not nearest.is_dir():
                raise InputError(f"{nearest}: it is not a folder; give one for the annotations")
            if not os.access(nearest, os.W_OK):
                raise InputError(f"{nearest}: it may not be written; choose another place")
        ours = _checksums(folder)
        for target in filter(os.path.lexists, targets):
            if not (target.is_file() and _checksum(target.read_bytes()) in ours):
                raise InputError(
                    f"{target}: it exists, and may hold your own annotations or corrections; "
                    "move it, or give a new folder"
                )

    def write(self, folder: Path, format: str, labels: Array, confidence: Floats) -> None:
        """Write a file for each recording, given a label and a confidence for each item."""
        self.check_output(folder, format, [])  # a file may have been edited during the training
        annotations = self._annotations(labels, confidence)
        contents = [FORMATS[format].render(annotation).encode() for annotation in annotations]
        folder.mkdir(parents=True, exist_ok=True)
        ours = sorted(_checksums(folder).union(map(_checksum, contents)))
        write_atomically(folder / CHECKSUMS, "\n".join(ours).encode())
        for target, content in zip(self._targets(folder, format), contents, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, content)

    def text(self, labels: Array) -> str:
        """A line for each recording: its name, a tab, and its labels."""
        return "\n".join(
            f"{recording.name}\t{' '.join(map(str, sequence.tolist()))}"
            for recording, sequence in zip(self.recordings, self.items.split(labels), strict=True)
        )

    def _annotations(self, labels: Array, confidence: Floats) -> Iterator[Annotation]:
        columns = map(self.items.split, (labels, confidence.astype(float).round(4)))
        for (_, audio, times), said, sure in zip(self.recordings, *columns, strict=True):
            sounds = list(map(Sound, *times.T.tolist(), said.tolist(), sure.tolist()))
            high = min(self.analysis["high"], audio.rate / 2)
            yield Annotation(sounds, audio.seconds, self.analysis["low"], high)

    def _targets(self, folder: Path, format: str) -> list[Path]:
        """NAME and the format's suffix. Recordings that share a NAME keep their own suffix too."""
        suffix = FORMATS[one_of("format", format, FORMATS)].suffix
        stems = {name: name.rpartition(".")[0] for name, _, _ in self.recordings}
        uses = Counter(map(str.casefold, stems.values()))
        chosen = (stem if uses[stem.casefold()] == 1 else name for name, stem in stems.items())
        return [folder / f"{name}{suffix}" for name in chosen]

    def _account(self, path: Path, settings: Analysis) -> Iterator[str]:
        for name, reason in self.skipped.items():
            yield f"Skipped {name}: {reason}."
        for name, audio, _ in self.recordings:
            if audio.rate / 2 < settings.high:
                yield (
                    f"{name} holds nothing over {audio.rate / 2:,.0f} Hz, but the sounds reach "
                    f"{settings.high:,.0f} Hz; check its labels."
                )
        count, seconds = len(self.recordings), sum(r.audio.seconds for r in self.recordings)
        yield (
            f"Read {path} as {len(self.items):,} sounds in {count:,} recording{'s' * (count != 1)} "
            f"of {seconds:,.0f} s ({settings})."
        )


def _sounds_in(audio: AudioFile, analysis: Analysis) -> tuple[Floats, Floats]:
    """The times and the images of a recording's sounds. It is read a block at a time."""
    if audio.rate / 2 <= analysis.low:
        raise BadAudio(
            f"at {audio.rate:,} samples a second it cannot hold the sounds, which lie over "
            f"{analysis.low:,.0f} Hz; give the original recording"
        )
    spectrogram = analysis.spectrogram(audio)
    level, backgrounds = np.empty(len(spectrogram), np.float32), []
    for start, stop in spectrogram.blocks():
        power = spectrogram.power(start, stop)
        level[start:stop] = spectrogram.level(power, noise_of(power))
        backgrounds.append(background_of(power, level[start:stop]))
    if not len(sounds := analysis.cut(level)):
        raise BadAudio(SILENT)
    images = np.array(list(spectrogram.images(sounds, backgrounds, analysis.span)), np.float16)
    return ((sounds - 0.5) * spectrogram.hop).clip(0, audio.seconds), images


@contextmanager
def _noting(skipped: dict[str, str], name: str) -> Iterator[None]:
    try:
        yield
    except BadAudio as error:
        skipped[name] = str(error)


def _why_none(skipped: dict[str, str], is_folder: bool) -> str:
    if not skipped:
        return "there are no recordings here; give WAV, FLAC, OGG, MP3 or AIFF files"
    if not is_folder:
        return next(iter(skipped.values()))
    lines = [f"  {name}: {reason}" for name, reason in skipped.items()]
    more = [f"  and {len(lines) - MOST_NAMED:,} more"] * (len(lines) > MOST_NAMED)
    return "\n".join(["no recording can be used:", *lines[:MOST_NAMED], *more])


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _checksums(folder: Path) -> set[str]:
    file = folder / CHECKSUMS
    return set(file.read_text("ascii", "ignore").split()) if file.is_file() else set()
