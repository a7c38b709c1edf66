"""A cipher of any length, cut down to what the search for its key needs."""

from functools import cached_property

import numpy as np

from unpaired.core.arrays import Array, Ints
from unpaired.core.parallel import Shared
from unpaired.kernels.annealing import Windows, windows_of
from unpaired.kernels.automaton import GAP, Passages, passages_of

NGRAMS, NGRAMS_A_SYMBOL = 2000, 24  # how many the annealer gets, whichever is more
EXAMPLES, REACH = 16, 6  # passages for each symbol, and their length on each side of it
REPEAT, REPEAT_SAMPLE = 16, 20_000  # a run this long that comes again is a copy


def without_copies(text: Ints) -> Ints:
    """The text, less its repeated passages if it has many: a copy is no fresh evidence."""

    def is_copy(part: Ints) -> Array:
        hashes = np.zeros(max(len(part) - REPEAT + 1, 0), np.int64)
        for place in range(REPEAT):
            hashes = hashes * 1_000_003 + part[place : place + len(hashes)]
        again = np.ones(len(hashes) + 1, np.int8)
        again[np.unique(hashes, return_index=True)[1]] = again[-1] = 0
        return np.asarray(np.convolve(again, np.ones(REPEAT, np.int8))[: len(part)] > 0)

    return text[~is_copy(text)] if is_copy(text[:REPEAT_SAMPLE]).mean() > 0.4 else text


class Digest(Shared):
    """N-gram counts for annealing, and passages for exact scores. A short text is kept whole."""

    def __init__(self, text: Ints, symbols: int) -> None:
        self.text, self.symbols = text, symbols
        self.counts = np.bincount(text, minlength=symbols)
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
        spread = (self.counts[:, None] - 1).clip(min=0) * np.linspace(0, 1, EXAMPLES)
        chosen = places.take(
            (self.counts.cumsum() - self.counts)[:, None] + spread.astype(int), mode="clip"
        )
        kept = np.unique(
            (chosen[..., None] + np.arange(-REACH, REACH + 1)).clip(0, len(places) - 1)
        )
        cuts = np.flatnonzero(np.diff(kept) > 1) + 1
        return passages_of(np.insert(self.text[kept], cuts, GAP), self.symbols)

    @cached_property
    def seen(self) -> Ints:
        """How often each symbol occurs in the passages."""
        return np.diff(self.passages.starts)

    @cached_property
    def unordered(self) -> float:
        """The passages' log-probability if their symbols came in no order."""
        seen = self.seen[self.seen > 0]
        return float(seen @ np.log(seen / seen.sum()))
