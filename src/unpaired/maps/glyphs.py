"""A learned typeface: groups of like glyphs, each with a name."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from unpaired.arrays import Array, Floats, Ints
from unpaired.kernels.shapes import FEATURES
from unpaired.layout.segments import Segments

DIMENSIONS, SAMPLE = 56, 15_000
SHRINK = 0.25  # of the mean variance, added to each direction's before whitening
GEOMETRY = np.array([1.0, 1.0, 1.3, 1.3], np.float32) * 330  # its weight beside the shape's bytes


def features_of(
    page: Segments,
    which: Ints | slice = slice(None),
) -> Floats:
    return np.hstack([page.shapes[which], page.geometry[which] * GEOMETRY], dtype=np.float32)


def squared_distances(points: Floats, centres: Floats) -> Floats:
    squares = points @ (-2 * centres.T)
    squares += (centres**2).sum(axis=1)
    squares += (points**2).sum(axis=1, keepdims=True)
    return np.asarray(squares.clip(min=0, out=squares))


def means_of(points: Floats, groups: Ints, count: int) -> Floats:
    shares = (1 / np.bincount(groups)[groups]).astype(np.float32)
    return np.asarray(
        csr_array((shares, (groups, np.arange(len(groups)))), (count, len(groups))) @ points
    )


class Metric(NamedTuple):
    """A projection of features, under which a glyph is usually 1 from its group's centre."""

    origin: Floats
    axes: Floats

    @classmethod
    def of(cls, features: Floats, groups: Ints | None = None) -> Self:
        """The leading axes; given ``groups``, discounting the ways that one glyph varies."""
        origin, some = features.mean(axis=0), slice(None, None, 1 + len(features) // SAMPLE)
        axes = np.eye(len(origin), dtype=np.float32)
        if groups is not None:
            noise = features[some] - means_of(features, groups, groups.max() + 1)[groups[some]]
            variances, axes = np.linalg.eigh(noise.T @ noise / len(noise))
            axes /= np.sqrt(variances + SHRINK * variances.mean() + 1)
        spread = (features[some] - origin) @ axes
        return cls(origin, axes @ np.linalg.eigh(spread.T @ spread)[1][:, -DIMENSIONS:])

    def __call__(self, features: Floats) -> Floats:
        return np.asarray(features @ self.axes - self.origin @ self.axes, np.float32)


@dataclass(frozen=True, eq=False)
class Glyphs:
    metric: Metric
    means: Floats
    """(groups, features)."""
    counts: Ints
    names: list[str | None]
    """Folded; ``None`` for a group that the language cannot name."""
    confidence: Floats
    bearings: Floats
    """(groups, 2): the room that each keeps on its left and right, beyond the usual."""
    least_space: float

    def only(self, kept: Array) -> Self:
        names = np.array(self.names, object)[kept].tolist()
        rest = self.confidence[kept], self.bearings[kept], self.least_space
        return type(self)(self.metric, self.means[kept], self.counts[kept], names, *rest)

    def distances(self, sizeless: bool = False) -> Floats:
        """Squared, between the groups."""
        means = self.means.copy()
        means[:, FEATURES:] /= 4 if sizeless else 1
        return squared_distances(*[self.metric(means)] * 2)

    @cached_property
    def centres(self) -> Floats:
        return self.metric(self.means)

    @property
    def heights(self) -> Floats:
        """(groups, 2): the top and the bottom."""
        return np.asarray(self.means[:, FEATURES : FEATURES + 2] / GEOMETRY[:2])

    @property
    def kinds(self) -> Array:
        """A number for each name."""
        return np.unique([str(name) for name in self.names], return_inverse=True)[1]
