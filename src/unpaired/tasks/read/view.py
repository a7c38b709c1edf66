"""A page reader's HTML report: each group of glyphs, and lines of the scans above their text."""

from collections import defaultdict
from typing import Any

from unpaired.core.alphabet import DOUBT
from unpaired.core.arrays import Array
from unpaired.core.atomic import PathLike
from unpaired.io.scans import Page, pages_of
from unpaired.tasks.read.model import PageReader, Transcription
from unpaired.tasks.read.pages import PageResult
from unpaired.tasks.read.transcripts import Line, box_of
from unpaired.ui.html import picture, write_page

EXAMPLES = 3  # of each group; these three keep the page small, as its pictures are inside it
PAGES = 4
LINES = 8
MARGIN = 3  # pixels around a picture
SURE = 0.9  # a glyph that is less so is marked


class Gallery:
    """Where the examples are. Their pixels are fetched at the end, a page at a time."""

    def __init__(self) -> None:
        self.pages: dict[str, Page] = {}
        self.glyphs: dict[int, list[tuple[str, list[int]]]] = defaultdict(list)
        self.lines: dict[str, list[Line]] = {}

    def add(self, result: PageResult) -> None:
        name, lines = result.page.name, result.transcript.lines
        for glyph in (glyph for line in lines for glyph in line.glyphs):
            if len(self.glyphs[glyph.group]) < EXAMPLES:
                self.glyphs[glyph.group].append((name, glyph.box))
                self.pages[name] = result.page
        if lines and len(self.lines) < PAGES:
            self.lines[name], self.pages[name] = lines[:LINES], result.page


def results(model: PageReader, items: Any, lengths: Any) -> tuple[Gallery, Transcription]:
    gallery, transcription = Gallery(), Transcription(model, pages_of(items))
    for result in transcription:
        gallery.add(result)
    return gallery, transcription


def write(
    path: PathLike, model: PageReader, gallery: Gallery, transcription: Transcription
) -> None:
    examples: dict[int, list[str]] = defaultdict(list)
    lines = defaultdict(list)
    for name, page in gallery.pages.items():
        grey = page.grey()
        for group, places in gallery.glyphs.items():
            examples[group] += [_crop(grey, box) for where, box in places if where == name]
        for line in gallery.lines.get(name, []):
            lines[page.label].append((_crop(grey, box_of(line.glyphs)), line.words))
    font = transcription.font
    counts = font.templates.counts.tolist() if font else []
    groups = [(at, model.mapping_.get(at), n, examples[at]) for at, n in enumerate(counts)]
    write_page(
        path,
        "tasks/read/view.html",
        transcription.report,
        measure="fit",
        language=font.language.name if font else "",
        named=[group for group in groups if group[1] is not None and group[3]],
        nameless=[group for group in groups if group[1] is None and group[3]],
        lines=lines,
        sure=SURE,
        doubt=DOUBT,
    )


def _crop(grey: Array, box: list[int]) -> str:
    left, top = (max(side - MARGIN, 0) for side in box[:2])
    return picture(grey[top : box[3] + MARGIN, left : box[2] + MARGIN])
