"""What is kept of one side's vectors, from a single pass over them."""

from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.core.errors import InputError
from unpaired.io.vectors import Vectors

FITTED = 30_000  # vectors; more cost time and no longer help
NAMED = 50_000  # the first so many go into the lexicon; of ranked ones, no more are read
MIN_VECTORS = 20  # each half needs a few clusters


class Sample(NamedTuple):
    vectors: Floats
    """Drawn at random, in random order, with no repeats and no zeros."""
    named: dict[str, Floats]
    known: dict[str, Floats]
    """Those that were wanted and found, by name or else by their row's number."""

    @classmethod
    def of(cls, given: Vectors, wanted: Collection[str], rng: np.random.Generator) -> Self:
        named: dict[str, Floats] = {}
        known: dict[str, Floats] = {}
        reservoir, done = _Reservoir(rng), 0
        for names, values in given:
            reservoir.add(values)
            if names and len(named) < NAMED:
                for name, row in zip(names[: NAMED - len(named)], values, strict=False):
                    named.setdefault(name, row)
            labels = names or map(str, range(done, done + len(values)))
            for at, label in enumerate(labels if wanted else ()):
                if label in wanted:
                    known.setdefault(label, values[at].copy())
            done += len(values)
            if given.is_ranked and names and done >= NAMED:
                break
        # Repeats would fall in both halves, which could then agree for no better reason.
        distinct = {row.tobytes(): row for row in reservoir.drawn() if row.any()}
        if len(distinct) < MIN_VECTORS:
            raise InputError(
                f"it has {len(distinct)} different vectors; give at least {MIN_VECTORS}, and "
                "better 10,000, one a row"
            )
        return cls(np.array(list(distinct.values())), named, known)


class _Reservoir:
    """The rows with the lowest of random keys."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._bar = rng, 1.0
        self._keys: list[Floats] = []
        self._rows: list[Floats] = []

    def add(self, rows: Floats) -> None:
        keys = self._rng.random(len(rows))
        self._keys.append(keys[keys < self._bar])
        self._rows.append(rows[keys < self._bar])
        if sum(map(len, self._keys)) > 2 * FITTED:
            self.drawn()
            self._bar = self._keys[0][-1]

    def drawn(self) -> Floats:
        order = np.argsort(keys := np.concatenate(self._keys))[:FITTED]
        self._keys, self._rows = [keys[order]], [np.vstack(self._rows)[order]]
        return self._rows[0]
