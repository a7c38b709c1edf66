"""An alphabet with its n-gram counts, and how they are stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from unpaired.core.alphabet import Alphabet
from unpaired.core.arrays import Array, Floats, bounds_of
from unpaired.core.errors import InputError
from unpaired.core.parallel import Shared, count_jobs
from unpaired.kernels.lattice import Chain
from unpaired.kernels.trie import ABSENT, Smoothing, Trie, count_ngrams
from unpaired.priors.smoothing import dense_conditional, kneser_ney

DENSE_CELLS = 1 << 15  # a dense table of this size still sits in a core's cache


@dataclass(frozen=True, eq=False)
class CountTable(Shared):
    alphabet: Alphabet
    trie: Trie

    @classmethod
    def count(
        cls,
        sequences: list[Array],
        order: int,
        alphabet: Alphabet | None = None,
        jobs: int | None = None,
    ) -> Self:
        alphabet = alphabet or Alphabet.of(sequences)
        symbols, bounds = alphabet.encode(np.concatenate(sequences)), bounds_of(map(len, sequences))
        return cls(alphabet, count_ngrams(symbols, bounds, len(alphabet), order, count_jobs(jobs)))

    @property
    def order(self) -> int:
        return len(self.trie.levels) - 2

    @property
    def dense_order(self) -> int:
        """The highest order whose dense table is quick to work with; bigrams whatever they cost."""
        fits = [n for n in range(2, self.order + 1) if len(self.alphabet) ** n <= DENSE_CELLS]
        return max(fits, default=min(2, self.order))

    @cached_property
    def smoothing(self) -> Smoothing:
        return kneser_ney(self.trie)

    def truncated(self, order: int) -> Self:
        """The table that counting only up to ``order`` would have given."""
        if order >= self.order:
            return self
        size, keys, counts, levels = self.trie
        end = levels[order + 1]
        return type(self)(self.alphabet, Trie(size, keys[:end], counts[:end], levels[: order + 2]))

    def __add__(self, other: Self) -> Self:
        """The table that counting both texts would have given. The alphabets are the same."""
        size, tries = len(self.alphabet), (self.trie, other.trie)
        nodes = [np.zeros(len(trie.keys), np.int64) for trie in tries]  # what each becomes
        keys, counts = [np.array([ABSENT])], [self.trie.counts[:1] + other.trie.counts[:1]]
        for n in range(1, min(self.order, other.order) + 1):
            spans = [slice(*trie.levels[n : n + 2]) for trie in tries]
            moved = [
                node[trie.keys[span] // size] * size + trie.keys[span] % size
                for trie, node, span in zip(tries, nodes, spans, strict=True)
            ]
            both = np.sort(np.concatenate(moved), kind="stable")  # a merge of two sorted runs
            level = both[np.diff(both, prepend=ABSENT) > 0]
            seen = np.zeros(len(level), np.int64)
            for trie, node, span, own in zip(tries, nodes, spans, moved, strict=True):
                places = np.searchsorted(level, own)
                node[span] = sum(map(len, keys)) + places
                seen[places] += trie.counts[span]
            keys.append(level)
            counts.append(seen)
        arrays = np.concatenate(keys), np.concatenate(counts), bounds_of(map(len, keys))
        return type(self)(self.alphabet, Trie(size, *arrays))

    def conditional(self, order: int) -> Floats:
        """(K^(order-1), K): the probability of each symbol after each context."""
        table = self.truncated(order)
        known = dense_conditional(table.trie, table.smoothing)
        return np.tile(known, (len(self.alphabet) ** (order - table.order), 1))

    def joint(self, order: int) -> Floats:
        """(K^order,): the probability of each n-gram."""
        contexts = self.joint(order - 1) if order > 1 else np.ones(1)
        return (contexts[:, None] * self.conditional(order)).ravel()

    def chain(self, order: int) -> Chain:
        """The prior for the lattice, which takes a sequence as an excerpt from a longer one."""
        table, order = self.truncated(order), max(order, 2)
        return Chain(table.joint(order - 1), table.conditional(order))

    def pack(self) -> dict[str, Array]:
        """Three small arrays for each n-gram length; they compress well and load by length."""
        size, keys, counts, levels = self.trie
        arrays: dict[str, Array] = {}
        for n in range(1, self.order + 1):
            above, lo, hi = levels[n - 1 : n + 2]
            parents, symbols = np.divmod(keys[lo:hi], size)
            arrays[f"{n}/children"] = np.bincount(parents - above, minlength=lo - above)
            arrays[f"{n}/symbols"], arrays[f"{n}/counts"] = symbols, counts[lo:hi]
        return {k: a.astype(np.min_scalar_type(a.max(initial=0))) for k, a in arrays.items()}

    @classmethod
    def unpack(cls, alphabet: Alphabet, order: int, arrays: Mapping[str, Array]) -> Self:
        size, above = len(alphabet), 0
        keys, counts = [np.array([ABSENT])], [np.array([arrays["1/counts"].sum()], np.int64)]
        for n in range(1, order + 1):
            children, symbols, seen = (
                arrays[f"{n}/{name}"].astype(np.int64) for name in ("children", "symbols", "counts")
            )
            # The kernels do not check bounds, so nothing inconsistent may reach them.
            _require(children.shape == keys[-1].shape and symbols.shape == seen.shape)
            _require(seen.shape == (children.sum(),) and (np.append(children, seen) >= 0).all())
            level = np.repeat(above + np.arange(len(children)), children) * size + symbols
            _require(((symbols >= 0) & (symbols < size)).all() and (np.diff(level) > 0).all())
            above += len(keys[-1])
            keys.append(level)
            counts.append(seen)
        _require(len(keys) > 1 and len(keys[1]) == size)
        levels = bounds_of(map(len, keys))
        return cls(alphabet, Trie(size, np.concatenate(keys), np.concatenate(counts), levels))


def _require(is_consistent: object) -> None:
    if not is_consistent:
        raise InputError("the file is damaged (its n-grams do not add up); copy or save it again")
