"""The experiments' data, from the user's folder or else from the cache of downloads."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from unpaired.core.arrays import Array, Ints
from unpaired.core.errors import InputError, naming
from unpaired.io import arrays, text
from unpaired.io.outputs import read_prose
from unpaired.paper import downloads
from unpaired.tasks.align.lexicon import read_lexicon

LEAST_DIGITS, LEAST_CHARACTERS = 1000, 50_000


class Digits(NamedTuple):
    images: Array
    """(count, 28, 28), from 0 to 255."""
    labels: Ints


@dataclass(frozen=True)
class Data:
    folder: Path | None = None
    progress: bool = False

    def check(self) -> None:
        """Find every file, so that a long run does not stop halfway for want of one."""
        for name in downloads.SOURCES:
            self._path(name)

    def mnist(self, part: str) -> Digits:
        """``"train"`` or ``"t10k"``."""
        images = self._idx(f"mnist/{part}-images-idx3-ubyte.gz", (28, 28))
        labels = self._idx(name := f"mnist/{part}-labels-idx1-ubyte.gz", ())
        if len(labels) != len(images) or set(labels.tolist()) != set(range(10)):
            raise InputError(
                f"{self._path(name)}: these are not labels from 0 to 9 for {len(images):,} "
                "images; replace it with MNIST's file"
            )
        return Digits(images, labels.astype(int))

    def book(self, name: str) -> str:
        prose = read_prose(path := self._path(name))
        if len(prose) < LEAST_CHARACTERS:
            raise InputError(f"{path}: {len(prose):,} characters are too few; give the whole book")
        return prose

    def lexicon(self) -> set[tuple[str, str]]:
        """Pairs of an English word and a Spanish one."""
        return read_lexicon(self._path(downloads.LEXICON))

    def _idx(self, name: str, shape: tuple[int, ...]) -> Array:
        with naming(path := self._path(name)):
            data = text.read_bytes(path)
            array = arrays.parse_idx(data) if arrays.is_idx(data) else None
            if array is None or array.shape[1:] != shape or len(array) < LEAST_DIGITS:
                raise InputError("this is not the MNIST file of that name; replace it")
            return array.copy()

    def _path(self, name: str) -> Path:
        if self.folder is None:
            return downloads.fetch(name, self.progress)
        for path in (self.folder / name, self.folder / name.removesuffix(".gz")):
            if path.is_file():
                return path
        raise InputError(
            f"{self.folder / name}: no such file; put it there, or leave out --data to download it"
        )
