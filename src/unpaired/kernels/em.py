"""EM for a channel from labels to symbols, on bigram counts."""

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.runtime import kernel

FLOOR = 1e-9  # keeps every probability alive, and clear of slow denormal numbers


@kernel
def count_pairs(symbols: Ints, bounds: Ints, size: int) -> Floats:
    """(size, size): how often each symbol is followed by each other within a sequence."""
    counts = np.zeros((size, size))
    for i in range(len(bounds) - 1):
        for t in range(bounds[i] + 1, bounds[i + 1]):
            counts[symbols[t - 1], symbols[t]] += 1
    return counts


@kernel
def fit_channel(counts: Floats, joint: Floats, known: Floats, channel: Floats, steps: int) -> None:
    """Raise ``channel_likelihood`` by ``steps`` steps of EM, changing ``channel`` in place.

    A step costs the same however long the counted sequence was. All arrays share one dtype.
    """
    labels, symbols = channel.shape
    for _ in range(steps):
        after, before = joint @ channel, joint.T @ channel
        ratio = channel.T @ after
        for i in range(symbols):
            for j in range(symbols):
                ratio[i, j] = counts[i, j] / ratio[i, j]
        first, second = after @ ratio.T, before @ ratio
        for c in range(labels):
            mass = 0.0
            for i in range(symbols):
                channel[c, i] = channel[c, i] * (first[c, i] + second[c, i]) + known[c, i] + FLOOR
                mass += channel[c, i]
            for i in range(symbols):
                channel[c, i] = max(channel[c, i] / mass, FLOOR)


def channel_likelihood(counts: Floats, joint: Floats, known: Floats, channel: Floats) -> float:
    """Σ C log(EᵀPE) + Σ K log E.

    C is ``counts`` (symbols, symbols), P the prior's bigram ``joint`` (labels, labels), E the
    ``channel`` P(symbol | label) and K the ``known`` counts, both (labels, symbols).
    """
    channel = channel.astype(np.float64)
    channel /= channel.sum(axis=1, keepdims=True)
    pairs = channel.T @ joint @ channel
    return float((counts * np.log(pairs / pairs.sum())).sum() + (known * np.log(channel)).sum())
