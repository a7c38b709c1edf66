"""The codes that a PDF's pages show, in the order drawn, with the gaps and line ends between."""

import math
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from unpaired.core import limits
from unpaired.core.errors import naming, within_limit
from unpaired.tasks.repair.pdf.fonts import PdfFont, entry, items
from unpaired.tasks.repair.pdf.syntax import operations

SPACE = 0.15  # ems along the line: more than kerning, less than a tight space
NEW_LINE = 0.6  # ems across it: more than a superscript's rise

Matrix = tuple[float, float, float, float, float, float]
_IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
_SETTINGS = {b"Tc": "spacing", b"Tw": "word_spacing", b"Tz": "stretch", b"TL": "leading"}


@dataclass(slots=True)
class _State:
    """What ``q`` saves."""

    matrix: Matrix = _IDENTITY
    font: PdfFont | None = None
    size: float = 0
    spacing: float = 0
    word_spacing: float = 0
    stretch: float = 100
    leading: float = 0


@dataclass
class Shown:
    keys: list[tuple[PdfFont, int]] = field(default_factory=list)
    separators: list[str] = field(default_factory=list)
    """After each."""
    damaged: set[int] = field(default_factory=set)
    """The pages, counting from 1, whose compressed data is not whole."""
    _page: int = 0
    _fonts: dict[int, PdfFont] = field(default_factory=dict)
    _pen: tuple[float, float] = (0, 0)
    _bytes: int = 0

    def add_page(self, page: Any) -> None:
        self._page += 1
        parts = items(page, "/Contents") or [entry(page, "/Contents")]
        content = b"\n".join(self._content(part) for part in parts)
        self._run(content, entry(page, "/Resources"), _State(), set(), 0)
        for note in items(page, "/Annots"):  # such as a stamp, or a field that was filled in
            form = entry(entry(note, "/AP"), "/N")
            self._pen = -1e6, -1e6  # so that it starts a line
            self._run(self._content(form), entry(form, "/Resources"), _State(), set(), 1)
        if self.separators:
            last = self.separators[-1]
            self.separators[-1] = last + "\f" if "\f" in last else "\n\f"

    def _content(self, part: Any) -> bytes:
        data = bytes(part.get_data()) if hasattr(part, "get_data") else b""
        self._bytes += len(data)
        with naming("the pages' content, unpacked"):
            limits.check_bytes(self._bytes, limits.PDF_CONTENT_BYTES, "split the file")
        if data and entry(part, "/Filter") == "/FlateDecode":
            try:  # pypdf gives what it can of a damaged stream, and says nothing
                zlib.decompressobj().decompress(part._data, len(data) + 1)
            except zlib.error:
                self.damaged.add(self._page)
        return data

    def _run(
        self, content: bytes, resources: Any, state: _State, forms: set[int], depth: int
    ) -> None:
        """``forms`` are those already drawn on this page, whose text is not wanted twice."""
        within_limit(depth, limits.PDF_NESTING, "its forms nest", "print it to a new PDF")
        saved: list[_State] = []
        line, along = _IDENTITY, 0.0
        for operator, operands in operations(content):
            match operator, operands:
                case b"Td" | b"TD", [float(x), float(y)]:
                    line, along = _moved(line, x, y), 0.0
                    state.leading = -y if operator == b"TD" else state.leading
                case b"Tj", [bytes(string)]:
                    along = self._show(string, state, line, along)
                case b"TJ", [list(parts)]:
                    for part in parts:
                        if isinstance(part, bytes):
                            along = self._show(part, state, line, along)
                        elif isinstance(part, float):
                            along -= part * state.size * state.stretch / 1e5
                case b"T*" | b"'" | b'"', _:
                    line, along = _moved(line, 0, -state.leading), 0.0
                    if operands and isinstance(operands[-1], bytes):
                        along = self._show(operands[-1], state, line, along)
                case b"Tm" | b"cm", [float(a), float(b), float(c), float(d), float(e), float(f)]:
                    if operator == b"Tm":
                        line, along = (a, b, c, d, e, f), 0.0
                    else:
                        state.matrix = _product((a, b, c, d, e, f), state.matrix)
                case b"BT", _:
                    line, along = _IDENTITY, 0.0
                case b"Tf", [str(name), float(size)]:
                    state.font, state.size = self._font(resources, name), size
                case b"Tc" | b"Tw" | b"Tz" | b"TL", [float(value)]:
                    setattr(state, _SETTINGS[operator], value)
                case b"q", _ if len(saved) < 1000:
                    saved.append(replace(state))
                case b"Q", _ if saved:
                    state = saved.pop()
                case b"Do", [str(name)]:
                    form = entry(entry(resources, "/XObject"), name)
                    if entry(form, "/Subtype") == "/Form" and id(form) not in forms:
                        forms.add(id(form))
                        a, b, c, d, e, f = map(float, items(form, "/Matrix") or _IDENTITY)
                        inner = replace(state, matrix=_product((a, b, c, d, e, f), state.matrix))
                        own = entry(form, "/Resources", dict, resources)
                        self._run(self._content(form), own, inner, forms, depth + 1)

    def _font(self, resources: Any, name: str) -> PdfFont | None:
        dictionary = entry(entry(resources, "/Font"), name, dict)
        if dictionary is not None and id(dictionary) not in self._fonts:
            self._fonts[id(dictionary)] = PdfFont(dictionary)
        return self._fonts.get(id(dictionary))

    def _show(self, string: bytes, state: _State, line: Matrix, along: float) -> float:
        """Returns how far along the line the string ends."""
        if not (font := state.font) or not (codes := font.split(string)):
            return along
        a, b, c, d, e, f = _product(line, state.matrix)
        font.is_mirrored = a * d < b * c
        em, scale = abs(state.size) * font.em, a * a + b * b
        if self.separators and "\f" not in self.separators[-1] and scale and em:
            x, y = e + a * along - self._pen[0], f + b * along - self._pen[1]
            ahead, across = (x * a + y * b) / scale / em, (y * a - x * b) / scale / em
            is_new_line = math.fabs(across) > NEW_LINE or ahead < -4
            self.separators[-1] = "\n" if is_new_line else " " * (ahead > SPACE)
        self.keys += [(font, code) for code in codes]
        self.separators += [" " * (state.spacing > 1.5 * SPACE * em)] * len(codes)
        width = sum([font.widths.get(code, font.usual_width) for code in codes]) * state.size
        width += state.word_spacing * (font.code_size == 1 and string.count(32))
        width += state.spacing * (len(codes) - 1)
        along += width * state.stretch / 100
        self._pen = e + a * along, f + b * along
        return along + state.spacing * state.stretch / 100


def _moved(matrix: Matrix, x: float, y: float) -> Matrix:
    a, b, c, d, e, f = matrix
    return a, b, c, d, e + x * a + y * c, f + x * b + y * d


def _product(first: Matrix, then: Matrix) -> Matrix:
    (a, b, c, d, e, f), (g, h, i, j, k, m) = first, then
    linear = a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j
    return *linear, e * g + f * i + k, e * h + f * j + m
