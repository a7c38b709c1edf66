"""What can be measured about labels in runs without knowing the true ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.kernels import semi_markov
from unpaired.kernels.merging import Fit
from unpaired.tasks.classify.runs import search
from unpaired.tasks.classify.runs.gaussians import Gaussians
from unpaired.tasks.classify.runs.hsmm import EMISSION_WEIGHT, HSMM, Solution

TRIALS = 8  # of the search on surrogate data
FOLDS = 4  # so that most of the items are left to fit on
CLARITY_ITEMS = 50_000  # of the examples; more would not change their mean gain
APART = 6  # deviations; cutting one Gaussian in half gives 2.7
CHANGES_A_RUN = 1.5  # two classes that were merged change once, where they meet
RIVAL = 0.2  # a solution that labels this share of the items otherwise is another answer


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the search leaves to be judged."""

    score: float
    fit: Fit
    excess_dispersion: float
    runs: int
    """In the labels or in the prior, whichever has fewer."""
    prior_shares: Floats
    surrogate_score: float
    rival_score: float
    rival_confusion: Floats
    """(classes, classes): the share of the items with each label and each of the rival's."""
    held_out_agreement: float
    """Of the labels with those from Gaussians that never saw the item's group."""
    whole_groups: bool
    """Whether groups were held out, and not stretches of the only one."""
    curve: list[float]
    clarity: float
    """The gain from context, as a share of that of the prior's own examples."""
    confidence: float
    mixed: Floats
    """For each class, the share of all items that are in it but of a second, distinct kind."""
    network_agreement: float = 1.0
    """Of the network's labels with the search's."""
    vouched: bool = False
    """Whether given labels or another model bear the labels out."""
    context_gain: float = 0.0
    """The network's gain from context, which new items are held to."""


def examine(
    best: Solution,
    found: list[Solution],
    groups: Ints,
    rng: np.random.Generator,
    jobs: int,
    tick: Callable[[], object],
) -> Outcome:
    """``groups`` has one entry for each of the model's sequences."""
    model, labels, classes = best.model, best.labels, best.model.prior.classes
    null = replace(model, gaussians=surrogate(model.gaussians, rng))
    null_score = search.ranked(search.fresh_trials([null], TRIALS, rng, jobs, tick))[0].score
    others = found + search.exchanges(best)
    rivals = [other for other in others if (other.labels != labels).mean() > RIVAL]
    rival = search.ranked(rivals)[0] if rivals else best._replace(score=null_score)
    confusion = np.eye(classes)[labels].T @ np.eye(classes)[rival.labels] / len(labels)

    return Outcome(
        score=best.score,
        fit=best.fit,
        excess_dispersion=best.fit.dispersion - model.tables.dispersion,
        runs=min(len(model.path(best.posteriors).states), len(model.prior.labels)),
        prior_shares=model.prior.shares,
        surrogate_score=null_score,
        rival_score=rival.score,
        rival_confusion=confusion,
        held_out_agreement=float((held_out_labels(best, groups) == labels).mean()),
        whole_groups=len(set(groups)) > 1,
        curve=np.maximum.accumulate([solution.score for solution in found]).tolist(),
        clarity=best.fit.gain / attainable_gain(model),
        confidence=float(best.posteriors.max(axis=1).mean()),
        mixed=np.array([second_kind(model, labels == label, rng) for label in range(classes)]),
    )


def held_out_labels(best: Solution, groups: Ints) -> Ints:
    """From Gaussians that never saw the item's group, or its stretch of the only group."""
    model, count = best.model, len(best.posteriors)
    folds = np.arange(count) * FOLDS // count
    if len(set(groups)) > 1:
        folds = np.repeat(np.unique(groups, return_inverse=True)[1] % FOLDS, np.diff(model.bounds))
    emitted = np.empty(best.posteriors.shape)
    for fold in np.unique(folds):
        held = folds == fold
        emitted[held] = model.gaussians.log_likelihoods(best.posteriors * ~held[:, None])[held]
    return np.asarray(model.decode(EMISSION_WEIGHT * emitted, model.fine).argmax(axis=1))


def attainable_gain(model: HSMM) -> float:
    """The gain from context of the prior's own examples, were their labels plain to see."""
    examples, bounds = model.prior.expanded()
    certain = (np.eye(model.prior.classes)[examples[:CLARITY_ITEMS]] + 1e-3) / model.prior.shares
    gains = semi_markov.forward(model.fine, certain, bounds.clip(max=len(certain)))
    return max(float(gains.mean()), 1e-3)


def second_kind(model: HSMM, members: Array, rng: np.random.Generator) -> float:
    """The share of all items in the smaller part of this class, if it is really two.

    The parts must be far apart, last as classes do, and occur in the same sequences: parts that
    never meet are only different people.
    """
    places, found = np.flatnonzero(members), 0.0
    points, runs = model.gaussians.points[places], 1 + np.count_nonzero(np.diff(places) > 1)
    sequences = np.searchsorted(model.bounds, places, "right")
    for view in model.gaussians.slow_features, model.gaussians.components:
        if len(places) < 4 * points.shape[1]:
            break
        second = search.k_means(view[places], 2, rng) == 1
        if not 1 < second.sum() < len(second) - 1:
            continue
        means = np.array([points[part].mean(axis=0) for part in (~second, second)])
        scatter = np.atleast_2d(np.cov((points - means[second * 1]).T))
        gap = means[1] - means[0]
        distance = np.sqrt(gap @ np.linalg.solve(scatter + 1e-3 * np.eye(len(gap)), gap))
        changes = np.count_nonzero(np.diff(second) & (np.diff(places) == 1))
        if distance >= APART and changes <= CHANGES_A_RUN * runs:
            smaller = np.minimum(np.bincount(sequences, second), np.bincount(sequences, ~second))
            found = max(found, smaller.sum() / len(members))
    return found


def surrogate(gaussians: Gaussians, rng: np.random.Generator) -> Gaussians:
    """Noise that drifts just as the features do, and has no classes.

    Each frequency gets a random phase, the same in all features, which keeps every auto- and
    cross-correlation.
    """
    spectrum = np.fft.rfft(gaussians.points, axis=0)
    spectrum *= np.exp(2j * np.pi * rng.random((len(spectrum), 1)))
    return Gaussians(np.fft.irfft(spectrum, len(gaussians.points), axis=0), gaussians.variances)
