"""An n-gram prior compiled for search: a dense table of short n-grams, and a backoff automaton."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from unpaired.core import limits
from unpaired.core.alphabet import Alphabet
from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import InputError
from unpaired.core.parallel import Shared
from unpaired.kernels.annealing import MAX_ORDER, rows_of
from unpaired.kernels.automaton import ARC, STATE, WORD, Automaton
from unpaired.priors.smoothing import suffix_links
from unpaired.priors.table import CountTable

MAX_ROW_CELLS = 1 << 21  # n-grams in the annealer's table; more would fall out of the cache
# The annealer's score interpolates log-probabilities with these weights, longest n-grams first.
# The shorter ones give credit for half right words, and so smooth the way to the solution.
ORDER_WEIGHTS = (0.65, 0.25, 0.1)
LOG_PROB_FLOOR = -9.0  # so that a slip or a foreign name does not outweigh the words around it


@dataclass(frozen=True, eq=False)
class CompiledPrior(Shared):
    alphabet: Alphabet
    rows: Ints
    """Short n-grams, for ``anneal``."""
    automaton: Automaton
    """The whole prior, exactly."""
    frequencies: Floats
    entropies: Floats
    """Nats a letter under n-grams of length 1, 2 and so on, as far as ``rows`` go."""

    @classmethod
    def of(cls, table: CountTable) -> Self:
        size = len(table.alphabet)
        if table.order < 2:
            raise InputError("a prior of order 1 cannot tell a key; build one of order 4 or more")
        if size > limits.CIPHER_LETTERS:
            raise InputError(
                f"the prior has {size:,} symbols, past the limit of {limits.CIPHER_LETTERS} for a "
                "cipher; build it with a form, or from text with fewer"
            )
        top = max(n for n in range(2, min(table.order, MAX_ORDER) + 1) if size**n <= MAX_ROW_CELLS)
        logs = [np.log(table.conditional(n)).reshape((size,) * n) for n in range(1, top + 1)]
        blend = sum(share * logs[max(top - 1 - i, 0)] for i, share in enumerate(ORDER_WEIGHTS))
        entropies = np.array([-table.joint(log.ndim) @ log.ravel() for log in logs])
        rows = rows_of(np.maximum(blend, LOG_PROB_FLOOR))
        return cls(table.alphabet, rows, automaton_of(table), table.joint(1), entropies)

    @cached_property
    def space(self) -> int | None:
        """The number of the word space, if the prior has one."""
        return self.alphabet.symbols.index(" ") if " " in self.alphabet.symbols else None

    @property
    def mutual_information(self) -> float:
        """Between a letter and its context: the nats a letter that their order is worth."""
        return max(float(self.entropies[0] - self.entropies[-1]), 1e-3)


def automaton_of(table: CountTable) -> Automaton:
    """The table as a state machine that gives every sequence the same probability.

    Kneser–Ney weighs a context in one way when it is the longest in use and in another when it is
    fallen back on. So each context has two states: the first is reached by reading it from the
    start of a text, or as a context of full length, and the second by backing off.
    """
    (size, keys, _, levels), (own, backoff) = table.trie, table.smoothing
    parents, symbols = np.divmod(keys, size)
    suffixes = suffix_links(table.trie)
    short, contexts, nodes = levels[-3:]  # how many have a length below order - 1, order, order + 1
    probs = np.full((2, nodes), 1 / size)
    for lo, hi in pairwise(levels[1:]):
        shorter = probs[0, suffixes[lo:hi]]
        probs[:, lo:hi] = own[:, lo:hi] + backoff[:, parents[lo:hi]] * shorter
    backed_off = np.arange(contexts)
    backed_off[:short] += contexts

    arcs = np.empty(nodes + contexts, ARC)
    arcs["to"] = np.concatenate([np.arange(contexts), suffixes[contexts:], backed_off])
    arcs["log_prob"] = np.log(np.concatenate([probs[1], probs[0, :contexts]]))

    words = -(-size // WORD)
    cells = parents[1:] * words + symbols[1:] // WORD
    states = np.empty((contexts, words), STATE)
    states["seen"].flat[:] = np.bincount(cells, 1 << symbols[1:] % WORD, states.size)
    states["first"].flat[:] = 1 + np.searchsorted(cells, np.arange(states.size))
    states["shorter"] = backed_off[suffixes[:contexts], None]
    states["backoff"] = np.log(backoff[1, :contexts, None])
    second = states[:short].copy()
    second["first"] += int(nodes)
    second["backoff"] = np.log(backoff[0, :short, None])
    return Automaton(np.concatenate([states, second]), arcs)
