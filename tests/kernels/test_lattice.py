from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from unpaired.core.arrays import bounds_of
from unpaired.kernels import lattice


def random_chain(rng, labels, order):
    states = labels ** (order - 1)
    return lattice.Chain(rng.dirichlet(np.ones(states)), rng.dirichlet(np.ones(labels), states))


def every_path(chain, emissions):
    """Each label sequence, with its probability summed over the states before the first item."""
    states, labels = chain.transitions.shape
    paths = np.array(list(product(range(labels), repeat=len(emissions))))
    state, weights = np.tile(np.arange(states), (len(paths), 1)), chain.start
    for emission, label in zip(emissions, paths.T[:, :, None], strict=True):
        weights = weights * chain.transitions[state, label] * emission[label]
        state = (state * labels + label) % states
    return paths, weights.sum(axis=1)


@pytest.mark.parametrize("cells", [1, 100, 1 << 22], ids=["block-of-1", "small-blocks", "whole"])
@pytest.mark.parametrize(
    ("labels", "order", "longest"), [(2, 2, 9), (3, 3, 7), (2, 5, 8), (17, 2, 3), (18, 3, 2)]
)
def test_inference_equals_enumeration(labels, order, longest, cells, monkeypatch):
    monkeypatch.setattr(lattice, "MESSAGE_CELLS", cells)
    rng = np.random.default_rng(labels + order)
    chain, lengths = (
        random_chain(rng, labels, order),
        [longest, 0, 1, 2, longest - 1, 1, 2, longest],
    )
    bounds, emissions = bounds_of(lengths), rng.random((sum(lengths), labels))
    posteriors, steps = lattice.forward_backward(chain, emissions, bounds, jobs=3)
    best = lattice.viterbi(chain, emissions, bounds, jobs=2)
    np.testing.assert_allclose(lattice.forward(chain, emissions, bounds), steps)
    for span in (slice(*bounds[i : i + 2]) for i in np.flatnonzero(lengths)):
        paths, weights = every_path(chain, emissions[span])
        expected = [np.bincount(column, weights) / weights.sum() for column in paths.T]
        np.testing.assert_allclose(posteriors[span], expected)
        assert steps[span].sum() == pytest.approx(np.log(weights.sum()))
        assert best[span].tolist() == paths[weights.argmax()].tolist()


@pytest.mark.parametrize("states", [10, 27])
def test_a_long_sequence_agrees_with_hmmlearn(states):
    rng = np.random.default_rng(states)
    chain, symbols = random_chain(rng, states, 2), rng.integers(40, size=20_000)
    peer = CategoricalHMM(states, implementation="scaling")
    peer.startprob_, peer.transmat_ = chain.start @ chain.transitions, chain.transitions
    peer.emissionprob_ = rng.dirichlet(np.ones(40), states)
    emissions, bounds = peer.emissionprob_.T[symbols], bounds_of([len(symbols)])
    likelihood, expected = peer.score_samples(symbols[:, None])
    posteriors, steps = lattice.forward_backward(chain, emissions, bounds)
    np.testing.assert_allclose(posteriors, expected, atol=1e-10)
    assert steps.sum() == pytest.approx(likelihood, rel=1e-12)
    # Paths that take the same steps in another order tie, and rounding picks between them.
    path, (best, _) = lattice.viterbi(chain, emissions, bounds), peer.decode(symbols[:, None])
    factors = [peer.startprob_[path[0]], *peer.transmat_[path[:-1], path[1:]]]
    score = np.log(factors).sum() + np.log(peer.emissionprob_[path, symbols]).sum()
    assert score == pytest.approx(best, abs=1e-6)


def test_mismatched_arrays_never_reach_the_kernel():
    chain = random_chain(np.random.default_rng(0), 3, 2)
    with pytest.raises(ValueError, match="one row an item"):
        lattice.forward(chain, np.ones((4, 3)), bounds_of([5]))
