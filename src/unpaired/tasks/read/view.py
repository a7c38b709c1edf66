"""A page reader's HTML report: lines of the scans above their text, and any groups of glyphs."""

import heapq
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from unpaired.core.alphabet import DOUBT
from unpaired.core.arrays import Array
from unpaired.core.atomic import PathLike
from unpaired.io.scans import Page, pages_of
from unpaired.tasks.read.glyphs.reader import GlyphReader
from unpaired.tasks.read.model import PageReader, Transcription
from unpaired.tasks.read.pages import PageResult
from unpaired.tasks.read.transcripts import Line, box_of
from unpaired.ui.html import picture, write_page

# These keep the file small, as its pictures are inside it.
EXAMPLES = 3  # of each group, from the first pages
EXAMPLE_PAGES = 4
LINES = 1000
ROWS = 56
SHADES = 16
MARGIN = 3  # pixels around a picture
SURE = 0.9  # a glyph that is less so is marked


class Place(NamedTuple):
    confidence: float
    page: str
    number: int
    line: Line


class Gallery:
    """Where the examples are. Their pixels are fetched at the end, a page at a time."""

    def __init__(self) -> None:
        self.pages: dict[str, tuple[Page, int]] = {}
        self.glyphs: dict[int, list[tuple[str, list[int]]]] = defaultdict(list)
        self.lines: list[Place] = []
        self.count = 0

    def add(self, result: PageResult) -> None:
        name, lines = result.page.name, result.transcript.lines
        self.pages[name] = result.page, result.transcript.turn
        for glyph in (glyph for line in lines for glyph in line.glyphs):
            if (
                len(places := self.glyphs[glyph.group])
                < (EXAMPLES, 1)[len(self.pages) > EXAMPLE_PAGES]
            ):
                places.append((name, glyph.box))
        new = [
            Place(line.confidence, name, at, line) for at, line in enumerate(lines, 1) if line.words
        ]
        self.lines, self.count = heapq.nsmallest(LINES, self.lines + new), self.count + len(new)


def results(model: PageReader, items: Any, lengths: Any) -> tuple[Gallery, Transcription]:
    gallery, transcription = Gallery(), Transcription(model, pages_of(items))
    for result in transcription:
        gallery.add(result)
    return gallery, transcription


def write(
    path: PathLike, model: PageReader, gallery: Gallery, transcription: Transcription
) -> None:
    reader = transcription.reader
    counts = reader.font.templates.counts.tolist() if isinstance(reader, GlyphReader) else []
    boxes = [(at, *place) for at in range(len(counts)) for place in gallery.glyphs[at]]
    boxes += [
        (-1 - at, each.page, box_of(each.line.glyphs)) for at, each in enumerate(gallery.lines)
    ]
    pictures = _pictures(gallery, boxes)
    groups = [(at, model.mapping_.get(at), n, pictures[at]) for at, n in enumerate(counts)]
    write_page(
        path,
        "tasks/read/view.html",
        transcription.report,
        measure="fit" if counts else "nats a line",
        language=reader.language.name if reader else "",
        named=[group for group in groups if group[1] is not None and group[3]],
        nameless=[group for group in groups if group[1] is None and group[3]],
        lines=[(place, pictures[-1 - at][0]) for at, place in enumerate(gallery.lines)],
        count=gallery.count,
        sure=SURE,
        doubt=DOUBT,
    )


def _pictures(gallery: Gallery, boxes: list[tuple[int, str, list[int]]]) -> dict[int, list[str]]:
    """Of each key's boxes on their pages."""
    wanted, pictures = defaultdict(list), defaultdict(list)
    for key, name, box in boxes:
        wanted[name].append((key, box))
    for name, places in wanted.items():
        page, turn = gallery.pages[name]
        grey = page.grey()
        for key, box in places:
            pictures[key].append(_crop(grey, box, turn))
    return pictures


def _crop(grey: Array, box: list[int], turn: int) -> str:
    left, top = np.clip(np.subtract(box[:2], MARGIN), 0, np.subtract(grey.shape[::-1], 1))
    part = grey[top : max(box[3], top) + MARGIN, left : max(box[2], left) + MARGIN]
    image = Image.fromarray(np.rot90(part, -turn // 90))
    image.thumbnail((image.width, ROWS))
    return picture(np.asarray(image) // (256 // SHADES) * (255 // (SHADES - 1)))
