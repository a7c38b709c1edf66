"""Exact inference over label sequences under an n-gram prior.

With K labels and order n, a state is the last n - 1 labels read as a number in base K, oldest
first. A step drops the oldest label, keeps the recent ones and appends a new one, so it costs
K^n and not the square of the number of states.

Sequences lie end to end in one array; sequence i is ``bounds[i]:bounds[i + 1]``.
``emissions[t, c]`` is the likelihood of item t under label c, up to any factor a row.
"""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.lanes import LANES, add, fill, larger, load, store, times, total
from unpaired.kernels.runtime import in_threads, kernel

# A sequence whose messages need more cells than this is worked through in blocks, from
# checkpoints. That costs a second forward pass and keeps memory small however long it is.
MESSAGE_CELLS = 1 << 22


class Chain(NamedTuple):
    """An n-gram prior as dense tables."""

    start: Floats
    """(states,): the probability of each state before the first item."""
    transitions: Floats
    """(states, labels): the probability of each next label."""

    @property
    def order(self) -> int:
        states, labels = self.transitions.shape
        return 1 + round(math.log(states, labels))


def forward_backward(
    chain: Chain, emissions: Floats, bounds: Ints, jobs: int = 1
) -> tuple[Floats, Floats]:
    """Each item's posterior over labels, and its log-likelihood given the items before it."""
    posteriors, scales = np.empty(emissions.shape), np.empty(len(emissions))
    routine = _forward_backward if chain.order > 2 else _bigram_forward_backward
    _run(routine, chain, emissions, bounds, (posteriors, scales), jobs)
    return posteriors, np.log(scales, out=scales)


def forward(chain: Chain, emissions: Floats, bounds: Ints, jobs: int = 1) -> Floats:
    """Each item's log-likelihood given the items before it."""
    scales = np.empty(len(emissions))
    _run(_forward, chain, emissions, bounds, (scales,), jobs)
    return np.log(scales, out=scales)


def viterbi(chain: Chain, emissions: Floats, bounds: Ints, jobs: int = 1) -> Ints:
    """The most probable label sequence."""
    path = np.empty(len(emissions), np.int64)
    _run(_viterbi, chain, emissions, bounds, (path,), jobs)
    return path


class _Tables(NamedTuple):
    """A chain laid out for the kernels, with each last axis padded to a multiple of ``LANES``.

    A forward message (alpha) is a flattened (recent, newest) array and a backward one (beta) a
    flattened (recent, oldest) array, since those are the sums that can run side by side.
    """

    start: Floats  # a forward message
    onward: Floats  # (recent, oldest, newest)
    back: Floats  # (recent, newest, oldest)
    in_alpha: Ints  # (recent, oldest): where a forward message holds that state
    in_beta: Ints  # (recent, newest): where a backward message holds that state
    order: int


def _lay_out(chain: Chain) -> _Tables:
    labels = chain.transitions.shape[1]

    def padded(array: Floats) -> Floats:
        wide = np.zeros((*array.shape[:-1], labels + -labels % LANES))
        wide[..., :labels] = array
        return wide

    start = padded(chain.start.reshape(-1, labels))
    table = chain.transitions.reshape(labels, -1, labels)
    cells = np.arange(start.size, dtype=np.uintp).reshape(start.shape)[:, :labels]
    return _Tables(
        start=start.ravel(),
        onward=padded(table.transpose(1, 0, 2)),
        back=padded(table.transpose(1, 2, 0)),
        in_alpha=cells.reshape(labels, -1).T.copy(),
        in_beta=cells.T.reshape(-1, labels).copy(),
        order=chain.order,
    )


