from itertools import pairwise, product

import numpy as np
import pytest

import planted
from unpaired.core.arrays import bounds_of
from unpaired.kernels import em
from unpaired.priors.ngram import table_of
from unpaired.tasks.classify.decoding import DensePrior
from unpaired.tasks.classify.emissions import fit_emissions, shuffled_gain
from unpaired.tasks.classify.known import UNLABELLED


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    joint = rng.dirichlet(np.ones(9)).reshape(3, 3)
    return (
        rng.integers(1, 20, (5, 5)) * 1.0,
        joint,
        rng.integers(0, 3, (3, 5)) * 1.0,
        rng.dirichlet(np.ones(5), 3),
    )


def test_pairs_do_not_span_sequences():
    counts = em.count_pairs(np.array([0, 1, 1, 0, 1]), bounds_of([2, 0, 3]), 2)
    assert counts.tolist() == [[0, 2], [1, 0]]


def test_a_step_and_the_likelihood_equal_enumeration(problem):
    counts, joint, known, channel = problem
    expected, likelihood = known.copy(), (known * np.log(channel)).sum()
    for i, j in product(range(5), repeat=2):
        weights = {
            (a, b): joint[a, b] * channel[a, i] * channel[b, j]
            for a, b in product(range(3), repeat=2)
        }
        likelihood += counts[i, j] * np.log(sum(weights.values()))
        for (a, b), weight in weights.items():
            expected[a, i] += counts[i, j] * weight / sum(weights.values())
            expected[b, j] += counts[i, j] * weight / sum(weights.values())
    assert em.bigram_log_likelihood(*problem) == pytest.approx(likelihood)
    em.bigram_em(*problem, 1)
    np.testing.assert_allclose(channel, expected / expected.sum(axis=1, keepdims=True))


def test_no_step_lowers_the_likelihood(problem):
    values = []
    for _ in range(30):
        em.bigram_em(*problem, 1)
        values.append(em.bigram_log_likelihood(*problem))
    assert all(later >= earlier for earlier, later in pairwise(values))


def test_restarts_find_planted_names_on_any_number_of_threads(truth):
    clusters = 3 * truth + np.random.default_rng(1).integers(3, size=len(truth))
    task = (
        clusters,
        bounds_of([500] * 4),
        np.full(len(truth), UNLABELLED),
        DensePrior.of(table_of(planted.prior())),
    )
    one, three = (fit_emissions(*task, np.random.default_rng(0), jobs) for jobs in (1, 3))
    assert (one.posteriors.argmax(axis=1) == truth).all()
    assert one.pair_gain > 10 * shuffled_gain(
        clusters, task[1], task[3], np.random.default_rng(0), 1
    )
    assert (one.posteriors == three.posteriors).all()
