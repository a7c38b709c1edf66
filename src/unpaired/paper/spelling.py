"""The paper's task (4.2): a text spelled out in handwritten digits.

True labels are used here to build the task, and afterwards only to score it.
"""

import numpy as np

from unpaired.core.arrays import Ints
from unpaired.priors.forms import in_form


def letter_numbers(text: str) -> Ints:
    """The text's letters from a to z, as 0 to 25."""
    letters = in_form(text, "letters").encode("ascii", "ignore")
    return np.frombuffer(letters, np.uint8).astype(np.int64) - ord("a")


def letters_to_digits(rng: np.random.Generator) -> Ints:
    """A random digit for each letter. Each digit stands for two or three letters."""
    return rng.permutation(26) % 10


def spell(sequence: Ints, labels: Ints, rng: np.random.Generator) -> Ints:
    """For each label of ``sequence``, the index of a random item that has it.

    No item is used again until all of its class have been.
    """
    chosen = np.empty(len(sequence), np.int64)
    for label in np.unique(sequence):
        places, pool = np.flatnonzero(sequence == label), np.flatnonzero(labels == label)
        laps = -(-len(places) // len(pool))
        chosen[places] = np.concatenate([rng.permutation(pool) for _ in range(laps)])[: len(places)]
    return chosen


def alternating_blocks(sequence: Ints, size: int) -> tuple[Ints, Ints]:
    """Two halves that share no passage, but do share the book's changes of subject."""
    second = np.arange(len(sequence)) // size % 2 == 1
    return sequence[~second], sequence[second]
