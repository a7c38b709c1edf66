"""The openly licensed fonts that ``fonts.tsv`` lists, from Debian's packages and npm's."""

import csv
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageFont

X_HEIGHT = 22  # pixels: twice what the network sees
SAMPLES = {"LATIN": "xzvw", "CYRILLIC": "хжкн", "GREEK": "κπιο"}  # letters of that height
OLD_STYLE = ["dlig", "hlig", "onum"]  # in a gothic font the last may give Roman numerals


class Piece(NamedTuple):
    """Some rendered text, and where its top left corner is from the pen."""

    ink: np.ndarray
    left: int
    top: int
    advance: float


@dataclass(frozen=True, eq=False)
class Face:
    style: str
    font: ImageFont.FreeTypeFont
    characters: frozenset[str]
    scripts: tuple[str, ...]

    def word(self, text: str, is_old: bool) -> Piece:
        features = OLD_STYLE[: None if self.style == "print" else -1] if is_old else []
        mask, (left, top) = self.font.getmask2(text, "L", anchor="ls", features=features)
        ink = np.asarray(Image.Image()._new(mask)) if all(mask.size) else np.zeros((1, 1), np.uint8)
        return Piece(ink, left, top, self.font.getlength(text, features=features))

    glyph = cache(word)


def faces(folder: Path) -> list[Face]:
    """Packages that are not yet in ``folder`` are fetched into it."""
    found = []
    with Path(__file__).with_name("fonts.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if not (unpacked := folder / row["package"].replace("/", "-")).exists():
                _fetch(row["package"], unpacked)
            files = {path.name: path for path in sorted(unpacked.rglob(row["files"]))}
            found += [face for path in files.values() if (face := _face(row["style"], path))]
    return found


def _fetch(package: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    fetch, unpack = "apt-get download", "dpkg-deb -x *.deb ."
    if package.startswith("@"):
        fetch, unpack = "npm pack", "tar xzf *.tgz"
    subprocess.run(f"{fetch} {package} && {unpack}", shell=True, check=True, cwd=folder)


def _face(style: str, path: Path) -> Face | None:
    characters = frozenset(map(chr, TTFont(path, lazy=True).getBestCmap() or ()))
    if not (scripts := tuple(name for name, own in SAMPLES.items() if set(own) <= characters)):
        return None
    large = ImageFont.truetype(path, 200)
    letters = "acemnorsu" if "LATIN" in scripts else SAMPLES[scripts[0]]
    height = np.median([-large.getbbox(letter, anchor="ls")[1] for letter in letters])
    return Face(style, large.font_variant(size=200 * X_HEIGHT / height), characters, scripts)
