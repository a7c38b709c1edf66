"""Reading scanned pages in a typeface that is learned from them."""

import warnings
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from unpaired.core import modelfile
from unpaired.core.errors import InputError
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.parallel import count_jobs, generator, in_order
from unpaired.core.progress import progress_bar
from unpaired.core.report import Report
from unpaired.io.scans import Page, pages_of
from unpaired.priors.language import Language
from unpaired.tasks.read.font import Font
from unpaired.tasks.read.pages import PageResult, Scan, over_pages, read, scan, type_size
from unpaired.tasks.read.verdict import Tally

LEAST_GLYPHS, ENOUGH_GLYPHS, MOST_PAGES = 100, 50_000, 96  # to learn from
AT_ONCE = 8  # pages that are looked at before deciding whether more are needed
_GOLDEN = 0.6180339887  # its multiples, less their whole parts, are evenly spread at any length


class PageReader(Estimator):
    """Reads scans of one column of print, in any typeface or alphabet, knowing only the language.

    It groups the glyphs by shape, solves the groups as a cipher, and then maximises
    log P(text) + log P(ink | text) over the division into glyphs, their names and the spaces.

    Parameters
    ----------
    prior
        A language code, or an ``NGramPrior`` of text with its spaces, case and punctuation.
    jobs, seed, progress
        Threads, the source of all chance, and whether to show a progress bar.

    Attributes
    ----------
    mapping_
        Each glyph group's reading, by its number in the HTML report. A group that the language
        cannot name, such as a digit, is left out, listed in ``report_.uncertain`` and written as
        U+FFFD.
    report_
        The verdict and its evidence.
    """

    def __init__(
        self, prior: Any, *, jobs: int | None = None, seed: int | None = 0, progress: bool = False
    ) -> None:
        self.prior = prior
        self.jobs = jobs
        self.seed = seed
        self.progress = progress

    def fit(self, pages: Any, y: None = None, *, known: Any = None) -> Self:
        """Learn the typeface of ``pages``: files, folders, Pillow images or arrays.

        ``known`` maps group numbers, from a fit with the same pages and seed, to their text.
        """
        self._fit(pages_of(pages), known)
        return self

    def predict(self, pages: Any) -> list[str]:
        """Each page's text. A page that is unreadable, or not in the language, gets a warning."""
        return [result.transcript.text for result in self._warned(pages)]

    def predict_hocr(self, pages: Any) -> list[str]:
        """Each page as an hOCR document, with boxes and confidences."""
        return [result.hocr for result in self._warned(pages)]

    def _contents(self) -> Contents:
        if not (font := self._fitted_font()):
            raise InputError("no typeface was learned, so there is nothing to save")
        meta, arrays = font.contents()
        meta |= {"settings": modelfile.settings_of(self, "seed"), "report": self.report_.to_dict()}
        return meta, arrays

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self:
        font = Font.from_saved(saved)
        model = cls(font.language.as_prior(), **saved.meta["settings"])
        model._adopt(font, Report._from_dict(saved.meta["report"]))
        return model

    def _fit(self, pages: list[Page], known: Any) -> dict[str, PageResult]:
        """Returns the pages that it learned from, read."""
        from unpaired.tasks.read.training import ROUNDS, learn  # scikit-learn is slow to import

        language, jobs, rng = Language.of(self.prior), count_jobs(self.jobs), generator(self.seed)
        language.in_fold("folded")  # a prior that will not do is refused before the pages are read
        if not isinstance(known := {} if known is None else known, Mapping):
            raise InputError("known must map group numbers to their text, as in {41: '7'}")
        scans, size = _sample(pages, jobs)
        if all(page.fault for page in scans):
            raise InputError(f"{scans[0].page.label}: {scans[0].fault}")
        inked = [page.segments for page in scans if page.segments]
        font, figures, curve = None, {}, list[float]()
        if sum(page.is_whole.sum() for page in inked) >= LEAST_GLYPHS:
            with (
                threadpool_limits(1, user_api="blas"),
                progress_bar("Learning the glyphs", ROUNDS, self.progress) as bar,
            ):
                glyphs, texts, figures["lead"], curve = learn(
                    inked, language, rng, jobs, bar.update
                )
            font = Font(glyphs, texts, size, language).in_order().knowing(known)
        results = {done.page.name: done for done in in_order(partial(read, font), scans, jobs)}
        self._adopt(font, Tally.of(results.values()).report(font, figures, curve))
        return results

    def _adopt(self, font: Font | None, report: Report) -> None:
        self._font, self.report_ = font, report
        texts = enumerate(font.texts if font else [])
        self.mapping_ = {group: text for group, text in texts if text is not None}

    def _fitted_font(self) -> Font | None:
        self._check_fitted()
        return self._font

    def _results(self, pages: list[Page], done: Mapping[str, PageResult]) -> Iterator[PageResult]:
        """The pages in order, a few at a time. Those that are ``done`` are not read again."""
        rest = [page for page in pages if page.name not in done]
        results = over_pages(partial(read, self._fitted_font()), rest, count_jobs(self.jobs))
        with progress_bar("Reading", len(pages), self.progress) as bar:
            for page in pages:
                yield done.get(page.name) or next(results)
                bar.update()
        next(results, None)

    def _report_on(self, tally: Tally) -> Report:
        return tally.report(self._font, self.report_.figures, self.report_.curve)

    def _warned(self, pages: Any) -> Iterator[PageResult]:
        for result in self._results(pages_of(pages), {}):
            if result.fault or result.is_foreign:
                cause = result.fault or "it does not read as the prior's language"
                warnings.warn(f"{result.page.label}: {cause}", stacklevel=3)
            yield result


def _sample(pages: list[Page], jobs: int) -> tuple[list[Scan], float]:
    """Enough pages to learn from, from all over the book, and the size of their type."""
    order = np.argsort(np.arange(len(pages)) * _GOLDEN % 1)[:MOST_PAGES].tolist()
    batches = [
        [pages[at] for at in order[lo : lo + AT_ONCE]] for lo in range(0, len(order), AT_ONCE)
    ]
    measured = (list(filter(None, in_order(type_size, batch, jobs))) for batch in batches)
    size = float(np.median(next(filter(None, measured), [0])))
    scans: list[Scan] = []
    for batch in batches:
        scans += over_pages(partial(scan, size=size), batch, jobs)
        glyphs = sum(int(page.segments.is_whole.sum()) for page in scans if page.segments)
        if glyphs >= ENOUGH_GLYPHS:
            break
    return [scans[at] for at in np.argsort(order[: len(scans)])], size
