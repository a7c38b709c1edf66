"""What became of a page, and the work on many."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from unpaired.core.estimator import Contents
from unpaired.core.parallel import CLUSTER, spread
from unpaired.core.report import Finding, Report, grade, listed
from unpaired.io.scans import Page
from unpaired.priors.language import Language
from unpaired.tasks.read.transcripts import Transcript

NO_TEXT = Finding("not_identified", "No text was found that could be read. Give a page of writing.")
_GOLDEN = 0.6180339887  # its multiples, less their whole parts, are evenly spread at any length


class PageResult(NamedTuple):
    page: Page
    transcript: Transcript
    fault: str = ""
    """Why the page could not be decoded."""
    fit: float = 0.0
    """About 1 for prose, and 0 or less for letters in no order."""
    glyphs: int = 0
    doubts: float = 0
    """How many of those are marked as uncertain, or are expected to be wrong."""
    has_text: bool = False
    is_foreign: bool = False
    """Whether it has writing that the reader cannot read."""
    has_columns: bool = False
    """That were read straight across."""


class Reader(Protocol):
    """What either method learns."""

    @property
    def language(self) -> Language: ...

    @property
    def mapping(self) -> dict[int, str]: ...

    def running_on(self, device: str) -> AbstractContextManager[None]: ...

    def read(self, page: Page, is_line: bool) -> PageResult: ...

    def judge(self, pages: list[PageResult]) -> Report: ...

    def contents(self) -> Contents: ...


Done = TypeVar("Done", bound=Any)


def over_pages(work: Callable[[Page], Done], pages: Sequence[Page], jobs: int) -> Iterator[Done]:
    """``spread``, for a cluster whose workers have none of our files. ``work`` gives a named tuple
    with the ``page``."""

    def pageless(page: Page) -> Any:
        return work(page)._replace(page=page._replace(source=None))

    sent = map(Page.decoded, pages) if CLUSTER.get() else pages
    for page, done in zip(pages, spread(pageless, sent, jobs), strict=True):
        yield done._replace(page=page)


def spread_out(count: int) -> list[int]:
    """An order of so many pages in which the first few, however many, are from all over."""
    return np.argsort(np.arange(count) * _GOLDEN % 1).tolist()  # type: ignore[no-any-return]


def skipped(pages: list[PageResult]) -> Iterator[Finding]:
    yield from (Finding("partial", f"{p.page.label}: {p.fault}.") for p in pages if p.fault)
    if foreign := [p.page.label for p in pages if p.is_foreign]:
        allows = grade(False, any(p.has_text and not p.is_foreign for p in pages))
        text = "Not read, being in another language or typeface, turned, or not print"
        yield Finding(allows, f"{text}: {listed(foreign, None)}.")
    if columns := [p.page.label for p in pages if p.has_columns and p.has_text]:
        text = f"In columns, which were read straight across: {listed(columns)}."
        yield Finding("partial", f"{text} Use --method network, or crop each.")
    if empty := [p.page.label for p in pages if not (p.fault or p.has_text or p.is_foreign)]:
        yield Finding("identified", f"Skipped, with no text: {listed(empty, None)}.")
