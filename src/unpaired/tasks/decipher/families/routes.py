"""The keys of transpositions: which there are, what they cost, and which are near each other."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from math import lgamma, log

import numpy as np

from unpaired.core.arrays import Ints
from unpaired.kernels.transposition import rearranged
from unpaired.tasks.decipher.ciphertext import LAYOUT
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.steps import ROUTES, Transposition

# Nats, for how seldom each route is used. A width costs twice its logarithm more.
COSTS = {
    "columns": 1.0,
    "blocks": 1.0,
    "whole blocks": 2.0,
    "downwards": 3.0,
    "grid columns": 4.0,
    "grid rows": 4.0,
    "rails": 1.0,
}
MOST_RAILS = 30
MOST_OFFSET_RAILS = 10
WIDEST_UNKEYED = 200  # columns; in a wider text, the rows are few and are found as "downwards"
WIDEST_KEYED = 30
GRID_SIDES = range(3, 11)
FEWEST_LETTERS = 60  # for a search among many keys to tell the right one


def movable(source: Cryptogram) -> Ints:
    """The whole text as a transposition would have moved it: with each piece of any layout."""
    cipher = source.cipher
    if not source.has_breaks:
        return cipher.codes(breaks=False)
    codes = cipher.symbol_of[cipher.sequence]
    return np.where(codes == LAYOUT, len(cipher.symbols), codes)


def cost_of(step: Transposition) -> float:
    cost = COSTS[step.route] + 2 * log(step.width)
    if step.route == "rails":
        return cost + 2 * log(2 * step.width) * bool(step.key[0])
    orders = (step.key[: step.width], step.key[step.width :])
    return cost + sum(1 + lgamma(len(order) + 1) for order in orders if order != sorted(order))


def unkeyed(length: int, moves_layout: bool) -> Iterator[Transposition]:
    """Rail fences, and columns that are read in order, as from a scytale."""
    for rails in range(2, min(MOST_RAILS, max(length - 1, 2)) + 1):
        for offset in range(2 * rails - 2 if rails <= MOST_OFFSET_RAILS else 1):
            yield Transposition("rails", rails, [offset], moves_layout)
    for width in range(3, min(WIDEST_UNKEYED, (length + 1) // 2) + 1):
        yield Transposition("columns", width, list(range(width)), moves_layout)


def grids(length: int, moves_layout: bool) -> Iterator[Transposition]:
    """Those that the text fills exactly."""
    for width, height, route in product(GRID_SIDES, GRID_SIDES, ("grid columns", "grid rows")):
        if length % (width * height) == 0:
            yield Transposition(route, width, [*range(width), *range(height)], moves_layout)


def starts_of(text: Ints, step: Transposition, keys: Ints, count: int) -> Ints:
    """(keys, count): the first letters of the plaintext, on the route of ``step``."""
    return rearranged(text, ROUTES[step.route], step.width, keys, min(count, len(text)))


def start_of(text: Ints, step: Transposition, count: int) -> Ints:
    return np.asarray(starts_of(text, step, np.array([step.key]), count)[0])


def neighbours(step: Transposition, key: Ints) -> Ints:
    if step.route == "rails" or step.width > WIDEST_KEYED:
        return key[None]
    parts = [(0, step.width), (step.width, len(key))]
    return np.asarray(key[np.vstack([_moves(*part, len(key)) for part in parts])])


@cache
def _moves(first: int, last: int, length: int) -> Ints:
    """Orders in which, between two places, a pair is swapped or a run has gone elsewhere."""
    same, moves = list(range(length)), []
    for a, b in combinations(range(first, last), 2):
        moves.append([*same[:a], b, *same[a + 1 : b], a, *same[b + 1 :]])
    for a, b, c in combinations(range(first, last + 1), 3):
        if min(b - a, c - b) == 1 or a == first or c == last:
            moves.append([*same[:a], *same[b:c], *same[a:b], *same[c:]])
    return np.array(moves, int).reshape(-1, length)
