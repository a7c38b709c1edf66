"""What was read on a page, as plain text and as hOCR."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple
from xml.etree import ElementTree

from unpaired.core.alphabet import DOUBT

_META = {"ocr-system": "unpaired", "ocr-capabilities": "ocr_page ocr_line ocrx_word"}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")

Point = tuple[int, int]


class Glyph(NamedTuple):
    text: str
    group: int
    box: list[int]
    """Left, top, right and bottom, in the scan's pixels."""
    confidence: float


class Line(NamedTuple):
    words: list[list[Glyph]]
    is_joined: bool
    """Whether it ends in a hyphen that only breaks a word."""
    block: int = 0
    """The number of its column or other block of text, in reading order."""
    outline: Sequence[Point] = ()
    """A polygon round it, where that is closer than its box."""
    baseline: Sequence[Point] = ()
    name: str = ""
    """Its id, where PAGE or ALTO XML marked it."""

    @property
    def confidence(self) -> float:
        """The share of its characters that are expected to be right."""
        return fmean(glyph.confidence for glyph in self.glyphs)

    @property
    def glyphs(self) -> list[Glyph]:
        return [glyph for word in self.words for glyph in word]


class Transcript(NamedTuple):
    name: str
    size: tuple[int, int]
    lines: list[Line]
    turn: int = 0
    """Degrees clockwise that would set the scan upright: 0, 90, 180 or 270."""

    @property
    def text(self) -> str:
        """Line for line, but a word that a hyphen broke is whole, on the line where it starts."""
        rows: list[list[str]] = []
        broken = None
        for line in self.lines:
            words = list(map(spelled, line.words))
            if broken is not None:
                rows[-1][-1] = broken + words.pop(0)
            rows += [words] if words else []
            last, goes_on = rows[-1][-1], re.search(r"[^\W\d]-$", rows[-1][-1])
            broken = (last[:-1] if line.is_joined else last) if goes_on else None
        return "".join(" ".join(words) + "\n" for words in rows)

    def hocr(self, image: str) -> str:
        """hOCR 1.2, with a box and a confidence for each word and each of its glyphs."""
        root = ElementTree.Element("html", xmlns="http://www.w3.org/1999/xhtml")
        head = ElementTree.SubElement(root, "head")
        ElementTree.SubElement(head, "title").text = self.name
        ElementTree.SubElement(head, "meta", charset="utf-8")
        for name, content in _META.items():
            ElementTree.SubElement(head, "meta", name=name, content=content)

        def add(parent: ElementTree.Element, kind: str, title: str) -> ElementTree.Element:
            tag = "div" if kind == "ocr_page" else "span"
            element = ElementTree.SubElement(parent, tag, {"class": kind}, title=title)
            element.tail = " "
            return element

        title = 'image "{}"; bbox 0 0 {} {}'.format(re.sub('[";]', "_", image), *self.size)
        page = add(ElementTree.SubElement(root, "body"), "ocr_page", title)
        page.text = " "  # or a browser would take an empty page's tag as left open
        for line in self.lines:
            row = add(page, "ocr_line", f"bbox {_numbers(box_of(line.glyphs))}")
            for word in line.words:
                sure = [round(100 * glyph.confidence) for glyph in word]
                boxes = _numbers([side for glyph in word for side in glyph.box])
                title = f"bbox {_numbers(box_of(word))}; x_wconf {min(sure)}; x_bboxes {boxes}"
                add(row, "ocrx_word", f"{title}; x_confs {_numbers(sure)}").text = spelled(word)
        document = _NOT_XML.sub(DOUBT, ElementTree.tostring(root, "unicode"))
        document = document.replace('<span class="ocr_line"', '\n<span class="ocr_line"')
        return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE html>\n{document}\n'


def spelled(glyphs: list[Glyph]) -> str:
    return "".join(glyph.text for glyph in glyphs)


def box_of(glyphs: list[Glyph]) -> list[int]:
    left, top, right, bottom = zip(*(glyph.box for glyph in glyphs), strict=True)
    return [min(left), min(top), max(right), max(bottom)]


def _numbers(values: list[int]) -> str:
    return " ".join(map(str, values))


def confidence_of(word: list[Glyph]) -> float:
    """The chance that the whole word is right."""
    return min(glyph.confidence for glyph in word)
