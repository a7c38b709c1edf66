"""Whether pages have been read."""

from collections.abc import Iterator

from unpaired.core.alphabet import Symbol
from unpaired.core.report import Finding, Report, grade, listed
from unpaired.engines.substitution.initial_labels import lead_finding
from unpaired.tasks.read.glyphs.font import Font
from unpaired.tasks.read.pages import PageResult

GOOD_FIT = 0.75  # prose fits about 1, and each misread letter spoils the fit of several
SOME_FIT = 0.5  # decoding seeks the language, so a wrong reading fits better than chance too
FEW_DOUBTS = 0.08  # of the glyphs: room for digits and rare capitals
SOME_DOUBTS = 0.35  # with more marked, few words are whole
ADVICE = "Check the language, and that the pages are upright and of one column."


def judge(pages: list[PageResult], font: Font | None, lead: float, curve: list[float]) -> Report:
    """``lead`` and ``curve`` are of the fit that made ``font``."""
    inked = [page for page in pages if page.has_text or (page.is_foreign and page.glyphs)]
    read = [page for page in inked if not page.is_foreign] or inked
    if not (font and read):
        cause = "No text was found that could be read. Give at least a page of print, upright."
        return Report([Finding("not_identified", cause), *_skipped(pages)])
    glyphs = sum(page.glyphs for page in read)
    fit = sum(page.fit * page.glyphs for page in read) / glyphs
    doubts = sum(page.doubts for page in read) / glyphs
    nameless: list[Symbol] = [at for at, text in enumerate(font.texts) if text is None]
    marked = Finding(
        grade(doubts <= FEW_DOUBTS, doubts <= SOME_DOUBTS),
        f"{doubts:.1%} of the {glyphs:,} glyphs are marked as uncertain. "
        f"{len(nameless)} of {len(font.texts)} groups have no name, as no digit can; "
        "see them in the --report, and name them with `read --known`.",
    )
    evidence = [font.language.judge(fit, GOOD_FIT, SOME_FIT, ADVICE), lead_finding(lead), marked]
    figures = {"fit": fit, "lead": lead, "doubts": doubts, "pages": len(read)}
    return Report([*evidence, *_skipped(pages)], figures, nameless, curve=curve)


def _skipped(pages: list[PageResult]) -> Iterator[Finding]:
    yield from (Finding("partial", f"{p.page.label}: {p.fault}.") for p in pages if p.fault)
    if foreign := [p.page.label for p in pages if p.is_foreign]:
        allows = grade(False, any(p.has_text and not p.is_foreign for p in pages))
        text = "Not read, being in another language or typeface, turned, or not print"
        yield Finding(allows, f"{text}: {listed(foreign, None)}.")
    if columns := [p.page.label for p in pages if p.has_columns and p.has_text]:
        text = f"In columns, which were read straight across: {listed(columns)}. Crop each."
        yield Finding("partial", text)
    if empty := [p.page.label for p in pages if not (p.fault or p.has_text or p.is_foreign)]:
        yield Finding("identified", f"Skipped, with no text: {listed(empty, None)}.")
