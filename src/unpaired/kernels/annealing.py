"""Annealing a substitution key, with every letter tried for a symbol at once.

The prior is a table of bytes laid out so that one row holds an n-gram's cost for each letter that
could fill one of its places. Adding up a symbol's rows scores all its letters in a few vector
instructions, and one of them is drawn (Gibbs sampling). Nothing is proposed and then rejected.

Where a symbol occurs twice in one n-gram, each place is scored with the other as it stands. That
is only approximate; ``automaton.hill_climb`` finishes a key exactly.
"""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.lanes import NARROW_LANES, add, as_floats, fill, load, peak, rough_log, times
from unpaired.kernels.runtime import kernel

MAX_ORDER = 4  # a dense table of longer n-grams would fall out of the cache
MAX_LETTERS = 256  # as limits.CIPHER_LETTERS, which numba's cache would not see change
NATS_A_UNIT = 1 / 16  # so that a byte holds a cost of up to 16 nats

_DIGITS = MAX_ORDER - 1  # a row's number is the letters around its place, read in base K
_ROWS_A_SUM = np.uint64(256)  # so many bytes cannot overflow 16 bits
# From MAX_LETTERS - l on: 0.4 for each letter, less 1 for the letter l that the symbol leaves.
_JOINING = (0.4 - (np.arange(2 * MAX_LETTERS) == MAX_LETTERS)).astype(np.float32)
_NOISE_BITS = 12  # a table of this size stays in the first-level cache
# The largest of scores plus Gumbel noise is a draw from their softmax. A random stretch of a
# fixed table is as good as fresh noise here, and needs no logarithm.
_NOISE = np.random.default_rng(0).gumbel(size=2**_NOISE_BITS + NARROW_LANES).astype(np.float32)


class Windows(NamedTuple):
    """A text's n-grams, each listed under every symbol in it."""

    starts: Ints
    """Symbol s has entries ``starts[s]:starts[s + 1]``."""
    terms: Ints
    """For each entry, the four offsets that add up to its row: the other symbols' and its place's.

    Offset 3 s + d is symbol s as digit d. The four after the symbols' are the places, of which
    the first is 0 and so also pads a short n-gram.
    """


def rows_of(log_probabilities: Floats) -> Ints:
    """(order, K^(order-1), K padded): for each place and the letters around it, a row of costs."""
    size, order = len(log_probabilities), log_probabilities.ndim
    costs = (-log_probabilities / NATS_A_UNIT).round().clip(0, 255)
    rows = np.zeros((order, size ** (order - 1), size + -size % NARROW_LANES), np.uint8)
    for place in range(order):
        rows[place, :, :size] = np.moveaxis(costs, place, -1).reshape(-1, size)
    return rows


def windows_of(ngrams: Ints, symbols: int) -> Windows:
    """Index (n-grams, order) by symbol."""
    count, order = ngrams.shape
    terms = np.full((order, count, MAX_ORDER), _DIGITS * symbols, np.uint16)
    for place in range(order):
        others = np.delete(ngrams, place, axis=1)[:, ::-1]
        terms[place, :, : order - 1] = _DIGITS * others + np.arange(order - 1)
        terms[place, :, -1] += place
    owners = ngrams.T.ravel()
    by_owner = np.argsort(owners, kind="stable")
    starts = np.searchsorted(owners[by_owner], np.arange(symbols + 1)).astype(np.uint64)
    return Windows(starts, terms.reshape(-1, MAX_ORDER)[by_owner].ravel())


@kernel
def anneal(
    rows: Ints,
    size: int,
    starts: Ints,
    terms: Ints,
    columns: Ints,
    affinity: Floats,
    bias: Floats,
    free: Ints,
    key: Ints,
    temperatures: Floats,
    seed: int,
    draws: Floats,
) -> Ints:
    """Redraw each ``free`` symbol of ``key`` at each temperature; return the key after each.

    A letter's score is the n-grams' log-probability, plus ``bias[symbol, letter]``, plus the
    log-probability of the symbols given the letters: without that, every symbol would become a
    common letter. That term also keeps a key nearly one-to-one where the cipher is. Symbols
    share a letter only with those of the same number in ``columns``. Two that do share one add
    their ``affinity``, which may be empty. The draws are counted in ``draws``.
    """
    order, contexts, width = rows.shape
    cells, strides = rows.reshape(-1), width * size ** np.arange(_DIGITS)
    offsets = np.zeros(_DIGITS * len(key) + MAX_ORDER, np.uint32)
    offsets[_DIGITS * len(key) :] = np.arange(MAX_ORDER) * contexts * width
    mass = ((starts[1:] - starts[:-1]) / order).astype(np.float32)
    letter_mass = np.zeros((columns.max() + 1, width), np.float32)
    for symbol, letter in enumerate(key):
        letter_mass[columns[symbol], letter] += mass[symbol]
        offsets[_DIGITS * symbol : _DIGITS * (symbol + 1)] = letter * strides
    bias = bias.copy()
    for symbol in range(len(affinity)):
        for other in range(len(affinity)):
            bias[other, key[symbol]] += affinity[symbol, other]
    state, one = np.uint64(seed), np.uint64(1)
    visited = np.empty((len(temperatures), len(key)), np.uint8)
    for sweep, temperature in enumerate(temperatures):
        for symbol in free:
            own, old, best = mass[symbol], key[symbol], np.float32(-np.inf)
            choice, last = np.int64(old), starts[symbol + one]
            for lane in range(0, width, NARROW_LANES):
                score = load(bias, (symbol, lane))
                for first in range(starts[symbol], last, _ROWS_A_SUM):
                    cost = fill(np.uint16(0))
                    for entry in range(first, min(first + _ROWS_A_SUM, last)):
                        at = np.uint64(entry) * np.uint64(MAX_ORDER)
                        row = offsets[terms[at]] + offsets[terms[at + one]]
                        row += offsets[terms[at + one + one]] + offsets[terms[at + one + one + one]]
                        cost = add(cost, load(cells, (row + np.uint64(lane),)))
                    score = add(score, times(as_floats(cost), fill(np.float32(-NATS_A_UNIT))))
                # Joining a letter of mass n adds (n + m) log(n + m) - n log n to the channel's
                # cost, which is close to m log(n + 0.4 m) and a constant.
                joined = times(load(_JOINING, (MAX_LETTERS - old + lane,)), fill(own))
                shared = rough_log(add(load(letter_mass, (columns[symbol], lane)), joined))
                # Knuth's linear congruential generator picks the stretch of noise.
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                noise = load(_NOISE, (state >> np.uint64(64 - _NOISE_BITS),))
                score = add(score, times(noise, fill(temperature)))
                winner, top = peak(add(score, times(shared, fill(-own))))
                if top > best:
                    choice, best = lane + winner, top
            draws[symbol, np.uint64(choice)] += 1
            if choice != old:
                key[symbol] = choice
                letter_mass[columns[symbol], old] -= own
                letter_mass[columns[symbol], np.uint64(choice)] += own
                for other in range(len(affinity)):
                    bias[other, old] -= affinity[symbol, other]
                    bias[other, np.uint64(choice)] += affinity[symbol, other]
                for digit in range(_DIGITS):
                    at = np.uint64(_DIGITS) * symbol + np.uint64(digit)
                    offsets[at] = choice * strides[digit]
        for each in range(len(key)):
            visited[sweep, each] = key[each]
    return visited
