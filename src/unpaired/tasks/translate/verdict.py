"""The verdict on tied autoencoders: every threshold and every sentence of their report."""

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.report import Finding, Report, Verdict, grade
from unpaired.engines.assignment import UNMATCHED, squared_distances

ALIKE = 0.5  # the least similarity of two features' correlations; in noise too one is nearest
MARGIN = 1e-4  # a tie, such as between duplicates, confirms neither
CLOSER = 0.5  # a distinct feature's squared distance to its match, over that to the next best
CONFIRMED = 0.9  # of the variation; the remaining features are listed as uncertain
PARTLY_CONFIRMED = 0.5  # with less, the matching is more wrong than right
OVER_CHANCE = 2  # times a shuffled matching's share, which is high where features are few
DISTINCT = 0.7  # lower than CONFIRMED, as statistics that need no matching tell less
EXPLAINED = 0.5  # with less of the variance, an output is more mean than translation


def judge(
    source: Floats,
    target: Floats,
    matches: Ints,
    rebuilt: float,
    translated: float | None,
    rng: np.random.Generator,
) -> Report:
    """Check ``matches`` against the covariances of the ``source`` and the ``target``.

    ``rebuilt`` and ``translated`` are the variance explained in a side's rows, and in any pairs.
    """
    matched = np.flatnonzero(matches != UNMATCHED)
    ours, partners = source[np.ix_(matched, matched)], matches[matched]
    theirs, shuffled = (target[np.ix_(at, at)] for at in (partners, rng.permutation(partners)))
    # A feature that hardly varies is hard to place, and matters as little to a translation.
    spreads = np.sqrt(np.diag(source))
    weights, confirmed = spreads[matched] / (spreads.sum() or 1), _confirmed(ours, theirs)
    figures = {
        "confirmed": float(weights @ confirmed),
        "confirmed_by_chance": float(weights @ _confirmed(ours, shuffled)),
        "distinct": float(weights @ _distinct(ours, theirs)),
        "rebuilt": rebuilt,
    }
    paired = translated is not None and translated >= EXPLAINED
    evidence = [_matches(figures, int(confirmed.sum()), len(spreads), paired)]
    if evidence[0].allows == "identified" and not paired:
        evidence.append(_symmetry(figures["distinct"]))
    restored = _variance(rebuilt, "Each side's own rows come back with at least")
    evidence.append(Finding("identified", restored.text))  # vague or not, the matching may be right
    if translated is not None:
        figures["pairs_translated"] = translated
        evidence.append(_variance(translated, "The pairs, trained on, translate with"))
    uncertain = np.setdiff1d(np.arange(len(spreads)), matched[confirmed]).tolist()
    return Report(evidence, figures, uncertain)


def _matches(figures: dict[str, float], confirmed: int, count: int, paired: bool) -> Finding:
    share, chance = figures["confirmed"], figures["confirmed_by_chance"]
    partly = share >= PARTLY_CONFIRMED and share > OVER_CHANCE * chance
    allows = grade(share >= CONFIRMED, paired or partly)
    text = (
        f"{confirmed:,} of the source's {count:,} features correlate with the rest as their "
        f"matches do, and more nearly than any other does. They hold {share:.0%} of the "
        f"variation, against {chance:.0%} for a shuffled matching."
    )
    advice = (
        " The sides may be too unlike, too small or too weakly correlated, or their features may "
        "not correspond one to one."
    )
    return _advised(allows, text, advice)


def _symmetry(share: float) -> Finding:
    text = f"Features with {share:.0%} of the variation are unlike all others in their statistics."
    advice = " The data may be symmetric, and a mirror image of this matching as good."
    return _advised(grade(share >= DISTINCT), text, advice)


def _variance(share: float, claim: str) -> Finding:
    advice = " Translations will be vague; more steps or wider layers would help."
    return _advised(grade(share >= EXPLAINED), f"{claim} {share:.0%} of their variance.", advice)


def _advised(allows: Verdict, text: str, advice: str) -> Finding:
    return Finding(allows, text if allows == "identified" else text + advice)


def _confirmed(source: Floats, target: Floats) -> Array:
    """Whether row i of one matrix's correlations is nearest to row i of the other's."""
    ours, theirs = _correlations(source), _correlations(target)
    lengths = np.square(ours).sum(axis=1) + np.square(theirs).sum(axis=1)
    # Comparing i with j leaves out columns i and j, which would favour the present matching.
    own, other = _own_and_nearest(squared_distances(ours, theirs) - ours**2 - theirs**2)
    nearest = own + MARGIN * lengths < other
    return np.asarray(nearest & (own < (1 - ALIKE) * lengths) & (len(own) > 3))


def _distinct(source: Floats, target: Floats) -> Array:
    """Whether each feature can be told by what no reordering changes.

    That is its spread and its sorted correlations. A symmetry gives them to another feature too.
    """

    def signatures(covariance: Floats) -> Floats:
        relative = _spreads(covariance) / _spreads(covariance).mean()
        return np.column_stack([np.sort(_correlations(covariance)), np.log(relative)])

    own, other = _own_and_nearest(squared_distances(signatures(source), signatures(target)))
    return np.asarray(own < CLOSER * other)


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
