"""The search for labels that come in runs: split, merge and refit, from many starts.

EM alone keeps the names that it starts with. So each trial fits a sticky HMM with more states than
there are classes, anneals over the ways to merge those states into classes whose runs look like
the prior's, and only then runs EM under the prior. Later trials split the classes of the best so
far, and merge them afresh.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations, cycle, islice

import numpy as np
from sklearn.cluster import kmeans_plusplus

from unpaired.core.arrays import Floats, Ints
from unpaired.core.parallel import run_each
from unpaired.kernels import merging
from unpaired.tasks.classify.known import UNLABELLED
from unpaired.tasks.classify.runs.hsmm import EMISSION_WEIGHT, HSMM, Solution

FRESH_TRIALS = 20  # shared among the models; a few of them usually end near the best
GENERATIONS = 4  # after which the best seldom changes
PARENTS = 4  # of a generation, each with two trials
TRIALS = FRESH_TRIALS + 2 * PARENTS * GENERATIONS
ALIKE = 0.9  # solutions that agree on this share of the items are one, as parents
EXCHANGES = 6  # of two names, that are refitted as rivals to the best
STICKY_STEPS = 4  # of EM: enough to move the states' boundaries to where the signal changes
EM_STEPS = 6  # a trial need only get near its optimum
ANNEALING_STEPS = 25  # for each pair of a state and a class
MOST_ANNEALING_STEPS = 10_000  # which bounds the time for many classes
SEEDING_ITEMS = 600  # enough for k-means++ to meet all but the rarest classes

Trial = Callable[[np.random.Generator], Solution]


def search(
    models: Sequence[HSMM], rng: np.random.Generator, jobs: int, tick: Callable[[], object]
) -> list[Solution]:
    """Every solution that was found, in the order of finding."""
    found = fresh_trials(models, FRESH_TRIALS, rng, jobs, tick)
    found += [start for model in models for start in _fixed_starts(model)]
    for _ in range(GENERATIONS):
        parents = _distinct(found, PARENTS)
        # The second trial may see the items otherwise than its parent did.
        trials = [
            partial(_from_split, model, parent.labels)
            for parent in islice(cycle(parents), PARENTS)
            for model in (parent.model, models[int(rng.integers(len(models)))])
        ]
        found += _run(trials, rng, jobs, tick)
    found += [polished(solution) for solution in ranked(found)[:PARENTS]]
    return found + exchanges(ranked(found)[0])


def fresh_trials(
    models: Sequence[HSMM],
    count: int,
    rng: np.random.Generator,
    jobs: int,
    tick: Callable[[], object],
) -> list[Solution]:
    trials = [partial(_from_scratch, model) for model in islice(cycle(models), count)]
    return _run(trials, rng, jobs, tick)


def ranked(solutions: Sequence[Solution]) -> list[Solution]:
    return sorted(solutions, key=lambda solution: -solution.score)


def polished(solution: Solution) -> Solution:
    return solution.model.em(solution.posteriors, EM_STEPS, solution.model.fine)


def exchanges(best: Solution) -> list[Solution]:
    """``best`` with two names exchanged and refitted, for the pairs that the prior minds least."""
    model, same = best.model, np.arange(best.model.prior.classes)
    path = model.path(model.smooth(best.log_emissions))
    orders = [
        np.where(same == a, b, np.where(same == b, a, same)) for a, b in combinations(same, 2)
    ]
    orders.sort(
        key=lambda o: -merging.objective(merging.measure(path, o, model.tables), model.tables)
    )
    return [model.em(best.posteriors[:, order], 2, model.coarse) for order in orders[:EXCHANGES]]


def _run(
    trials: Sequence[Trial], rng: np.random.Generator, jobs: int, tick: Callable[[], object]
) -> list[Solution]:
    found = []
    for solution in run_each(trials, rng, jobs):
        found.append(solution)
        tick()
    return found


def _distinct(solutions: list[Solution], count: int) -> list[Solution]:
    kept: list[Solution] = []
    for solution in ranked(solutions):
        if len(kept) < count and all((solution.labels == k.labels).mean() < ALIKE for k in kept):
            kept.append(solution)
    return kept


def _fixed_starts(model: HSMM) -> list[Solution]:
    """The flat start of speech recognition, which suffices for a scripted order; and the labels."""
    classes = model.prior.classes
    starts = [model.decode(np.zeros((model.bounds[-1], classes)), model.fine)]
    if (given := model.known != UNLABELLED).any():
        starts.append(np.eye(classes)[model.known] * given[:, None] + 0.1 / len(given))
    return [model.em(start, 2 * EM_STEPS, model.coarse) for start in starts]


def sticky_states(model: HSMM, count: int, rng: np.random.Generator) -> Floats:
    """The posteriors of a sticky HMM with so many states, from a random start."""
    return _settled(model, k_means(_view(model, rng), count, rng))


def annealed(
    model: HSMM, path: merging.Path, states: int, rng: np.random.Generator, leave_out: bool = False
) -> Ints:
    """The class of each state."""
    classes = model.prior.classes
    draws = rng.random((min(ANNEALING_STEPS * states * classes, MOST_ANNEALING_STEPS), 4))
    return merging.anneal(path, rng.permutation(states) % classes, model.tables, draws, leave_out)


def _from_scratch(model: HSMM, rng: np.random.Generator) -> Solution:
    count = int(rng.integers(2, 4)) * model.prior.classes
    return _merged(model, sticky_states(model, count, rng), rng)


def _from_split(model: HSMM, labels: Ints, rng: np.random.Generator) -> Solution:
    states, points = np.full_like(labels, -1), _view(model, rng)
    for label in np.unique(labels):
        members = labels == label
        parts = k_means(points[members], int(rng.integers(1, 4)), rng)
        states[members] = states.max() + 1 + parts
    return _merged(model, _settled(model, states), rng)


def _settled(model: HSMM, states: Ints) -> Floats:
    posteriors: Floats = np.eye(max(states.max() + 1, model.prior.classes))[states]
    for _ in range(STICKY_STEPS):
        posteriors = model.smooth(EMISSION_WEIGHT * model.gaussians.log_likelihoods(posteriors))
    return posteriors


def _merged(model: HSMM, posteriors: Floats, rng: np.random.Generator) -> Solution:
    classes = annealed(model, model.path(posteriors), posteriors.shape[1], rng)
    return model.em(posteriors @ np.eye(model.prior.classes)[classes], EM_STEPS, model.coarse)


def _view(model: HSMM, rng: np.random.Generator) -> Floats:
    """The points with more weight on their slow directions, or else on their large ones."""
    return model.gaussians.slow_features if rng.random() < 0.5 else model.gaussians.components


def k_means(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """A few steps of Lloyd's algorithm. Converged clusters would make the trials too alike."""
    sample = points[rng.integers(len(points), size=max(SEEDING_ITEMS, count))]
    centres, _ = kmeans_plusplus(sample, count, random_state=int(rng.integers(1 << 31)))
    for _ in range(4):
        nearest = (points @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1)
        members = np.eye(count)[nearest]
        centres = members.T @ points / members.sum(axis=0).clip(min=1)[:, None]
    return np.asarray(nearest)
