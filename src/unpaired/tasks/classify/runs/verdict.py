"""The verdict on labels in runs: every threshold and every sentence of its report.

It gives no accuracy figure. A wrong label lasts as long as a right one, so nothing that can be
seen without labels counts the errors. The thresholds are from benchmarks/sequence_verdicts.py.
"""

import math

import numpy as np

from unpaired.core.arrays import Array
from unpaired.core.report import Finding, Report, grade, listed
from unpaired.tasks.classify.runs.checks import Outcome

# Where there are two, the first is for `identified` and the second for `partial`.
LEAD = (0.25, 0.1)  # over surrogate data, in score
MISFIT = (0.06, 0.12)  # nats an item
KEPT = 1 / 3  # of the gain, after all penalties; long runs misfit little an item, however wrong
# A prior that lacks a class shows first in the shares. Their divergence may be this part of the
# examples' own between sequences, within these bounds.
USUAL_DIVERGENCE = 0.7
DIVERGENCE = (0.009, 0.025)
DISPERSION = 0.2  # nats an item, beyond the prior's
MARGIN = 1.2  # over a rival, times the root of the number of runs
LEAST_MARGIN = 0.08  # however many runs there are, since the prior is of other people
CLARITY = (0.8, 0.5)  # the share of the prior's own gain from context that the items show
CONFIDENCE = 0.965  # lower where classes shade into each other, as sleep stages do
AGREEMENT = (0.9, 0.7)  # with a model that never saw the item's group, and with the network
RUNS_A_CLASS = 6  # fewer say too little of a class's durations and neighbours
SECOND_KIND = 0.08  # of the items; fewer could not take the accuracy far down
RARE_SHARE = 0.2  # of what the prior expects
DISPUTED = 0.3  # the share of a class's items that a rival must rename for it to be in doubt


def judge(outcome: Outcome, symbols: Array, by_group: bool) -> Report:
    figures = {
        "context_gain": outcome.context_gain,
        "held_out_agreement": outcome.held_out_agreement,
        "network_agreement": outcome.network_agreement,
        "score": outcome.score,
        "surrogate_score": outcome.surrogate_score,
        "rival_score": outcome.rival_score,
        "run_misfit": outcome.fit.misfit,
        "share_divergence": outcome.fit.divergence,
        "dispersion": outcome.excess_dispersion,
        "clarity": outcome.clarity,
        "confidence": outcome.confidence,
        "runs": outcome.runs,
        "second_kind": outcome.mixed.sum(),
    }
    confusion = outcome.rival_confusion
    shares = confusion.sum(axis=1)
    close = outcome.score - outcome.rival_score < max(
        LEAST_MARGIN, MARGIN / math.sqrt(outcome.runs)
    )
    disputed = close & (confusion.diagonal() < (1 - DISPUTED) * shares)
    rare = shares < RARE_SHARE * outcome.prior_shares
    evidence = [
        _surrogate(outcome),
        _runs(outcome, len(symbols)),
        _shares(outcome, symbols[rare].tolist()),
        _rival(outcome, close, symbols[disputed].tolist()),
        _held_out(outcome, by_group),
        _clarity(outcome),
        *_mixed(outcome, symbols[outcome.mixed > 0].tolist()),
        *_two_classes(outcome, len(symbols)),
        *_network(outcome),
    ]
    groups = [symbols[disputed].tolist()] if disputed.sum() > 1 else []
    figures = {name: float(value) for name, value in figures.items()}
    return Report(evidence, figures, symbols[disputed | rare].tolist(), groups, outcome.curve)


def _surrogate(outcome: Outcome) -> Finding:
    lead = outcome.score - outcome.surrogate_score
    text = (
        f"The labels come in runs. They score {outcome.score:.2f} under the prior, against "
        f"{outcome.surrogate_score:.2f} for a search on noise that drifts as the items do."
    )
    advice = "" if lead >= LEAD[0] else " The items may be shuffled, or unrelated to this prior."
    return Finding(grade(lead >= LEAD[0], lead >= LEAD[1]), text + advice)


