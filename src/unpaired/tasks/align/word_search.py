"""Lexicon induction by self-learning: the commonest words' pairs are anchors for rarer words."""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.engines.assignment import assign, pairs_of, sinkhorn
from unpaired.tasks.align.cooccurrence import CONTEXTS, Anchors, Similarity

SEED_WORDS = 8  # frequency alone pairs only the very commonest words
RANK_NOISE = 0.5  # on their log ranks, so that each start pairs them differently
# Successive halving: all depends on the first few dozen words, so most starts end there.
STARTS_BY_WORDS = {50: 96, 120: 24, 300: 6}
GROWTH = 1.15  # of the vocabulary in a round; slow, so that anchors outnumber the new words
LATE_GROWTH = 1.3  # faster for the winner, whose rounds are the dear ones
FINAL_ROUNDS = 3  # at full size, for the last words to join the anchors
ANCHOR_SHARE = 0.8  # of the pairs; the least sure are the likeliest to mislead
CSLS_NEIGHBOURS = 10  # as in Conneau et al. 2018
SHARPNESS = 3.0  # Sinkhorn's inverse temperature, in standard deviations of the scores
SOFT_SHARPNESS = 2.0  # lower while refining, so that a word can keep several partners
SOFT_PAIRS = 2.7  # anchors a word while refining; more keep more true partners, and more false
SOFT_ROUNDS = 6  # each lets wrong pairs fade further, and costs an SVD
SPREAD_WORDS = 1000  # enough to measure the scores' spread without sorting them all


class Lexicon(NamedTuple):
    anchors: Anchors
    size: int
    curve: list[float]
    """The pairs' mean similarity after each round."""


def self_learn(similarity: Similarity, known: Anchors, rng: np.random.Generator) -> Lexicon:
    ranks, starts = np.arange(min(SEED_WORDS, *similarity.shape)), []
    for _ in range(max(STARTS_BY_WORDS.values())):
        order = np.argsort(np.log(ranks + 2) + rng.normal(0, RANK_NOISE, len(ranks)))
        starts.append(Lexicon(Anchors(*np.hstack([known, [ranks, order]])), len(ranks), []))
    for size, count in STARTS_BY_WORDS.items():
        grown = (_grown(similarity, start, known, size, GROWTH) for start in starts[:count])
        distinct = {lexicon.curve[-1]: lexicon for lexicon in grown}
        starts = sorted(distinct.values(), key=lambda lexicon: -lexicon.curve[-1])
    best = _grown(similarity, starts[0], known, CONTEXTS, LATE_GROWTH)
    for _ in range(FINAL_ROUNDS):
        best = _round(similarity, best, known, best.size)
    return best


def refine(similarity: Similarity, lexicon: Lexicon) -> Anchors:
    """Anchors in which a word may have several partners, as "the" has four in Spanish.

    Pairs that are one to one also confirm their own errors, so at first words are shared out.
    """
    size = lexicon.size
    cosines = similarity.with_procrustes(lexicon.anchors, size)
    for _ in range(SOFT_ROUNDS):
        plan = transport_plan(cosines, (size, size), SOFT_SHARPNESS)
        anchors = heaviest_pairs(plan, int(SOFT_PAIRS * size))
        cosines = similarity.with_procrustes(anchors, size, plan[anchors])
    return _nearest_neighbours(similarity.with_procrustes(_nearest_neighbours(cosines), size))


def transport_plan(cosines: Floats, size: tuple[int, int], sharpness: float = SHARPNESS) -> Floats:
    """How the commonest words, ``size`` of them, share themselves out over each other."""
    scores = csls(cosines)
    low, high = np.quantile(scores[:SPREAD_WORDS, :SPREAD_WORDS], [0.16, 0.84])  # a Gaussian's ±σ
    deviation = (high - low) / 2 + 1e-6
    return sinkhorn(scores[: size[0], : size[1]] * np.float32(-sharpness / deviation))


def heaviest_pairs(plan: Floats, count: int) -> Anchors:
    """In no order, so they need the plan's weights. A word may be in several."""
    count = min(count, plan.size)
    return Anchors(*np.divmod(np.argpartition(plan.ravel(), -count)[-count:], plan.shape[1]))


def csls(cosines: Floats) -> Floats:
    """Cross-domain similarity local scaling, which marks down hubs: words that are near to all."""
    count, capped = int(np.clip(min(cosines.shape) // 2, 1, CSLS_NEIGHBOURS)), cosines.clip(max=1)
    rows, columns = (np.partition(m, -count)[:, -count:].mean(axis=1) for m in (capped, capped.T))
    return np.asarray(cosines - rows[:, None] / 2 - columns / 2)


def _grown(
    similarity: Similarity, lexicon: Lexicon, known: Anchors, size: int, growth: float
) -> Lexicon:
    size = min(size, max(similarity.shape))
    while lexicon.size < size or not lexicon.curve:
        lexicon = _round(similarity, lexicon, known, min(size, int(lexicon.size * growth) + 1))
    return lexicon


def _round(similarity: Similarity, lexicon: Lexicon, known: Anchors, size: int) -> Lexicon:
    cosines = similarity.given(lexicon.anchors, size)
    scores = csls(cosines)
    pairs = np.array(pairs_of(assign(-scores)))
    unseen = np.array(known)[:, np.maximum(*known) >= size]
    anchors = Anchors(*np.hstack([unseen, _surest(pairs, scores)]))
    return Lexicon(anchors, size, [*lexicon.curve, float(cosines[*pairs].clip(max=1).mean())])


def _nearest_neighbours(cosines: Floats) -> Anchors:
    """Each word of either text with its nearest in the other."""
    scores, (rows, columns) = csls(cosines), map(np.arange, cosines.shape)
    pairs = np.hstack([[rows, scores.argmax(axis=1)], [scores.argmax(axis=0), columns]])
    return Anchors(*_surest(pairs, scores))


def _surest(pairs: Ints, scores: Floats) -> Ints:
    return pairs[:, np.argsort(-scores[*pairs])[: int(np.ceil(ANCHOR_SHARE * pairs.shape[1]))]]
