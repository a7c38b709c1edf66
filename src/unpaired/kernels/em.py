"""EM for the emissions of a discrete HMM, on bigram counts."""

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
def bigram_em(
    counts: Floats, joint: Floats, known: Floats, emissions: Floats, iterations: int
) -> None:
    """Raise ``bigram_log_likelihood`` by ``iterations`` of EM, changing ``emissions`` in place.

    Each costs the same however long the counted sequence was. All arrays share one dtype.
    """
    labels, symbols = emissions.shape
    for _ in range(iterations):
        after, before = joint @ emissions, joint.T @ emissions
        ratio = emissions.T @ after
        for i in range(symbols):
            for j in range(symbols):
                ratio[i, j] = counts[i, j] / ratio[i, j]
        first, second = after @ ratio.T, before @ ratio
        for c in range(labels):
            mass = 0.0
            for i in range(symbols):
                emissions[c, i] = (
                    emissions[c, i] * (first[c, i] + second[c, i]) + known[c, i] + FLOOR
                )
                mass += emissions[c, i]
            for i in range(symbols):
                emissions[c, i] = max(emissions[c, i] / mass, FLOOR)


def bigram_log_likelihood(counts: Floats, joint: Floats, known: Floats, emissions: Floats) -> float:
    """Σ C log(EᵀPE) + Σ K log E.

    C is ``counts`` (symbols, symbols), P the prior's bigram ``joint`` (labels, labels), E the
    ``emissions`` P(symbol | label) and K the ``known`` counts, both (labels, symbols).
    """
    emissions = emissions.astype(np.float64)
    emissions /= emissions.sum(axis=1, keepdims=True)
    pairs = emissions.T @ joint @ emissions
    return float((counts * np.log(pairs / pairs.sum())).sum() + (known * np.log(emissions)).sum())
