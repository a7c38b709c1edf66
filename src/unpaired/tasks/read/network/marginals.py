"""Output distribution matching for pseudo-labels: each letter stays as common as in the language.

Left alone, self-training drifts to the commonest letters, or to none, as each round's readings
lean that way and teach the next to lean further.
"""

from collections.abc import Sequence

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.priors.forms import in_form
from unpaired.tasks.read.network.orthography import Orthography

GAIN = 2.0  # nats of bias for each nat that a letter's count is short
MEMORY = 0.8  # of the last round's bias, so that a document's real habits cost a bounded amount
RANGE = -1.5, 2.5  # nats; too little to overrule a letter that the network is sure of
TOLERANCE = 0.3  # nats by which a document's own letters are as common as it likes
SLACK = 10  # added to both counts, as those of rare letters are mostly chance
_ONE_LETTER = str.maketrans("vjy", "uii")  # old spelling shares these out in its own way


class Marginals:
    def __init__(self, orthography: Orthography) -> None:
        prior, classes = orthography.prior, len(orthography.characters)
        symbols = [*orthography.characters, *map(str, prior.alphabet.symbols)]
        bare = [in_form(symbol, "letters")[:1].translate(_ONE_LETTER) for symbol in symbols]
        names, letter = np.unique(bare, return_inverse=True)  # 0 is whatever is no letter
        self.letter, self.offsets = letter[:classes], np.zeros(len(names) - 1)
        shares = np.bincount(letter[classes:], prior.frequencies, len(names))[1:]
        self.shares, self.density = shares / shares.sum(), 0.0

    @property
    def bias(self) -> Floats:
        """For each class."""
        return np.asarray(np.append(0, self.offsets)[self.letter])

    def update(self, texts: Sequence[Ints], columns: int) -> None:
        """After reading these in lines of that total width."""
        counts = np.bincount(self.letter[np.concatenate(texts)], minlength=len(self.shares) + 1)[1:]
        # A first reading leaves characters out, and a later one should leave out no more.
        self.density = self.density or counts.sum() / columns
        wanted = self.shares * max(self.density * columns, counts.sum())
        shortfall = np.log((wanted + SLACK) / (counts + SLACK))
        shortfall -= shortfall.clip(-TOLERANCE, TOLERANCE)
        self.offsets = (MEMORY * self.offsets + GAIN * shortfall).clip(*RANGE)
