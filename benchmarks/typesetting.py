"""PDFs of known text, with full control of what their fonts give away."""

import io
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from fontTools.agl import UV2AGL
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.basePen import BasePen
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen, RecordingPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    FloatObject,
    NameObject,
    NumberObject,
    StreamObject,
    TextStringObject,
)

from unpaired.io.cmaps import write_cmap

Line = list[tuple[int, str]]
"""Runs of text, each with its font: 0 regular, 1 bold, 2 italic."""

KINDS = ("cid", "truetype", "cff", "type3")
LIGATURES = {"fi": "ﬁ", "fl": "ﬂ"}
LINES = 48


@dataclass(frozen=True)
class Flaws:
    order: str = "random"
    """Of the codes: ``first use``, ``shifted`` or ``random``."""
    map: str = "removed"
    """Or ``scrambled``, or ``sound``."""
    stripped: bool = True
    """Of the font's own names and tables."""


def typeset(
    lines: list[Line], fonts: list[Path | None], kind: str, flaws: list[Flaws], seed: int = 0
) -> bytes:
    """Each page's text is inside a form. A font of ``None`` has invented glyphs."""
    writer, rng, faces = PdfWriter(), np.random.default_rng(seed), []
    for at, (path, flaw) in enumerate(zip(fonts, flaws, strict=True)):
        text = "".join(run for line in lines for font, run in line if font == at)
        faces.append(_Face(writer, path, text or " ", kind, flaw, rng))
    resources = {"Font": {f"F{at}": face.reference for at, face in enumerate(faces)}}
    for first in range(0, len(lines), LINES):
        shown = (
            " ".join(f"/F{font} 10 Tf <{faces[font].encode(run)}> Tj" for font, run in line)
            for line in lines[first : first + LINES]
        )
        content = "BT 15 TL 40 790 Td " + " T*\n".join(shown) + " ET"
        box = [0, 0, 595, 842]
        form = _stream(writer, content.encode(), Subtype="/Form", BBox=box, Resources=resources)
        page = writer.add_blank_page(*box[2:])
        page.update(
            _pdf({"Resources": {"XObject": {"X": form}}, "Contents": _stream(writer, b"/X Do")})
        )
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


