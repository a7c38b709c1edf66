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
from unpaired.tasks.read.glyphs.font import Font
from unpaired.tasks.read.pages import PageResult, Scan, over_pages, read, scan, type_size
from unpaired.tasks.read.verdict import judge

MIN_GLYPHS = 100  # fewer cannot be solved as a cipher
ENOUGH_GLYPHS = 50_000  # to learn from; trades the time of a fit against the rarest letters
MAX_PAGES = 96  # that are searched for them, as a book may be mostly pictures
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

    Examples
    --------
    >>> reader = up.PageReader("fr").fit(np.full((200, 200), 255, np.uint8))  # a blank page
    >>> print(reader.report_)
    Verdict: not_identified
      - No text was found that could be read. Give at least a page of print, upright.
      + Skipped, with no text: page-1.
    """

    def __init__(
        self, prior: Any, *, jobs: int | None = None, seed: int | None = 0, progress: bool = False
    ) -> None:
        self.prior = prior
        self.jobs, self.seed, self.progress = jobs, seed, progress

    def fit(self, pages: Any, y: None = None, *, known: Any = None) -> Self:
        """Learn the typeface, from pages spread through the book.

        Parameters
        ----------
        pages
            Files, folders, Pillow images or arrays.
        y
            Ignored.
        known
            Maps group numbers, from a fit with the same pages and seed, to their text.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If no page can be decoded, the prior has no word spaces, or ``known`` is invalid.

        Examples
        --------
        >>> up.PageReader("en").fit(np.zeros((99, 99))).mapping_  # no print, so no glyphs
        {}
        """
        self._fit(pages_of(pages), known)
        return self

    def predict(self, pages: Any) -> list[str]:
        """Read pages. One that is unreadable, or not in the language, gets a warning.

        Parameters
        ----------
        pages
            As for ``fit``.

        Returns
        -------
        list of str
            Each page's text.

        Raises
        ------
        InputError
            If there has been no fit, or a file is missing.

        Examples
        --------
        >>> blank = np.zeros((99, 99))
        >>> up.PageReader("en").fit(blank).predict([blank, blank])
        ['', '']
        """
        return [result.transcript.text for result in self._warned(pages)]

    def predict_hocr(self, pages: Any) -> list[str]:
        """Read pages as ``predict`` does, with a box and a confidence for each word and glyph.

        Parameters
        ----------
        pages
            As for ``fit``.

        Returns
        -------
        list of str
            An hOCR document for each page.

        Raises
        ------
        InputError
            If there has been no fit, or a file is missing.

        Examples
        --------
        >>> blank = np.zeros((99, 99))
        >>> "bbox 0 0 99 99" in up.PageReader("en").fit(blank).predict_hocr(blank)[0]
        True
        """
        return [result.hocr for result in self._warned(pages)]

    def _contents(self) -> Contents:
        if not (font := self._font):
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
        from unpaired.tasks.read.glyphs.training import (  # scikit-learn is slow to import
            ROUNDS,
            learn,
        )

        language, jobs, rng = Language.of(self.prior), count_jobs(self.jobs), generator(self.seed)
        language.in_fold("folded")  # a prior that will not do is refused before the pages are read
        if not isinstance(known := {} if known is None else known, Mapping):
            raise InputError("known must map group numbers to their text, as in {41: '7'}")
        scans, size = _sample(pages, jobs)
        if all(page.fault for page in scans):
            raise InputError(f"{scans[0].page.label}: {scans[0].fault}")
        inked = [page.segments for page in scans if page.segments]
        font, lead, curve = None, 0.0, list[float]()
        if sum(page.is_whole.sum() for page in inked) >= MIN_GLYPHS:
            with (
                threadpool_limits(1, user_api="blas"),
                progress_bar("Learning the glyphs", ROUNDS, self.progress) as bar,
            ):
                font, lead, curve = learn(inked, size, language, rng, jobs, bar.update)
            font = font.knowing(known)
        results = {done.page.name: done for done in in_order(partial(read, font), scans, jobs)}
        self._adopt(font, judge(list(results.values()), font, lead, curve))
        return results

    def _adopt(self, font: Font | None, report: Report) -> None:
        self._font, self.report_ = font, report
        texts = enumerate(font.texts if font else [])
        self.mapping_ = {group: text for group, text in texts if text is not None}

    def _warned(self, pages: Any) -> Iterator[PageResult]:
        for result in Transcription(self, pages_of(pages)):
            if result.fault or result.is_foreign:
                cause = result.fault or "it does not read as the prior's language"
                warnings.warn(f"{result.page.label}: {cause}", stacklevel=3)
            yield result


class Transcription:
    """A reader's pass over some pages: each one's result in turn, and then the verdict on all."""

    def __init__(self, model: PageReader, pages: list[Page]) -> None:
        model._check_fitted()
        self.model, self.font, self.pages = model, model._font, pages
        self.seen: list[PageResult] = []
        """Without their lines, so that a book's memory is not that of its text."""
        self._ready: dict[str, PageResult] = {}

    @classmethod
    def after_fitting(cls, model: PageReader, pages: list[Page], known: Any) -> Self:
        """The pages that the model learns from are not read twice."""
        ready = model._fit(pages, known)
        (transcription := cls(model, pages))._ready = ready
        return transcription

    def __iter__(self) -> Iterator[PageResult]:
        rest = [page for page in self.pages if page.name not in self._ready]
        results = over_pages(partial(read, self.font), rest, count_jobs(self.model.jobs))
        with progress_bar("Reading", len(self.pages), self.model.progress) as bar:
            for page in self.pages:
                result = self._ready.get(page.name) or next(results)
                self.seen.append(result._replace(transcript=result.transcript._replace(lines=[])))
                yield result
                bar.update()
        next(results, None)

    @property
    def report(self) -> Report:
        fit = self.model.report_
        return judge(self.seen, self.font, fit.figures.get("lead", 0.0), fit.curve)


def _sample(pages: list[Page], jobs: int) -> tuple[list[Scan], float]:
    """Enough pages to learn from, from all over the book, and the size of their type."""
    order = np.argsort(np.arange(len(pages)) * _GOLDEN % 1)[:MAX_PAGES].tolist()
    spread_out = [pages[at] for at in order]
    batches = [spread_out[lo : lo + AT_ONCE] for lo in range(0, len(order), AT_ONCE)]
    measured = (list(filter(None, in_order(type_size, batch, jobs))) for batch in batches)
    size = float(np.median(next(filter(None, measured), [0])))
    scans: list[Scan] = []
    for batch in batches:
        scans += over_pages(partial(scan, size=size), batch, jobs)
        glyphs = sum(int(page.segments.is_whole.sum()) for page in scans if page.segments)
        if glyphs >= ENOUGH_GLYPHS:
            break
    return [scans[at] for at in np.argsort(order[: len(scans)])], size
