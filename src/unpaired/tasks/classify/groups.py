"""Differences between people, days and devices, removed by standardising each group."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import InputError
from unpaired.core.items import Items

MOST_VALUES = 1 << 24  # groups × values an item; past this, groups are left as they are
LEAST_ITEMS = 10  # for each class, or a whole run, that a group needs for its mean to be its own
SHARED_VARIANCE = 0.1  # added to each group's, since a feature may be constant in one


def encode_groups(groups: Any, items: Items) -> Ints:
    """A number for each sequence's group. By default each sequence is a group."""
    count = len(items.bounds) - 1
    names = np.arange(count) if groups is None else np.asarray(groups).astype(str)
    if names.shape != (count,):
        raise InputError(
            f"groups has shape {names.shape} for {count:,} sequence{'s' * (count != 1)}; give one "
            "entry for each sequence, and their lengths"
        )
    return np.asarray(np.unique(names, return_inverse=True)[1])


@dataclass(frozen=True, eq=False, kw_only=True)
class _Scaled(Items):
    """Items that are standardised as they are read, so that they are never copied whole."""

    groups: Ints
    gains: Floats
    offsets: Floats

    def take(self, indices: Ints) -> Floats:
        groups = self.groups[np.searchsorted(self.bounds, indices, "right") - 1]
        return super().take(indices) * self.gains[groups] + self.offsets[groups]


@dataclass(frozen=True, eq=False)
class GroupScaling:
    """Gives each group the mean and variance of a typical one, feature by feature."""

    mean: Floats
    variance: Floats
    least: int
    """The items that a group needs to hold every class. Smaller ones are moved only part way."""

    @classmethod
    def fit(cls, items: Items, groups: Ints, classes: int, mean_run: float = 1) -> Self | None:
        """``None`` where the groups are too few or too small to differ in a way that shows."""
        sizes = np.bincount(groups, np.diff(items.bounds))
        least = round(classes * max(mean_run, LEAST_ITEMS))
        too_many = len(sizes) * items.array[0].size > MOST_VALUES
        if len(sizes) < 2 or np.median(sizes) < least or too_many:
            return None
        mean, variance = (np.average(m, 0, sizes) for m in _moments(items, groups))
        return cls(mean, variance, least)

    def __call__(self, items: Items, groups: Ints) -> Items:
        means, variances = _moments(items, groups)
        trust = (np.bincount(groups, np.diff(items.bounds)) / self.least).clip(max=1)[:, None]
        shared = SHARED_VARIANCE * self.variance + 1e-30
        gains = ((self.variance + shared) / (variances + shared)) ** (trust / 2)
        offsets = self.mean - gains * (trust * means + (1 - trust) * self.mean)
        gains, offsets = (a.reshape(-1, *items.shape).astype(np.float32) for a in (gains, offsets))
        return _Scaled(
            items.array, items.bounds, items.features, groups=groups, gains=gains, offsets=offsets
        )


def _moments(items: Items, groups: Ints) -> tuple[Floats, Floats]:
    """(groups, values an item): the mean and the variance."""
    members = np.repeat(groups, np.diff(items.bounds))
    weights = 1 / np.bincount(members)[members]
    averaging = csr_array(
        (weights, members, np.arange(len(items) + 1)), (len(items), groups.max() + 1)
    )
    origin, done = items.array[0].ravel().astype(float), 0
    first, second = np.zeros((2, groups.max() + 1, len(origin)))
    for chunk in items.chunks(most=len(items)):
        rows, part = chunk.reshape(len(chunk), -1) - origin, averaging[done : done + len(chunk)].T
        first, second, done = first + part @ rows, second + part @ rows**2, done + len(chunk)
    return origin + first, (second - first**2).clip(min=0)
