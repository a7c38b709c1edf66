"""The verdict on a classifier: every threshold and every sentence of its report."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr

from unpaired.core.alphabet import Alphabet, show
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.report import Finding, Report, grade
from unpaired.priors.table import CountTable
from unpaired.tasks.classify import checks
from unpaired.tasks.classify.blocks import Blocks
from unpaired.tasks.classify.decoding import Decoder
from unpaired.tasks.classify.start import Start

DECISIVE_NATS = 8.0  # a likelihood ratio of 3,000 to 1
RARE_ITEMS = 10  # too few to show a class's neighbours
RARE_EXAMPLES = 100  # too few for the test of neighbours to tell a class from any other
RARE_SHARE = 0.2  # of what the prior expects
TAUGHT = 5  # given labels that settle a class's name
# Where there are two, the first is for `identified` and the second for `partial`.
ESTIMATE = (0.85, 0.65)  # of the accuracy
LEAST_LOW = 0.75  # its lower bound, before that allows for hidden errors
# A network that is trained to suit the prior makes errors that suit it too, and those cannot be
# counted. On parts of speech there is one for every two or three that show.
HIDDEN_ERRORS = 2
UNEXPLAINED = (0.3, 1.5)  # of the prior's mutual information; another book leaves under 0.2
MANY_REPEATS = 0.35  # the share of labels that repeat the last, past which errors come in runs
CHANGES = (0.4, 0.1)  # there, the share of the prior's order beyond repeats that must show
GIVEN = (0.9, 0.6)  # accuracies that the held-out labels must not fall clearly short of

_ESTIMATED = "Judged by how often they break its patterns,"


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a fit leaves to be judged."""

    start: Start
    agreement: list[float]
    curve: list[float]
    decoder: Decoder
    blocks: Blocks
    """The held-out blocks, then some or all of the rest."""
    held: Blocks
    logits: Floats
    """For the items of ``blocks``."""
    known: Ints
    """For the items of ``blocks``."""


def judge(
    outcome: Outcome, table: CountTable, has_unknown: bool, rng: np.random.Generator, jobs: int
) -> Report:
    held, prior = outcome.held, outcome.decoder.prior
    labels = outcome.logits.argmax(axis=1)
    gains = outcome.decoder.gains(outcome.logits[: len(held)], held.bounds, jobs)
    figures = {
        **outcome.start.figures,
        **({"restart_agreement": max(outcome.agreement)} if outcome.agreement else {}),
        "held_out_items": len(held),
        "held_out_gain": float(gains.mean()),
        "prior_weight": outcome.decoder.lm_weight,
    }
    alike = checks.same_contexts(table)
    if gains.sum() < DECISIVE_NATS:
        evidence = [_no_order(structured=not alike.all()), *_search(figures)]
        return Report(evidence, figures, list(table.alphabet.symbols), curve=outcome.curve)

    groups, rare = _doubtful_classes(outcome, alike, table, rng, jobs)
    doubtful = rare.copy()
    for group in groups:
        doubtful[group] = True
    own = len(table.alphabet) - has_unknown
    figures["unexplained"] = checks.unexplained(
        labels, outcome.blocks.bounds, prior.pairs[:own, :own]
    )
    evidence = [
        *_search(figures),
        *_restarts(figures, outcome),
        _held_out(figures),
        _classes(table.alphabet, groups, rare, float(prior.frequencies[doubtful].sum())),
        *_pairs(figures["unexplained"]),
    ]
    if prior.pairs.trace() > MANY_REPEATS:
        shown, expected = checks.order_shown(labels[: len(held)], held.bounds, prior, jobs)
        figures["order_beyond_repeats"] = shown / max(expected, 1e-9)
        evidence.append(_changes(figures["order_beyond_repeats"]))
    else:
        estimates = checks.estimate_accuracy(labels[: len(held)], held.bounds, prior, jobs)
        finding, honest = _accuracy(*estimates, trusted=Report(evidence).verdict == "identified")
        evidence, figures = [*evidence, finding], figures | honest
    symbols = table.alphabet.array
    named = [symbols[group].tolist() for group in groups]
    return Report(evidence, figures, symbols[doubtful].tolist(), named, outcome.curve)


def with_doubts(report: Report, doubts: list[Finding]) -> Report:
    """The report with more findings. If any speaks against the fit, no accuracy figure stays."""
    if all(doubt.allows == "identified" for doubt in doubts):
        return replace(report, evidence=[*report.evidence, *doubts])
    unnumbered = "On the items of the fit, the labels were held against the prior's patterns."
    kept = [
        replace(f, text=unnumbered) if f.text.startswith(_ESTIMATED) else f for f in report.evidence
    ]
    figures = {k: v for k, v in report.figures.items() if not k.startswith("estimated_accuracy")}
    return replace(report, evidence=doubts + kept, figures=figures)


def given_labels(right: Array) -> Finding:
    """``right`` says whether the classifier agrees with each label that was held out."""
    allows = grade(*(bdtr(right.sum(), len(right), accuracy) > 0.1 for accuracy in GIVEN))
    text = f"It agrees with {right.sum():,} of {len(right):,} given labels that were kept from it."
    return Finding(allows, text)


