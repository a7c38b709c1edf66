"""Whether pages have been read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from unpaired.core.alphabet import Symbol
from unpaired.core.report import Finding, Report, grade, listed
from unpaired.engines.substitution.initial_labels import lead_finding
from unpaired.tasks.read.font import Font
from unpaired.tasks.read.pages import PageResult

GOOD_FIT, SOME_FIT = 0.75, 0.5
FEW_DOUBTS, SOME_DOUBTS = 0.08, 0.35


@dataclass
class Tally:
    """What is kept of each page, which is not its text."""

    pages: list[PageResult] = field(default_factory=list)

    @classmethod
    def of(cls, results: Iterable[PageResult]) -> Self:
        tally = cls()
        for result in results:
            tally.add(result)
        return tally

    def add(self, result: PageResult) -> None:
        self.pages.append(result._replace(transcript=result.transcript._replace(lines=[])))

    def report(self, font: Font | None, learned: Mapping[str, float], curve: list[float]) -> Report:
        """``learned`` has the ``lead`` of the fit that made ``font``."""
        inked = [page for page in self.pages if page.has_text or (page.is_foreign and page.glyphs)]
        read = [page for page in inked if not page.is_foreign] or inked
        if not (font and read):
            cause = "No text was found that could be read. Give at least a page of print, upright."
            return Report([Finding("not_identified", cause), *self._skipped()])
        glyphs, lead = sum(page.glyphs for page in read), learned["lead"]
        fit = sum(page.fit * page.glyphs for page in read) / glyphs
        doubts = sum(page.doubts for page in read) / glyphs
        nameless: list[Symbol] = [at for at, text in enumerate(font.texts) if text is None]
        advice = "Check the language, and that the pages are upright and of one column."
        evidence = [
            font.language.judge(fit, GOOD_FIT, SOME_FIT, advice),
            lead_finding(lead),
            Finding(
                grade(doubts <= FEW_DOUBTS, doubts <= SOME_DOUBTS),
                f"{doubts:.1%} of the {glyphs:,} glyphs are marked as uncertain. "
                f"{len(nameless)} of {len(font.texts)} groups have no name, as no digit can; "
                "see them in the --report, and name them with `read --known`.",
            ),
        ]
        figures = {"fit": fit, "lead": lead, "doubts": doubts, "pages": len(read)}
        return Report(evidence + self._skipped(), figures, nameless, curve=curve)

    def _skipped(self) -> list[Finding]:
        findings = [
            Finding("partial", f"{p.page.label}: {p.fault}.") for p in self.pages if p.fault
        ]
        foreign = [p.page.label for p in self.pages if p.is_foreign]
        empty = [p.page.label for p in self.pages if not (p.fault or p.has_text or p.is_foreign)]
        if foreign:
            allows = grade(False, any(p.has_text and not p.is_foreign for p in self.pages))
            text = "Not read, being in another language or typeface, turned, or not print"
            findings.append(Finding(allows, f"{text}: {listed(foreign, None)}."))
        if columns := [p.page.label for p in self.pages if p.has_columns and p.has_text]:
            text = f"In columns, which were read straight across: {listed(columns)}. Crop each."
            findings.append(Finding("partial", text))
        if empty:
            findings.append(Finding("identified", f"Skipped, with no text: {listed(empty, None)}."))
        return findings
