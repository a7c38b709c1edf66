"""Graduated assignment of columns: Sinkhorn plans under ever sharper costs, then local search."""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.engines.assignment import UNMATCHED, assign, pairs_of, sinkhorn
from unpaired.tasks.align.column_costs import QuadraticAssignment

# The inverse temperature is the degrees of freedom that a column's correlations count for.
FIRST_DOF = 4.0  # few, since the first plan is mostly wrong
SWITCH_DOF = 40.0  # from here the plan is good enough for the logarithm's finer differences
PLAIN_ROUNDS = 8  # before the switch; more rounds cool more gently, at a matrix product each
LOG_ROUNDS = 5  # after it
CONVERGED = 0.9  # a plan with this mean weight on the best partners skips the rest of its stage
LOCAL_ROUNDS = 8  # bounds the time of a local search that keeps finding small gains
MIN_GAIN = 1e-3  # nats; less may be rounding
MAX_STARTS = 16  # narrow tables are cheap, and have the least to go on
WORK = 1e7  # a start costs the cube of the width, and starts are added up to this sum
START_NOISE = 3  # nats of Gumbel noise, which send later starts to other optima
TABU = 8.0  # nats that steer a search off the pairs already found, without forbidding them


class Matching(NamedTuple):
    match: Ints
    costs: Floats
    """(source, target): each pair's cost, given the rest of the match."""
    curve: list[float]

    @property
    def cost(self) -> float:
        spare = self.costs[self.match == UNMATCHED]
        return float(self.costs[pairs_of(self.match)].sum() + _unmatched_costs(spare).sum())


def search(problem: QuadraticAssignment, rng: np.random.Generator) -> Matching:
    """The cheapest match of several starts."""
    return min(_restarts(problem, problem.signature_costs, rng), key=lambda found: found.cost)


def rivals_of(
    problem: QuadraticAssignment, best: Matching, rng: np.random.Generator
) -> list[Matching]:
    """Matches that avoid the pairs of ``best``. One is as good if the table has a symmetry."""
    guide = problem.signature_costs.copy()
    guide[pairs_of(best.match)] += TABU
    return _restarts(problem, guide, rng)


def local_search(problem: QuadraticAssignment, match: Ints) -> Matching:
    """Reassign every column given the others, for as long as that lowers the cost."""

    def costed(match: Ints) -> Matching:
        rows, columns = pairs_of(match)
        residuals = problem.swap_residuals(rows, columns, logarithmic=True)
        return Matching(match, problem.costs(residuals, dof=len(rows) - 1), [])

    best = costed(match)
    for _ in range(LOCAL_ROUNDS):
        if np.array_equal(match := _cheapest(best.costs), best.match):
            break
        if (other := costed(match)).cost >= best.cost - MIN_GAIN:
            break
        best = other
    return best


def _restarts(
    problem: QuadraticAssignment, guide: Floats, rng: np.random.Generator
) -> list[Matching]:
    starts = int(np.clip(WORK // max(guide.shape) ** 3, 1, MAX_STARTS))
    noises = (rng.gumbel(size=guide.shape) * START_NOISE if at else 0 for at in range(starts))
    return [_anneal(problem, guide, noise) for noise in noises]


def _anneal(problem: QuadraticAssignment, guide: Floats, noise: Floats | int) -> Matching:
    costs = np.asarray(problem.marginal_costs + guide - noise, np.float32)
    size, curve = min(costs.shape), []
    first, switch = min(FIRST_DOF, size), min(SWITCH_DOF, size)
    stages = np.geomspace(first, switch, PLAIN_ROUNDS), np.geomspace(switch, size, LOG_ROUNDS)
    for logarithmic, dofs in zip((False, True), stages, strict=True):
        for dof in dofs.tolist():
            plan = sinkhorn(costs)
            curve.append(float(plan.max(axis=1).mean()))
            converged = curve[-1] > CONVERGED
            residuals = problem.plan_residuals(plan, logarithmic)
            costs = problem.costs(residuals, float(dofs[-1]) if converged else dof)
            if not logarithmic:  # a plan that is still vague would forget what it started from
                costs += guide
            if converged:
                break
    return local_search(problem, _cheapest(costs))._replace(curve=curve)


def _cheapest(costs: Floats) -> Ints:
    return assign(costs - _unmatched_costs(costs)[:, None])


def _unmatched_costs(costs: Floats) -> Floats:
    """The cost to each source of having no partner: that of the target it likes second best.

    Were it free, the columns left over would be the noisiest, however clear their partners.
    """
    second = min(1, costs.shape[1] - 1)
    return np.partition(costs, second)[:, second]
