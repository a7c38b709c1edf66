"""Assignments from a matrix of costs: hard ones, soft ones, and how sure each pair is."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from unpaired.core.arrays import Floats, Ints

NONE = -1
BALANCING = 12  # Sinkhorn's rounds


def assign(costs: Floats) -> Ints:
    """Each row's column in the cheapest one-to-one assignment, or ``NONE``."""
    rows, columns = linear_sum_assignment(costs)
    match = np.full(len(costs), NONE)
    match[rows] = columns
    return match


def pairs_of(match: Ints) -> tuple[Ints, Ints]:
    rows = np.flatnonzero(match != NONE)
    return rows, match[rows]


def softly_assign(costs: Floats, slack: float = 1e-4) -> Floats:
    """exp(-costs), scaled until no row or column sums to more than 1 (Sinkhorn).

    One that has nothing within ``slack`` of the best odds around keeps part of its mass unused.
    """
    costs = costs - costs.min(axis=1, keepdims=True)
    costs -= costs.min(axis=0).clip(max=-np.log(slack))
    odds = np.exp(-costs.clip(max=40))  # smaller numbers would make later products denormal
    across = np.ones(odds.shape[1], odds.dtype)
    for _ in range(BALANCING):
        down = 1 / (odds @ across + slack)
        across = 1 / (down @ odds + slack)
    return np.asarray(down[:, None] * odds * across)
