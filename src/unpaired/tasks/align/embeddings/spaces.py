"""A space of embeddings, in the coordinates that the search uses, and the map between two."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from unpaired.core.arrays import Floats

DIMENSIONS = 192  # principal axes; what two encoders have in common is in the first hundred or so
WHITENING = 0.5  # none lets a few axes of style rule, and all of it loses the order of the axes
LEAST_SPREAD = 1e-3  # of the first axis's; along one with less there is only rounding


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return np.asarray(vectors / lengths.clip(min=1e-20)[..., None])


@dataclass(frozen=True, eq=False)
class Space:
    centre: Floats
    radius: float
    """The median distance from the centre."""
    axes: Floats
    """(width, dimensions): the principal axes, each shortened by the root of its spread."""

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        centre = vectors.mean(axis=0, dtype=float).astype(np.float32)
        directions = unit(centred := vectors - centre)
        variances, axes = np.linalg.eigh(directions.T @ directions)
        spreads = np.sqrt(variances[::-1][:DIMENSIONS].clip(min=0) / variances[-1])
        spreads = spreads[spreads > LEAST_SPREAD]
        radius = float(np.median(np.linalg.norm(centred, axis=1)))
        return cls(centre, radius, axes[:, ::-1][:, : len(spreads)] * spreads**-WHITENING)

    def directions(self, vectors: Floats) -> Floats:
        return unit(vectors - self.centre)

    def points(self, vectors: Floats) -> Floats:
        """Of unit length, with the widest axis first."""
        return unit((vectors - self.centre) @ self.axes)


class AffineMap(NamedTuple):
    matrix: Floats
    offset: Floats

    @classmethod
    def between(cls, source: Space, target: Space, rotation: Floats) -> Self:
        """It takes the source's centre and radius to the target's."""
        matrix = rotation * np.float32(target.radius / source.radius)
        return cls(matrix, target.centre - source.centre @ matrix)

    def __call__(self, vectors: Floats) -> Floats:
        mapped = vectors @ self.matrix
        mapped += self.offset
        return mapped
