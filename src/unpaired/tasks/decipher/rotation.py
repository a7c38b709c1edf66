"""Homophones that are used in rotation, as careful clerks did, and so alternate in the text."""

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.engines.substitution.problem import NO_AFFINITY

SAMPLE = 2000  # symbols; a longer text is solved without help
MOST_SYMBOLS = 512  # each change to the key costs a pass over them all
LEAST_EXCESS = 0.12  # of alternation over all pairs; homophones drawn at random stay below 0.1
# Nats for each change between two symbols beyond those of chance, as a multiple of that excess.
WEIGHT = 1.25


def affinity_of(text: Ints, symbols: int) -> Floats:
    """(symbols, symbols): nats in favour of two being homophones. Empty if none seem to rotate."""
    if symbols > MOST_SYMBOLS or len(text) > SAMPLE:
        return NO_AFFINITY
    last, changes = np.full(symbols, -1), np.zeros((symbols, symbols))
    for place, symbol in enumerate(text):
        changes[symbol] += last > last[symbol]
        last[symbol] = place

    # The runs test of Wald and Wolfowitz, for each pair.
    counts = np.bincount(text, minlength=symbols).clip(min=1)
    both, product = counts[:, None] + counts, 2.0 * counts[:, None] * counts
    excess = changes + changes.T - product / both
    variance = product * (product - both) / (both**2 * (both - 1))
    np.fill_diagonal(excess, 0)
    strength = excess.sum() / max(variance.sum() - variance.trace(), 1)
    if strength < LEAST_EXCESS:
        return NO_AFFINITY
    # A symbol that comes at even intervals alternates with all the others, so that is taken off.
    excess += excess.mean() - excess.mean(axis=0) - excess.mean(axis=1, keepdims=True)
    np.fill_diagonal(excess, 0)
    return np.asarray(WEIGHT * strength * excess, np.float32)
