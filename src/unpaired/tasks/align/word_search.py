"""The search for a lexicon: match the commonest words, and use them to match rarer ones."""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.tasks.align.assignment import assign, pairs_of, softly_assign
from unpaired.tasks.align.cooccurrence import CONTEXTS, Anchors, Likeness

FIRST, GROWTH = 8, 1.15
# All depends on the first few dozen words, so many starts race to them: (starts, words).
HEATS = ((96, 50), (24, 120), (6, 300))
KEPT = 0.8  # the share of the pairs that become anchors
LAST_ROUNDS = 3
HUBS = 10  # the nearest words by which a word that is near to all is marked down
SHARPNESS = 3.0
# Refining: rounds with shared anchors, how sharp their shares are, and how many there are a word.
SOFT_ROUNDS, SOFT_SHARPNESS, SOFT_PAIRS = 6, 2.0, 2.7


class Lexicon(NamedTuple):
    anchors: Anchors
    size: int
    curve: list[float]
    """The pairs' mean likeness after each round."""


def search(likeness: Likeness, known: Anchors, rng: np.random.Generator) -> Lexicon:
    first = np.arange(min(FIRST, *likeness.shape))
    field = []
    for _ in range(HEATS[0][0]):  # by rank, give or take
        order = np.argsort(np.log(first + 2) + rng.normal(0, 0.5, len(first)))
        field.append(Lexicon(Anchors(*np.hstack([known, [first, order]])), len(first), []))
    for starts, size in HEATS:
        grown = (_grown(likeness, start, known, size) for start in field[:starts])
        distinct = {lexicon.curve[-1]: lexicon for lexicon in grown}
        field = sorted(distinct.values(), key=lambda lexicon: -lexicon.curve[-1])
    best = _grown(likeness, field[0], known, CONTEXTS, growth=1.3)
    for _ in range(LAST_ROUNDS):
        best = _round(likeness, best, known, best.size)
    return best


def refine(likeness: Likeness, lexicon: Lexicon) -> Anchors:
    """Anchors in which a word may have several partners, as "the" has four in Spanish.

    Pairs that are one to one also confirm their own errors, so at first words are shared out.
    """
    anchors, size = lexicon.anchors, lexicon.size
    alike = likeness.thoroughly(anchors, size, anchors.trust)
    for _ in range(SOFT_ROUNDS):
        shares = weigh(alike, (size, size), SOFT_SHARPNESS).ravel()
        count = min(int(SOFT_PAIRS * size), len(shares))
        chosen = np.argpartition(shares, -count)[-count:]
        alike = likeness.thoroughly(
            Anchors(*np.divmod(chosen, alike.shape[1])), size, shares[chosen]
        )
    anchors = _favourites(alike)
    return _favourites(likeness.thoroughly(anchors, size, anchors.trust))


def weigh(likeness: Floats, size: tuple[int, int], sharpness: float = SHARPNESS) -> Floats:
    """How the commonest words, ``size`` of them, share themselves out over each other."""
    scores = _without_hubs(likeness)
    spread = np.subtract(*np.quantile(scores[:1000, :1000], [0.84, 0.16])) / 2 + 1e-6
    return softly_assign(scores[: size[0], : size[1]] * np.float32(-sharpness / spread))


def _grown(
    likeness: Likeness, lexicon: Lexicon, known: Anchors, size: int, growth: float = GROWTH
) -> Lexicon:
    size = min(size, max(likeness.shape))
    while lexicon.size < size or not lexicon.curve:
        lexicon = _round(likeness, lexicon, known, min(size, int(lexicon.size * growth) + 1))
    return lexicon


def _round(likeness: Likeness, lexicon: Lexicon, known: Anchors, size: int) -> Lexicon:
    alike = likeness.given(lexicon.anchors, size)
    scores = _without_hubs(alike)
    pairs = np.array(pairs_of(assign(-scores)))
    unseen = np.array(known)[:, np.maximum(*known) >= size]
    anchors = Anchors(*np.hstack([unseen, _surest(pairs, scores)]))
    return Lexicon(anchors, size, [*lexicon.curve, float(alike[*pairs].clip(max=1).mean())])


def _favourites(likeness: Floats) -> Anchors:
    """Each word of either text with the one that it likes best."""
    scores, (rows, columns) = _without_hubs(likeness), map(np.arange, likeness.shape)
    pairs = np.hstack([[rows, scores.argmax(axis=1)], [scores.argmax(axis=0), columns]])
    return Anchors(*_surest(pairs, scores))


def _surest(pairs: Ints, scores: Floats) -> Ints:
    return pairs[:, np.argsort(-scores[*pairs])[: int(np.ceil(KEPT * pairs.shape[1]))]]


def _without_hubs(likeness: Floats) -> Floats:
    """Cross-domain similarity local scaling (Conneau et al. 2018)."""
    count, capped = int(np.clip(min(likeness.shape) // 2, 1, HUBS)), likeness.clip(max=1)
    rows, columns = (
        np.partition(matrix, -count)[:, -count:].mean(axis=1) for matrix in (capped, capped.T)
    )
    return np.asarray(likeness - rows[:, None] / 2 - columns / 2)
