"""One-to-one assignments from a matrix of costs, hard and soft."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from unpaired.core.arrays import Floats, Ints

UNMATCHED = -1
SINKHORN_ITERATIONS = 12  # more balance a plan more exactly, and cost time in every round
SLACK = 1e-4  # a row or column with nothing within these odds of the best keeps mass unused
MAX_COST = 40  # smaller kernel entries than exp(-40) would make later products denormal


def assign(costs: Floats) -> Ints:
    """Each row's column in the cheapest one-to-one assignment, or ``UNMATCHED``."""
    rows, columns = linear_sum_assignment(costs)
    match = np.full(len(costs), UNMATCHED)
    match[rows] = columns
    return match


def pairs_of(match: Ints) -> tuple[Ints, Ints]:
    rows = np.flatnonzero(match != UNMATCHED)
    return rows, match[rows]


def sinkhorn(costs: Floats) -> Floats:
    """The plan diag(u) exp(−costs) diag(v), in which no row or column sums to more than 1."""
    costs = costs - costs.min(axis=1, keepdims=True)
    costs -= costs.min(axis=0).clip(max=-np.log(SLACK))
    kernel = np.exp(-costs.clip(max=MAX_COST))
    v = np.ones(kernel.shape[1], kernel.dtype)
    for _ in range(SINKHORN_ITERATIONS):
        u = 1 / (kernel @ v + SLACK)
        v = 1 / (u @ kernel + SLACK)
    return np.asarray(u[:, None] * kernel * v)


def squared_distances(a: Floats, b: Floats) -> Floats:
    """From each row of ``a`` to each row of ``b``, by one matrix product."""
    return np.asarray((a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T)
