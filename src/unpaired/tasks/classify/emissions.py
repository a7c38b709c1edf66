"""Labelling clusters: EM for the emissions of a discrete HMM whose transitions are the prior."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from unpaired.core.arrays import Floats, Ints
from unpaired.core.parallel import spread
from unpaired.kernels import em, lattice
from unpaired.tasks.classify.decoding import DensePrior
from unpaired.tasks.classify.known import UNLABELLED, clamp_labels

RESTARTS = 64  # EM has many poor optima here, and a restart takes milliseconds
ITERATIONS = 300  # by which the best restarts have drawn clear of the rest
REFINED = 3  # how many of the best restarts are refined under the full prior
REFINE_ITEMS = 100_000  # the items that refining one may pass over in all
LABEL_WEIGHT = 10  # pairs overlap and the prior is never exact, so counts overstate their case


class EmissionMatrix(NamedTuple):
    table: Floats
    """(labels, clusters): P(cluster | label)."""
    gain: float
    """Nats an item above a model in which neighbours are independent."""


class ClusterLabelling(NamedTuple):
    """The labels that one clustering suggests."""

    posteriors: Floats
    """(items, labels), from each item's cluster alone."""
    gain: float
    """Under the full prior."""
    pair_gain: float
    clusters: Ints


def fit_emissions(
    clusters: Ints,
    bounds: Ints,
    known: Ints,
    prior: DensePrior,
    rng: np.random.Generator,
    jobs: int,
) -> ClusterLabelling:
    """Find which label each cluster stands for, from the order in which the clusters occur."""
    _, clusters = np.unique(clusters, return_inverse=True)
    matrices = search_emissions(clusters, bounds, known, prior, rng, jobs)
    refined = (_refine(c.table, clusters, bounds, known, prior, jobs) for c in matrices[:REFINED])
    best = max(refined, key=lambda matrix: matrix.gain)
    joint = best.table.T * prior.frequencies
    posteriors = (joint / joint.sum(axis=1, keepdims=True))[clusters]
    return ClusterLabelling(posteriors, best.gain, matrices[0].gain, clusters)


def shuffled_gain(
    clusters: Ints, bounds: Ints, prior: DensePrior, rng: np.random.Generator, jobs: int
) -> float:
    """``pair_gain`` for the same clusters in random order. Those that repeat stay together."""
    runs = np.append(0, np.cumsum(np.diff(clusters) != 0))
    order = np.argsort(rng.permutation(runs[-1] + 1)[runs], kind="stable")
    unlabelled = np.full(len(clusters), UNLABELLED)
    return search_emissions(clusters[order], bounds, unlabelled, prior, rng, jobs)[0].gain


def search_emissions(
    symbols: Ints,
    bounds: Ints,
    known: Ints,
    prior: DensePrior,
    rng: np.random.Generator,
    jobs: int,
) -> list[EmissionMatrix]:
    """What each restart of EM on the bigram counts finds, best first."""
    size, labels = int(symbols.max()) + 1, len(prior.frequencies)
    length, pairs = len(symbols), prior.pairs  # all of them that a search is sent
    counts = em.count_pairs(symbols, bounds, size)
    anchors = np.zeros((labels, size))
    np.add.at(anchors, (known[known != UNLABELLED], symbols[known != UNLABELLED]), LABEL_WEIGHT)
    occurrences = counts.sum(axis=0) + counts.sum(axis=1) + anchors.sum(axis=0)
    shares = occurrences / max(1, occurrences.sum())
    independent = xlogy(occurrences, shares).sum()
    problem = tuple(array.astype(np.float32) for array in (counts, pairs, anchors))

    def search(rng: np.random.Generator) -> EmissionMatrix:
        table = (rng.exponential(size=(labels, size)) * shares + em.FLOOR).astype(np.float32)
        table /= table.sum(axis=1, keepdims=True)
        em.bigram_em(problem[0], problem[1], problem[2], table, ITERATIONS)
        likelihood = em.bigram_log_likelihood(counts, pairs, anchors, table)
        return EmissionMatrix(table, float(likelihood - independent) / length)

    return sorted(spread(search, rng.spawn(RESTARTS), jobs), key=lambda matrix: -matrix.gain)


def pool(labellings: list[ClusterLabelling]) -> tuple[Floats, list[float]]:
    """The mean posterior of the best labelling and those like it, and how far each other agrees."""
    best, *others = sorted(labellings, key=lambda labelling: -labelling.gain)
    labels = best.posteriors.argmax(axis=1)
    agreement = [float((other.posteriors.argmax(axis=1) == labels).mean()) for other in others]
    alike = [other for other, share in zip(others, agreement, strict=True) if share > 0.5]
    return np.mean([labelling.posteriors for labelling in [best, *alike]], axis=0), agreement


def _refine(
    table: Floats, clusters: Ints, bounds: Ints, known: Ints, prior: DensePrior, jobs: int
) -> EmissionMatrix:
    """Baum–Welch. Long contexts matter most where the items are few, and there it is cheap."""
    shares = np.bincount(clusters) / len(clusters)
    table = 0.9 * table + 0.1 * shares  # EM cannot raise what the bigrams drove to zero
    for _ in range(np.clip(REFINE_ITEMS // len(clusters), 1, 20)):
        emissions = (table / shares).T[clusters]
        own = np.where(known == UNLABELLED, 1, emissions[np.arange(len(known)), known])
        clamp_labels(emissions, known)
        posteriors, log_probs = lattice.forward_backward(prior.chain, emissions, bounds, jobs)
        table = np.stack([np.bincount(clusters, column) for column in posteriors.T]) + 1e-3
        table /= table.sum(axis=1, keepdims=True)
    return EmissionMatrix(table, float((log_probs + np.log(own)).mean()))
