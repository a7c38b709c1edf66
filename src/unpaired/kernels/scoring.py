"""Scoring whole texts under a prior: exactly, or by its short n-grams inside a search."""

from typing import NamedTuple, Self

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.annealing import MAX_ORDER, NATS_A_UNIT
from unpaired.kernels.automaton import START, Automaton, step
from unpaired.kernels.runtime import kernel

NO_SPACE = -1
CRIB_NATS = 2.0  # for each letter of a crib that is in place: about what a letter costs


class Quadgrams(NamedTuple):
    """The annealer's table of costs, for reading forwards, and the cribs that a text must have."""

    costs: Ints
    strides: Ints
    """Of the three letters before the last. A prior of a lower order has zeros."""
    cribs: Ints
    """Their letters, end to end."""
    crib_bounds: Ints

    @classmethod
    def of(cls, rows: Ints, size: int, cribs: list[Ints]) -> Self:
        order, _, width = rows.shape
        digits = np.arange(MAX_ORDER - 1)[::-1]
        strides = (width * size**digits * (digits < order - 1)).astype(np.uint32)
        letters = np.concatenate([np.zeros(0, np.uint8), *cribs]).astype(np.uint8)
        return cls(rows[-1].reshape(-1), strides, letters, np.cumsum([0, *map(len, cribs)]))


@kernel
def log_probs(automaton: Automaton, texts: Ints, space: int) -> Floats:
    """(texts, length): each letter's log-probability. A run of spaces counts as one."""
    states, arcs = automaton
    result = np.zeros(texts.shape)
    for row in range(len(texts)):
        state = int(np.int64(START))  # not a literal, or step is compiled twice
        for t in range(texts.shape[1]):
            if not (t and texts[row, t] == texts[row, t - 1] == space):
                state, result[row, t] = step(states, arcs, state, texts[row, t])
    return result


@kernel
def window_cost(table: Quadgrams, text: Ints, first: int, last: int) -> int:
    """The cost, in the table's units, of the n-grams that end from ``first`` up to ``last``."""
    costs, strides, total = table.costs, table.strides, 0
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    for t in range(np.uint64(max(first, MAX_ORDER - 1)), np.uint64(min(last, len(text)))):
        row = text[t - three] * strides[0] + text[t - two] * strides[1] + text[t - one] * strides[2]
        total += costs[np.uint64(row + text[t])]
    return total


@kernel
def crib_misses(table: Quadgrams, text: Ints) -> int:
    """The letters of the cribs that are missing, with each crib in its best place."""
    cribs, bounds, missing = table.cribs, table.crib_bounds, 0
    for crib in range(len(bounds) - 1):
        length, most = bounds[crib + 1] - bounds[crib], 0
        for place in range(len(text) - length + 1):
            hits = 0
            for i in range(length):
                hits += text[place + i] == cribs[bounds[crib] + i]
            most = max(most, hits)
        missing += length - most
    return missing


@kernel
def quick_score(table: Quadgrams, text: Ints) -> float:
    """Roughly the text's log-probability, less a penalty for what it lacks of the cribs."""
    cost = NATS_A_UNIT * window_cost(table, text, 0, len(text))
    return -cost - CRIB_NATS * crib_misses(table, text)


@kernel
def accepts(change: float, temperature: float, rng: np.random.Generator) -> bool:
    """The Metropolis rule."""
    return change >= 0 or rng.random() < np.exp(change / temperature)


@kernel
def below(limit: int, rng: np.random.Generator) -> int:
    """A random whole number. numba's ``integers`` is several times slower."""
    return int(rng.random() * limit)
