"""A PDF font: how its strings divide into codes, and what each of those extracts as."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from statistics import median
from typing import Any

import playa
from playa.cmapdb import CMap, IdentityCMap, get_cmap, get_unicode_map, parse_tounicode
from playa.encodingdb import get_encoding
from playa.font import CIDFont, Font, SimpleFont, Type3Font
from playa.pdftypes import LIT, ContentStream, resolve1

from unpaired.core import limits
from unpaired.core.errors import within_limit
from unpaired.tasks.repair.coded import Code, Traits, meaningful
from unpaired.tasks.repair.pdf.objects import Unpacked, entry, name_in
from unpaired.tasks.repair.pdf.programs import Program, read_program, standard_texts, text_of

NUMBER = "UnpairedNumber"
"""The key under which the working copy numbers each font, to find it again in the original."""

WIDTHS_IN_EM = 1.85  # of the median glyph, in a text face
_FILES = ("FontFile", "FontFile2", "FontFile3")
_COLLECTIONS = ("CNS1", "GB1", "Japan1", "Korea1", "KR")
# The standard has a bullet at each of its unused codes.
_WINDOWS = dict.fromkeys(range(33, 256), "bullet") | get_encoding(LIT("WinAnsiEncoding"))
_NUMBERED = re.compile(r"[A-Za-z]{1,5}(\d{1,5})")  # as in g131 or glyph00042
_USES = re.compile(rb"/([\w-]+)\s+usecmap")
_RANGES = re.compile(rb"begin(?:bf|cid)range(.*?)(?:end|\Z)", re.DOTALL)
_RANGE = re.compile(rb"<([\da-fA-F]+)>\s*<([\da-fA-F]+)>\s*(?:<[^>]*>|\[[^\]]*\]|\d+)")


class _Composite(CIDFont):
    multibyte = True

    def __init__(self, descendant: dict[str, Any], encoding: Any) -> None:
        super().__init__(descendant | {"Encoding": encoding, "ToUnicode": LIT("Identity")})
        if isinstance(self.cmap, CMap) and not _has_codes(self.cmap):  # playa lacks `usecmap`
            used = _USES.search(encoding.buffer) if type(encoding) is ContentStream else None
            self.cmap = get_cmap(used[1].decode() if used else "Identity-H")
        ordering = self.cidcoding.rpartition("-")[2]
        is_named = ordering in _COLLECTIONS
        self.collection = get_unicode_map(f"Adobe-{ordering}", self.vertical) if is_named else None
        """The text of each CID, if it is of a Chinese, Japanese or Korean collection."""

    def pieces(self, string: bytes) -> Iterable[tuple[bytes, int]]:
        """Each code with its CID."""
        is_odd = type(self.cmap) is IdentityCMap and len(string) % 2
        return self.cmap.decode(string[:-1] if is_odd else string)

    def decode(self, data: bytes) -> Iterable[tuple[int, str]]:
        return ((cid, "") for _, cid in self.pieces(data))


class PdfFont:
    def __init__(self, spec: dict[str, Any], document: playa.Document) -> None:
        self._spec = spec
        self.number: int | None = spec.get(NUMBER)
        self._base: Any = resolve1(next(iter(entry(spec, "DescendantFonts", list, [])), spec))
        self._descriptor = entry(self._base, "FontDescriptor", dict, {})
        name = name_in(spec, "BaseFont") or name_in(self._descriptor, "FontName") or "Unnamed"
        self.name = re.sub(r"[^\w+,.-]+", "_", name)[:80]
        files = (entry(self._descriptor, key, ContentStream) for key in _FILES)
        self._files = list(filter(None, files))
        self._check_size()
        self.to_unicode = self._map()
        self.metrics = self._metrics(document)
        self._bytes: dict[int, bytes] = {}
        self.is_mirrored = False
        """Whether a page ever turns it over."""

    def _check_size(self) -> None:
        cmaps = [entry(self._spec, key, ContentStream) for key in ("ToUnicode", "Encoding")]
        unpacked = Unpacked()
        for stream in filter(None, cmaps + self._files):
            unpacked.add(stream)
        spans = [*_spans_in(entry(self._base, "W", list, []), 3)]
        spans += _spans_in(entry(self._base, "W2", list, []), 5)
        for cmap in filter(None, cmaps):
            rows = _RANGE.findall(b"".join(_RANGES.findall(cmap.buffer)))
            spans += [int(last, 16) - int(first, 16) for first, last in rows]
        count, subject = sum(span for span in spans if span > 0), "a font's tables have {:,} codes,"
        within_limit(count, limits.PDF_FONT_CODES, subject, "print it to a new PDF")

    def _map(self) -> dict[int, str]:
        cmap = entry(self._spec, "ToUnicode", ContentStream)
        pairs = parse_tounicode(cmap.buffer).bytes2unicode.items() if cmap else ()
        return {int.from_bytes(code): text for code, text in pairs if text}

    def _metrics(self, document: playa.Document) -> Font:
        """Without its map, which playa would fill out with guesses."""
        spec = {key: value for key, value in self._spec.items() if key != "ToUnicode"}
        if not spec:
            return Font({}, {})
        if name_in(spec, "Subtype") == "Type0":
            return _Composite(self._base, resolve1(spec.get("Encoding")))
        try:
            return playa.Document.get_font(document, 0, spec)
        except Exception:  # a damaged font program, which a viewer may still draw
            return playa.Document.get_font(document, 0, spec | {"FontDescriptor": {}})

    @property
    def is_embedded(self) -> bool:
        """Whether its glyphs are in the file, and so are evidence."""
        return bool(self._files) or isinstance(self.metrics, Type3Font)

    def traits(self, is_writable: bool) -> Traits:
        return Traits(
            is_substituted=not self.is_embedded,
            has_own_scale=isinstance(self.metrics, Type3Font),
            is_composite=isinstance(self.metrics, _Composite),
            takes_map=is_writable and self.number is not None and self.code_size is not None,
        )

    @property
    def code_size(self) -> int | None:
        """In bytes, if all its codes that were shown are of one length."""
        sizes = set(map(len, self._bytes.values())) or {1}
        return sizes.pop() if len(sizes) == 1 else None

    @cached_property
    def em(self) -> float:
        """Its true size for a nominal size of 1. A Type 3 font may be drawn at any."""
        widths = [abs(width) for code in self.metrics.widths if (width := self.metrics.hdisp(code))]
        is_free = isinstance(self.metrics, Type3Font) and widths
        return WIDTHS_IN_EM * median(widths) if is_free else 1.0

    def split(self, string: bytes) -> Sequence[int]:
        if not isinstance(self.metrics, _Composite):
            return string.translate(None, self._undrawn)
        pieces = [piece for piece, _ in self.metrics.pieces(string)]
        codes = list(map(int.from_bytes, pieces))
        self._bytes.update(zip(codes, pieces, strict=True))
        return codes

    @cached_property
    def _undrawn(self) -> bytes:
        """The codes for which a viewer's own font has no glyph."""
        if self.is_embedded:
            return b""
        unnamed = (code for code in range(256) if self._names.get(code, ".notdef") == ".notdef")
        return bytes(code for code in unnamed if code not in self.to_unicode)

    def bytes_of(self, code: int) -> bytes:
        return self._bytes.get(code) or bytes([code])

    def cid_of(self, code: int) -> int:
        return next(iter(self.metrics.decode(self.bytes_of(code))))[0]

    def describe(self, code: int) -> Code:
        given = self.to_unicode.get(code) or self._encoded(code)
        mapped = " " if given and given.isspace() else meaningful(given)
        in_name = _NUMBERED.fullmatch(self._names.get(code, ""))
        # With nothing else to go by, readers take the code for a character's.
        extracted = given or (chr(code) if code < 0xD800 else None)
        place = int(in_name[1]) if in_name else code
        has_width = self.metrics.hdisp(self.cid_of(code)) != 0
        return Code(self.name, code, mapped, extracted, place, has_width)

    def own_text(self, code: int) -> str | None:
        """What the font's tables or glyph names say, whatever its ToUnicode map does."""
        if not isinstance(self.metrics, _Composite):
            glyph = self._program.numbers.get(code, -1)
            return self._program.texts.get(glyph) or meaningful(self._encoded(code))
        if self._files:
            return self._program.texts.get(self._glyph_numbers.get(self.cid_of(code), -1))
        standard = {} if self.metrics.collection else self._standard_texts
        return standard.get(self.cid_of(code)) if standard else meaningful(self._encoded(code))

    def _encoded(self, code: int) -> str | None:
        """By the glyph's name, or its place in a Chinese, Japanese or Korean collection."""
        if not isinstance(self.metrics, _Composite):
            return text_of(self._names.get(code), "Dingbats" in self.name)
        if collection := self.metrics.collection:
            return collection.cid2unichr.get(self.cid_of(code))
        is_identity = "Identity" in name_in(self._spec, "ToUnicode")
        return chr(code) if is_identity and code < 0xD800 else None

    @cached_property
    def _names(self) -> dict[int, str]:
        if isinstance(self.metrics, _Composite):
            return {}
        names = self.metrics.encoding if isinstance(self.metrics, SimpleFont) else {}
        if name_in(self._spec, "Subtype") == "TrueType" and "Encoding" not in self._spec:
            names = {}
        encoding = entry(self._spec, "Encoding", dict)
        base = name_in(encoding, "BaseEncoding") or name_in(self._spec, "Encoding")
        # Readers take a font that states no encoding to be in that of Windows.
        is_unstated = not names and not isinstance(self.metrics, Type3Font)
        return _WINDOWS | names if base == "WinAnsiEncoding" or is_unstated else names

    @cached_property
    def _program(self) -> Program:
        return read_program(self._files[0].buffer if self._files else b"")

    @cached_property
    def _glyph_numbers(self) -> Mapping[int, int]:
        assert isinstance(self.metrics, _Composite)
        return (self.metrics.cid2gid or {}) if self._program.texts else {}

    @cached_property
    def _standard_texts(self) -> dict[int, str]:
        return standard_texts(self.name, self.metrics.widths)


def _has_codes(cmap: CMap) -> bool:
    return bool(cmap.code2cid or getattr(cmap, "code_space", None))


def _spans_in(widths: list[Any], size: int) -> Iterator[int]:
    """The length of each range of glyphs that share their metrics, given as ``size`` numbers."""
    numbers: list[Any] = []
    for item in widths:
        numbers = [*numbers, item] if isinstance(item, int | float) else []
        if len(numbers) == size:
            yield int(numbers[1] - numbers[0])
            numbers = []
