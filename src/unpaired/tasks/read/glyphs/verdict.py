"""Whether the glyph method has read the pages."""

from unpaired.core.alphabet import Symbol
from unpaired.core.report import Finding, Report, grade
from unpaired.engines.substitution.initial_labels import lead_finding
from unpaired.tasks.read.glyphs.font import Font
from unpaired.tasks.read.pages import NO_TEXT, PageResult, skipped

GOOD_FIT = 0.75  # prose fits about 1, and each misread letter spoils the fit of several
SOME_FIT = 0.5  # decoding seeks the language, so a wrong reading fits better than chance too
FEW_DOUBTS = 0.08  # of the glyphs: room for digits and rare capitals
SOME_DOUBTS = 0.35  # with more marked, few words are whole
ADVICE = "Check the language, and that the pages are upright and of one column."


def judge(pages: list[PageResult], font: Font, lead: float, curve: list[float]) -> Report:
    """``lead`` and ``curve`` are of the fit that made ``font``."""
    inked = [page for page in pages if page.has_text or (page.is_foreign and page.glyphs)]
    read = [page for page in inked if not page.is_foreign] or inked
    if not read:
        return Report([NO_TEXT, *skipped(pages)])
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
    return Report([*evidence, *skipped(pages)], figures, nameless, curve=curve)
