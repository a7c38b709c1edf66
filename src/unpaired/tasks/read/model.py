"""Reading scanned print and handwriting, which is learned from the pages themselves."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import Any, Self

from unpaired.core import modelfile
from unpaired.core.errors import InputError, one_of
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.parallel import count_jobs, generator
from unpaired.core.progress import progress_bar
from unpaired.core.report import Finding, Report
from unpaired.io.scans import Page, pages_of
from unpaired.priors.language import Language
from unpaired.tasks.read.corrections import corrections_of
from unpaired.tasks.read.cutting import cut, is_low
from unpaired.tasks.read.formats import FORMATS
from unpaired.tasks.read.glyphs.reader import GlyphReader
from unpaired.tasks.read.methods import METHODS, Learning
from unpaired.tasks.read.pages import NO_TEXT, PageResult, Reader, over_pages, skipped
from unpaired.tasks.read.transcripts import Transcript

UNFINISHED = Finding("not_identified", "Training was interrupted. Apply the model to judge it.")


class PageReader(Estimator):
    """Reads print or handwriting, in any typeface or alphabet, knowing only the language.

    A line recogniser starts from rendered fonts and trains itself on the pages, with the prior
    correcting its readings. Glyphs that no font has are first grouped and solved as a cipher.

    Parameters
    ----------
    prior
        A language code, or an ``NGramPrior`` of text with its spaces, case and punctuation.
    method
        ``"network"``, ``"glyphs"``, or ``"auto"`` to choose by how well the fonts read the pages.
    device
        Where the network runs: ``"cpu"``, ``"cuda"`` and so on, or ``"auto"``.
    jobs, seed, progress
        Threads, the source of all chance, and whether to show a progress bar.

    Attributes
    ----------
    mapping_
        The text of each of the network's classes, or of each group of glyphs by its number in the
        HTML report. A group that the language cannot name, such as a digit, is left out, listed in
        ``report_.uncertain`` and written as U+FFFD.
    report_
        The verdict and its evidence.

    Examples
    --------
    >>> reader = up.PageReader("fr").fit(np.full((200, 200), 255, np.uint8))  # a blank page
    >>> print(reader.report_)
    Verdict: not_identified
      - No text was found that could be read. Give a page of writing.
      + Skipped, with no text: page-1.
    """

    def __init__(
        self,
        prior: Any,
        *,
        method: str = "auto",
        device: str = "auto",
        jobs: int | None = None,
        seed: int | None = 0,
        progress: bool = False,
    ) -> None:
        self.prior, self.method, self.device = prior, method, device
        self.jobs, self.seed, self.progress = jobs, seed, progress

    def fit(
        self,
        pages: Any,
        y: None = None,
        *,
        known: Any = None,
        lines: bool = False,
        transcripts: Any = None,
    ) -> Self:
        """Learn the writing, from pages spread through the book.

        After a ``KeyboardInterrupt``, the best reader so far can still be used and saved.

        Parameters
        ----------
        pages
            Images, scanned PDFs, PAGE or ALTO files, folders of those, Pillow images or arrays.
        y
            Ignored.
        known
            Maps group numbers, from a fit of glyphs with the same pages and seed, to their text.
        lines
            Whether each image is one line.
        transcripts
            The right text of a few lines or pages: a folder with ``NAME.txt``, a mapping from
            names or positions to text, or a list with a text or ``None`` for each image.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If no page can be decoded, the prior has no word spaces, or ``known`` or
            ``transcripts`` is invalid.

        Examples
        --------
        >>> up.PageReader("en").fit(np.zeros((99, 99))).mapping_  # no print, so no glyphs
        {}
        """
        self._fit(pages_of(pages), known, lines, transcripts)
        return self

    def predict(self, pages: Any, *, lines: bool | None = None) -> list[str]:
        """Read pages. One that is unreadable, or not in the language, gets a warning.

        Parameters
        ----------
        pages
            As for ``fit``.
        lines
            Whether each image is one line. By default a low one is, if the fit was on lines.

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
        return [result.transcript.text for result in self._warned(pages, lines)]

    def predict_hocr(self, pages: Any, *, lines: bool | None = None) -> list[str]:
        """Read pages as ``predict`` does, with a box and a confidence for each word and glyph.

        Parameters
        ----------
        pages
            As for ``fit``.
        lines
            Whether each image is one line. By default a low one is, if the fit was on lines.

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
        write = FORMATS["hocr"].write
        return [write(each.transcript, each.page).decode() for each in self._warned(pages, lines)]

    def _contents(self) -> Contents:
        if not self._reader:
            raise InputError("no typeface was learned, so there is nothing to save")
        meta, arrays = self._reader.contents()
        meta |= {"settings": modelfile.settings_of(self, "seed", "method"), "lines": self._lines}
        return meta | {"report": self.report_.to_dict()}, arrays

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self:
        report = Report._from_dict(saved.meta["report"])
        if "network" in saved.meta:
            from unpaired.tasks.read.network.reader import NetworkReader  # torch is slow to import

            reader: Reader = NetworkReader.from_saved(saved, report)
        else:
            reader = GlyphReader.from_saved(saved, report)
        model = cls(reader.language.as_prior(), **{"method": "glyphs", **saved.meta["settings"]})
        model._adopt(reader, saved.meta.get("lines", False), report)
        return model

    def _fit(
        self, pages: list[Page], known: Any, lines: bool, transcripts: Any
    ) -> list[PageResult]:
        """Returns the pages that it learned from, read."""
        language, method = Language.of(self.prior), one_of("method", self.method, METHODS)
        language.in_fold("folded")  # a prior that will not do is refused before the pages are read
        if not isinstance(known := {} if known is None else known, Mapping):
            raise InputError("known must map group numbers to their text, as in {41: '7'}")
        corrections = {} if transcripts is None else corrections_of(transcripts, pages)
        if known and (method == "network" or corrections):
            raise InputError("known names groups of glyphs, and a network has none; leave it out")
        if corrections and method == "glyphs":
            raise InputError("only the network learns from transcripts; leave out the method")
        generator(self.seed)  # refuses a bad one
        settings = self.seed, count_jobs(self.jobs), self.device, self.progress
        learning = Learning(pages, bool(lines), language, known, corrections, *settings)
        self._adopt(None, bool(lines), Report([UNFINISHED]))
        for reader, used in learning.readers("glyphs" if known else method):
            self._adopt(reader, bool(lines), Report([UNFINISHED]))
            pages = used
        results = list(transcription := Transcription(self, pages, bool(lines)))
        self.report_ = transcription.report
        return results

    def _adopt(self, reader: Reader | None, lines: bool, report: Report) -> None:
        self._reader, self._lines, self.report_ = reader, lines, report
        self.mapping_ = reader.mapping if reader else {}

    def _warned(self, pages: Any, lines: bool | None) -> Iterator[PageResult]:
        for result in Transcription(self, pages_of(pages), lines):
            if result.fault or result.is_foreign:
                cause = result.fault or "it does not read as the prior's language"
                warnings.warn(f"{result.page.label}: {cause}", stacklevel=3)
            yield result


class Transcription:
    """A reader's pass over some pages: each one's result in turn, and then the verdict on all."""

    def __init__(self, model: PageReader, pages: list[Page], lines: bool | None = None) -> None:
        model._check_fitted()
        self.model, self.reader, self.pages = model, model._reader, pages
        self.lines = lines
        self._ready: dict[str, PageResult] = {}
        self.seen: list[PageResult] = []
        """Without their lines, so that a book's memory is not that of its text."""

    @classmethod
    def after_fitting(
        cls, model: PageReader, pages: list[Page], known: Any, lines: bool, transcripts: Any
    ) -> Self:
        """The pages that the model learns from are not read twice."""
        results = model._fit(pages, known, lines, transcripts)
        transcription = cls(model, pages, lines)
        transcription._ready = {result.page.name: result for result in results}
        return transcription

    def is_line(self, page: Page) -> bool:
        """Unless told, a model that learned from lines takes a low image for another."""
        return self.model._lines and is_low(page) if self.lines is None else self.lines

    def __iter__(self) -> Iterator[PageResult]:
        read, jobs = self.reader.read if self.reader else _unread, count_jobs(self.model.jobs)
        rest = [page for page in self.pages if page.name not in self._ready]
        lines = {page.name for page in rest if self.is_line(page)}
        results = over_pages(lambda page: read(page, page.name in lines), rest, jobs)
        with (
            self.reader.running_on(self.model.device) if self.reader else nullcontext(),
            progress_bar("Reading", len(self.pages), self.model.progress) as bar,
        ):
            for page in self.pages:
                result = self._ready.pop(page.name, None) or next(results)
                self.seen.append(result._replace(transcript=result.transcript._replace(lines=[])))
                yield result
                bar.update()
            next(results, None)

    @property
    def report(self) -> Report:
        if not self.reader:
            return Report([NO_TEXT, *skipped(self.seen)])
        return self.reader.judge(self.seen)


def _unread(page: Page, is_line: bool) -> PageResult:
    _, size, _, fault, _ = cut(page, is_line)
    return PageResult(page, Transcript(page.name, size, []), fault)
