"""The searches on two tables and on their halves, repeated if the populations prove to differ."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from unpaired.engines.assignment import pairs_of
from unpaired.tasks.align.column_costs import Profile, QuadraticAssignment
from unpaired.tasks.align.column_search import Matching, local_search, rivals_of, search
from unpaired.tasks.align.verdict import GOOD_FIT

Run = Callable[..., Iterable[Any]]  # as ``map``


class Fits(NamedTuple):
    problem: QuadraticAssignment
    """With the drift that was allowed for."""
    best: Matching
    found: list[Matching]
    """The first search's match, and then its rivals."""
    halves: tuple[Matching, Matching]


def fit_columns(
    problem: QuadraticAssignment,
    halves: Sequence[tuple[Profile, Profile]],
    run: Run,
    rng: np.random.Generator,
    tick: Callable[[], object],
) -> Fits:
    """``halves`` each have a profile of the source and of the target."""
    fits = _searched(problem, halves, run, rng)
    tick()
    if np.median(problem.misfit(*(pairs := pairs_of(fits.best.match)))) > GOOD_FIT:
        drift = max(float(np.median(problem.distances(*pairs))), 1e-3)
        fits = _searched(replace(problem, drift=drift), halves, run, rng)
    tick()
    return fits


def _searched(
    whole: QuadraticAssignment,
    halves: Sequence[tuple[Profile, Profile]],
    run: Run,
    rng: np.random.Generator,
) -> Fits:
    def solve(problem: QuadraticAssignment, rng: np.random.Generator) -> list[Matching]:
        best = search(problem, rng)
        return [best, *(rivals_of(problem, best, rng) if problem is whole else [])]

    parts = [replace(whole, source=source, target=target) for source, target in halves]
    found, [first], [second] = run(solve, [whole, *parts], rng.spawn(3))
    found += run(partial(local_search, whole), [first.match, second.match])
    return Fits(whole, min(found, key=lambda matching: matching.cost), found, (first, second))
