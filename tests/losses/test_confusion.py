from itertools import permutations, product

import numpy as np
import pytest
import torch

import planted
import unpaired as up
from unpaired.losses import confusion


def misread(labels, matrix):
    """Sure logits of a classifier whose confusion matrix is ``matrix``."""
    draws = np.random.default_rng(0).random((len(labels), 1))
    return 9 * torch.eye(len(matrix))[(matrix.cumsum(axis=1)[labels, :-1] < draws).sum(axis=1)]


@pytest.mark.parametrize("order", [2, 3])
def test_a_step_of_em_equals_enumeration(order, monkeypatch):
    monkeypatch.setattr(confusion, "ITERATIONS", 1)
    rng, grams = np.random.default_rng(0), list(product(range(3), repeat=order))
    prior = rng.dirichlet(np.ones(len(grams))).reshape([3] * order)
    counts, start = rng.integers(9, size=prior.shape), rng.dirichlet(np.ones(3), 3)
    joint, log_likelihood = np.zeros((3, 3)), 0
    for seen in grams:
        chances = np.array([prior[true] * start[true, seen].prod() for true in grams])
        log_likelihood += counts[seen] * np.log(chances.sum())
        for true, posterior in zip(grams, chances / chances.sum(), strict=True):
            np.add.at(joint, (true, seen), counts[seen] * posterior)
    joints, log_likelihoods = confusion.fit_confusion(prior, counts, start[None])
    assert joints[0] == pytest.approx(joint / joint.sum())
    assert log_likelihoods[0] == pytest.approx(log_likelihood)


@pytest.mark.parametrize("order", [2, 3])
def test_every_naming_of_four_classes_is_undone(order):
    logits = misread(planted.walk(4000, 0), 0.8 * np.eye(4) + 0.05)
    loss = up.NGramLoss(planted.prior(), order)
    for names in map(torch.tensor, permutations(range(4))):
        assert names[loss.best_permutation(logits[:, names])].tolist() == [0, 1, 2, 3]


def test_names_are_mended_where_no_renaming_would_lower_the_loss():
    """A rare group has taken in much of a common class, so it looks like that class."""
    chain = np.array([[0.7, 0.25, 0.05], [0.5, 0.1, 0.4], [0.9, 0.05, 0.05]])
    matrix = np.array([[0.55, 0.45, 0], [0, 1, 0], [0, 0, 1]])
    loss, labels = up.NGramLoss(planted.prior(chain)), planted.walk(20_000, 0, chain)
    logits, orders = misread(labels, matrix), list(map(list, permutations(range(3))))
    logits = logits[:, min(orders, key=lambda order: loss(logits[:, order]))]
    best = max(orders, key=lambda order: (logits[:, order].argmax(1).numpy() == labels).sum())
    assert best != [0, 1, 2]
    assert loss.best_permutation(logits).tolist() == best


@pytest.mark.parametrize(("classes", "order"), [(24, 3), (70, 2)])
def test_a_planted_permutation_of_many_classes_is_found(classes, order):
    rng = np.random.default_rng(0)
    chain = rng.dirichlet(np.full(classes, 0.2), classes)
    loss = up.NGramLoss(up.NGramPrior(order).fit(planted.walk(50_000, 1, chain)))
    logits = misread(planted.walk(20_000, 2, chain), 0.7 * np.eye(classes) + 0.3 / classes)
    names = torch.from_numpy(rng.permutation(classes))
    assert names[loss.best_permutation(logits[:, names])].tolist() == list(range(classes))


def test_names_that_the_prior_cannot_tell_apart_stay():
    cycle = 0.8 * np.roll(np.eye(4), 1, axis=1) + 0.05
    loss, logits = up.NGramLoss(planted.prior(cycle)), torch.eye(4)[planted.walk(2000, 0, cycle)]
    for shift in range(4):
        assert loss.best_permutation(logits.roll(shift, 1)).tolist() == [0, 1, 2, 3]


def test_padding_masks_types_and_longer_ngrams_change_nothing():
    loss = up.NGramLoss(up.NGramPrior(4).fit(planted.walk(5000, 1)), 4)
    logits = torch.eye(4)[planted.walk(1000, 0)][:, [1, 2, 3, 0]].log().view(2, 500, 4).bfloat16()
    logits[1, 300:] = torch.nan
    assert loss.best_permutation(logits.requires_grad_(), [500, 300]).tolist() == [3, 0, 1, 2]


def test_a_network_that_gives_one_answer_still_gets_a_permutation():
    logits = torch.eye(4)[[3] * 1000]
    permutation = up.NGramLoss(planted.prior()).best_permutation(logits)
    assert sorted(permutation.tolist()) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("classes", "order", "logits", "message"),
    [
        (4, 1, torch.zeros(9, 4), "use 2 or more"),
        (257, 2, torch.zeros(9, 257), "the limit is 256"),
        (4, 2, torch.full((9, 4), torch.nan), "hold NaN"),
        (4, 2, torch.zeros(9, 1, 4), "no sequence has 2 items"),
        (4, 2, torch.zeros(9, 5), r"needs \(batch, time, 4\)"),
    ],
)
def test_bad_input_is_explained(classes, order, logits, message):
    loss = up.NGramLoss(up.NGramPrior(order).fit(np.arange(classes)))
    with pytest.raises(up.InputError, match=message):
        loss.best_permutation(logits)