def _run(
    routine: Callable[..., None],
    chain: Chain,
    emissions: Floats,
    bounds: Ints,
    outputs: tuple[Floats | Ints, ...],
    jobs: int,
) -> None:
    """Give each thread whole sequences, with about equally many items."""
    bounds = np.asarray(bounds, np.int64)
    lengths, labels = np.diff(bounds), chain.transitions.shape[1]
    if bounds[0] or (lengths < 0).any() or emissions.shape != (bounds[-1], labels):
        raise ValueError("emissions must have one row an item and one column a label")
    tables, emissions = _lay_out(chain), np.ascontiguousarray(emissions, np.float64)
    block = max(1, min(MESSAGE_CELLS // len(tables.start), int(lengths.max(initial=0))))
    cuts = np.unique(np.searchsorted(bounds, np.linspace(0, bounds[-1], jobs + 1)))
    shares = [np.unique(bounds[first : last + 1]) for first, last in pairwise(cuts)]
    in_threads(lambda share: routine(tables, emissions, share, block, *outputs), shares, jobs)


@kernel
def _advance(
    tables: _Tables, emissions: Floats, alphas: Floats, scales: Floats, summed: int
) -> None:
    """Fill ``alphas[1:]`` from ``alphas[0]``: sum over paths for ``summed`` steps, then maximise.

    A message sums to its item's scale, not to 1. Dividing one step late keeps the division out
    of the chain of operations that each step waits for.
    """
    onward, in_alpha = tables.onward, tables.in_alpha
    rows, labels, width = onward.shape
    emission, inverse = np.zeros(width), 1.0 / alphas[0].sum()
    for t in range(len(emissions)):
        for c in range(labels):
            emission[c] = emissions[t, c]
        mass = fill(0.0)
        for recent in range(rows):
            for c in range(0, width, LANES):
                sums = fill(0.0)
                for oldest in range(labels):
                    weight = fill(alphas[t, in_alpha[recent, oldest]])
                    paths = times(weight, load(onward, (recent, oldest, c)))
                    sums = add(sums, paths) if t < summed else larger(sums, paths)
                sums = times(sums, times(load(emission, (c,)), fill(inverse)))
                store(alphas, (t + 1, recent * width + c), sums)
                mass = add(mass, sums)
        scales[t] = total(mass)
        inverse = 1.0 / scales[t]


@kernel
def _retreat(
    tables: _Tables,
    emissions: Floats,
    alphas: Floats,
    scales: Floats,
    betas: Floats,
    posteriors: Floats,
) -> None:
    """Carry ``betas[0]`` from the end of a block to its start, adding up posteriors on the way."""
    back, in_beta = tables.back, tables.in_beta
    rows, labels, width = back.shape
    ahead, now = np.empty(labels), 0
    for t in range(len(emissions) - 1, -1, -1):
        inverse = 1.0 / scales[t]
        for recent in range(rows):
            for c in range(labels):
                beta = betas[now, in_beta[recent, c]] * inverse
                so_far = posteriors[t, c] if recent else 0.0
                posteriors[t, c] = so_far + beta * alphas[t + 1, np.uintp(recent * width + c)]
                ahead[c] = beta * emissions[t, c]
            for oldest in range(0, width, LANES):
                sums = fill(0.0)
                for c in range(labels):
                    sums = add(sums, times(fill(ahead[c]), load(back, (recent, c, oldest))))
                store(betas, (1 - now, recent * width + oldest), sums)
        now = 1 - now
    for cell in range(rows * width):
        betas[0, cell] = betas[now, cell]


@kernel
def _copy(source: Floats, target: Floats) -> None:
    # A slice assignment would do, but takes numba seconds to compile.
    for cell in range(len(source)):
        target[cell] = source[cell]


@kernel
def _sweep(
    tables: _Tables, emissions: Floats, alphas: Floats, scales: Floats, summed: int
) -> Floats:
    """Go forward through one sequence and return the message at the start of each block.

    ``alphas`` is left holding the last block.
    """
    block = len(alphas) - 1
    checkpoints = np.empty(((len(emissions) + block - 1) // block, len(tables.start)))
    for b in range(len(checkpoints)):
        _copy(alphas[block] if b else tables.start, checkpoints[b])
        _replay(tables, emissions, alphas, scales, summed, checkpoints, b)
    return checkpoints


@kernel
def _replay(
    tables: _Tables,
    emissions: Floats,
    alphas: Floats,
    scales: Floats,
    summed: int,
    checkpoints: Floats,
    b: int,
) -> None:
    """Fill ``alphas`` with block ``b`` of one sequence."""
    lo, hi = b * (len(alphas) - 1), (b + 1) * (len(alphas) - 1)
    _copy(checkpoints[b], alphas[0])
    _advance(tables, emissions[lo:hi], alphas, scales[lo:hi], summed - lo)


@kernel
def _forward(tables: _Tables, emissions: Floats, bounds: Ints, block: int, scales: Floats) -> None:
    alphas = np.empty((block + 1, len(tables.start)))
    for i in range(len(bounds) - 1):
        lo, hi = bounds[i], bounds[i + 1]
        _sweep(tables, emissions[lo:hi], alphas, scales[lo:hi], hi - lo)


@kernel
def _forward_backward(
    tables: _Tables, emissions: Floats, bounds: Ints, block: int, posteriors: Floats, scales: Floats
) -> None:
    alphas = np.empty((block + 1, len(tables.start)))
    for i in range(len(bounds) - 1):
        first, last = bounds[i], bounds[i + 1]
        sequence = (tables, emissions[first:last], alphas, scales[first:last], last - first)
        checkpoints = _sweep(*sequence)
        betas = np.ones((2, len(tables.start)))
        for b in range(len(checkpoints) - 1, -1, -1):
            if b < len(checkpoints) - 1:
                _replay(*sequence, checkpoints, b)
            span = slice(first + b * block, min(first + (b + 1) * block, last))
            _retreat(tables, emissions[span], alphas, scales[span], betas, posteriors[span])


@kernel
def _bigram_forward_backward(
    tables: _Tables, emissions: Floats, bounds: Ints, _: int, posteriors: Floats, scales: Floats
) -> None:
    """With one label to a state, the forward messages fit in ``posteriors`` and need no blocks."""
    onward, back = tables.onward[0], tables.back[0]
    labels, width = onward.shape
    now, then = np.empty(width), np.empty(width)
    for i in range(len(bounds) - 1):
        for c in range(width):
            now[c] = (tables.start[:labels] * onward[:, c]).sum()
        inverse = 1.0
        for t in range(bounds[i], bounds[i + 1]):
            for lane in range(0, width, LANES):
                sums, mass = fill(0.0), 0.0
                for c in range(labels):
                    alpha = now[c] * emissions[t, c]
                    posteriors[t, c] = alpha * inverse
                    mass += alpha
                    sums = add(sums, times(fill(alpha), load(onward, (c, lane))))
                store(then, (lane,), times(sums, fill(inverse)))
            scales[t] = mass * inverse
            inverse = 1.0 / scales[t]
            now, then = then, now
        now[:] = 1.0
        for t in range(bounds[i + 1] - 1, bounds[i] - 1, -1):
            inverse = 1.0 / scales[t]
            for lane in range(0, width, LANES):
                sums = fill(0.0)
                for c in range(labels):
                    if lane == 0:
                        posteriors[t, c] *= now[c] * inverse
                    sums = add(sums, times(fill(now[c] * emissions[t, c]), load(back, (c, lane))))
                store(then, (lane,), times(sums, fill(inverse)))
            now, then = then, now


@kernel
def _viterbi(tables: _Tables, emissions: Floats, bounds: Ints, block: int, path: Ints) -> None:
    rows, labels, width = tables.onward.shape
    alphas = np.empty((block + 1, len(tables.start)))
    # The labels before the first item are no part of the answer, so they are summed out.
    unseen = tables.order - 1
    for i in range(len(bounds) - 1):
        first, length = bounds[i], bounds[i + 1] - bounds[i]
        sequence = (tables, emissions[first : first + length], alphas, np.empty(length), unseen)
        checkpoints = _sweep(*sequence)
        endings = np.zeros(labels ** min(length, unseen))
        for state in range(rows * labels):
            cell = state // labels * width + state % labels
            endings[state % len(endings)] += alphas[(length - 1) % block + 1, cell]
        state = int(endings.argmax())
        for t in range(length - 1, -1, -1):
            if t % block == block - 1 and t < length - 1:
                _replay(*sequence, checkpoints, t // block)
            recent, path[first + t] = divmod(state, labels)
            best = -1.0
            for oldest in range(labels):
                score = alphas[t % block, tables.in_alpha[recent, oldest]]
                score *= tables.onward[recent, oldest, path[first + t]]
                if score > best:
                    best, state = score, oldest * rows + recent
