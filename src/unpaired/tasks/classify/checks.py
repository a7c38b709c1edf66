"""What can be measured about predicted labels without knowing the true ones."""

from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components
from scipy.special import rel_entr, softmax, xlogy

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.kernels import lattice
from unpaired.kernels.em import count_pairs
from unpaired.kernels.trie import count_ngrams, dense_counts
from unpaired.priors.table import CountTable
from unpaired.tasks.classify.decoding import DensePrior
from unpaired.tasks.classify.emissions import search_emissions
from unpaired.tasks.classify.known import UNLABELLED

# In standard deviations. It is high because hundreds of pairs are tested, and because
# overlapping n-grams are not independent.
SIGNIFICANT = 4.0
STRETCH = 10  # no shift of a boundary makes a class this many times rarer
LEAST_INFORMATION = 0.05  # nats; two books differ by some hundredths, however weak their order
SLIPS = 0.01  # the chance of a wrong label, so that none is impossible


def estimate_accuracy(
    labels: Ints, bounds: Ints, prior: DensePrior, jobs: int
) -> tuple[float, float, float]:
    """How many of ``labels`` are right: a lower bound, an estimate and an upper bound (90%).

    Wrong labels break the prior's patterns at a rate that can be fitted. The model is that the
    true sequence follows the prior and some share of its labels was replaced at random. Any
    mismatch of the prior also reads as error, so the estimate tends to be low.
    """
    classes = len(prior.frequencies)
    shares = np.bincount(labels, minlength=classes) / len(labels)
    kept = np.linspace(0, 1, 101)

    def likelihood(share: float) -> float:
        channel = share * np.eye(classes) + (1 - share) * shares[:, None]
        return float(lattice.forward(prior.chain, channel[labels], bounds, jobs).sum())

    belief = softmax([likelihood(share) for share in kept])
    accuracy = kept + (1 - kept) * (shares @ prior.frequencies)
    low, high = accuracy[np.searchsorted(belief.cumsum(), [0.05, 0.95])]
    return float(low), float(belief @ accuracy), float(high)


def order_shown(labels: Ints, bounds: Ints, prior: DensePrior, jobs: int) -> tuple[float, float]:
    """Nats an item by which the prior predicts these labels, and its own, better than a null does.

    The null knows the classes' frequencies and how often each repeats. Anything that changes
    slowly fits a prior with repeats, so only what is gained beyond those is evidence.
    """
    classes, frequencies = len(prior.frequencies), prior.frequencies
    repeats = prior.pairs.diagonal() / prior.pairs.sum(axis=1)
    null = np.outer((1 - repeats) / (1 - frequencies), frequencies)
    np.fill_diagonal(null, repeats)
    emissions = (1 - SLIPS) * np.eye(classes)[labels] + SLIPS / classes
    full, plain = (
        lattice.forward(chain, emissions, bounds, jobs).mean()
        for chain in (prior.chain, lattice.Chain(frequencies, null))
    )
    own = (prior.chain.start @ xlogy(prior.chain.transitions, prior.chain.transitions)).sum()
    return float(full - plain), float(own - xlogy(prior.pairs, null).sum())


def unexplained(labels: Ints, bounds: Ints, expected: Floats) -> float:
    """How far the labels' pairs are from the ``expected`` ones, even allowing for random errors.

    It is a Kullback–Leibler divergence, less what chance gives, as a share of the prior's mutual
    information. Errors that it shows are systematic, which ``estimate_accuracy`` cannot count.
    Labels of any further class are left out.
    """
    classes, expected = len(expected), expected / expected.sum()
    places = np.flatnonzero(labels < classes)
    counts = count_pairs(labels[places], np.searchsorted(places, bounds), classes)
    total = max(counts.sum(), 1)
    pairs = counts / total
    shares = pairs.sum(axis=1)
    channels = (kept * np.eye(classes) + (1 - kept) * shares for kept in np.linspace(0.5, 1, 26))
    divergence = min(rel_entr(pairs, c.T @ expected @ c + 1e-12).sum() for c in channels)
    information = rel_entr(expected, np.outer(expected.sum(axis=1), expected.sum(axis=0))).sum()
    chance = np.count_nonzero(counts) / total / 2
    return float((divergence - chance) / (information + LEAST_INFORMATION))