def _runs(outcome: Outcome, classes: int) -> Finding:
    if outcome.runs < RUNS_A_CLASS * classes:
        text = (
            f"The items or the examples hold only {outcome.runs} runs, too few to name {classes} "
            "classes by. Give more recordings, or a few labels."
        )
        return Finding("partial", text)
    misfit, kept = outcome.fit.misfit, outcome.score >= KEPT * outcome.fit.gain
    allows = grade(kept and misfit <= MISFIT[0], misfit <= MISFIT[1])
    how = {"identified": "are like", "partial": "differ somewhat from"}.get(allows, "are unlike")
    text = f"The runs' order and lengths {how} the examples' (misfit {misfit:.3f})."
    return Finding(allows, text)


def _shares(outcome: Outcome, rare: list[str | int]) -> Finding:
    if outcome.excess_dispersion > DISPERSION:
        text = (
            "Each sequence keeps to a few classes, far more than the examples do, so the classes "
            "may stand for people or days. Give groups, if there are any."
        )
        return Finding("partial", text)
    scarce = f" Hardly found: {listed(rare)}." if rare else ""
    usual = outcome.fit.dispersion - outcome.excess_dispersion
    if outcome.fit.divergence > np.clip(USUAL_DIVERGENCE * usual, *DIVERGENCE):
        text = "The classes' shares differ from the examples'. The prior may lack a class."
        return Finding("partial", text + scarce)
    return Finding("identified", "The classes have about the shares of the examples." + scarce)


def _rival(outcome: Outcome, close: bool, disputed: list[str | int]) -> Finding:
    differing = 1 - np.trace(outcome.rival_confusion)
    if not close:
        text = f"The best labelling that is much unlike this one scores {outcome.rival_score:.2f}."
        return Finding("identified", text)
    text = (
        f"Another labelling, which differs on {differing:.0%} of the items, scores about as well "
        f"({outcome.rival_score:.2f})."
    )
    advice = f" In doubt: {listed(disputed)}; label ten items of each." if disputed else ""
    return Finding(grade(False, differing < 0.5), text + advice)


def _held_out(outcome: Outcome, by_group: bool) -> Finding:
    agreement = outcome.held_out_agreement
    parts = "groups" if outcome.whole_groups else "stretches"
    scaled = " Each group was standardised, which helped." if by_group else ""
    text = f"With whole {parts} held out in turn, {agreement:.0%} of their labels stay the same."
    return Finding(grade(agreement >= AGREEMENT[0], agreement >= AGREEMENT[1]), text + scaled)


def _clarity(outcome: Outcome) -> Finding:
    if outcome.clarity >= CLARITY[0] and outcome.confidence >= CONFIDENCE:
        return Finding("identified", "The classes are clearly apart in these features.")
    if outcome.clarity < CLARITY[1]:
        return Finding("not_identified", "The features hardly tell the classes apart.")
    text = (
        "The classes overlap in these features, so many items may be on the wrong side of a "
        "boundary. Only true labels can say how many."
    )
    return Finding("partial", text)


def _mixed(outcome: Outcome, names: list[str | int]) -> list[Finding]:
    text = f"Two distinct kinds of item share a label: {listed(names)}. The prior may lack a class."
    return [Finding("partial", text)] if outcome.mixed.sum() >= SECOND_KIND else []


def _two_classes(outcome: Outcome, classes: int) -> list[Finding]:
    text = (
        "Two classes can only alternate, so anything that switches on and off about as often would "
        "fit as well. Label ten items of each, to show that these are the classes you mean."
    )
    return [Finding("partial", text)] if classes == 2 and not outcome.vouched else []


def _network(outcome: Outcome) -> list[Finding]:
    if (agreement := outcome.network_agreement) >= AGREEMENT[0]:
        return []
    text = f"The network learned only {agreement:.0%} of these labels. Give it more steps."
    return [Finding(grade(False, agreement >= AGREEMENT[1]), text)]
