"""What a column's kind says of it, which holds from one population to another."""

from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from unpaired.core.arrays import Array, Floats

RECURRING = 0.5  # of its cells, for a text to be categories; names and remarks are told by length
GRAIN_ROWS = 1000
TWINS = 0.8  # of overlap
# In nats.
OTHER_KIND = 12.0  # finite, as one table may have numbers for the other's categories
SAME_NAMES = 12.0  # for two columns with the same categories, as often
OTHER_GRAIN = 12.0  # for a column of whole numbers, against one of fractions
OTHER_ORDER = 40.0  # for a date that is the first of its row, against one that is the last


@dataclass(frozen=True, eq=False)
class Traits:
    kinds: Array
    """``number``, ``date``, ``time``, ``category`` or ``text``, for each column."""
    shares: dict[int, dict[float, float]]
    """For a column of categories, the share of each by its code."""
    lateness: Floats
    """For a date or time, how often it is later than the others in its row. Else NaN."""
    wholeness: Floats
    """For a column of numbers, the share of whole ones among those that are not 0. Else NaN."""

    @classmethod
    def of(cls, columns: Array, kinds: list[str]) -> Self:
        found, shares = np.array(kinds, "U8"), {}
        for at in np.flatnonzero(found == "text").tolist():
            codes, counts = np.unique(columns[at][np.isfinite(columns[at])], return_counts=True)
            if counts[counts > 1].sum() >= RECURRING * counts.sum():
                shares[at] = dict(zip(codes, counts / counts.sum(), strict=True))
        found[list(shares)] = "category"
        lateness = np.full(len(found), np.nan)
        for kind in "date", "time":
            moments = columns[own := np.flatnonzero(found == kind)]
            for at in own.tolist():
                later, earlier = np.sum(columns[at] > moments), np.sum(columns[at] < moments)
                lateness[at] = later / (later + earlier) if later + earlier else np.nan
        some = np.nan_to_num(columns[:, :GRAIN_ROWS].astype(float), posinf=0, neginf=0)
        fractions = (some % 1 != 0).sum(axis=1) / (some != 0).sum(axis=1).clip(min=1)
        return cls(found, shares, lateness, np.where(found == "number", 1 - fractions, np.nan))

    def ranked(self, columns: Array) -> Array:
        """With each category as its rank by frequency, which no renaming alters."""
        for at, shares in self.shares.items():
            ranks = np.argsort(np.argsort(-np.array(list(shares.values())), kind="stable"))
            is_known = np.isfinite(columns[at])
            columns[at, is_known] = ranks[np.searchsorted(list(shares), columns[at, is_known])]
        return columns

    def costs(self, target: "Traits", unitless: bool) -> Floats:
        """(source, target), in nats."""
        costs = np.float32(OTHER_KIND) * (self.kinds[:, None] != target.kinds)
        costs += OTHER_ORDER * _squared_gaps(self.lateness, target.lateness)
        if not unitless:
            costs += OTHER_GRAIN * _squared_gaps(self.wholeness, target.wholeness)
        for row, a in self.shares.items():
            for column, b in target.shares.items():
                costs[row, column] -= SAME_NAMES * _overlap(a, b)
        return np.asarray(costs)

    def twins(self) -> list[tuple[int, int]]:
        """Columns of the same categories, such as an origin and a destination, in both orders."""
        pairs = permutations(self.shares, 2)
        return [(a, b) for a, b in pairs if _overlap(self.shares[a], self.shares[b]) > TWINS]


def associations(ranks: Floats, scores: Floats, categories: dict[int, Floats]) -> Floats:
    """From 0 to 1: how much one column of categories tells of each column, whatever their names.

    It is the correlation ratio with numbers, and Cramér's V with ``categories``, less what chance
    would give. ``scores`` are standardised, with 0 in their gaps.
    """
    members, rows = _members(ranks), max(np.isfinite(ranks).sum(), 2)
    count = members.shape[0]
    explained = np.square(members @ scores.T).sum(axis=0) / rows - (count - 1) / rows
    for at, other in categories.items():
        table = members @ (others := _members(other)).T
        chance = (count - 1) * (others.shape[0] - 1) / rows
        explained[at] = (table.power(2).sum() - 1 - chance) / max(min(table.shape) - 1, 1)
    return np.asarray(np.sqrt(explained.clip(0, 1)))


def _overlap(a: dict[float, float], b: dict[float, float]) -> float:
    """The Bhattacharyya coefficient."""
    return sum(float(np.sqrt(a[code] * b[code])) for code in a.keys() & b.keys())


def _squared_gaps(mine: Floats, theirs: Floats) -> Floats:
    squares: Floats = np.subtract.outer(mine, theirs, dtype=np.float32) ** 2
    return np.nan_to_num(squares, copy=False)


def _members(ranks: Floats) -> csr_array:
    """(categories, rows), each of unit length."""
    rows = np.flatnonzero(np.isfinite(ranks))
    _, which, counts = np.unique(ranks[rows], return_inverse=True, return_counts=True)
    return csr_array((counts[which] ** -0.5, (which, rows)), shape=(len(counts), len(ranks)))
