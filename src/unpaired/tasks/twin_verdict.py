"""The verdict on a correspondence between features, from the data and not from the model."""

import numpy as np

from unpaired.arrays import Array, Floats, Ints
from unpaired.report import Finding, Report, grade
from unpaired.solvers.autoencoding import UNMATCHED

ALIKE = 0.5  # the least similarity of two features' correlations with the rest
MARGIN = 1e-4  # a tie, such as between duplicates, confirms neither


def judge(
    source: Floats, target: Floats, matches: Ints, curve: list[float], rng: np.random.Generator
) -> Report:
    """``source`` and ``target`` are the two sides' covariance matrices."""
    matched = np.flatnonzero(matches != UNMATCHED)
    ours = source[np.ix_(matched, matched)]
    # A feature that hardly varies is hard to place, and matters as little to a translation.
    weights = np.sqrt(np.diag(ours))
    weights /= weights.sum() or 1
    confirmed, by_chance = (
        _confirmed(ours, target[np.ix_(order, order)])
        for order in (matches[matched], rng.permutation(matches[matched]))
    )
    share, chance = float(weights @ confirmed), float(weights @ by_chance)
    allows = grade(share >= 0.9, share >= 0.5 and share > 2 * chance)
    text = (
        f"{confirmed.sum():,} of {len(matched):,} matched features correlate with the rest as "
        f"their matches do, and more nearly than any other does. They hold {share:.0%} of the "
        f"variation, against {chance:.0%} for a shuffled matching."
    )
    advice = (
        " The sides may be too unlike, too small or too weakly correlated, or their features may "
        "not correspond one to one."
    )
    return Report(
        [Finding(allows, text if allows == "identified" else text + advice)],
        {"confirmed": share, "confirmed_by_chance": chance},
        np.setdiff1d(np.arange(len(matches)), matched[confirmed]).tolist(),
        curve=curve,
    )


def _confirmed(source: Floats, target: Floats) -> Array:
    """Whether row i of one matrix's correlations is nearest to row i of the other's."""
    ours, theirs = _correlations(source), _correlations(target)
    lengths = np.square(ours).sum(axis=1)[:, None] + np.square(theirs).sum(axis=1)
    # Comparing i with j leaves out columns i and j, which would favour the present matching.
    distances = lengths - 2 * ours @ theirs.T - np.square(ours) - np.square(theirs)
    own = np.diag(distances).copy()
    np.fill_diagonal(distances, np.inf)
    nearest = own + MARGIN * np.diag(lengths) < distances.min(axis=1)
    return np.asarray(nearest & (own < (1 - ALIKE) * np.diag(lengths)) & (len(own) > 3))


def _correlations(covariance: Floats) -> Floats:
    spread = np.sqrt(np.diag(covariance).clip(min=1e-12))
    correlations = covariance / np.outer(spread, spread)
    np.fill_diagonal(correlations, 0)
    return np.asarray(correlations)
