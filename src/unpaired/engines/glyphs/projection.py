"""Distances between shapes."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from unpaired.core.arrays import Floats, Ints

SAMPLE = 15_000  # rows for a covariance: some fifty for each feature
SHRINKAGE = 0.25  # of the mean variance, added to each, or whitening would magnify empty axes
DIMENSIONS = 56  # trades the time of every distance against fine differences of shape


def squared_distances(points: Floats, centres: Floats) -> Floats:
    squares = points @ (-2 * centres.T)
    squares += (centres**2).sum(axis=1)
    squares += (points**2).sum(axis=1, keepdims=True)
    return np.asarray(squares.clip(min=0, out=squares))


def means_of(points: Floats, groups: Ints, count: int) -> Floats:
    shares = (1 / np.bincount(groups)[groups]).astype(np.float32)
    averaging = csr_array((shares, (groups, np.arange(len(groups)))), (count, len(groups)))
    return np.asarray(averaging @ points)


class WhitenedProjection(NamedTuple):
    """PCA, after whitening by the scatter within groups if there are any (regularised LDA)."""

    origin: Floats
    axes: Floats

    @classmethod
    def of(cls, features: Floats, groups: Ints | None = None, dimensions: int = DIMENSIONS) -> Self:
        origin, some = features.mean(axis=0), slice(None, None, 1 + len(features) // SAMPLE)
        axes = np.eye(len(origin), dtype=np.float32)
        if groups is not None:
            noise = features[some] - means_of(features, groups, groups.max() + 1)[groups[some]]
            variances, axes = np.linalg.eigh(noise.T @ noise / len(noise))
            axes /= np.sqrt(variances + SHRINKAGE * variances.mean() + 1)
        spread = (features[some] - origin) @ axes
        return cls(origin, axes @ np.linalg.eigh(spread.T @ spread)[1][:, -dimensions:])

    def __call__(self, features: Floats) -> Floats:
        return np.asarray(features @ self.axes - self.origin @ self.axes, np.float32)
