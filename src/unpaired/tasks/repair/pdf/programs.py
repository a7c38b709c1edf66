"""What an embedded font says of its own glyphs."""

import io
import re
from typing import Any, NamedTuple

from fontTools.agl import toUnicode
from fontTools.cffLib import CFFFontSet
from fontTools.ttLib import TTFont

from unpaired.tasks.repair.coded import meaningful


class Program(NamedTuple):
    names: dict[int, str]
    """The glyph name of each one-byte code, in the font's built-in encoding."""
    texts: dict[int, str | None]
    """The character of each glyph number."""
    numbers: dict[int, int]
    """The glyph number of each one-byte code."""


def text_of(name: str | None) -> str | None:
    return meaningful(toUnicode(name)) if name else None


def read_program(data: bytes) -> Program:
    """A font that is too damaged to ask says nothing, and may still be drawn."""
    try:
        if data[:2] in (b"%!", b"\x80\x01"):
            pairs = re.findall(rb"dup\s+(\d{1,3})\s*/(\S+)\s+put", data.partition(b"eexec")[0])
            return Program({int(code): name.decode("latin-1") for code, name in pairs}, {}, {})
        if data[:1] == b"\x01":
            (fonts := CFFFontSet()).decompile(io.BytesIO(data), None)
            encoding = getattr(fonts[0], "Encoding", None)
            names = dict(enumerate(encoding)) if isinstance(encoding, list) else {}
            return Program(names, dict(enumerate(map(text_of, fonts[0].charset))), {})
        return _true_type(TTFont(io.BytesIO(data), lazy=True))
    except Exception:  # fontTools raises whatever a damaged table leads it to
        return Program({}, {}, {})


def _true_type(font: Any) -> Program:
    order = font.getGlyphOrder()
    texts, numbers = dict(enumerate(map(text_of, order))), dict[int, int]()
    number_of = {name: number for number, name in enumerate(order)}
    for table in font["cmap"].tables if "cmap" in font else []:
        pairs = [(code, number_of[name]) for code, name in table.cmap.items() if name in number_of]
        if table.isUnicode() and not table.isSymbol():
            # Of several characters that share a glyph, the first is the plain one.
            texts |= {n: chr(c) for c, n in sorted(pairs, reverse=True) if meaningful(chr(c))}
        else:
            numbers |= {code % 256: number for code, number in pairs}
    return Program({}, texts, numbers)
