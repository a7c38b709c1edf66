"""hOCR 1.2, with a box and a confidence for each line, word and glyph."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from unpaired.io.scans import Page
from unpaired.tasks.read.formats import markup
from unpaired.tasks.read.formats.geometry import extent, placed
from unpaired.tasks.read.formats.markup import add
from unpaired.tasks.read.transcripts import Line, Transcript, box_of, confidence_of, spelled

_TAGS = {
    "ocr_page": "div",
    "ocr_carea": "div",
    "ocr_par": "p",
    "ocr_line": "span",
    "ocrx_word": "span",
}
_META = {"ocr-system": markup.SOFTWARE, "ocr-capabilities": " ".join(_TAGS)}


def write(transcript: Transcript, page: Page) -> bytes:
    root = Element("html", xmlns="http://www.w3.org/1999/xhtml")
    head = add(root, "head")
    add(head, "title", transcript.name)
    add(head, "meta", charset="utf-8")
    for name, content in _META.items():
        add(head, "meta", name=name, content=content)
    image = re.sub('[";]', "_", markup.image_name(page))  # these would end the property
    title = f'image "{image}"; bbox 0 0 {_numbers(transcript.size)}'
    sheet = _part(add(root, "body"), "ocr_page", title)
    sheet.text = "\n"  # or a browser would take an empty page's tag as left open
    for block in markup.blocks_of(placed(transcript), markup.Ids()):
        title = f"bbox {_numbers(extent(block.lines))}"
        # Many readers look for lines only in a paragraph.
        paragraph = _part(_part(sheet, "ocr_carea", title, block.id), "ocr_par", title)
        for line in block.lines:
            _line(paragraph, line, transcript.turn)
    return markup.serialised(root, f"{markup.DECLARATION}<!DOCTYPE html>\n")


def _line(paragraph: Element, line: Line, turn: int) -> None:
    title = f"bbox {_numbers(extent([line]))}"
    title += f"; x_wconf {_percent(line.confidence)}" if line.words else ""
    title += f"; textangle {turn}" if turn else ""
    row = _part(paragraph, "ocr_line", title, line.name)
    row.text = None if line.words else " "  # as for an empty page
    for word in line.words:
        properties = [
            f"bbox {_numbers(box_of(word))}",
            f"x_wconf {_percent(confidence_of(word))}",
            f"x_bboxes {_numbers(side for glyph in word for side in glyph.box)}",
            f"x_confs {_numbers(_percent(glyph.confidence) for glyph in word)}",
        ]
        _part(row, "ocrx_word", "; ".join(properties)).text = spelled(word)


def _part(parent: Element, kind: str, title: str, name: str | None = None) -> Element:
    part = add(parent, _TAGS[kind], None, **{"class": kind}, title=title, id=name)
    part.tail = " " if kind == "ocrx_word" else "\n"  # unindented, as readers take a line's text
    return part


def _numbers(values: Iterable[int]) -> str:
    return " ".join(map(str, values))


def _percent(share: float) -> int:
    return round(100 * share)
