"""How sure an alignment is, judged without the truth: confidences, thresholds and sentences."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from unpaired.core.alphabet import Symbol
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.report import Finding, Report, grade, listed
from unpaired.engines.assignment import UNMATCHED, pairs_of
from unpaired.tasks.align.column_costs import QuadraticAssignment
from unpaired.tasks.align.column_search import Matching
from unpaired.tasks.align.lexicon import Link

SURE = 0.9  # a pair with less confidence is listed as uncertain

# Columns. Fits to halves have half of the rows, so even a right match is not fully repeated.
COLUMNS_AGREE = 0.8
COLUMNS_PARTLY_AGREE = 0.4
GOOD_FIT = 1.6  # times the misfit of sampling alone, which leaves room for a little drift
POOR_FIT = 6.0  # past this, tables or columns are taken to be unrelated
OUTLYING = 4.0  # times the median misfit, so that a drift in all columns unpairs none
MOSTLY_SURE = 0.8  # of the columns that could be matched; the rest are named in the report
PARTLY_SURE = 0.2
DECIDED = 0.9  # many symmetric or leftover columns suggest that the whole match is wrong
CHANCE = 2.0  # standard deviations of a margin that are put down to chance
TIE = 1.0  # and those within which two whole matches are as good
MARGINAL_VARIANCE = 3.0  # what the columns' own distributions add to the variance of a margin
FAR_DRIFT = 0.3  # spreads; unrelated tables showed more
# Between different populations a margin promises less. This logistic regression for whether a pair
# is right was fitted on `benchmarks/populations.py`.
DRIFTED_INTERCEPT = -2.2
PER_LOG_LEAD = 0.95
PER_LOG_DISTANCE = -0.8
PER_AGREEMENT = 2.55

# Words. The bars are lower, as half a text has few examples of most words.
WORDS_AGREE = 0.5
WORDS_PARTLY_AGREE = 0.15
MOSTLY_RIGHT = 0.7
PARTLY_RIGHT = 0.1
# A logistic regression for whether a pair is right, from `benchmarks/word_weights.py`.
WORD_WEIGHTS = {"intercept": -0.23, "plan": 0.81, "votes": 0.16, "agreement": 0.98}


def rival_odds(problem: QuadraticAssignment, best: Matching, others: Iterable[Matching]) -> Floats:
    """(source, target): the odds of each pair against the one that was chosen for its source.

    A pair's rivals are the swaps of two partners, and the ``others``: whole matches that no
    single swap reaches, such as the mirror image of a symmetric table. Odds of 1 mean that
    nothing tells the two apart.
    """
    rows, columns = pairs_of(best.match)
    chosen = best.costs[rows, columns]
    extra = best.costs[rows] - chosen[:, None]
    margins = np.zeros_like(best.costs)
    margins[:, columns] = best.costs[:, columns] - chosen  # a spare source takes a partner away
    margins[rows] = extra
    margins[np.ix_(rows, columns)] += extra[:, columns].T
    # Between columns that are alike a margin is all noise, with this variance.
    variance = MARGINAL_VARIANCE + (len(rows) - 1) * problem.reliability[:, None] ** 2
    for other in others:
        moved = np.flatnonzero((other.match != best.match) & (other.match != UNMATCHED))
        moved = moved[best.match[moved] != UNMATCHED]
        pairs = moved, other.match[moved]
        margin = 2 * (other.costs[pairs] - best.costs[moved, best.match[moved]])
        # The whole may be clear where no single column's share is, or a tie though some share is.
        whole = (other.cost - best.cost) / np.sqrt(len(moved) + 1)
        is_tie = whole < TIE * np.sqrt(variance[moved, 0])
        margin = np.where(is_tie, whole, np.maximum(margin, whole))
        margins[pairs] = np.minimum(margins[pairs], margin)
    excess = (margins - CHANCE * np.sqrt(variance)).clip(min=0)
    odds = np.exp(-(2 * excess * margins / (variance + 2 * excess)).clip(max=60))
    odds[rows, columns] = 0
    odds[np.ix_(best.match == UNMATCHED, ~np.isin(np.arange(odds.shape[1]), columns))] = 0
    return np.asarray(odds)


def drifted_confidences(odds: Floats, distances: Floats, agreement: float) -> Floats:
    """The chance that each pair is right, given its rivals' ``odds`` in all."""
    leads = np.log1p(-np.log(odds + 1e-20).clip(max=0))
    logits = PER_LOG_LEAD * leads + PER_LOG_DISTANCE * np.log(distances + 0.1)
    chances = expit(DRIFTED_INTERCEPT + logits + PER_AGREEMENT * agreement)
    return np.asarray(np.minimum(chances, 1 / (1 + odds)))


