"""The verdict on twin autoencoders: every threshold and every sentence of their report."""

from dataclasses import dataclass

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.report import Finding, Report, grade
from unpaired.tasks.translate.training import UNMATCHED

ALIKE = 0.5  # the least similarity of two features' correlations with the rest
MARGIN = 1e-4  # a tie, such as between duplicates, confirms neither
CLOSER = 0.5  # a distinct feature's squared distance to its match, over that to the next best
DISTINCT = 0.7
EXPLAINED = 0.5


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a fit leaves to be judged."""

    source: Floats
    """The covariance of the source's features."""
    target: Floats
    matches: Ints
    rebuilt: float
    """The share of variance that the worse autoencoder gives back."""
    translated: float | None
    """The same for translating the pairs, if there were any."""
    curve: list[float]


def judge(outcome: Outcome, rng: np.random.Generator) -> Report:
    matched = np.flatnonzero(outcome.matches != UNMATCHED)
    ours, theirs, shuffled = (
        covariance[np.ix_(order, order)]
        for covariance, order in [
            (outcome.source, matched),
            (outcome.target, outcome.matches[matched]),
            (outcome.target, rng.permutation(outcome.matches[matched])),
        ]
    )
    # A feature that hardly varies is hard to place, and matters as little to a translation.
    spreads = np.sqrt(np.diag(outcome.source))
    weights, confirmed = spreads[matched] / (spreads.sum() or 1), _confirmed(ours, theirs)
    figures = {
        "confirmed": float(weights @ confirmed),
        "confirmed_by_chance": float(weights @ _confirmed(ours, shuffled)),
        "distinct": float(weights @ _distinct(ours, theirs)),
        "rebuilt": outcome.rebuilt,
    }
    paired = outcome.translated is not None and outcome.translated >= EXPLAINED
    evidence = [_matches(figures, int(confirmed.sum()), len(spreads), paired)]
    if evidence[0].allows == "identified" and not paired:
        evidence.append(_symmetry(figures["distinct"]))
    rebuilt = _variance(outcome.rebuilt, "Each side's own rows come back with at least")
    evidence.append(Finding("identified", rebuilt.text))  # vague or not, the matching may be right
    if outcome.translated is not None:
        figures["pairs_translated"] = outcome.translated
        evidence.append(_variance(outcome.translated, "The pairs, trained on, translate with"))
    uncertain = np.setdiff1d(np.arange(len(spreads)), matched[confirmed]).tolist()
    return Report(evidence, figures, uncertain, curve=outcome.curve)


def _matches(figures: dict[str, float], confirmed: int, count: int, paired: bool) -> Finding:
    share, chance = figures["confirmed"], figures["confirmed_by_chance"]
    allows = grade(share >= 0.9, paired or (share >= 0.5 and share > 2 * chance))
    text = (
        f"{confirmed:,} of the source's {count:,} features correlate with the rest as their "
        f"matches do, and more nearly than any other does. They hold {share:.0%} of the "
        f"variation, against {chance:.0%} for a shuffled matching."
    )
    advice = (
        " The sides may be too unlike, too small or too weakly correlated, or their features may "
        "not correspond one to one."
    )
    return Finding(allows, text if allows == "identified" else text + advice)


def _symmetry(distinct: float) -> Finding:
    text = (
        f"Features with {distinct:.0%} of the variation are unlike all others in their statistics."
    )
    advice = " The data may be symmetric, and a mirror image of this matching as good."
    return (
        Finding("identified", text) if distinct >= DISTINCT else Finding("partial", text + advice)
    )


def _variance(share: float, claim: str) -> Finding:
    text = f"{claim} {share:.0%} of their variance."
    advice = " Translations will be vague; more steps or wider layers would help."
    return Finding("identified", text) if share >= EXPLAINED else Finding("partial", text + advice)


def _confirmed(source: Floats, target: Floats) -> Array:
    """Whether row i of one matrix's correlations is nearest to row i of the other's."""
    ours, theirs = _correlations(source), _correlations(target)
    lengths = np.square(ours).sum(axis=1) + np.square(theirs).sum(axis=1)
    # Comparing i with j leaves out columns i and j, which would favour the present matching.
    own, other = _own_and_nearest(_distances(ours, theirs) - np.square(ours) - np.square(theirs))
    nearest = own + MARGIN * lengths < other
    return np.asarray(nearest & (own < (1 - ALIKE) * lengths) & (len(own) > 3))


def _distinct(source: Floats, target: Floats) -> Array:
    """Whether each feature can be told by what no reordering changes.

    That is its spread and its sorted correlations. A symmetry gives them to another feature too.
    """
    ours, theirs = (
        np.column_stack(
            [np.sort(_correlations(each)), np.log(_spreads(each) / _spreads(each).mean())]
        )
        for each in (source, target)
    )
    own, other = _own_and_nearest(_distances(ours, theirs))
    return np.asarray(own < CLOSER * other)


def _distances(ours: Floats, theirs: Floats) -> Floats:
    """Squared, from each row of one to each row of the other."""
    lengths = np.square(ours).sum(axis=1)[:, None] + np.square(theirs).sum(axis=1)
    return np.asarray(lengths - 2 * ours @ theirs.T)


def _own_and_nearest(distances: Floats) -> tuple[Floats, Floats]:
    own = np.diag(distances).copy()
    np.fill_diagonal(distances, np.inf)
    return own, distances.min(axis=1)


def _spreads(covariance: Floats) -> Floats:
    return np.asarray(np.sqrt(np.diag(covariance).clip(min=1e-12)))


def _correlations(covariance: Floats) -> Floats:
    correlations = covariance / np.outer(_spreads(covariance), _spreads(covariance))
    np.fill_diagonal(correlations, 0)
    return np.asarray(correlations)
