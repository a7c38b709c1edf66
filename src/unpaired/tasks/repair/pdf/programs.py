"""What a TrueType or OpenType font says of its own glyphs."""

import io
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from fontTools.agl import toUnicode
from fontTools.ttLib import TTFont
from fontTools.ttLib.standardGlyphOrder import standardGlyphOrder
from playa.fontmetrics import FONT_METRICS

from unpaired.tasks.repair.coded import meaningful

LEAST_WIDTHS = 6  # fewer may follow the usual ones by chance
ALIKE_WIDTHS = 0.8  # the correlation between the widths of any two text faces
# Most fonts that come with Windows number their first glyphs as the Macintosh did.
_STANDARD = {at: toUnicode(standardGlyphOrder[at]) for at in range(3, 172)}
_CYRILLIC = {570 + at: chr(0x410 + at) for at in range(64)}
_HAS_CYRILLIC = re.compile(r"(Arial|Times_?New_?Roman|Courier_?New)(PS)?(MT)?([,-](Bold|Ital).*)?")


class Program(NamedTuple):
    texts: dict[int, str | None]
    """The character of each glyph number."""
    numbers: dict[int, int]
    """The glyph number of each one-byte code."""


def text_of(name: str | None, is_dingbats: bool = False) -> str | None:
    """By the Adobe Glyph List."""
    return toUnicode(name or "", is_dingbats) or None


def standard_texts(name: str, widths: Mapping[int, float]) -> dict[int, str]:
    """By glyph number, for a font that is not in the file, if its name or widths bear them out."""
    usual = FONT_METRICS["Helvetica"][1]
    known = [at for at, text in _STANDARD.items() if widths.get(at) and text in usual]
    own, theirs = [widths[at] for at in known], [usual[_STANDARD[at]] for at in known]
    can_tell = len(known) >= LEAST_WIDTHS and np.ptp(own) and np.ptp(theirs)
    is_core = _HAS_CYRILLIC.fullmatch(name)
    if not (np.corrcoef(own, theirs)[0, 1] > ALIKE_WIDTHS if can_tell else is_core):
        return {}
    return _STANDARD | _CYRILLIC if is_core else _STANDARD


def read_program(data: bytes) -> Program:
    """A font of another kind, or too damaged to ask, says nothing."""
    try:
        font = TTFont(io.BytesIO(data), lazy=True)
        order, tables = font.getGlyphOrder(), font["cmap"].tables if "cmap" in font else []
        cmaps = [(table.isUnicode() and not table.isSymbol(), table.cmap) for table in tables]
    except Exception:  # fontTools raises whatever a damaged table leads it to
        return Program({}, {})
    texts = {number: meaningful(text_of(name)) for number, name in enumerate(order)}
    numbers, number_of = dict[int, int](), {name: number for number, name in enumerate(order)}
    for is_unicode, cmap in cmaps:
        pairs = [(code, number_of[name]) for code, name in cmap.items() if name in number_of]
        if is_unicode:
            # Of several characters that share a glyph, the first is the plain one.
            texts |= {n: chr(c) for c, n in sorted(pairs, reverse=True) if meaningful(chr(c))}
        else:
            numbers |= {code % 256: number for code, number in pairs}
    return Program(texts, numbers)
