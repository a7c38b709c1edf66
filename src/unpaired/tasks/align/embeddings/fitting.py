"""Independent searches for the map between two samples of vectors, and the best of them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.core.parallel import run_each
from unpaired.tasks.align.embeddings import checks
from unpaired.tasks.align.embeddings.checks import Checks, Half
from unpaired.tasks.align.embeddings.refinement import SETTLING, SHAKING, batch_of, refined
from unpaired.tasks.align.embeddings.search import Found, Search
from unpaired.tasks.align.embeddings.spaces import AffineMap, Space
from unpaired.tasks.align.embeddings.transport import Cloud, Plan

ATTEMPTS = 3  # of two searches each; a search now and then misses a map that the next one finds
AGREED = 0.8  # the agreement at which no further attempt is made
PAIR_WEIGHT = 1 / 200  # of a known pair, against 1 for all the rest; about one cluster's
LAST_BATCHES = 8  # of pairs for the map at full width; more average more of their noise away
LAST_BATCH = 4000


class Fit(NamedTuple):
    affine: AffineMap
    spaces: list[Space]
    checks: Checks
    curve: list[float]


class _Trial(NamedTuple):
    """A search, whose map was then refined on one half."""

    closeness: float
    """On the other half."""
    found: Found
    mapping: Floats


def fit_map(
    vectors: tuple[Floats, Floats],
    pairs: tuple[Floats, Floats],
    rng: np.random.Generator,
    jobs: int,
    tick: Callable[[], object],
) -> Fit:
    """``vectors`` are in random order, and ``pairs`` match row for row."""
    spaces = [Space.of(side) for side in vectors]
    x, y = map(Space.points, spaces, vectors)
    a, b = map(Space.points, spaces, pairs)
    whole = Half(x, y, PAIR_WEIGHT * a.T @ b)
    halves = [Half(x[i::2], y[i::2], PAIR_WEIGHT * a[i::2].T @ b[i::2]) for i in (0, 1)]
    tick()

    searches = [partial(_trial, whole, halves[i], halves[1 - i]) for i in (0, 1)]
    attempts = []
    for _ in range(ATTEMPTS):
        attempts.append(list(run_each(searches, rng, jobs)))
        best = [max(trials, key=_closeness) for trials in zip(*attempts, strict=True)]
        maps = [trial.mapping for trial in best]
        if (agreement := checks.agreement(maps[0], maps[1], x)) >= AGREED:
            break
    tick()
    rivals = [
        refined(half.source, half.target, 0 * half.known, trial.found.rival, SETTLING, rng)
        for trial, half in zip(best, halves, strict=True)
    ]
    measured = Checks(
        agreement,
        checks.cycle_consistency(maps, halves),
        checks.mixing(maps, halves),
        checks.mixing(rivals, halves),
        checks.asymmetry(maps, halves),
    )
    winner = max(best, key=_closeness).found
    mapping = refined(*whole, winner.best, SHAKING + SETTLING, rng)
    tick()

    a, b = map(Space.directions, spaces, pairs)
    covariance = PAIR_WEIGHT * LAST_BATCHES * a.T @ b
    for _ in range(LAST_BATCHES):
        i, j = (batch_of(len(side), LAST_BATCH, rng) for side in vectors)
        plan = Plan(Cloud.of(x[i]), Cloud.of(y[j]), mapping, SETTLING[-1].sharpness)
        covariance += plan.covariance(
            *map(Space.directions, spaces, (vectors[0][i], vectors[1][j]))
        )
    left, _, right = np.linalg.svd(covariance, full_matrices=False)
    tick()
    return Fit(
        AffineMap.between(spaces[0], spaces[1], left @ right), spaces, measured, winner.curve
    )


def _trial(whole: Half, own: Half, other: Half, rng: np.random.Generator) -> _Trial:
    found = Search(*whole, rng).run()
    mapping = refined(*own, found.best, SHAKING + SETTLING, rng)
    closeness = checks.closeness(mapping, other.source, other.target)
    return _Trial(closeness, found, mapping)


def _closeness(trial: _Trial) -> float:
    return trial.closeness
