"""Naming clusters: EM for the channel from hidden labels to the clusters that are seen."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from unpaired.core.arrays import Floats, Ints
from unpaired.core.parallel import run_restarts
from unpaired.kernels import em, lattice
from unpaired.tasks.classify.context import UNKNOWN, Expectation, pin

RESTARTS = 64
STEPS = 300
REFINED = 3  # how many of the best restarts are refined under the full prior
REFINE_ITEMS = 100_000  # the items that refining one may pass over in all
LABEL_WEIGHT = 10  # pairs overlap and the prior is never exact, so counts overstate their case


class Channel(NamedTuple):
    table: Floats
    """(labels, clusters): P(cluster | label)."""
    gain: float
    """Nats an item above a model in which neighbours are independent."""


class Naming(NamedTuple):
    """The labels that one clustering suggests."""

    posteriors: Floats
    """(items, labels), from each item's cluster alone."""
    gain: float
    """Under the full prior."""
    pair_gain: float
    shuffled_gain: float
    """``pair_gain`` for the same search on the same clusters in random order."""


def name_clusters(
    clusters: Ints,
    bounds: Ints,
    known: Ints,
    expectation: Expectation,
    rng: np.random.Generator,
    jobs: int,
) -> Naming:
    """Find which label each cluster stands for, from the order in which the clusters occur."""
    _, clusters = np.unique(clusters, return_inverse=True)
    channels = search_channels(clusters, bounds, known, expectation, rng, jobs)
    order = rng.permutation(len(clusters))
    shuffled = search_channels(clusters[order], bounds, known[order], expectation, rng, jobs)
    refined = (
        _refine(c.table, clusters, bounds, known, expectation, jobs) for c in channels[:REFINED]
    )
    best = max(refined, key=lambda channel: channel.gain)
    joint = best.table.T * expectation.frequencies
    posteriors = (joint / joint.sum(axis=1, keepdims=True))[clusters]
    return Naming(posteriors, best.gain, channels[0].gain, shuffled[0].gain)


def search_channels(
    symbols: Ints,
    bounds: Ints,
    known: Ints,
    expectation: Expectation,
    rng: np.random.Generator,
    jobs: int,
) -> list[Channel]:
    """What each restart of EM on the bigram counts finds, best first."""
    size, labels = int(symbols.max()) + 1, len(expectation.frequencies)
    length, pairs = len(symbols), expectation.pairs  # all of them that a search is sent
    counts = em.count_pairs(symbols, bounds, size)
    anchors = np.zeros((labels, size))
    np.add.at(anchors, (known[known != UNKNOWN], symbols[known != UNKNOWN]), LABEL_WEIGHT)
    occurrences = counts.sum(axis=0) + counts.sum(axis=1) + anchors.sum(axis=0)
    shares = occurrences / max(1, occurrences.sum())
    independent = xlogy(occurrences, shares).sum()
    problem = tuple(array.astype(np.float32) for array in (counts, pairs, anchors))

    def search(rng: np.random.Generator) -> Channel:
        table = (rng.exponential(size=(labels, size)) * shares + em.FLOOR).astype(np.float32)
        table /= table.sum(axis=1, keepdims=True)
        em.fit_channel(problem[0], problem[1], problem[2], table, STEPS)
        likelihood = em.channel_likelihood(counts, pairs, anchors, table)
        return Channel(table, float(likelihood - independent) / length)

    return sorted(run_restarts(search, RESTARTS, rng, jobs), key=lambda channel: -channel.gain)


def pool(namings: list[Naming]) -> tuple[Floats, list[float]]:
    """The mean posterior of the best naming and those like it, and how far each other agrees."""
    best, *others = sorted(namings, key=lambda naming: -naming.gain)
    labels = best.posteriors.argmax(axis=1)
    agreement = [float((other.posteriors.argmax(axis=1) == labels).mean()) for other in others]
    alike = [other for other, share in zip(others, agreement, strict=True) if share > 0.5]
    return np.mean([naming.posteriors for naming in [best, *alike]], axis=0), agreement


def _refine(
    table: Floats, clusters: Ints, bounds: Ints, known: Ints, expectation: Expectation, jobs: int
) -> Channel:
    """Baum–Welch. Long contexts matter most where the items are few, and there it is cheap."""
    shares = np.bincount(clusters) / len(clusters)
    table = 0.9 * table + 0.1 * shares  # EM cannot raise what the bigrams drove to zero
    for _ in range(np.clip(REFINE_ITEMS // len(clusters), 1, 20)):
        emissions = (table / shares).T[clusters]
        own = np.where(known == UNKNOWN, 1, emissions[np.arange(len(known)), known])
        pin(emissions, known)
        posteriors, steps = lattice.forward_backward(expectation.chain, emissions, bounds, jobs)
        table = np.stack([np.bincount(clusters, column) for column in posteriors.T]) + 1e-3
        table /= table.sum(axis=1, keepdims=True)
    return Channel(table, float((steps + np.log(own)).mean()))
