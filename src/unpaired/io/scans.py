"""Scanned pages, each decoded only when it is wanted."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from unpaired.core import limits
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, naming
from unpaired.io import images


class Page(NamedTuple):
    name: str
    """Fit for a file's stem, and no other page's."""
    source: Any
    """A path, an image or an array; see also ``decoded``."""
    frame: int = 0

    @property
    def label(self) -> str:
        """What to call it in a message."""
        is_whole_file = isinstance(self.source, Path) and self.name == self.source.stem
        return self.source.name if is_whole_file else self.name

    def grey(self) -> Array:
        """Its pixels as bytes, upright, with white behind anything transparent."""
        if isinstance(self.source, InputError):
            raise self.source
        if not isinstance(self.source, Path):
            return _grey(self.source)
        with images.opened(self.source) as image:
            image.seek(self.frame)
            images.check_size(*image.size)
            return _grey(ImageOps.exif_transpose(image))

    def decoded(self) -> "Page":
        """With its pixels, or what is wrong with it, in place of a file that only we can open."""
        try:
            return self._replace(source=self.grey())
        except InputError as error:
            return self._replace(source=error)


def pages_of(given: Any) -> list[Page]:
    """From a file, a folder, an image or an array, or from a list of them."""
    is_one = isinstance(given, str | os.PathLike | Image.Image | Page) or _is_picture(given)
    if not (is_one or hasattr(given, "__iter__")):
        raise InputError("the pages must be files, folders, images or arrays; give a list of them")
    pages: list[Page] = []
    for source in [given] if is_one else given:
        if isinstance(source, str | os.PathLike):
            pages += [page for file in _files(Path(source)) for page in _frames(file)]
        else:
            name = f"page-{len(pages) + 1}"
            pages.append(source if isinstance(source, Page) else Page(name, source))
    if not pages:
        raise InputError("there are no pages; give at least one image")
    seen: Counter[str] = Counter()
    for at, page in enumerate(pages):
        while seen[pages[at].name.casefold()]:
            seen[page.name.casefold()] += 1
            pages[at] = page._replace(name=f"{page.name}~{seen[page.name.casefold()]}")
        seen[pages[at].name.casefold()] = 1
    return pages


def _is_picture(given: Any) -> bool:
    shape = list(getattr(given, "shape", ()))
    return len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4)


def _files(path: Path) -> list[Path]:
    with naming(path):
        if not path.exists():
            raise InputError("no such file or folder; check the path")
        return [f for files in images.list_folder(path) for f in files] if path.is_dir() else [path]


def _frames(path: Path) -> list[Page]:
    """A TIFF's pages up to any damage, which the page that has it will report."""
    count = 1
    with suppress(InputError), images.opened(path) as image:
        while image.format == "TIFF" and count <= limits.FRAMES:
            count += 1
            try:
                image.seek(count - 1)
            except EOFError:
                count -= 1
                break
    if count > limits.FRAMES:
        raise InputError(f"{path}: it is past the limit of {limits.FRAMES:,} pages; split it")
    if count == 1:
        return [Page(path.stem, path)]
    return [Page(f"{path.stem}-{frame + 1:04}", path, frame) for frame in range(count)]


def _grey(source: Any) -> Array:
    if isinstance(source, Image.Image):
        images.check_size(*source.size)
        if not source.mode.startswith(("I", "F")):
            return np.asarray(images.on_white(source).convert("L"))
    array = np.asarray(source)
    if not (_is_picture(array) and array.size and array.dtype.kind in "biuf"):
        raise InputError("it is no image; give an array of (height, width), or with colours last")
    images.check_size(*array.shape[:2])
    if array.dtype != np.uint8:
        array = np.nan_to_num(array.astype(np.float32), posinf=0, neginf=0)
        array = ((array - array.min()) * (255 / (np.ptp(array) or 1))).astype(np.uint8)
    array = array[..., 0] if array.shape[2:] == (1,) else array
    return array if array.ndim == 2 else _grey(Image.fromarray(array))