def are_outliers(misfit: Floats) -> Array:
    """Which pairs join two columns that the other table lacks."""
    return np.asarray(misfit > max(POOR_FIT, OUTLYING * float(np.median(misfit))))


class Misfit(NamedTuple):
    """How far the usual pair of columns differs, where 1 is what sampling alone would give."""

    plain: float
    drift: float
    """How far the populations were taken to differ, in spreads."""
    beyond_drift: float

    def finding(self, unitless: bool) -> Finding:
        text = f"Matched columns differ by {self.plain:.1f} times what sampling alone would give."
        least = min(self.plain, self.beyond_drift if self.drift <= FAR_DRIFT else np.inf)
        if self.plain > GOOD_FIT:
            text += (
                " The tables may be of different populations, which the confidences allow for."
                if least <= POOR_FIT
                else " The tables may not share a source."
            )
            text += "" if unitless else " If their units differ, say so with --different-units."
        return Finding(grade(self.plain <= GOOD_FIT, least <= POOR_FIT), text)


def judge_columns(
    links: list[Link], unused: list[Symbol], agreement: float, misfit: Misfit, unitless: bool
) -> Report:
    """``unused`` are the target's columns that have no partner."""
    by_note = defaultdict(list)
    for link in links:
        note = link.note or ("sure" if link.confidence >= SURE else "doubtful")
        by_note[note].append(link.source)
    sure = len(by_note["sure"]) + len(by_note["known"])
    decided = sure + len(by_note["doubtful"])
    matchable = decided + len(by_note["symmetric"])
    # Columns that are left over on both sides may be pairs that were missed.
    missed = min(len(by_note["no partner"]), len(unused))
    shares = {"sure": sure / max(matchable, 1), "decided": decided / max(matchable + missed, 1)}
    is_settled = shares["sure"] >= MOSTLY_SURE and shares["decided"] >= DECIDED
    evidence = [
        Finding(
            grade(agreement >= COLUMNS_AGREE, agreement >= COLUMNS_PARTLY_AGREE),
            f"Fits on separate halves of the rows agree on {agreement:.0%} of the columns.",
        ),
        misfit.finding(unitless),
        Finding(
            grade(is_settled, shares["sure"] >= PARTLY_SURE),
            f"{sure:,} of {len(links):,} columns are matched with {SURE:.0%} confidence.",
        ),
        *_remark("In doubt", by_note["doubtful"]),
        *_remark("Undecidable, as they are constant", by_note["constant"]),
        *_remark("Undecidable, as they are duplicates", by_note["duplicate"]),
        *_remark("Undecidable, as another order fits as well", by_note["symmetric"]),
        *_remark("In the source alone", by_note["no partner"]),
        *_remark("In the target alone", unused),
    ]
    figures = {"agreement": agreement, "misfit": misfit.plain, "drift": misfit.drift, **shares}
    return Report(evidence, figures, _uncertain(links))


def word_confidences(plan: Floats, halves: tuple[Ints, Ints], agreement: float) -> Floats:
    """The chance that each word's best target is right."""
    return np.asarray(
        expit(confidence_evidence(plan, halves, agreement) @ list(WORD_WEIGHTS.values()))
    )


def confidence_evidence(plan: Floats, halves: tuple[Ints, Ints], agreement: float) -> Floats:
    """(words, weights). Each half that chose a word's best target too is a vote."""
    votes, ones = (np.array(halves) == plan.argmax(axis=1)).sum(axis=0), np.ones(len(plan))
    logits = logit(plan.max(axis=1).clip(1e-3, 0.999))
    return np.column_stack([ones, logits, votes, ones * np.log(agreement + 0.01)])


def judge_words(links: list[Link], agreement: float, absent: list[Symbol]) -> Report:
    """``absent`` are known words that are not in the vocabularies."""
    expected = float(np.mean([link.confidence for link in links if not link.note] or [1]))
    advice = " The texts may be too short, or too unlike in subject."
    evidence = [
        Finding(
            grade(agreement >= WORDS_AGREE, agreement >= WORDS_PARTLY_AGREE),
            f"Fits on separate halves of the texts agree on {agreement:.0%} of the common words."
            + (advice if agreement < WORDS_PARTLY_AGREE else ""),
        ),
        Finding(
            grade(expected >= MOSTLY_RIGHT, expected >= PARTLY_RIGHT),
            f"By their confidences, {expected:.0%} of the {len(links):,} pairs are right.",
        ),
        *_remark("Known, but too rare to help", absent),
    ]
    return Report(evidence, {"agreement": agreement, "expected": expected}, _uncertain(links))


def _remark(text: str, names: list[Symbol]) -> list[Finding]:
    return [Finding("identified", f"{text}: {listed(names)}.")] if names else []


def _uncertain(links: list[Link]) -> list[Symbol]:
    return [link.source for link in links if link.confidence < SURE]
