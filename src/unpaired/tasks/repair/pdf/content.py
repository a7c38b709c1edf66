"""The codes that a PDF's pages show, in the order drawn, with the gaps and line ends between."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import playa
from playa.content import GraphicState, TextObject, XObjectObject
from playa.font import Font
from playa.page import TEXT_OPERATORS, Page
from playa.pdftypes import KWD, ContentStream, resolve1
from playa.utils import decode_text

from unpaired.core import limits
from unpaired.core.errors import InputError, within_limit
from unpaired.tasks.repair.coded import Span
from unpaired.tasks.repair.pdf.fonts import NUMBER, PdfFont
from unpaired.tasks.repair.pdf.objects import Unpacked, entry, name_in

SPACE = 0.15  # ems along the line: more than kerning, less than a tight space
LETTER_SPACE = 0.225  # ems of character spacing, which headings use for emphasis
NEW_LINE = 0.6  # ems across the line: more than a superscript's rise
OVERLAP = 1.0  # ems back along it: more than an accent goes
CARRIAGE_RETURN = 4.0  # and more than a table's cells overlap
PASSWORD = 1 << 13  # among a field's flags
MOST_ERRORS = 1000  # operators of one stream that are skipped, before the rest of it is


class Document(playa.Document):
    """playa's, which also keeps the dictionary that each font came from."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data, space="default")
        self._by_number: dict[int, PdfFont] = {}
        self.pdf_fonts: dict[Font, PdfFont] = {}
        self._undefined, self.unreadable = PdfFont({}, self), PdfFont({}, self)
        self.refusal: InputError | None = None
        """playa would swallow it, and go on with a blank font."""

    def get_font(self, objid: int = 0, spec: dict[str, Any] | None = None) -> Font:
        found = spec or self.get(objid)  # a graphics state gives only the object's number
        font = self._undefined
        if isinstance(found, dict) and isinstance(number := found.get(NUMBER), int):
            if number not in self._by_number:
                self._by_number[number] = self._opened(found)
            font = self._by_number[number]
        self.pdf_fonts[font.metrics] = font
        return font.metrics

    def _opened(self, spec: dict[str, Any]) -> PdfFont:
        try:
            return PdfFont(spec, self)
        except InputError as error:
            self.refusal = error
        except Exception:  # playa raises whatever a damaged font leads it to
            pass
        return self.unreadable


