"""A classifier's confusion matrix, estimated from its n-grams with no labels.

If true labels follow the prior and each is misread independently, the predicted n-grams are the
prior's with the confusion matrix applied along every axis. EM fits that matrix to their counts.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment, quadratic_assignment

from unpaired.core.arrays import Floats, Ints

ITERATIONS = 300  # of EM; fewer are quicker, and leave more random starts short of their optimum
RANDOM_STARTS = 64  # in the hardest case tried, 2 of 32 reached the best optimum
WORK = 1 << 22  # a start costs classes^(order + 1), so many classes get fewer starts
MATCHINGS = 32  # restarts of graph matching, which are cheap beside EM
BLUR = 0.3  # the share of errors in a start, since EM never leaves a probability of zero
FLOOR = 1e-12  # keeps every n-gram possible, and products clear of denormals


def match_classes(prior: Floats, counts: Floats) -> Ints:
    """For each class of the prior, the predicted class that stands for it.

    Both arguments have an axis for each place in an n-gram.
    """
    classes = len(prior)
    joints, log_likelihoods = fit_confusion(prior, counts, _starts(prior, counts))
    # The first start is the present names. Chance moves a fit of classes² numbers by about
    # `classes` nats, and an item is counted in `order` windows: a rival must win by more.
    log_likelihoods[0] += classes * prior.ndim
    joint = joints[log_likelihoods.argmax()]
    one_item = np.eye(classes) / counts.sum()  # so that ties leave a name where it is
    matched: Ints = linear_sum_assignment(joint + one_item, maximize=True)[1]
    return matched


def fit_confusion(prior: Floats, counts: Floats, confusions: Floats) -> tuple[Floats, Floats]:
    """EM from each of (starts, true, predicted): P(true, predicted), and the log-likelihoods."""
    starts, classes, _ = confusions.shape
    for _ in range(ITERATIONS):
        # Forward: each product turns the first axis from true to predicted, and moves it last.
        table, inputs = prior[None], []
        for _ in range(prior.ndim):
            inputs.append(table.reshape(len(table), classes, -1))
            table = inputs[-1].swapaxes(1, 2) @ confusions
        expected = table.reshape(starts, -1)
        # Backward: a cell's expected count is its value times the log-likelihood's slope in it.
        upstream, slopes = counts.ravel() / expected, np.zeros_like(confusions)
        for table in reversed(inputs):
            upstream = upstream.reshape(starts, -1, classes)
            slopes += table @ upstream
            upstream = confusions @ upstream.swapaxes(1, 2)
        joints = confusions * slopes / (prior.ndim * counts.sum()) + FLOOR
        confusions = joints / joints.sum(axis=2, keepdims=True)
    return joints, np.log(expected) @ counts.ravel()


def _starts(prior: Floats, counts: Floats) -> Floats:
    """The present names, the best match of the bigrams, and random matrices."""
    classes, rng = len(prior), np.random.default_rng(0)
    identity = np.eye(classes)
    named = np.stack([identity, identity[_match_bigrams(prior, counts, rng)]])
    count = min(RANDOM_STARTS, WORK // classes ** (prior.ndim + 1))
    drawn = rng.dirichlet(np.ones(classes), (count, classes))
    return np.concatenate([(1 - BLUR) * named + BLUR / classes, drawn])


def _match_bigrams(prior: Floats, counts: Floats, rng: np.random.Generator) -> Ints:
    """Graph matching by the FAQ algorithm, which scales to many classes."""
    later = tuple(range(2, prior.ndim))
    # The product of square roots is the Bhattacharyya coefficient, which no empty cell upsets.
    graphs = [np.sqrt(table.sum(axis=later)) for table in (prior, counts)]
    options = {"maximize": True, "P0": "randomized", "rng": rng}
    matches = [quadratic_assignment(*graphs, options=options) for _ in range(MATCHINGS)]
    best: Ints = max(matches, key=lambda match: match.fun).col_ind
    return best
