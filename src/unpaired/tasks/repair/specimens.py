"""What characters look like, from the typefaces that come with matplotlib."""

import string
import zlib
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unpaired.core.arrays import Array, Floats, bounds_of
from unpaired.core.cache import cached
from unpaired.engines.glyphs import projection
from unpaired.engines.glyphs.projection import WhitenedProjection, squared_distances
from unpaired.kernels import shapes
from unpaired.tasks.repair.coded import BASELINE, CELL, EM, INDENT

_ASCII = string.ascii_letters + string.digits
_RANGES = (0xC0, 0x17E), (0x391, 0x3C9), (0x401, 0x45F)  # Latin accents, Greek and Cyrillic
LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
_DRAWN = [
    *_ASCII,
    *string.punctuation,
    *"¡§©«®°¶·»¿–—‘’‚“”„†‡•…№™¢£¥€₽₹¹²³¼½¾‰±−≠≈≤≥√∞←→",
    *(chr(c) for lo, hi in _RANGES for c in range(lo, hi + 1) if c not in (0x3A2, 0x149)),
    *LIGATURES,
    *("ti", "tt", "ft", "Th"),  # which Unicode lacks, but common fonts have
]
CHARACTERS = [LIGATURES.get(character, character) for character in _DRAWN]
# TeX's fonts are in encodings of their own. That for mathematics has the old-style figures.
_TYPEFACES = {
    "DejaVuS*[!y].ttf": _DRAWN,
    "STIXGeneral*.ttf": _DRAWN,
    "cm[rbst]*10.ttf": _ASCII + "!%&()*+,-./:;=?@[]",
    "cmmi10.ttf": _ASCII,
}
BLUR = 0.09  # added to a glyph's spread, so that a dot is not magnified into a shape
GEOMETRY = np.array([420, 420, 230, 230])  # the weights of its size, which alone tells o from O
DIMENSIONS = 96  # more than a page's glyphs get, as there are more characters to tell apart


@dataclass(frozen=True, eq=False)
class Specimens:
    projection: WhitenedProjection
    """Under which a character is usually 1 from itself in the nearest other typeface."""
    points: Floats
    firsts: Array
    """Where each character's points start."""

    def distances(self, points: Floats) -> Floats:
        """(points, CHARACTERS): squared, to the nearest specimen of each."""
        return np.minimum.reduceat(squared_distances(points, self.points), self.firsts, axis=1)


def features_of(pictures: Array) -> Floats:
    """The shapes of one font's glyphs, and their sizes beside its tall letters. None is blank."""
    rows, x = np.nonzero(sheet := pictures.reshape(-1, CELL))
    glyph, y = np.divmod(rows, CELL)
    bounds = bounds_of(pixels := np.bincount(glyph))
    top, bottom = y[bounds[:-1]] - BASELINE, y[bounds[1:] - 1] + 1 - BASELINE
    usual = -top[np.abs(top / EM + 0.72) < 0.17]
    tall = np.median(usual) if len(usual) > 2 else 0.7 * EM
    places = np.column_stack([x, y]) / tall
    centres = np.add.reduceat(places, bounds[:-1]) / pixels[:, None]
    second_moments = np.add.reduceat(places**2, bounds[:-1]) / pixels[:, None]
    spreads = np.sqrt(second_moments - centres**2 + BLUR**2)
    edges = np.column_stack([places, *shapes.gradients_at(sheet, x, rows)])
    ranges = np.column_stack([bounds[:-1], bounds[1:]])
    histograms = shapes.gradient_histograms(edges, ranges, np.hstack([centres, spreads]))
    geometry = np.column_stack([top / tall, bottom / tall, np.log(spreads)]) * GEOMETRY
    return np.hstack([histograms, geometry], dtype=np.float32)


@cache
def specimens() -> Specimens:
    files = __file__, shapes.__file__, projection.__file__
    sources = b"".join(Path(str(file)).read_bytes() for file in files)
    parts = "origin", "axes", "points", "firsts"
    origin, axes, *rest = cached("specimens", f"{zlib.crc32(sources):08x}", parts, _make)
    return Specimens(WhitenedProjection(origin, axes), *rest)


def _make() -> list[Array]:
    spec = find_spec("matplotlib")
    assert spec
    folder = Path(str(spec.origin)).parent / "mpl-data/fonts/ttf"
    features, labels, faces = [], list[int](), []
    for pattern, characters in _TYPEFACES.items():
        for path in sorted(set(folder.glob(pattern)) - {folder / "cmsy10.ttf"}):
            font = ImageFont.truetype(path, 2 * EM, layout_engine=ImageFont.Layout.BASIC)
            missing, drawn = _drawn(font, "\uffff"), {c: _drawn(font, c) for c in characters}
            drawn = {c: cell for c, cell in drawn.items() if cell.any() and (cell != missing).any()}
            features.append(features_of(np.array(list(drawn.values()))))
            labels += map(_DRAWN.index, drawn)
            faces += [len(features)] * len(drawn)
    order = np.argsort(labels, kind="stable")
    every, label, face = np.vstack(features)[order], np.array(labels)[order], np.array(faces)[order]
    whitened = WhitenedProjection.of(every, label, DIMENSIONS)
    points = whitened(every)
    others = (label[::7, None] == label) & (face[::7, None] != face)
    usual = np.median(squared_distances(points[::7], points).min(axis=1, where=others, initial=1e9))
    scale = np.float32(usual**-0.5)
    firsts = np.searchsorted(label, range(len(_DRAWN)))
    return [whitened.origin, whitened.axes * scale, points * scale, firsts]


def _drawn(font: ImageFont.FreeTypeFont, character: str) -> Array:
    """At twice the size and then reduced, so that hinting does not bend it."""
    image = Image.new("L", (2 * CELL, 2 * CELL))
    ImageDraw.Draw(image).text((2 * INDENT, 2 * BASELINE), character, 255, font, anchor="ls")
    return np.asarray(image.reduce(2)) > 105
