"""The two steps of Wasserstein Procrustes (Grave et al. 2019): a plan, and the map that fits it.

A map is a matrix from the first axes of one space to those of the other. Each function takes one,
or a stack of them.
"""

from typing import NamedTuple, Self

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.tasks.align.embeddings.spaces import unit

BALANCINGS = 2  # Sinkhorn's iterations; two suffice to keep a hub from taking every partner


class Cloud(NamedTuple):
    points: Floats
    weights: Floats
    """They sum to 1."""

    @classmethod
    def of(cls, points: Floats) -> Self:
        return cls(points, np.full(len(points), 1 / len(points), np.float32))


class Plan:
    """The entropic transport plan diag(u) K diag(v) between a mapped cloud and another."""

    def __init__(
        self,
        source: Cloud,
        target: Cloud,
        maps: Floats,
        sharpness: float,
        odds: Floats | None = None,
    ) -> None:
        """K is exp(``sharpness`` × cosine), times the prior ``odds`` of each pair."""
        rows, columns = maps.shape[-2:]
        kernel = (
            unit(source.points[:, :rows] @ maps) @ (sharpness * unit(target.points[:, :columns])).T
        )
        np.exp(kernel, out=kernel)
        if odds is not None:
            kernel *= odds
        v = target.weights[:, None]
        for _ in range(BALANCINGS):
            u = source.weights[:, None] / (kernel @ v)
            v = target.weights[:, None] / (_transposed(kernel) @ u)
        self._kernel, self._u, self._v = kernel, u, v
        # The dual's value: the pairs' mean cosine, less what it costs to be so choosy.
        self.score: Floats = (
            np.log(source.weights / u[..., 0]) @ source.weights
            + np.log(target.weights / v[..., 0]) @ target.weights
        ) / sharpness

    def covariance(self, source: Floats, target: Floats) -> Floats:
        """Between any coordinates of the two clouds' points, as the plan pairs them."""
        return _transposed(source * self._u) @ (self._kernel @ (target * self._v))


def procrustes(covariance: Floats, power: float = 0) -> Floats:
    """U Sᵖ Vᵀ, where U S Vᵀ is the covariance. With p = 0 it is the best orthogonal map.

    A higher power weakens the directions on which the pairs do not yet agree, so that those are
    still free to turn.
    """
    values, axes = np.linalg.eigh(_transposed(covariance) @ covariance)  # twice as fast as an SVD
    scales = (values / values[..., -1:].clip(min=1e-30)).clip(min=1e-6) ** ((power - 1) / 2)
    maps = covariance @ (axes * scales[..., None, :]) @ _transposed(axes)
    return np.asarray(maps / np.sqrt(values[..., -1:, None].clip(min=1e-30)))


def _transposed(stack: Floats) -> Floats:
    return stack.swapaxes(-1, -2)
