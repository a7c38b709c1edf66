"""Which PAGE or ALTO file goes with which image."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath

from unpaired.core.errors import InputError
from unpaired.io import images
from unpaired.io.markup import is_markup, read_markup

FOLDERS = "page", "alto"  # in which Transkribus and others put the XML, beside the images
OURS = ".alto", ".page"  # before ".xml": readings that we wrote, which mark nothing unless given


def is_xml(path: Path) -> bool:
    return path.suffix.lower() == ".xml"


def is_ours(xml: Path) -> bool:
    return xml.stem.endswith(OURS)


def stem_of(xml: Path) -> str:
    return Path(xml.stem).stem if is_ours(xml) else xml.stem


class Sidecars:
    """Lists each folder once, however many images it has."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def of(self, image: Path) -> Path | None:
        if image.parent not in self._folders:
            self._folders[image.parent] = _by_stem(image.parent)
        return next(filter(is_markup, self._folders[image.parent].get(image.stem, ())), None)


def image_of(xml: Path) -> Path:
    """The one that it names, or else one of its own stem: beside it, or one folder up."""
    named = PureWindowsPath(read_markup(xml).image)  # which takes either kind of slash
    is_below = not named.anchor and ".." not in named.parts
    names = [named.as_posix()] * is_below + [named.name]
    suffixes = [case(suffix) for suffix in sorted(images.SUFFIXES) for case in (str, str.upper)]
    alike = [stem + suffix for stem in (stem_of(xml), named.stem) if stem for suffix in suffixes]
    for group in names, alike:
        for path in (folder / name for folder in (xml.parent, _above(xml)) for name in group):
            with suppress(OSError):  # a name may be too long for a file
                if path.suffix.lower() in {*images.SUFFIXES, ".pdf"} and path.is_file():
                    return path
    raise InputError(
        f"its image {named.name or stem_of(xml)!r} is not there; put it beside the XML"
    )


def _above(xml: Path) -> Path:
    return xml.absolute().parent.parent


def _by_stem(folder: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for place in folder, *(folder / name for name in FOLDERS):
        with suppress(OSError):
            for xml in filter(is_xml, place.iterdir()):
                if not is_ours(xml):
                    found.setdefault(xml.stem, []).append(xml)
    return found
