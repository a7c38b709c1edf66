"""From a map that fits the clusters to one that fits the points, on all the axes."""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.tasks.align.embeddings.spaces import DIMENSIONS
from unpaired.tasks.align.embeddings.transport import Cloud, Plan, procrustes

POWER = 0.5


class Round(NamedTuple):
    axes: int
    batch: int
    """Points from each side. A small batch is noisy, which undoes what the start had wrong."""
    sharpness: float
    memory: float
    """The weight of the rounds before, which averages that noise away."""


def _rounds(first: Round, last: Round, count: int) -> list[Round]:
    steps = np.linspace(first, last, count).tolist()
    return [Round(round(axes), round(batch), *rest) for axes, batch, *rest in steps]


SHAKING = _rounds(Round(48, 800, 15, 0), Round(128, 1500, 22, 0), 100)
SETTLING = _rounds(Round(128, 2000, 22, 0.3), Round(DIMENSIONS, 3000, 30, 0.6), 16)


def refined(
    source: Floats,
    target: Floats,
    known: Floats,
    start: Floats,
    rounds: list[Round],
    rng: np.random.Generator,
) -> Floats:
    """Stochastic Wasserstein Procrustes. ``known`` is added to every covariance."""
    current, before = start, start[:0, :0]
    for axes, batch, sharpness, memory in rounds:
        a, b = (side[batch_of(len(side), batch, rng), :axes] for side in (source, target))
        plan = Plan(Cloud.of(a), Cloud.of(b), current[:axes, :axes], sharpness)
        covariance = plan.covariance(a, b) + known[:axes, :axes]
        shared = covariance[: before.shape[0], : before.shape[1]]
        shared += memory * (before - shared)
        current, before = procrustes(covariance, POWER), covariance
    return current


def batch_of(count: int, size: int, rng: np.random.Generator) -> Ints:
    return rng.permutation(count)[:size]
