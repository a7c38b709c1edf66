"""Forward–backward for a hidden semi-Markov model, as an HMM with its states expanded by age.

A state is a *context* (the class of the present run, with some of the runs before it) and a
*phase* (roughly how long the run has lasted). At each step a run stays in its phase, ages into
the next, or ends, so durations follow a Coxian phase-type distribution. A step costs
contexts × (phases + classes), however long the runs are.

Sequences and emissions are laid out as in ``lattice``.
"""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.runtime import kernel

BLOCK = 2048  # items between checkpoints, so that memory does not grow with a sequence's length


class RunChain(NamedTuple):
    """A prior over runs, as dense tables. ``stay + age + leave`` is 1."""

    labels: Ints
    """(contexts,): the class of each."""
    start: Floats
    """(phases, contexts): the probability of each state at the first item."""
    end: Floats
    """(contexts,): how much likelier than average a sequence is to end in each."""
    stay: Floats
    """(phases, contexts), as are ``age`` and ``leave``."""
    age: Floats
    leave: Floats
    follows: Floats
    """(contexts, classes): the probability of the next run's class."""
    successors: Ints
    """(contexts, classes): the context that it leads to."""


def forward_backward(chain: RunChain, emissions: Floats, bounds: Ints) -> tuple[Floats, Floats]:
    """Each item's posterior over classes, and its log-likelihood given the items before it."""
    posteriors, scales = np.zeros(emissions.shape), np.empty(len(emissions))
    _forward_backward(chain, *_checked(chain, emissions, bounds), posteriors, scales)
    return posteriors, np.log(scales, out=scales)


def forward(chain: RunChain, emissions: Floats, bounds: Ints) -> Floats:
    """Each item's log-likelihood given the items before it."""
    scales = np.empty(len(emissions))
    _forward(chain, *_checked(chain, emissions, bounds), scales)
    return np.log(scales, out=scales)


def _checked(chain: RunChain, emissions: Floats, bounds: Ints) -> tuple[Floats, Ints]:
    bounds = np.unique(bounds).astype(np.int64)  # without empty sequences
    if bounds[0] or emissions.shape != (bounds[-1], chain.follows.shape[1]):
        raise ValueError("emissions must have one row an item and one column a class")
    return np.ascontiguousarray(emissions, np.float64), bounds


@kernel
def _advance(chain: RunChain, emissions: Floats, alphas: Floats, scales: Floats) -> None:
    """From the prediction for the first item in ``alphas[0]``, fill in those for the others."""
    phases, contexts = chain.stay.shape
    weights, left = np.empty(contexts), np.empty(contexts)
    for t in range(len(emissions)):
        left[:] = 0.0
        for p in range(phases):
            for c in range(contexts):
                left[c] += alphas[t, p, c]
        total = 0.0
        for c in range(contexts):
            weights[c] = emissions[t, chain.labels[c]]
            total += weights[c] * left[c]
        scales[t] = total
        for c in range(contexts):
            weights[c] /= total
            left[c] = 0.0
            alphas[t + 1, 0, c] = 0.0
        for p in range(phases):
            for c in range(contexts):
                alpha = alphas[t, p, c] * weights[c]
                alpha = alpha if alpha > 1e-200 else 0.0  # denormal numbers are slow
                left[c] += alpha * chain.leave[p, c]
                alphas[t + 1, p, c] += alpha * chain.stay[p, c]
                alphas[t + 1, p + 1, c] = alpha * chain.age[p, c]
        for c in range(contexts):
            for k in range(chain.follows.shape[1]):
                alphas[t + 1, 0, chain.successors[c, k]] += left[c] * chain.follows[c, k]


@kernel
def _sweep(chain: RunChain, emissions: Floats, alphas: Floats, scales: Floats) -> Floats:
    """Go forward through a sequence, and return the prediction at the start of each block.

    ``alphas`` is left holding the last block.
    """
    phases, contexts = chain.stay.shape
    checkpoints = np.empty(((len(emissions) + BLOCK - 1) // BLOCK, phases, contexts))
    for b in range(len(checkpoints)):
        _copy(alphas[BLOCK] if b else chain.start, checkpoints[b], phases)
        _copy(checkpoints[b], alphas[0], phases)
        _advance(chain, emissions[b * BLOCK : (b + 1) * BLOCK], alphas, scales[b * BLOCK :])
    last, ending = (len(emissions) - 1) % BLOCK, 0.0
    for p in range(phases):
        for c in range(contexts):
            ending += alphas[last, p, c] * emissions[-1, chain.labels[c]] * chain.end[c]
    scales[-1] = ending
    return checkpoints


@kernel
def _retreat(
    chain: RunChain, emissions: Floats, alphas: Floats, scales: Floats, beta: Floats, out: Floats
) -> None:
    """Carry ``beta`` from the last item of a block to the one before its first."""
    phases, contexts = chain.stay.shape
    weights, sums = np.empty(contexts), np.empty(contexts)
    for t in range(len(emissions) - 1, -1, -1):
        for c in range(contexts):
            weights[c], sums[c] = emissions[t, chain.labels[c]] / scales[t], 0.0
        for p in range(phases):
            for c in range(contexts):
                value = min(beta[p, c] * weights[c], 1e200)
                beta[p, c] = value if value > 1e-200 else 0.0
                sums[c] += alphas[t, p, c] * value
        for c in range(contexts):
            out[t, chain.labels[c]] += sums[c]
            onward = 0.0
            for k in range(chain.follows.shape[1]):
                onward += chain.follows[c, k] * beta[0, chain.successors[c, k]]
            sums[c] = onward
        for p in range(phases):
            for c in range(contexts):
                beta[p, c] = (
                    chain.stay[p, c] * beta[p, c]
                    + chain.age[p, c] * beta[p + 1, c]
                    + chain.leave[p, c] * sums[c]
                )


@kernel
def _copy(source: Floats, target: Floats, rows: int) -> None:
    # A slice assignment would do, but takes numba seconds to compile.
    for p in range(rows):
        for c in range(source.shape[1]):
            target[p, c] = source[p, c]


@kernel
def _forward(chain: RunChain, emissions: Floats, bounds: Ints, scales: Floats) -> None:
    phases, contexts = chain.stay.shape
    alphas = np.empty((BLOCK + 1, phases + 1, contexts))  # a spare phase saves a branch
    for i in range(len(bounds) - 1):
        span = slice(bounds[i], bounds[i + 1])
        _sweep(chain, emissions[span], alphas, scales[span])


@kernel
def _forward_backward(
    chain: RunChain, emissions: Floats, bounds: Ints, posteriors: Floats, scales: Floats
) -> None:
    phases, contexts = chain.stay.shape
    alphas, beta = np.empty((BLOCK + 1, phases + 1, contexts)), np.zeros((phases + 1, contexts))
    for i in range(len(bounds) - 1):
        first, last = bounds[i], bounds[i + 1]
        checkpoints = _sweep(chain, emissions[first:last], alphas, scales[first:last])
        for p in range(phases):
            for c in range(contexts):
                beta[p, c] = chain.end[c]
        for b in range(len(checkpoints) - 1, -1, -1):
            span = slice(first + b * BLOCK, min(first + (b + 1) * BLOCK, last))
            if b < len(checkpoints) - 1:
                _copy(checkpoints[b], alphas[0], phases)
                _advance(chain, emissions[span], alphas, scales[span])
            _retreat(chain, emissions[span], alphas, scales[span], beta, posteriors[span])
