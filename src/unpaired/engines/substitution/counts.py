"""A cipher of any length, cut down to what the search for its key needs."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from unpaired.core.arrays import Array, Ints
from unpaired.core.parallel import Shared
from unpaired.kernels.annealing import Windows, windows_of
from unpaired.kernels.automaton import GAP, Passages, passages_of

# The annealer's time grows with the n-grams that it is given, so it gets the larger of these.
NGRAMS = 2000
NGRAMS_A_SYMBOL = 24
PASSAGES = 16  # for each symbol, in place of a long text, so that exact scores cost no more
REACH = 6  # symbols on each side of it: the bundled languages' order
COPY_LENGTH = 16  # a run this long seldom comes again by chance
COPY_SAMPLE = 20_000  # symbols that are searched first, so that a book without copies is not
MANY_COPIES = 0.4  # the share of that sample past which they are removed


def deduplicated(text: Ints) -> Ints:
    """The text, less its repeated passages if it has many: a copy is no fresh evidence."""

    def is_copy(part: Ints) -> Array:
        hashes = np.zeros(max(len(part) - COPY_LENGTH + 1, 0), np.int64)
        for place in range(COPY_LENGTH):
            hashes = hashes * 1_000_003 + part[place : place + len(hashes)]
        again = np.ones(len(hashes) + 1, np.int8)
        again[np.unique(hashes, return_index=True)[1]] = again[-1] = 0
        return np.asarray(np.convolve(again, np.ones(COPY_LENGTH, np.int8))[: len(part)] > 0)

    return text[~is_copy(text)] if is_copy(text[:COPY_SAMPLE]).mean() > MANY_COPIES else text


class CipherCounts(Shared):
    """N-gram counts for annealing, and passages for exact scores. A short text is kept whole.

    In a periodic cipher each symbol belongs to one of the ``columns``, which have an alphabet each.
    They may leave out a last symbol that is a word break.
    """

    def __init__(self, text: Ints, symbols: int, columns: Sequence[int] = ()) -> None:
        self.text, self.symbols, self._columned = text, symbols, len(columns)
        self.columns = np.pad(np.array(columns, np.uint8), (0, symbols - len(columns)))
        self.unigrams = np.bincount(text, minlength=symbols)
        self._budget = max(NGRAMS, NGRAMS_A_SYMBOL * symbols)
        self._windows: dict[int, Windows] = {}

    def windows(self, order: int) -> Windows:
        """The text's n-grams. Past the budget, their counts are scaled down and rounded fairly."""
        if order not in self._windows:
            places = np.zeros(max(len(self.text) - order + 1, 0), np.int64)
            for place in range(order):
                places *= self.symbols
                places += self.text[place : place + len(places)]
            places, counts = np.unique(places, return_counts=True)
            scaled = counts.cumsum() * self._budget // max(counts.sum(), self._budget)
            kept = places.repeat(np.diff(scaled, prepend=0))
            ngrams = np.stack(np.unravel_index(kept, (self.symbols,) * order), axis=1)
            self._windows[order] = windows_of(ngrams, self.symbols)
        return self._windows[order]

    @cached_property
    def passages(self) -> Passages:
        """The text around some occurrences of each symbol, spread from its first to its last."""
        if len(self.text) <= self._budget:
            return passages_of(self.text, self.symbols)
        places = np.argsort(self.text.astype(np.uint16), kind="stable")
        spread = (self.unigrams[:, None] - 1).clip(min=0) * np.linspace(0, 1, PASSAGES)
        firsts = self.unigrams.cumsum() - self.unigrams
        chosen = places.take(firsts[:, None] + spread.astype(int), mode="clip")
        around = chosen[..., None] + np.arange(-REACH, REACH + 1)
        kept = np.unique(around.clip(0, len(places) - 1))
        cuts = np.flatnonzero(np.diff(kept) > 1) + 1
        return passages_of(np.insert(self.text[kept], cuts, GAP), self.symbols)

    @cached_property
    def passage_counts(self) -> Ints:
        """How often each symbol occurs in the passages."""
        return np.diff(self.passages.starts)

    @cached_property
    def scored(self) -> int:
        """The number of symbols in the passages."""
        return int(self.passage_counts.sum())

    @cached_property
    def unigram_log_prob(self) -> float:
        """The passages' log-probability if their symbols came in no order."""
        counts, known = self.passage_counts, self._columned
        return _log_prob(counts) - _log_prob(np.bincount(self.columns[:known], counts[:known]))


def _log_prob(counts: Array) -> float:
    seen = counts[counts > 0]
    return float(seen @ np.log(seen / seen.sum()))
