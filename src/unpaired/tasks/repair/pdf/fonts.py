"""A PDF font: how its strings divide into codes, how wide those are, and what they extract as."""

import re
import struct
from collections.abc import Sequence
from functools import cached_property
from statistics import median
from typing import Any

from fontTools.encodings.StandardEncoding import StandardEncoding

from unpaired.tasks.repair.coded import Code, meaningful
from unpaired.tasks.repair.pdf.programs import Program, read_program, text_of
from unpaired.tasks.repair.pdf.syntax import read_cmap

_CODECS = {"/WinAnsiEncoding": "cp1252", "/MacRomanEncoding": "mac-roman"}
_FILES = ("/FontFile", "/FontFile2", "/FontFile3")
_NUMBERED = re.compile(r"[A-Za-z]{1,5}(\d{1,5})")  # as in g131 or glyph00042


def entry(dictionary: Any, key: str, kind: Any = object, default: Any = None) -> Any:
    """A dictionary's value, resolved, if it has one of this kind."""
    value = dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None
    return value if value is not None and isinstance(value, kind) else default


def items(dictionary: Any, key: str) -> list[Any]:
    return [item.get_object() for item in entry(dictionary, key, list, [])]


def stream(dictionary: Any, key: str) -> bytes:
    value = entry(dictionary, key)
    return bytes(value.get_data()) if hasattr(value, "get_data") else b""


class PdfFont:
    def __init__(self, dictionary: Any) -> None:
        self.dictionary = dictionary
        self.subtype = entry(dictionary, "/Subtype")
        self.is_composite = self.subtype == "/Type0"
        self._base = next(iter(items(dictionary, "/DescendantFonts")), dictionary)
        self._descriptor = entry(self._base, "/FontDescriptor", dict, {})
        name = entry(dictionary, "/BaseFont") or entry(self._descriptor, "/FontName") or "Unnamed"
        self.name = re.sub(r"[^\w+,.-]+", "_", str(name).lstrip("/"))[:80]
        self.is_mirrored = False
        """Whether the pages turn it over, as they do a Type 3 font that is drawn upside down."""
        encoding = stream(dictionary, "/Encoding") if self.is_composite else b""
        self._cids = {code: n for code, n in read_cmap(encoding).items() if isinstance(n, int)}
        one_byte = re.search(rb"begincodespacerange\s*<\w\w>\s*<\w\w>\s*end", encoding)
        self.code_size = 2 if self.is_composite and not one_byte else 1

    @cached_property
    def is_ours(self) -> bool:
        """Whether it may need a map, and can take one without being drawn differently.

        A Chinese, Japanese or Korean collection has a map by its name. A viewer picks the glyphs
        of a composite font that is not embedded by its map.
        """
        ordering = entry(entry(self._base, "/CIDSystemInfo"), "/Ordering")
        is_named = ordering in ("GB1", "CNS1", "Japan1", "Korea1", "KR")
        is_embedded = any(key in self._descriptor for key in _FILES)
        return not self.is_composite or (is_embedded and not is_named)

    def split(self, string: bytes) -> Sequence[int]:
        count = len(string) // 2
        return string if self.code_size == 1 else struct.unpack_from(f">{count}H", string)

    @cached_property
    def widths(self) -> dict[int, float]:
        """By code, as shares of the font's size."""
        if not self.is_composite:
            matrix = items(self.dictionary, "/FontMatrix") if self.subtype == "/Type3" else []
            scale = float(matrix[0]) if matrix else 1e-3
            first = entry(self._base, "/FirstChar", int, 0)
            widths = enumerate(items(self._base, "/Widths"), first)
            return {code: scale * float(width) for code, width in widths}
        found, rest = dict[int, float](), items(self._base, "/W")[::-1]
        while len(rest) > 1 and len(found) < 1 << 16:
            first, second = int(rest.pop()), rest.pop()
            if isinstance(second, list):
                found |= {first + at: float(w.get_object()) / 1e3 for at, w in enumerate(second)}
            elif rest:
                cids = range(first, int(second) + 1)[: 1 << 16]
                found |= dict.fromkeys(cids, float(rest.pop()) / 1e3)
        return {c: found[n] for c, n in self._cids.items() if n in found} if self._cids else found

    @cached_property
    def usual_width(self) -> float:
        default = entry(self._base, "/DW", int | float, 1000)
        return float(default) / 1e3 if self.is_composite else 0.5

    @cached_property
    def em(self) -> float:
        """Its true size for a nominal size of 1. A Type 3 font may be drawn at any."""
        widths = [abs(width) for width in self.widths.values() if width]
        return 1.85 * median(widths) if self.subtype == "/Type3" and widths else 1.0

    @cached_property
    def to_unicode(self) -> dict[int, str]:
        pairs = read_cmap(stream(self.dictionary, "/ToUnicode")).items()
        return {
            code: text.decode("utf-16-be" if text[1:] else "latin-1", "replace")
            for code, text in pairs
            if isinstance(text, bytes)
        }

    def describe(self, code: int) -> Code:
        given = self.to_unicode.get(code)
        given = " " if given and given.isspace() else given
        if self.is_composite:
            number = self._glyph_number(self._cids.get(code, code))
            mapped = chr(code) if entry(self.dictionary, "/ToUnicode", str) else given  # Identity
            own = self._program.texts.get(number)
            return Code(self.name, code, meaningful(mapped), own, number)
        name, glyph = self._names.get(code), self._program.numbers.get(code)
        plain = text_of(name) if name else self._plain(code)
        own = (glyph is not None and self._program.texts.get(glyph)) or plain
        in_name = _NUMBERED.fullmatch(name or "")
        mapped = plain if given is None else meaningful(given)
        return Code(self.name, code, mapped, own, int(in_name[1]) if in_name else code)

    @cached_property
    def _program(self) -> Program:
        return read_program(b"".join(stream(self._descriptor, key) for key in _FILES))

    @cached_property
    def _codec(self) -> str | None:
        encoding = entry(self.dictionary, "/Encoding")
        return _CODECS.get(str(entry(encoding, "/BaseEncoding", default=encoding)))

    @cached_property
    def _names(self) -> dict[int, str]:
        names, code = {} if self._codec else dict(self._program.names), 0
        for item in items(entry(self.dictionary, "/Encoding"), "/Differences"):
            if isinstance(item, str):
                names[code], code = item.lstrip("/"), code + 1
            elif isinstance(item, int):
                code = int(item)
        return names

    def _plain(self, code: int) -> str | None:
        if self._codec:
            return meaningful(bytes([code]).decode(self._codec, "replace"))
        return text_of(StandardEncoding[code])

    def _glyph_number(self, cid: int) -> int:
        table = stream(self._base, "/CIDToGIDMap")
        return int.from_bytes(table[2 * cid : 2 * cid + 2]) if table else cid
