from itertools import product

import numpy as np
import pytest

import planted
from unpaired.core.arrays import bounds_of
from unpaired.kernels import merging, semi_markov
from unpaired.priors.runs import Runs


def runs_of(sequences, classes):
    return Runs.of(np.concatenate(sequences), bounds_of(map(len, sequences)), classes)


def as_matrices(chain):
    """The same model as a plain HMM, whose states are (phase, context)."""
    phases, contexts = chain.stay.shape
    moves = np.zeros((phases + 1, contexts, phases + 1, contexts))
    for p, c in product(range(phases), range(contexts)):
        moves[p, c, p, c] += chain.stay[p, c]
        moves[p, c, p + 1, c] += chain.age[p, c]
        np.add.at(moves[p, c, 0], chain.successors[c], chain.leave[p, c] * chain.follows[c])
    moves = moves[:-1, :, :-1].reshape(phases * contexts, -1)
    return chain.start.ravel(), moves, np.tile(chain.end, phases), np.tile(chain.labels, phases)


@pytest.fixture(scope="module")
def prior():
    return runs_of(planted.runs(8, 0), 4)


def test_posteriors_and_likelihoods_equal_enumeration(prior):
    chain, lengths = prior.chain(contexts=6, growth=2), [4, 1, 0, 3]
    start, moves, end, labels = as_matrices(chain)
    np.testing.assert_allclose(moves.sum(axis=1), 1)
    emissions = np.random.default_rng(0).random((8, 4))
    posteriors, log_probs = semi_markov.forward_backward(chain, emissions, bounds_of(lengths))
    np.testing.assert_allclose(semi_markov.forward(chain, emissions, bounds_of(lengths)), log_probs)
    for rows in np.split(np.arange(8), [4, 5]):
        expected = np.zeros((len(rows), 4))
        for path in product(range(4), repeat=len(rows)):
            mass = start * (labels == path[0])
            for label in path[1:]:
                mass = mass @ moves * (labels == label)
            expected[range(len(rows)), path] += mass @ end * emissions[rows, path].prod()
        assert log_probs[rows].sum() == pytest.approx(np.log(expected[0].sum()))
        np.testing.assert_allclose(posteriors[rows], expected / expected[0].sum())


def test_a_sequence_of_several_blocks_equals_the_plain_recursion(prior):
    chain, length = prior.chain(contexts=0, growth=3), 2 * semi_markov.BLOCK + 5
    start, moves, end, labels = as_matrices(chain)
    emissions = np.random.default_rng(1).random((length, 4))
    alphas, betas = [start * emissions[0, labels]], [end]
    for ahead, behind in zip(emissions[1:, labels], emissions[:0:-1, labels], strict=True):
        alphas.append(alphas[-1] / alphas[-1].sum() @ moves * ahead)
        betas.append(moves @ (betas[-1] / betas[-1].sum() * behind))
    expected = (np.array(alphas) * betas[::-1]) @ np.eye(4)[labels]
    posteriors, _ = semi_markov.forward_backward(chain, emissions, bounds_of([length]))
    np.testing.assert_allclose(posteriors, expected / expected.sum(axis=1, keepdims=True))


def test_the_chain_has_the_examples_mean_durations(prior):
    chain = prior.chain(contexts=0)
    reached = np.cumprod(np.r_[np.ones((1, 4)), (chain.age / (1 - chain.stay))[:-1]], axis=0)
    np.testing.assert_allclose((reached / (1 - chain.stay)).sum(axis=0), planted.DURATIONS, 0.15)


def test_annealing_finds_the_merging_that_enumeration_does(prior):
    rng, sequences = np.random.default_rng(0), planted.runs(6, 1)
    split = [np.where(rng.random(len(s)) < 0.5, s, np.where(s == 2, 4, s)) for s in sequences]
    path, tables = runs_of(split, 5).path, prior.tables(250)
    best = max(
        map(np.array, product(range(4), repeat=5)),
        key=lambda each: merging.objective(merging.measure(path, each, tables), tables),
    )
    found = merging.anneal(path, np.zeros(5, int), tables, rng.random((3000, 4)), False)
    assert found.tolist() == best.tolist() == [0, 1, 2, 3, 2]


def test_a_state_that_is_left_out_counts_as_if_its_items_were_deleted(prior):
    rng, sequences, tables = np.random.default_rng(0), planted.runs(6, 1), prior.tables(250)
    padded = [np.insert(s, rng.integers(len(s) + 1, size=30), 4) for s in sequences]
    without = merging.measure(runs_of(sequences, 4).path, np.arange(4), tables)
    left = merging.measure(
        runs_of(padded, 5).path, np.array([0, 1, 2, 3, merging.LEFT_OUT]), tables
    )
    assert left[1:] == pytest.approx(without[1:])
    assert left.gain < without.gain