def strangers(share: float, labelled: bool) -> Finding:
    text = f"About {share:.0%} of the items seem to be of classes that the prior lacks. "
    if labelled:
        return Finding("partial", text + "They are labelled as unknown; look at some to be sure.")
    advice = "They spoil the others' names too. Add them to the prior, or allow an unknown class."
    return Finding("not_identified", text + advice)


def _doubtful_classes(
    outcome: Outcome, alike: Array, table: CountTable, rng: np.random.Generator, jobs: int
) -> tuple[list[Ints], Array]:
    """The groups of classes that could exchange names, and whether each class is too rare."""
    labels, frequencies = outcome.logits.argmax(axis=1), outcome.decoder.prior.frequencies
    rivals = checks.rival_permutations(
        labels, outcome.blocks.bounds, outcome.known, table, rng, jobs
    )
    counts = np.bincount(labels, minlength=len(table.alphabet))
    rare = counts < np.maximum(RARE_ITEMS, RARE_SHARE * len(labels) * frequencies)
    # A class with few examples looks like every other, which says nothing about those others.
    scarce = frequencies * table.trie.counts[0] < RARE_EXAMPLES
    taught = np.bincount(labels[labels == outcome.known], minlength=len(counts)) >= TAUGHT
    rare |= scarce & ~taught & (alike.sum(axis=1) > 1)
    twins = alike & np.outer(~scarce, ~scarce) & ~np.outer(taught, taught)
    return checks.groups_of(twins | rivals), rare


def _no_order(structured: bool) -> Finding:
    if not structured:
        return Finding(
            "not_identified",
            "The example outputs show no sequential structure: every class occurs among the same "
            "neighbours, so order cannot tell the classes apart. Give more or longer examples, "
            "in their real order.",
        )
    return Finding(
        "not_identified",
        "On items held out from training, the predicted labels follow the prior no better than "
        "chance. The items may be shuffled, too few, or unrelated to this prior.",
    )


def _search(figures: dict[str, float]) -> list[Finding]:
    if "search_gain" not in figures:
        return []
    real, shuffled = figures["search_gain"], figures["shuffled_gain"]
    text = (
        f"Naming the clusters gained {real:.3f} nats an item, against {shuffled:.3f} for the same "
        "search on shuffled items."
    )
    return [Finding(grade(real > 1.1 * shuffled), text)]


def _restarts(figures: dict[str, float], outcome: Outcome) -> list[Finding]:
    if not outcome.agreement:
        return []
    agreement, count = figures["restart_agreement"], len(outcome.agreement) + 1
    starts = "clusterings" if outcome.start.figures else "last layers"
    text = (
        f"Of {count} searches from different {starts}, the best and its closest peer agree on "
        f"{agreement:.0%} of the items."
    )
    return [Finding(grade(agreement > 0.5), text)]


def _held_out(figures: dict[str, float]) -> Finding:
    return Finding(
        "identified",
        f"On {figures['held_out_items']:,} items held out from training, the predicted labels "
        f"follow the prior beyond chance, by {figures['held_out_gain']:.3f} nats an item.",
    )


def _pairs(unexplained: float) -> list[Finding]:
    text = (
        "The labels follow each other otherwise than the prior expects, and not as random errors "
        "would. The prior may lack a class, or be from unlike data."
    )
    allows = grade(unexplained <= UNEXPLAINED[0], unexplained <= UNEXPLAINED[1])
    return [] if allows == "identified" else [Finding(allows, text)]


def _changes(share: float) -> Finding:
    text = (
        f"Beyond their repeats, they show {max(share, 0):.0%} of the order that the examples do. "
        "Errors may repeat too, so there is no estimate of accuracy."
    )
    return Finding(grade(share >= CHANGES[0], share >= CHANGES[1]), text)


def _accuracy(
    low: float, estimate: float, high: float, trusted: bool
) -> tuple[Finding, dict[str, float]]:
    """The estimate counts random errors, so it is given only if nothing points to other kinds."""
    allows = grade(estimate >= ESTIMATE[0] and low >= LEAST_LOW, estimate >= ESTIMATE[1])
    if allows != "identified":
        text = (
            "Many of the labels break the prior's patterns. More items, a closer prior or a few "
            "labels would help."
        )
        return Finding(allows, text), {}
    if not trusted:
        return Finding(allows, "Few of the labels break the prior's patterns."), {}
    low = 1 - HIDDEN_ERRORS * (1 - low)
    text = (
        f"{_ESTIMATED} about {estimate:.0%} of those labels are right ({low:.0%} to {high:.0%}). "
        "A prior from unlike text lowers this figure."
    )
    ends = {"_low": low, "": estimate, "_high": high}
    return Finding(allows, text), {f"estimated_accuracy{end}": v for end, v in ends.items()}


def _classes(alphabet: Alphabet, groups: list[Ints], rare: Ints, share: float) -> Finding:
    def listed(classes: Ints) -> str:
        return ", ".join(map(show, alphabet.array[classes].tolist()))

    sentences = []
    if groups:
        named = "; ".join(map(listed, groups))
        sentences.append(f"The prior cannot tell these classes apart here: {named}.")
    if rare.any():
        sentences.append(f"Too rare, among the items or the examples, to tell: {listed(rare)}.")
    if not sentences:
        return Finding("identified", "No two classes can exchange names without a clear loss.")
    sentences.append(f"Together they are {share:.1%} of the outputs; label ten items of each.")
    return Finding(grade(share <= 0.05, share <= 0.8), " ".join(sentences))
