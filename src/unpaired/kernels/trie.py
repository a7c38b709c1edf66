"""N-gram counts in a trie, and walks through it.

Nodes are numbered breadth first from the root, 0. With K symbols, a node's key is its parent's
number times K plus its last symbol, so the keys are sorted, a node's children are adjacent, and
no order or alphabet can overflow them. Memory follows the n-grams seen.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints, bounds_of
from unpaired.kernels.runtime import in_threads, kernel

ABSENT = -1
CHUNK = 1 << 20  # positions that a thread sorts at a time


class Trie(NamedTuple):
    size: int
    """The number of symbols. Each has a node, seen or not."""
    keys: Ints
    counts: Ints
    levels: Ints
    """The n-grams of length n are nodes ``levels[n]:levels[n + 1]``."""


class Smoothing(NamedTuple):
    """P(symbol | context) = own[the n-gram] + backoff[the context] P(symbol | shorter context).

    Row 1 of each array serves the longest context in use and row 0 the shorter ones.
    """

    own: Floats
    backoff: Floats


def count_ngrams(symbols: Ints, bounds: Ints, size: int, order: int, jobs: int = 1) -> Trie:
    """Count the n-grams up to length ``order`` that lie within one sequence."""
    opens = np.zeros(len(symbols) + 1, bool)
    opens[bounds] = True
    chunks = [slice(lo, min(lo + CHUNK, len(symbols))) for lo in range(0, len(symbols), CHUNK)]
    keys = [np.array([ABSENT]), np.arange(size)]
    counts = [np.array([len(symbols)]), np.bincount(symbols, minlength=size)]
    ending = symbols.astype(np.int64) + 1  # the node of the n-gram that ends at each position

    def tally(chunk: slice) -> tuple[Ints, Ints]:
        return np.unique(ending[chunk], return_counts=True)

    def look_up(chunk: slice) -> None:
        ending[chunk] = find(known, ending[chunk])

    for _ in range(order - 1):
        _extend(ending, symbols, opens, size)
        found, times = map(np.concatenate, zip(*in_threads(tally, chunks, jobs), strict=True))
        level, which = np.unique(found[found != ABSENT], return_inverse=True)
        keys.append(level)
        counts.append(np.bincount(which, times[found != ABSENT], len(level)).astype(np.int64))
        known = np.concatenate(keys)
        in_threads(look_up, chunks, jobs)
    return Trie(size, np.concatenate(keys), np.concatenate(counts), bounds_of(map(len, keys)))


def dense_places(trie: Trie) -> Ints:
    """Each node's n-gram read as a number in base K: its place in a dense table."""
    places = np.zeros(len(trie.keys), np.int64)
    for lo, hi in pairwise(trie.levels[1:]):
        parents, symbols = np.divmod(trie.keys[lo:hi], trie.size)
        places[lo:hi] = places[parents] * trie.size + symbols
    return places


def dense_counts(trie: Trie) -> Floats:
    """The counts of the longest n-grams, with an axis for each place in them."""
    counts, longest = np.zeros((trie.size,) * (len(trie.levels) - 2)), slice(trie.levels[-2], None)
    counts.flat[dense_places(trie)[longest]] = trie.counts[longest]
    return counts


@kernel
def _extend(ending: Ints, symbols: Ints, opens: Ints, size: int) -> None:
    """Turn the nodes of n-grams into the keys of (n + 1)-grams."""
    for t in range(len(ending) - 1, -1, -1):
        fits = not opens[t] and ending[t - 1] != ABSENT
        ending[t] = ending[t - 1] * size + symbols[t] if fits else ABSENT


@kernel
def _node(keys: Ints, key: int) -> int:
    at = np.searchsorted(keys, key)
    return int(at) if key >= 0 and at < len(keys) and keys[at] == key else ABSENT


@kernel
def find(keys: Ints, wanted: Ints) -> Ints:
    """The node with each key, or ``ABSENT``."""
    nodes = np.empty(len(wanted), np.int64)
    for i in range(len(wanted)):
        nodes[i] = _node(keys, wanted[i])
    return nodes


@kernel
def _push(trie: Trie, contexts: Ints, symbol: int) -> None:
    """Append ``symbol``; ``contexts[n]`` is the node of the last n symbols."""
    for n in range(len(contexts) - 1, 0, -1):
        contexts[n] = _node(trie.keys, contexts[n - 1] * trie.size + symbol)


@kernel
def log_probability(trie: Trie, smoothing: Smoothing, symbols: Ints) -> float:
    """The log-probability of one sequence."""
    order = len(trie.levels) - 2
    contexts, result = np.zeros(order, np.int64), 0.0
    for t in range(len(symbols)):
        longest, probability = min(t, order - 1), 1.0 / trie.size
        for n in range(longest + 1):
            if contexts[n] == ABSENT:
                break
            row = int(n == longest)
            probability *= smoothing.backoff[row, contexts[n]]
            node = _node(trie.keys, contexts[n] * trie.size + symbols[t])
            if node != ABSENT:
                probability += smoothing.own[row, node]
        result += np.log(probability)
        _push(trie, contexts, symbols[t])
    return result


@kernel
def _choose(trie: Trie, smoothing: Smoothing, contexts: Ints, draw: float) -> int:
    """The symbol that a uniform ``draw`` selects after ``contexts``."""
    for n in range(len(contexts) - 1, -1, -1):
        if contexts[n] == ABSENT:
            continue
        row, first = int(n == len(contexts) - 1), contexts[n] * trie.size
        children = np.searchsorted(trie.keys, first), np.searchsorted(trie.keys, first + trie.size)
        for node in range(*children):
            draw -= smoothing.own[row, node]
            if draw < 0:
                return int(trie.keys[node] - first)
        draw /= smoothing.backoff[row, contexts[n]]  # what is left is uniform again
    return min(int(draw * trie.size), trie.size - 1)


@kernel
def sample(trie: Trie, smoothing: Smoothing, draws: Floats) -> Ints:
    """One sequence, with a symbol for each uniform draw."""
    contexts = np.zeros(len(trie.levels) - 2, np.int64)
    symbols = np.empty(len(draws), np.int64)
    for t in range(len(draws)):
        symbols[t] = _choose(trie, smoothing, contexts[: t + 1], draws[t])
        _push(trie, contexts, symbols[t])
    return symbols
