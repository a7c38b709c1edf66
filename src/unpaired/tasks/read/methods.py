"""Which method learns the pages. Nothing here looks at a true text but the user's own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from unpaired.core.errors import InputError
from unpaired.core.parallel import in_order
from unpaired.io.scans import Page
from unpaired.priors.language import Language
from unpaired.tasks.read import cutting
from unpaired.tasks.read.cutting import Cut
from unpaired.tasks.read.glyphs.reader import GlyphReader, learn_glyphs
from unpaired.tasks.read.glyphs.sheets import sheets_of
from unpaired.tasks.read.pages import PageResult, Reader

METHODS = ("auto", "glyphs", "network")
FAMILIAR = 0.15  # the fit of the fonts' unaided reading from which the network needs no other start
TRIAL_LINES = 40  # that it is measured on


@dataclass(frozen=True)
class Learning:
    pages: list[Page]
    are_lines: bool
    language: Language
    known: Mapping[Any, Any]
    corrections: Mapping[str, str]
    seed: int | None
    jobs: int
    device: str
    progress: bool

    def readers(self, method: str) -> Iterator[tuple[Reader, list[Page]]]:
        """Better and better ones, each with the pages that it learned from."""
        if method == "glyphs":
            is_marked = self.are_lines or any(page.markup for page in self.pages)
            cuts = self._cuts() if is_marked else []
            reader, results = self._glyphs(cuts)
            yield from [(reader, [each.page for each in cuts or results])] if reader else []
        else:
            yield from self._network(may_keep_glyphs=method == "auto" and not self.corrections)

    def _network(self, may_keep_glyphs: bool) -> Iterator[tuple[Reader, list[Page]]]:
        cuts = self._cuts()
        if not any(page.strips for page in cuts):
            return
        from unpaired.nn.devices import choose_device, limited_threads, seeded  # slow to import
        from unpaired.tasks.read.network.learning import learn_network, untrained

        rng, device = np.random.default_rng(self.seed), choose_device(self.device)
        start, pages = untrained(self.language, self.corrections, device), [c.page for c in cuts]
        with limited_threads(1):
            cuts = list(in_order(start.upright, cuts, self.jobs))
        strips, first = [strip for page in cuts for strip in page.strips], []
        if start.unaided_fit(strips[:: -(-len(strips) // TRIAL_LINES)]) < FAMILIAR:
            is_plain = not any(page.is_given or _has_columns(page) for page in cuts)
            glyphs, results = self._glyphs([] if is_plain else cuts)
            verdict = glyphs.judge(results).verdict if glyphs else "not_identified"
            if glyphs and verdict != "not_identified":
                yield glyphs, pages
                if may_keep_glyphs and is_plain and verdict == "identified":
                    return
                first = glyphs.read_strips(strips, self.jobs)
        with limited_threads(self.jobs), seeded(rng, device):
            settings = rng, self.jobs, self.progress
            for reader in learn_network(start, cuts, self.corrections, first, *settings):
                yield reader, pages

    def _cuts(self) -> list[Cut]:
        cuts = cutting.sample(self.pages, set(self.corrections), self.are_lines, self.jobs)
        return _unless_all_fail(cuts)

    def _glyphs(self, cuts: list[Cut]) -> tuple[GlyphReader | None, list[PageResult]]:
        """From these pages' lines, or with none, from the pages as they are."""
        sheets = sheets_of([strip for page in cuts for strip in page.strips])
        pages, rng = (
            [sheet.page for sheet in sheets] or self.pages,
            np.random.default_rng(self.seed),
        )
        reader, results = learn_glyphs(
            pages, self.language, self.known, rng, self.jobs, self.progress
        )
        return reader, _unless_all_fail(results)


def _has_columns(page: Cut) -> bool:
    """Whether a line is well above the one that is read before it, or runs another way."""
    starts, ends = (np.array([s.top[at] for s in page.strips]).reshape(-1, 2) for at in (0, -1))
    along, down = (ends - starts).sum(axis=0)
    return bool(along < abs(down) or (np.diff(starts[:, 1]) < -page.size[1] / 8).any())


def _unless_all_fail(pages: list[Any]) -> list[Any]:
    if all(page.fault for page in pages):
        raise InputError(f"{pages[0].page.label}: {pages[0].fault}")
    return pages
