"""Whether the network has read the pages."""

from unpaired.core.report import Finding, Report, grade, listed
from unpaired.priors.language import Language
from unpaired.tasks.read.pages import NO_TEXT, PageResult, skipped

GOOD = 0.05  # the most error that ``identified`` allows, with the margin below
SOME = 0.35  # with more letters wrong, few words are whole
MARGIN = 2.5  # the true error was at most so many times the expected, in the calibrating runs
LEAST = 0.002  # the error that is claimed at best, as headings and smudges cost as much
GOOD_FIT = 0.55  # old spelling fits less than today's prose does, which is about 1
SOME_FIT = 0.3
ENOUGH = 300  # letters; in fewer, a few errors more than expected are past the 5%
POOR_PAGE = 0.15  # the error of a page that is named, in a book that is read well
ADVICE = "Check the language."


def judge(pages: list[PageResult], language: Language, curve: list[float]) -> Report:
    read = [page for page in pages if page.has_text]
    if not (letters := sum(page.glyphs for page in read)):
        return Report([NO_TEXT, *skipped(pages)])
    error = max(sum(page.doubts for page in read) / letters, LEAST)
    fit = sum(page.fit * page.glyphs for page in read) / letters
    worst, least = min(error * MARGIN, 1), max(error / MARGIN - LEAST, 0)
    estimate = (
        f"About {1 - error:.1%} of the {letters:,} letters are right ({1 - worst:.1%} to "
        f"{1 - least:.1%}), by the network's doubts and the language's."
    )
    figures = {"fit": fit, "pages": len(read), "doubts": error}
    if fit < SOME_FIT or error > SOME:
        estimate = "The network is unsure of too many letters for an estimate of its accuracy."
        estimate = (
            estimate if error > SOME else "Without the language, accuracy cannot be estimated."
        )
    else:
        figures |= {"estimated_accuracy": 1 - error, "estimated_accuracy_low": 1 - worst}
        figures |= {"estimated_accuracy_high": 1 - least}
    if worst > GOOD:
        estimate += " Correct a few lines, and give them as --transcripts."
    evidence = [
        Finding(grade(worst <= GOOD, error <= SOME), estimate),
        language.judge(fit, GOOD_FIT, SOME_FIT, ADVICE),
    ]
    if letters < ENOUGH:
        evidence.append(Finding("partial", f"Under {ENOUGH} letters are too few to vouch for."))
    poor = [p.page.label for p in read if p.glyphs >= ENOUGH and p.doubts > POOR_PAGE * p.glyphs]
    if poor and worst <= GOOD:
        evidence.append(Finding("partial", f"Read much worse than the rest: {listed(poor)}."))
    return Report([*evidence, *skipped(pages)], figures, curve=curve)
