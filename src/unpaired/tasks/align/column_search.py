"""The search for the match between two tables' columns."""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.tasks.align.assignment import NONE, assign, pairs_of, softly_assign
from unpaired.tasks.align.column_costs import Comparison

COARSE, FINE = 8, 5  # rounds on the correlations, and on their logarithm
FIRST, MIDDLE = 4.0, 40.0
SET = 0.9  # a plan that is so sure of itself skips to the end of a stage
SHUNNED = 8.0  # nats
SETTLING = 8  # the most hard rounds
MOST_STARTS, WORK = 16, 1e7  # starts are added while their cubed sizes come to no more


class Matching(NamedTuple):
    match: Ints
    costs: Floats
    """(source, target): each pair's cost, given the rest of the match."""
    curve: list[float]

    @property
    def cost(self) -> float:
        spare = self.costs[self.match == NONE]
        return float(self.costs[pairs_of(self.match)].sum() + _next_best(spare).sum())


def search(tables: Comparison, rng: np.random.Generator) -> Matching:
    """Anneal a soft assignment from what needs no match, then harden it."""
    return min(_searches(tables, tables.unordered, rng), key=lambda matching: matching.cost)


def rivals_of(tables: Comparison, best: Matching, rng: np.random.Generator) -> list[Matching]:
    """Matches that shun the pairs of ``best``. One is as good if the table has a symmetry."""
    guide = tables.unordered.copy()
    guide[pairs_of(best.match)] += SHUNNED
    return _searches(tables, guide, rng)


def _searches(tables: Comparison, guide: Floats, rng: np.random.Generator) -> list[Matching]:
    starts = int(np.clip(WORK // max(guide.shape) ** 3, 1, MOST_STARTS))
    jolts = (rng.gumbel(size=guide.shape) * 3 if at else 0 for at in range(starts))
    return [_anneal(tables, guide, np.asarray(tables.alone + guide - j, np.float32)) for j in jolts]


def _anneal(tables: Comparison, guide: Floats, costs: Floats) -> Matching:
    size, curve = min(costs.shape), []
    # The correlations count for more and more, as if more of them were independent.
    middle = min(MIDDLE, size)
    stages = np.geomspace(min(FIRST, size), middle, COARSE), np.geomspace(middle, size, FINE)
    for fine, freedoms in zip((False, True), stages, strict=True):
        for freedom in freedoms:
            plan = softly_assign(costs)
            curve.append(float(plan.max(axis=1).mean()))
            is_set = curve[-1] > SET
            costs = tables.nats(
                tables.squares(plan, fine), float(freedoms[-1] if is_set else freedom)
            )
            if not fine:  # a plan that is still vague would forget what it started from
                costs += guide
            if is_set:
                break
    return settle(tables, _cheapest(costs))._replace(curve=curve)


def settle(tables: Comparison, match: Ints) -> Matching:
    """Reassign every column given the others, for as long as that lowers the cost."""

    def costed(match: Ints) -> Matching:
        rows, columns = pairs_of(match)
        squares = tables.squares_given(rows, columns, fine=True)
        return Matching(match, tables.nats(squares, len(rows) - 1), [])

    best = costed(match)
    for _ in range(SETTLING):
        match = _cheapest(best.costs)
        if np.array_equal(match, best.match) or (other := costed(match)).cost >= best.cost - 1e-3:
            break
        best = other
    return best


def _cheapest(costs: Floats) -> Ints:
    return assign(costs - _next_best(costs)[:, None])


def _next_best(costs: Floats) -> Floats:
    """The cost to each source of having no partner: that of the target it likes second best.

    Were it free, the columns left over would be the noisiest, however clear their partners.
    """
    second = min(1, costs.shape[1] - 1)
    return np.partition(costs, second)[:, second]
