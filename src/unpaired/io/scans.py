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
from unpaired.io import images, markup, pdfs, sidecars

DPI = 100, 2400  # outside these, a stated resolution is a default such as 1, 72 or 96
HEAD = 1024  # bytes within which a PDF's signature lies
TIFF = b"II", b"MM"


class Page(NamedTuple):
    name: str
    """Fit for a file's stem, and no other page's."""
    source: Any
    """A path, an image or an array; see also ``decoded``."""
    frame: int = 0
    markup: Path | bytes | None = None
    """The PAGE or ALTO file that marks its lines; once ``decoded``, that file's bytes."""

    @property
    def label(self) -> str:
        """What to call it in a message."""
        is_whole_file = isinstance(self.source, Path) and self.name == self.source.stem
        return self.source.name if is_whole_file else self.name

    @property
    def dpi(self) -> float | None:
        """The resolution that its file states, if that is plausible."""
        stated = self.source.info.get("dpi", [0])[0] if isinstance(self.source, Image.Image) else 0
        with suppress(InputError):
            if isinstance(self.source, Path) and _is_pdf(self.source):
                stated = pdfs.dpi_of(self.source, self.frame)
            elif isinstance(self.source, Path):
                with images.opened(self.source) as image:
                    image.seek(self.frame)
                    stated = image.info.get("dpi", [0])[0]
        return round(float(stated), 1) if DPI[0] - 0.5 <= stated <= DPI[1] else None

    def grey(self) -> Array:
        """Its pixels as bytes, upright, with white behind anything transparent."""
        if isinstance(self.source, InputError):
            raise self.source
        if not isinstance(self.source, Path):
            return _grey(self.source)
        if sidecars.is_xml(self.source):
            return _marked_by(self.source).grey()  # which raises, unless the files have changed
        if _is_pdf(self.source):
            return pdfs.render(self.source, self.frame)
        with images.opened(self.source) as image:
            image.seek(self.frame)
            images.check_size(*image.size)
            return _grey(ImageOps.exif_transpose(image))

    def decoded(self) -> "Page":
        """With its pixels, or what is wrong with it, in place of a file that only we can open."""
        try:
            grey = self.grey()
            with naming("its XML"):
                return self._replace(
                    source=grey, markup=self.markup and markup.contents(self.markup)
                )
        except InputError as error:
            return self._replace(source=error, markup=None)


def pages_of(given: Any) -> list[Page]:
    """From a file, a folder, an image or an array, or from a list of them."""
    is_one = isinstance(given, str | os.PathLike | Image.Image | Page) or _is_picture(given)
    if not (is_one or hasattr(given, "__iter__")):
        raise InputError("the pages must be files, folders, images or arrays; give a list of them")
    pages: list[Page] = []
    marked: list[int] = []
    found = sidecars.Sidecars()
    for source in [given] if is_one else given:
        if isinstance(source, str | os.PathLike):
            for file in _files(Path(source)):
                marked += [len(pages)] * sidecars.is_xml(file)
                pages += _pages_in(file, found)
        else:
            name = f"page-{len(pages) + 1}"
            pages.append(source if isinstance(source, Page) else Page(name, source))
    if not pages:
        raise InputError("there are no pages; give at least one image")
    pages = _once_each(pages, marked)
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
        if not path.is_dir():
            return [path]
        entries = images.entries_of(path)
        own = _scans(entries)
        nested = [f for sub in filter(Path.is_dir, entries) for f in _scans(images.entries_of(sub))]
        if any(map(images.is_image, own)) and any(map(images.is_image, nested)):
            raise InputError(images.MIXED)
        stems = {file.stem for file in own + nested}
        others = [f for f in filter(sidecars.is_xml, entries) if f.stem not in stems]
        marks = [xml for xml in others if not sidecars.is_ours(xml) and markup.is_markup(xml)]
        if not own + nested + marks:
            kinds = ", ".join(sorted({*images.SUFFIXES, ".pdf"}))
            raise InputError(f"there are no images in this folder ({kinds})")
        return own + nested + marks


def _scans(entries: list[Path]) -> list[Path]:
    """The images and PDFs, less a PDF that was made from the image of the same name."""
    pictures = set(filter(images.is_image, entries))
    stems = {file.stem for file in pictures}
    documents = {f for f in entries if f.suffix.lower() == ".pdf" and f.stem not in stems}
    return [file for file in entries if file in pictures or (file in documents and file.is_file())]


def _pages_in(file: Path, found: sidecars.Sidecars) -> list[Page]:
    if sidecars.is_xml(file):
        with suppress(InputError):
            return [_marked_by(file)]
        return [Page(file.stem, file)]  # which will report what is wrong
    pages = _frames(file)
    return pages if pages[1:] else [pages[0]._replace(markup=found.of(file))]


def _marked_by(xml: Path) -> Page:
    pages = _frames(image := sidecars.image_of(xml))
    for page in pages:
        if len(pages) == 1 or page.name == sidecars.stem_of(xml):
            return page._replace(markup=xml)
    raise InputError(f"{image.name} has several pages; name the XML for one: {pages[0].name}.xml")


def _once_each(pages: list[Page], marked: list[int]) -> list[Page]:
    """A page that was also given by its XML, at one of those places, is kept where it is first."""
    if not marked:
        return pages
    keys = [
        (os.path.realpath(page.source), page.frame) if isinstance(page.source, Path) else at
        for at, page in enumerate(pages)
    ]
    chosen: dict[object, Page] = {}
    for at in sorted(marked, key=lambda at: sidecars.is_ours(Path(str(pages[at].markup)))):
        chosen.setdefault(keys[at], pages[at])
    firsts = {key: at for at, key in reversed(list(enumerate(keys)))}
    kept = [at for at, key in enumerate(keys) if key not in chosen or firsts[key] == at]
    return [chosen.get(keys[at], pages[at]) for at in kept]


def _head(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(HEAD)
    return b""


def _is_pdf(path: Path) -> bool:
    is_named = path.suffix.lower() == ".pdf"
    return b"%PDF-" in _head(path) if is_named else _head(path).startswith(b"%PDF-")


def _frames(path: Path) -> list[Page]:
    """A file's pages up to any damage, which the page that has it will report."""
    count = 1
    with suppress(InputError):
        if _is_pdf(path):
            count = pdfs.count_pages(path)
        elif _head(path).startswith(TIFF):
            count = _count_frames(path)
    if count > limits.FRAMES:
        raise InputError(f"{path}: it is past the limit of {limits.FRAMES:,} pages; split it")
    if count <= 1:
        return [Page(path.stem, path)]
    return [Page(f"{path.stem}-{frame + 1:04}", path, frame) for frame in range(count)]


def _count_frames(tiff: Path) -> int:
    count = 1
    with suppress(InputError), images.opened(tiff) as image:
        while count <= limits.FRAMES:
            count += 1
            try:
                image.seek(count - 1)
            except EOFError:
                return count - 1
    return count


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
