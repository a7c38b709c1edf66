"""The baseline: a plain annealer for homophonic ciphers, compiled and written with care.

It proposes one letter for one symbol, rescores that symbol's 5-grams in a table of floats, and
accepts by the Metropolis rule. Its prior and its channel term are the decipherer's.
"""

import numba
import numpy as np

import unpaired as up
from unpaired.core.arrays import Floats, Ints
from unpaired.priors.ngram import table_of

ORDER, LETTERS = 5, 26


def five_grams() -> Floats:
    """Mixed with trigrams, which solves several times as often as 5-grams plain or clipped."""
    table = table_of(up.load_prior("en"))
    long, short = (table.conditional(order).reshape(-1, LETTERS**3) for order in (ORDER, 3))
    return np.log(0.7 * long + 0.3 * short).astype(np.float32).ravel()


def restart(
    table: Floats, text: Ints, proposals: int, heat: tuple[float, float], seed: int
) -> Ints:
    """A key. ``heat`` is the first and last temperature, in units of the symbols' mean count."""
    windows = np.lib.stride_tricks.sliding_window_view(text, ORDER)
    weights = np.zeros((text.max() + 1, len(windows)), np.int64)
    for place in range(ORDER):
        weights[windows[:, place], np.arange(len(windows))] += LETTERS ** (ORDER - 1 - place)
    owners, touched = np.nonzero(weights)
    starts, counts = np.searchsorted(owners, np.arange(len(weights) + 1)), np.bincount(text)
    hot, cold = (share * counts.mean() for share in heat)
    steps = weights[owners, touched]
    return _anneal(table, len(windows), starts, touched, steps, counts, proposals, hot, cold, seed)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _anneal(table, windows, starts, touched, steps, counts, proposals, hot, cold, seed):
    np.random.seed(seed)  # noqa: NPY002
    key = np.random.randint(0, LETTERS, len(counts))  # noqa: NPY002
    cells, totals = np.zeros(windows, np.int64), np.zeros(LETTERS, np.int64)
    for symbol, letter in enumerate(key):
        totals[letter] += counts[symbol]
        for i in range(starts[symbol], starts[symbol + 1]):
            cells[touched[i]] += letter * steps[i]
    crowd = np.arange(counts.sum() + 1) * np.log(np.maximum(np.arange(counts.sum() + 1), 1))
    scores, best, score, top = table[cells], key.copy(), 0.0, 0.0
    for proposal in range(proposals):
        symbol, letter = divmod(int(np.random.random() * len(key) * LETTERS), LETTERS)  # noqa: NPY002
        old, count = key[symbol], counts[symbol]
        if letter == old:
            continue
        gain = crowd[totals[old]] - crowd[totals[old] - count]
        gain += crowd[totals[letter]] - crowd[totals[letter] + count]
        for i in range(starts[symbol], starts[symbol + 1]):
            gain += table[cells[touched[i]] + (letter - old) * steps[i]] - scores[touched[i]]
        temperature = hot + (cold - hot) * proposal / proposals
        if gain > 0 or np.random.random() < np.exp(gain / temperature):  # noqa: NPY002
            for i in range(starts[symbol], starts[symbol + 1]):
                cells[touched[i]] += (letter - old) * steps[i]
                scores[touched[i]] = table[cells[touched[i]]]
            totals[old] -= count
            totals[letter] += count
            key[symbol], score = letter, score + gain
            if score > top:
                top, best[:] = score, key
    return best
