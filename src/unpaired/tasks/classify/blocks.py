"""Runs of consecutive items: the unit in which sequences are held out, sampled and threaded."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from unpaired.core.arrays import Ints, bounds_of


@dataclass(frozen=True, eq=False)
class Blocks:
    starts: Ints
    lengths: Ints

    @classmethod
    def shuffled(cls, bounds: Ints, longest: int, rng: np.random.Generator) -> Self:
        """The sequences, cut to at most ``longest`` items, in random order."""
        starts = np.concatenate([np.arange(lo, hi, longest) for lo, hi in pairwise(bounds)])
        order = rng.permutation(len(starts))
        return cls(starts[order], np.diff(starts, append=bounds[-1])[order])

    def __len__(self) -> int:
        """The number of items."""
        return int(self.bounds[-1])

    @cached_property
    def bounds(self) -> Ints:
        """Where each block lies in ``indices``."""
        return bounds_of(self.lengths.tolist())

    @cached_property
    def indices(self) -> Ints:
        """The items of all blocks, end to end."""
        return np.repeat(self.starts - self.bounds[:-1], self.lengths) + np.arange(len(self))

    def split(self, items: int) -> tuple[Self, Self]:
        """The first blocks that reach this many items, and the rest."""
        cut = int(np.searchsorted(self.bounds, items))
        make = type(self)
        return make(self.starts[:cut], self.lengths[:cut]), make(
            self.starts[cut:], self.lengths[cut:]
        )

    def first(self, items: int) -> Self:
        return self.split(items)[0]

    def windows(self, count: int, length: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Random runs of items, each within a block: (count, time) indices, and their lengths.

        A block that is too short is taken whole, and padded with its last item.
        """
        blocks = np.searchsorted(self.bounds, rng.integers(len(self), size=count), "right") - 1
        lengths = self.lengths[blocks].clip(max=length)
        starts = self.starts[blocks] + rng.integers(self.lengths[blocks] - lengths + 1)
        return starts[:, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1), lengths

    def rotated(self, items: int) -> Self:
        """The blocks with ``first(items)`` moved to the end."""
        cut = int(np.searchsorted(self.bounds[:-1], items))
        return type(self)(np.roll(self.starts, -cut), np.roll(self.lengths, -cut))
