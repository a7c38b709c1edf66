"""Interpolated modified Kneser–Ney smoothing (Chen and Goodman 1998)."""

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import InputError
from unpaired.kernels.trie import ABSENT, Smoothing, Trie, dense_places, find

# For counts of 0, 1, 2 and more. Small alphabets often have too few rare n-grams to estimate them.
DEFAULT_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


def kneser_ney(trie: Trie) -> Smoothing:
    """Weights that serve every order up to the trie's."""
    parents = trie.keys[1:] // trie.size
    own, backoff = np.zeros((2, len(trie.keys))), np.ones((2, len(trie.keys)))
    for row, counts in enumerate([_left_contexts(trie), trie.counts]):
        levels = np.split(counts, trie.levels[1:-1])[1:]
        cut = np.concatenate([_discounts(level)[level.clip(max=3)] for level in levels])
        totals = np.bincount(parents, counts[1:], len(counts))
        own[row, 1:] = (counts[1:] - cut) / totals[parents].clip(min=1)
        spared = np.bincount(parents, cut, len(counts))
        np.divide(spared, totals, out=backoff[row], where=totals > 0)
    return Smoothing(own, backoff)


def dense_conditional(trie: Trie, smoothing: Smoothing) -> Floats:
    """P(symbol | the longest context), with a row for every context, read as a number in base K."""
    places, order = dense_places(trie), len(trie.levels) - 2
    table = np.full(trie.size, 1 / trie.size)
    for n in range(1, order + 1):
        row = int(n == order)
        contexts, ngrams = (slice(*trie.levels[m : m + 2]) for m in (n - 1, n))
        table = np.tile(table, trie.size if n > 1 else 1)
        table.reshape(-1, trie.size)[places[contexts]] *= smoothing.backoff[row, contexts, None]
        table[places[ngrams]] += smoothing.own[row, ngrams]
    return table.reshape(-1, trie.size)


def suffix_links(trie: Trie) -> Ints:
    """For each n-gram, the node of what is left without its first symbol."""
    suffixes = np.zeros(len(trie.keys), np.int64)
    for lo, hi in zip(trie.levels[2:], trie.levels[3:], strict=False):
        parents, symbols = np.divmod(trie.keys[lo:hi], trie.size)
        suffixes[lo:hi] = find(trie.keys, suffixes[parents] * trie.size + symbols)
    if (suffixes == ABSENT).any():
        raise InputError("the prior's counts contradict each other; build it again")
    return suffixes


def _left_contexts(trie: Trie) -> Ints:
    """How many different symbols precede each n-gram; each start of a sequence is one more."""
    suffixes = suffix_links(trie)
    starts = trie.counts - np.bincount(suffixes, trie.counts, len(suffixes)).astype(np.int64)
    return np.asarray(np.bincount(suffixes, minlength=len(suffixes)) + starts.clip(min=0))


def _discounts(counts: Ints) -> Floats:
    seen = np.bincount(counts.clip(max=5), minlength=6)[1:5]  # n-grams seen 1, 2, 3 and 4 times
    if seen.all():
        times = np.arange(1, 4)
        estimate = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
        if (estimate > 0).all():
            return np.concatenate([[0.0], estimate])
    return DEFAULT_DISCOUNTS