def same_contexts(table: CountTable) -> Array:
    """(classes, classes): whether the examples show two classes among the same neighbours.

    Nothing in a sequence's order can then say which items belong to which.
    """
    classes = len(table.alphabet)
    if table.order == 1:
        return np.ones((classes, classes), bool)
    pairs = dense_counts(table.truncated(2).trie)
    contexts = [pairs, pairs.T]
    if table.dense_order > 2:
        contexts.append(dense_counts(table.truncated(3).trie).swapaxes(0, 1).reshape(classes, -1))
    differences = [[_difference(row, counts) for row in counts] for counts in contexts]
    return np.asarray(np.max(differences, axis=0) < SIGNIFICANT)


def _difference(row: Floats, rows: Floats) -> Floats:
    """Pearson's test of ``row`` against each of ``rows``, in standard deviations."""
    both, own, others = row + rows, row.sum(), rows.sum(axis=1, keepdims=True)
    statistic = ((row * others - rows * own) ** 2 / (both * own * others).clip(min=1)).sum(axis=1)
    freedom = ((both > 0).sum(axis=1) - 1).clip(min=1)
    variance = 2 / (9 * freedom)  # the cube root of a chi-square is nearly normal
    return np.asarray((np.cbrt(statistic / freedom) - 1 + variance) / np.sqrt(variance))


def rival_permutations(
    labels: Ints, bounds: Ints, known: Ints, table: CountTable, rng: np.random.Generator, jobs: int
) -> Array:
    """(classes, classes): whether a permutation from one class to another fits about as well.

    Every exchange of two names is tried. So is every permutation that a fresh search finds, since a
    prior may be symmetric under a rotation and under no exchange.
    """
    classes, long_enough = len(table.alphabet), len(labels) >= 4 * (len(bounds) - 1)
    order = 3 if table.dense_order > 2 and long_enough else 2
    prior, same = DensePrior.of(table), np.arange(classes)
    unknown = np.full(len(labels), UNLABELLED)
    permutations = set()
    for matrix in search_emissions(labels, bounds, unknown, prior, rng, jobs):
        joint = np.zeros((classes, classes))
        joint[: matrix.table.shape[1]] = matrix.table.T * prior.frequencies
        permutations.add(tuple(linear_sum_assignment(joint, maximize=True)[1]))
    for a, b in combinations(same, 2):
        permutations.add(tuple(np.where(same == a, b, np.where(same == b, a, same))))

    counts = dense_counts(count_ngrams(labels, bounds, classes, order))
    ngrams, counts = np.stack(counts.nonzero()), counts[counts > 0]
    holds = np.stack([(ngrams == c).any(axis=0) for c in same])
    # Frequency is left out of the score: a network can change it by moving a boundary.
    scores = np.log(table.conditional(order) / prior.frequencies).reshape((classes,) * order)
    confirmed = np.isin(same, known[known == labels])

    rivals = np.zeros((classes, classes), bool)
    for permutation in map(np.array, permutations):
        moved = permutation != same
        if (prior.frequencies[permutation] > STRETCH * prior.frequencies).any():
            continue
        touched = holds[moved].any(axis=0)
        loss = scores[tuple(ngrams[:, touched])] - scores[tuple(permutation[ngrams[:, touched]])]
        margin = SIGNIFICANT * np.sqrt(counts[touched] @ loss**2)  # Vuong's test
        if counts[touched] @ loss <= margin and not confirmed[moved].any():
            rivals[same[moved], permutation[moved]] = True
    return rivals


def groups_of(linked: Array) -> list[Ints]:
    """The sets of two or more classes that are linked, directly or through others."""
    count, group = connected_components(linked, directed=False)
    return [members for g in range(count) if len(members := np.flatnonzero(group == g)) > 1]
