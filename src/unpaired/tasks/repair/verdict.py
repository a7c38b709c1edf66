"""The verdict on a repair, and its evidence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from unpaired.core.alphabet import DOUBT, Symbol
from unpaired.core.report import Finding, Report, grade, listed
from unpaired.engines.substitution.initial_labels import lead_finding
from unpaired.tasks.repair.fit import GOOD_FIT, SOME_FIT
from unpaired.tasks.repair.outcome import Outcome

ADVICE = "For another language, give a text in it as the --prior."
BY_SHAPES = (
    "The text is too short to tell its language, or is in none that is known. "
    "It was read by its glyphs' shapes and its fonts' tables."
)
SHORT_I = "\u093f"  # of Devanagari
FEW_DOUBTS = 0.02  # of the broken fonts' text may stay unread: its rare signs


def report_on(outcome: Outcome, notes: Iterable[Finding]) -> Report:
    """``notes`` are on the file, not its fonts."""
    by_status = defaultdict(list)
    for font, status in outcome.statuses.items():
        by_status[status].append(font)
    evidence = [
        Finding("identified", f"{status.capitalize()}: {listed(fonts)}.")
        for status, fonts in by_status.items()
    ]
    evidence += [*notes, *_on_what_is_left(outcome, by_status.get("doubtful", []))]
    codes, solution = outcome.text.codes, outcome.solution
    unread = [at for at in outcome.listed if outcome.entries.get(at, DOUBT) == DOUBT]
    uncertain: list[Symbol] = [codes[at].label for at in unread]
    if not outcome.broken:
        if all(finding.allows == "identified" for finding in evidence):
            evidence.append(Finding("identified", "No font needs repair."))
        return Report(evidence, uncertain=uncertain)
    marked = [at for at in unread if codes[at].font in outcome.repaired]
    size = max(_size(outcome, outcome.repaired), 1)
    doubts = float(outcome.text.shown_counts[marked].sum() / size)
    evidence += _on_the_reading(outcome)
    if outcome.repaired:
        named = sum(text != DOUBT for text in outcome.entries.values())
        text = "1 code was named." if named == 1 else f"{named:,} codes were named."
        if marked:
            labels = listed([codes[at].label for at in marked])
            text += f" {doubts:.1%} of their text is marked {DOUBT}: {labels}."
        evidence.append(Finding(grade(doubts <= FEW_DOUBTS), text))
    figures = {"fit": outcome.fit, "doubts": doubts}
    figures |= {} if solution.lead is None else {"lead": solution.lead}
    return Report(evidence, figures, uncertain)


def _on_the_reading(outcome: Outcome) -> Iterator[Finding]:
    language, lead = outcome.solution.language, outcome.solution.lead
    is_vouched_for = lead is not None or set(outcome.by_language) & set(outcome.repaired)
    if language and (is_vouched_for or (outcome.repaired and outcome.fit >= GOOD_FIT)):
        found = [language.judge(outcome.fit, GOOD_FIT, SOME_FIT, ADVICE)]
        found += [] if lead is None else [lead_finding(lead)]
        for finding in found:  # the failure of one font does not undo the rest
            is_softened = finding.allows == "not_identified" and outcome.repaired
            yield Finding("partial", finding.text) if is_softened else finding
    elif outcome.repaired and not outcome.given:
        yield Finding("identified", BY_SHAPES)
    shown = (text for at, text in outcome.entries.items() if outcome.text.shown_counts[at])
    if SHORT_I in shown:
        text = f"The vowel sign {SHORT_I} is drawn before its consonant, and so is extracted there."
        yield Finding("partial", text)
    if absent := [font for font in outcome.repaired if _is_drawn_by_map(outcome, font)]:
        text = "Not in the file, so a viewer that lacks them may now draw the repaired text"
        yield Finding("identified", f"{text}: {listed(absent)}.")


def _on_what_is_left(outcome: Outcome, doubtful: list[str]) -> Iterator[Finding]:
    text, total = outcome.text, _size(outcome, outcome.text.fonts)
    if doubtful:
        yield Finding(
            grade(False, 2 * _size(outcome, doubtful) < total),
            "A doubtful font does not read as a language, and its shapes do not confirm its map. "
            f"It was left as it is. {ADVICE}",
        )
    if left := [font for font in outcome.broken if font not in outcome.repaired]:
        unread = sum(int(text.shown_counts[outcome.faults[font]].sum()) for font in left)
        is_slight = unread <= FEW_DOUBTS * total
        is_slight &= all(outcome.statuses[font] == "partly mapped" for font in left)
        yield Finding(
            grade(is_slight, bool(outcome.repaired) or 2 * unread < total),
            f"{unread / total:.1%} of the text could not be read, and was left as it was: "
            f"{listed(left)}.",
        )
    if spans := outcome.false_spans:
        yield Finding(
            grade(False, 2 * sum(span.end - span.start for span in spans) < total),
            f"In {len(spans):,} places the file gives garbage as its ActualText, which readers "
            "prefer to any map. It stays in the PDF; -o FILE.txt has the glyphs' text there.",
        )


def _is_drawn_by_map(outcome: Outcome, font: str) -> bool:
    return outcome.text.traits[font].is_substituted and outcome.text.traits[font].is_composite


def _size(outcome: Outcome, fonts: Iterable[str]) -> int:
    """In glyphs."""
    return int(sum(outcome.text.counts[outcome.text.fonts[font]].sum() for font in fonts))
