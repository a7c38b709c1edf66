"""The verdict on a classifier: every threshold and every sentence of its report."""

from dataclasses import dataclass

import numpy as np

from unpaired.core.alphabet import Alphabet, show
from unpaired.core.arrays import Floats, Ints
from unpaired.core.report import Finding, Report, grade
from unpaired.priors.table import CountTable
from unpaired.tasks.classify import checks
from unpaired.tasks.classify.blocks import Blocks
from unpaired.tasks.classify.decoding import UNKNOWN, Decoder
from unpaired.tasks.classify.emissions import ClusterLabelling

DECISIVE_NATS = 8.0  # a likelihood ratio of 3,000 to 1
RARE_ITEMS = 10  # too few to show a class's neighbours
RARE_EXAMPLES = 100  # too few for the test of neighbours to tell a class from any other
RARE_SHARE = 0.2  # of what the prior expects


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a fit leaves to be judged."""

    labellings: list[ClusterLabelling]
    """Empty after a random start."""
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


def judge(outcome: Outcome, table: CountTable, rng: np.random.Generator, jobs: int) -> Report:
    held, prior = outcome.held, outcome.decoder.prior
    labels = outcome.logits.argmax(axis=1)
    _, gains = outcome.decoder.decode(outcome.logits[: len(held)], held.bounds, jobs)
    low, accuracy, high = checks.estimate_accuracy(labels[: len(held)], held.bounds, prior, jobs)
    figures = {
        **_search_figures(outcome.labellings),
        "restart_agreement": max(outcome.agreement),
        "held_out_items": len(held),
        "held_out_gain": float(gains.mean()),
        "estimated_accuracy": accuracy,
        "estimated_accuracy_low": low,
        "estimated_accuracy_high": high,
        "prior_weight": outcome.decoder.lm_weight,
    }
    alike = checks.same_contexts(table)
    if gains.sum() < DECISIVE_NATS:
        evidence = [_no_order(structured=not alike.all()), *_search(figures)]
        return Report(evidence, figures, list(table.alphabet.symbols), curve=outcome.curve)

    rivals = checks.rival_permutations(
        labels, outcome.blocks.bounds, outcome.known, table, rng, jobs
    )
    counts = np.bincount(labels, minlength=len(table.alphabet))
    rare = counts < np.maximum(RARE_ITEMS, RARE_SHARE * len(labels) * prior.frequencies)
    # A class with few examples looks like every other, which says nothing about those others.
    scarce = prior.frequencies * table.trie.counts[0] < RARE_EXAMPLES
    taught = np.bincount(labels[labels == outcome.known], minlength=len(counts)) >= RARE_ITEMS
    rare |= scarce & ~taught & (alike.sum(axis=1) > 1)
    twins = alike & np.outer(~scarce, ~scarce) & ~np.outer(taught, taught)
    groups = checks.groups_of(twins | rivals)
    doubtful = rare.copy()
    for group in groups:
        doubtful[group] = True
    evidence = [
        *_search(figures),
        _restarts(figures, outcome),
        _held_out(figures),
        _accuracy(figures),
        _classes(table.alphabet, groups, rare, float(prior.frequencies[doubtful].sum())),
        *_given_labels(labels, outcome.known),
    ]
    symbols = table.alphabet.array
    named = [symbols[group].tolist() for group in groups]
    return Report(evidence, figures, symbols[doubtful].tolist(), named, outcome.curve)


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


def _search_figures(labellings: list[ClusterLabelling]) -> dict[str, float]:
    if not labellings:
        return {}
    real, shuffled = np.mean([(n.pair_gain, n.shuffled_gain) for n in labellings], axis=0).tolist()
    return {"search_gain": real, "shuffled_gain": shuffled}


def _search(figures: dict[str, float]) -> list[Finding]:
    if "search_gain" not in figures:
        return []
    real, shuffled = figures["search_gain"], figures["shuffled_gain"]
    text = (
        f"Naming the clusters gained {real:.3f} nats an item, against {shuffled:.3f} for the same "
        "search on shuffled items."
    )
    return [Finding(grade(real > 1.1 * shuffled), text)]


def _restarts(figures: dict[str, float], outcome: Outcome) -> Finding:
    agreement, count = figures["restart_agreement"], len(outcome.agreement) + 1
    starts = "clusterings" if outcome.labellings else "last layers"
    return Finding(
        grade(agreement > 0.5),
        f"Of {count} searches from different {starts}, the best and its closest peer agree on "
        f"{agreement:.0%} of the items.",
    )


def _held_out(figures: dict[str, float]) -> Finding:
    return Finding(
        "identified",
        f"On {figures['held_out_items']:,} items held out from training, the predicted labels "
        f"follow the prior beyond chance, by {figures['held_out_gain']:.3f} nats an item.",
    )


def _accuracy(figures: dict[str, float]) -> Finding:
    low, estimate, high = (figures[f"estimated_accuracy{end}"] for end in ("_low", "", "_high"))
    allows = grade(estimate >= 0.85 and low >= 0.75, estimate >= 0.65)
    text = (
        f"Judged by how often they break its patterns, about {estimate:.0%} of those labels are "
        f"right ({low:.0%} to {high:.0%}). A prior from unlike text lowers this figure."
    )
    advice = " More items, a closer prior or a few labels would help."
    return Finding(allows, text if allows == "identified" else text + advice)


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


def _given_labels(labels: Ints, known: Ints) -> list[Finding]:
    given, right = int((known != UNKNOWN).sum()), int((labels == known).sum())
    text = (
        f"The classifier agrees with {right:,} of {given:,} given labels, which it was trained on."
    )
    return [Finding(grade(right >= 0.75 * given), text)] if given else []