class _Face:
    def __init__(self, writer, path, text, kind, flaws, rng) -> None:
        source = path and TTFont(path)
        has = source.getBestCmap() if source else {}
        self.ligatures = {pair: one for pair, one in LIGATURES.items() if ord(one) in has}
        used = list(dict.fromkeys(self._joined(text)))
        if flaws.order == "shifted":
            plain = {c: ord(c) - 29 for c in used if c.isascii()}
            self.codes = plain | {c: 100 + n for n, c in enumerate(sorted(set(used) - set(plain)))}
        else:
            spread = rng.permutation(254) if flaws.order == "random" else range(254)
            self.codes = {c: int(n) + 1 for c, n in zip(used, spread, strict=False)}
        self.size, self.writer, used = 1 + (kind == "cid"), writer, sorted(used, key=self.codes.get)
        # A simple font with its true glyph names would be sound, unless its map overrules them.
        is_named = not flaws.stripped and (kind in ("cid", "truetype") or flaws.map != "removed")
        self.names = {
            c: UV2AGL.get(ord(c), f"uni{ord(c):04X}") if is_named else f"g{self.codes[c]}"
            for c in used
        }
        self.outlines = {c: _outline(source, c, rng) for c in used}
        self.widths = {self.codes[c]: self.outlines[c][1] for c in used}
        self.name = f"/{path.stem if path else 'Invented'}"
        font = getattr(self, f"_{kind}")(is_named) | {"Type": "/Font"}
        if flaws.map != "removed":
            texts = rng.permutation(used).tolist() if flaws.map == "scrambled" else used
            cmap = write_cmap(dict(zip(map(self.codes.get, used), texts, strict=True)), self.size)
            font["ToUnicode"] = _stream(writer, cmap)
        self.reference = writer._add_object(_pdf(font))

    def encode(self, text: str) -> str:
        return "".join(f"{self.codes[c]:0{2 * self.size}x}" for c in self._joined(text))

    def _joined(self, text: str) -> str:
        return re.sub("f[il]", lambda match: self.ligatures.get(match[0], match[0]), text)

    def _descriptor(self, **program) -> dict:
        numbers = dict.fromkeys(["ItalicAngle", "StemV"], 0) | {"Ascent": 800, "Descent": -200}
        box = [-200, -300, 1300, 1000]
        return (
            {"Type": "/FontDescriptor", "FontName": self.name, "Flags": 4, "FontBBox": box}
            | numbers
            | program
        )

    def _simple(self, subtype: str, named: bool = True) -> dict:
        widths = [self.widths.get(code, 0) for code in range(256)]
        differences = [x for c, name in self.names.items() for x in (self.codes[c], f"/{name}")]
        font = {"Subtype": subtype, "BaseFont": self.name, "FirstChar": 0, "LastChar": 255}
        return (
            font
            | {"Widths": widths}
            | ({"Encoding": {"Differences": differences}} if named else {})
        )

    def _sfnt(self, is_named: bool, by_code: bool):
        builder, glyphs = FontBuilder(1000), {".notdef": TTGlyphPen(None).glyph()}
        for c, name in self.names.items():
            self.outlines[c][0].replay(Cu2QuPen(pen := TTGlyphPen(None), 1))
            glyphs[name] = pen.glyph()
        builder.setupGlyphOrder(list(glyphs))
        builder.setupGlyf(glyphs)
        widths = [0, *self.widths.values()]
        lefts = (getattr(glyph, "xMin", 0) for glyph in glyphs.values())
        builder.setupHorizontalMetrics(
            dict(zip(glyphs, zip(widths, lefts, strict=True), strict=True))
        )
        builder.setupHorizontalHeader()
        if by_code or is_named:
            builder.setupCharacterMap(
                {0xF000 + self.codes[c] if by_code else ord(c): n for c, n in self.names.items()}
            )
        if by_code:
            builder.font["cmap"].tables = builder.font["cmap"].tables[:1]
            builder.font["cmap"].tables[0].platEncID = 0
        builder.setupPost(keepGlyphNames=is_named)
        builder.save(buffer := io.BytesIO())
        return self._descriptor(FontFile2=_stream(self.writer, buffer.getvalue()))

    def _truetype(self, is_named: bool) -> dict:
        return self._simple("/TrueType", False) | {"FontDescriptor": self._sfnt(is_named, True)}

    def _cid(self, is_named: bool) -> dict:
        numbers = np.zeros(256, ">u2")
        numbers[list(self.widths)] = 1 + np.arange(len(self.widths))
        inner = {
            "Type": "/Font",
            "Subtype": "/CIDFontType2",
            "BaseFont": self.name,
            "CIDSystemInfo": {"Registry": "Adobe", "Ordering": "Identity", "Supplement": 0},
            "FontDescriptor": self._sfnt(is_named, False),
            "CIDToGIDMap": _stream(self.writer, numbers.tobytes()),
            "W": [x for code, width in self.widths.items() for x in (code, [width])],
        }
        font = {"Subtype": "/Type0", "BaseFont": self.name, "Encoding": "/Identity-H"}
        return font | {"DescendantFonts": [self.writer._add_object(_pdf(inner))]}

    def _cff(self, is_named: bool) -> dict:
        builder, glyphs = FontBuilder(1000, isTTF=False), {}
        glyphs[".notdef"] = T2CharStringPen(0, None).getCharString()
        for c, name in self.names.items():
            self.outlines[c][0].replay(pen := T2CharStringPen(self.outlines[c][1], None))
            glyphs[name] = pen.getCharString()
        builder.setupGlyphOrder(list(glyphs))
        builder.setupCFF(self.name[1:], {}, glyphs, {})
        program = _stream(
            self.writer, builder.font["CFF "].compile(builder.font), Subtype="/Type1C"
        )
        return self._simple("/Type1") | {"FontDescriptor": self._descriptor(FontFile3=program)}

    def _type3(self, is_named: bool) -> dict:
        procedures = {}
        for c, name in self.names.items():
            self.outlines[c][0].replay(pen := _PathPen())
            content = f"{self.outlines[c][1]} 0 d0 {pen.path}{'f' * bool(pen.path)}"
            procedures[name] = _stream(self.writer, content.encode())
        shape = {"FontMatrix": [1e-3, 0, 0, 1e-3, 0, 0], "FontBBox": [-200, -300, 1300, 1000]}
        return self._simple("/Type3") | shape | {"CharProcs": procedures}


class _PathPen(BasePen):
    path = ""

    def _add(self, operator: str, *points) -> None:
        self.path += "".join(f"{x:.0f} {y:.0f} " for x, y in points) + f"{operator} "

    def _moveTo(self, point) -> None:
        self._add("m", point)

    def _lineTo(self, point) -> None:
        self._add("l", point)

    def _curveToOne(self, *points) -> None:
        self._add("c", *points)


def _outline(font: TTFont | None, character: str, rng) -> tuple[RecordingPen, int]:
    """On a square of 1,000, with its width."""
    outline = RecordingPen()
    if font is None:
        if character != " ":
            first, *rest = map(tuple, rng.integers(0, [500, 700], (8, 2)).tolist())
            outline.value = [
                ("moveTo", [first]),
                *(("lineTo", [p]) for p in rest),
                ("closePath", []),
            ]
        return outline, 520
    glyphs, scale = font.getGlyphSet(), 1000 / font["head"].unitsPerEm
    glyph = glyphs[font.getBestCmap().get(ord(character), ".notdef")]
    glyph.draw(flat := DecomposingRecordingPen(glyphs))
    flat.replay(TransformPen(outline, (scale, 0, 0, scale, 0, 0)))
    return outline, round(glyph.width * scale)


def _pdf(value):
    """Plain Python as pypdf's objects. A string that starts with a slash is a name."""
    if type(value) is dict:
        return DictionaryObject({NameObject(f"/{key}"): _pdf(item) for key, item in value.items()})
    if isinstance(value, str):
        return (NameObject if value.startswith("/") else TextStringObject)(value)
    kinds = {
        list: lambda items: ArrayObject(map(_pdf, items)),
        int: NumberObject,
        float: FloatObject,
    }
    return kinds.get(type(value), lambda same: same)(value)


def _stream(writer: PdfWriter, data: bytes, **entries):
    (stream := StreamObject()).set_data(data)
    stream.update(_pdf(entries))
    return writer._add_object(stream.flate_encode())