@dataclass
class Shown:
    document: Document
    keys: list[tuple[PdfFont, int]] = field(default_factory=list)
    separators: list[str] = field(default_factory=lambda: [""])
    """Before the first key, and after each."""
    spans: list[Span] = field(default_factory=list)
    damaged: set[int] = field(default_factory=set)
    """The pages, counting from 1, of which some part could not be read."""
    _unpacked: Unpacked = field(default_factory=Unpacked)
    _forms: set[int | None] = field(default_factory=set)
    """Those already drawn on this page, whose text is not wanted twice."""
    _pen: tuple[float, float] | None = None
    _gap: float = 0
    """Ems by which the pen is past the last glyph."""
    _replaced: Any = None
    """The marked content whose ActualText the last span is."""

    def add_page(self, page: Page) -> None:
        self._forms.clear()
        try:
            for stream in page.streams:
                self._count(page, stream)
            self._run(page, page, 0)
            for note in entry(page.attrs, "Annots", list, []):
                self._add_annotation(page, resolve1(note))
        except (InputError, MemoryError):
            raise
        except Exception:  # which costs the other pages nothing
            self.damaged.add(page.page_idx + 1)
        self._end_line()
        self.separators[-1] += "\f"

    def _add_annotation(self, page: Page, note: Any) -> None:
        """Such as a stamp, or a field that was filled in."""
        appearances = entry(note, "AP", dict, {})
        states = entry(appearances, "N", dict) or {"": appearances.get("N")}
        for state in states:
            if form := entry(states, state, ContentStream):
                self._end_line()
                start = len(self.keys)
                drawn = XObjectObject.from_stream(form, page, state, GraphicState(), page.ctm, ())
                self._add_form(page, drawn, 1)
                if state not in ("", name_in(note, "AS")):  # it needs a map, but is not on show
                    self.spans.append(Span(start, len(self.keys), ""))
        if "N" not in appearances and (value := _value_of(note)):
            self._end_line()
            self.separators[-1] += "\n".join(value.splitlines()) + "\n"

    def _count(self, page: Page, stream: ContentStream) -> None:
        if not self._unpacked.add(stream):
            self.damaged.add(page.page_idx + 1)

    def _end_line(self) -> None:
        if self._pen:
            self.separators[-1], self._pen = "\n", None

    def _add_form(self, page: Page, form: XObjectObject, depth: int) -> None:
        within_limit(depth, limits.PDF_NESTING, "its forms nest", "print it to a new PDF")
        if form.stream.objid not in self._forms:
            self._forms.add(form.stream.objid)
            self._count(page, form.stream)
            self._run(page, form, depth)

    def _run(self, page: Page, content: Page | XObjectObject, depth: int) -> None:
        errors = 0
        for found in _objects_in(content):
            if isinstance(found, XObjectObject):
                self._add_form(page, found, depth + 1)
            elif isinstance(found, TextObject) and found.gstate.font:
                self._show(found)
                if found.font is self.document.unreadable.metrics:
                    self.damaged.add(page.page_idx + 1)
            elif (errors := errors + 1) > MOST_ERRORS:
                self.damaged.add(page.page_idx + 1)
                break
        if self.document.refusal:
            raise self.document.refusal

    def _show(self, text: TextObject) -> None:
        font, state, start = self.document.pdf_fonts[text.font], text.gstate, len(self.keys)
        a, b, c, d, x, y = text.matrix
        font.is_mirrored |= a * d < b * c
        along_x, along_y, forward = (-c, -d, 1) if text.font.vertical else (a, b, -1)
        scale = (along_x**2 + along_y**2) * font.em
        gap, is_new_line = 0.0, False
        if self._pen and scale:
            right, up = x - self._pen[0], y - self._pen[1]
            gap = self._gap + (right * along_x + up * along_y) / scale
            height = abs(a * d - b * c) * font.em
            is_new_line = abs(up * along_x - right * along_y) > NEW_LINE * height
        spacing = state.charspace / (state.fontsize * font.em or 1)
        for part in text.args:
            if not isinstance(part, bytes):
                gap += forward * part / 1000 / font.em
            elif codes := font.split(part):
                if self._pen:
                    is_new_line |= gap < -CARRIAGE_RETURN
                    is_apart = not -OVERLAP < gap <= SPACE
                    self.separators[-1] = "\n" if is_new_line else " " * is_apart
                self.keys += [(font, code) for code in codes]
                self.separators += [" " * (spacing > LETTER_SPACE)] * len(codes)
                self._pen, gap, is_new_line = (x, y), spacing, False
        if len(self.keys) > start:
            self._pen, self._gap = (x + text.displacement[0], y + text.displacement[1]), gap
            self._replace(text, start)

    def _replace(self, text: TextObject, start: int) -> None:
        """Note the ActualText that readers give in place of these glyphs, if there is any."""
        for marked in text.mcstack:
            if (actual := entry(marked.props, "ActualText", bytes)) is not None:
                start = self.spans.pop().start if marked is self._replaced else start
                self.spans.append(Span(start, len(self.keys), decode_text(actual)))
                self._replaced = marked
                return


def _value_of(note: Any) -> str:
    """What a viewer shows for a note or a field that has no appearance of its own."""
    key = {"FreeText": "Contents", "Widget": "V"}.get(name_in(note, "Subtype"), "")
    return "" if entry(note, "Ff", int, 0) & PASSWORD else decode_text(entry(note, key, bytes, b""))


def _objects_in(content: Page | XObjectObject) -> Iterator[Any]:
    """Its text and forms, and ``None`` for each faulty operator, which viewers skip too."""
    interpreter: Any = content.interp({TextObject, XObjectObject}, TEXT_OPERATORS)

    def show_on_next_line(word_spacing: Any, spacing: Any, string: Any) -> Any:
        interpreter.do_T_a()
        return interpreter.do__w(word_spacing, spacing, string)

    interpreter._dispatch[KWD(b'"')] = show_on_next_line, 3  # playa 1.1 stays on the line
    while True:
        try:
            found = next(interpreter)
        except StopIteration:
            return
        except MemoryError:
            raise
        except Exception:
            found = None
        yield found
