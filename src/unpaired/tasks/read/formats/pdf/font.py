"""A font for invisible text: one shape for every character, and a map back to Unicode."""

from collections.abc import Iterable
from functools import cache
from io import BytesIO

from fontTools.fontBuilder import FontBuilder
from fontTools.misc.timeTools import timestampSinceEpoch
from fontTools.pens.ttGlyphPen import TTGlyphPen

from unpaired.io.cmaps import write_cmap
from unpaired.tasks.read.formats.geometry import corners
from unpaired.tasks.read.formats.pdf.objects import Indirect, Stream

EM, ASCENT, ADVANCE = 1000, 800, 500  # the proportions of common type, which extractors assume
_CELL = [0, ASCENT - EM, ADVANCE, ASCENT]
_NAME = "Glyphless"
_SYMBOLIC = 4  # the flag of a font whose characters are not the standard Latin ones


class GlyphlessFont:
    """Characters are numbered afresh, so that two bytes hold even those beyond the BMP."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._characters = dict(enumerate(sorted({" ", *"".join(texts)}), 1))
        self._codes = {character: f"{code:04X}" for code, character in self._characters.items()}

    def encode(self, text: str) -> str:
        """In hexadecimal."""
        return "".join(self._codes[character] for character in text)

    def dictionary(self) -> Indirect:
        descriptor = {
            "/Type": "/FontDescriptor",
            "/FontName": f"/{_NAME}",
            "/Flags": _SYMBOLIC,
            "/FontBBox": _CELL,
            "/Ascent": ASCENT,
            "/Descent": ASCENT - EM,
            "/CapHeight": ASCENT,
            "/ItalicAngle": 0,
            "/StemV": 0,
            "/FontFile2": Stream.deflated(_program(), {"/Length1": len(_program())}),
        }
        descendant = {
            "/Type": "/Font",
            "/Subtype": "/CIDFontType2",
            "/BaseFont": f"/{_NAME}",
            "/CIDSystemInfo": {"/Registry": b"Adobe", "/Ordering": b"Identity", "/Supplement": 0},
            "/CIDToGIDMap": Stream.deflated(b"\0\1" * (len(self._codes) + 1)),
            "/DW": ADVANCE,
            "/FontDescriptor": Indirect(descriptor),
        }
        font = {
            "/Type": "/Font",
            "/Subtype": "/Type0",
            "/BaseFont": f"/{_NAME}",
            "/Encoding": "/Identity-H",
            "/DescendantFonts": [Indirect(descendant)],
            "/ToUnicode": Stream.deflated(write_cmap(self._characters, width=2)),
        }
        return Indirect(font)


@cache
def _program() -> bytes:
    """TrueType. The shape fills its cell, because pdfium highlights a character by its outline."""
    pen, (start, *rest) = TTGlyphPen(None), corners(_CELL)
    pen.moveTo(start)
    for corner in rest:
        pen.lineTo(corner)
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "cell"], pen.glyph())
    builder = FontBuilder(EM)
    builder.updateHead(created=timestampSinceEpoch(0), modified=timestampSinceEpoch(0))
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=ASCENT, descent=ASCENT - EM)
    builder.setupNameTable({"familyName": _NAME, "styleName": "Regular", "psName": _NAME})
    builder.setupPost()
    builder.save(file := BytesIO())
    return file.getvalue()
