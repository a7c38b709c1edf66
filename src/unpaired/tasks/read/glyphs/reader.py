"""The glyph method, from a book's pages to a reader of any page in its typeface."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from unpaired.core import modelfile
from unpaired.core.errors import InputError
from unpaired.core.estimator import Contents
from unpaired.core.parallel import in_order
from unpaired.core.progress import progress_bar
from unpaired.core.report import Report
from unpaired.engines.glyphs.components import Components
from unpaired.io.scans import Page
from unpaired.priors.language import Language
from unpaired.tasks.read.cutting import AT_ONCE, MAX_PAGES, cut
from unpaired.tasks.read.glyphs.font import Font
from unpaired.tasks.read.glyphs.reading import Scan, read, scan
from unpaired.tasks.read.glyphs.sheets import Sheet, sheets_of
from unpaired.tasks.read.glyphs.verdict import judge
from unpaired.tasks.read.pages import PageResult, over_pages, spread_out
from unpaired.tasks.read.strips import Strip
from unpaired.tasks.read.transcripts import Line, Transcript

MIN_GLYPHS = 100  # fewer cannot be solved as a cipher
ENOUGH_GLYPHS = 50_000  # to learn from; trades the time of a fit against the rarest letters


@dataclass(frozen=True, eq=False)
class GlyphReader:
    font: Font
    lead: float
    """Of the first labels over chance."""
    curve: list[float]

    @property
    def language(self) -> Language:
        return self.font.language

    @property
    def mapping(self) -> dict[int, str]:
        return {group: text for group, text in enumerate(self.font.texts) if text is not None}

    def running_on(self, device: str) -> AbstractContextManager[None]:
        return nullcontext()

    def read(self, page: Page, is_line: bool) -> PageResult:
        if not (is_line or page.markup):
            return read(self.font, scan(page, self.font.size))
        _, size, strips, fault, _ = cut(page, is_line)
        if not strips:
            return PageResult(page, Transcript(page.name, size, []), fault)
        result = read(self.font, scan((sheet := Sheet(strips)).page, self.font.size))
        lines = list(filter(None, sheet.by_strip(result.transcript.lines)))
        return result._replace(page=page, transcript=Transcript(page.name, size, lines))

    def read_strips(self, strips: Sequence[Strip], jobs: int) -> list[Line | None]:
        def read_sheet(sheet: Sheet) -> list[Line | None]:
            return sheet.by_strip(self.read(sheet.page, False).transcript.lines)

        return [line for lines in in_order(read_sheet, sheets_of(strips), jobs) for line in lines]

    def judge(self, pages: list[PageResult]) -> Report:
        return judge(pages, self.font, self.lead, self.curve)

    def contents(self) -> Contents:
        return self.font.contents()

    @classmethod
    def from_saved(cls, saved: modelfile.Saved, report: Report) -> Self:
        return cls(Font.from_saved(saved), report.figures.get("lead", 0.0), report.curve)


def learn_glyphs(
    pages: list[Page],
    language: Language,
    known: Mapping[Any, Any],
    rng: np.random.Generator,
    jobs: int,
    progress: bool,
) -> tuple[GlyphReader | None, list[PageResult]]:
    """The reader, if there is print enough, and the pages that it learned from, read."""
    from unpaired.tasks.read.glyphs.training import ROUNDS, learn  # scikit-learn is slow to import

    scans, size = _sample(pages, jobs)
    inked, reader = [page.segments for page in scans if page.segments], None
    if sum(page.is_whole.sum() for page in inked) >= MIN_GLYPHS:
        with (
            threadpool_limits(1, user_api="blas"),
            progress_bar("Learning the glyphs", ROUNDS, progress) as bar,
        ):
            font, lead, curve = learn(inked, size, language, rng, jobs, bar.update)
        reader = GlyphReader(font.knowing(known), lead, curve)
    return reader, list(in_order(partial(read, reader.font if reader else None), scans, jobs))


def _type_size(page: Page) -> float | None:
    try:
        return Components.of(page.grey()).size
    except InputError:
        return None


def _sample(pages: list[Page], jobs: int) -> tuple[list[Scan], float]:
    """Enough pages to learn from, from all over the book, and the size of their type."""
    order = spread_out(len(pages))[:MAX_PAGES]
    batches = [
        [pages[at] for at in order[lo : lo + AT_ONCE]] for lo in range(0, len(order), AT_ONCE)
    ]
    measured = (list(filter(None, in_order(_type_size, batch, jobs))) for batch in batches)
    size = float(np.median(next(filter(None, measured), [0])))
    scans: list[Scan] = []
    for batch in batches:
        scans += over_pages(partial(scan, size=size), batch, jobs)
        glyphs = sum(int(page.segments.is_whole.sum()) for page in scans if page.segments)
        if glyphs >= ENOUGH_GLYPHS:
            break
    return [scans[at] for at in np.argsort(order[: len(scans)])], size
