"""From the network's frames to text, under the language and the document's own n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unpaired.core.alphabet import Alphabet
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.kernels.automaton import Automaton
from unpaired.kernels.ctc import beam_search
from unpaired.priors.compiled import automaton_of
from unpaired.priors.table import CountTable
from unpaired.tasks.read.network.orthography import Orthography

LM_WEIGHT = 0.7
ORDER = 6
OWN_SHARE = 0.4  # of the mixture, once the document has given plenty of text
PLENTY = 5000  # characters, at which it has half of that


class Reading(NamedTuple):
    """The characters of one line."""

    classes: Ints
    spellings: Ints
    frames: Ints
    posteriors: Floats
    """Of each, given the ink and the language."""
    optical: Floats
    """And given the ink alone."""
    score: float


@dataclass(frozen=True, eq=False)
class Decoder:
    orthography: Orthography
    texts: Sequence[Ints] = ()
    """The classes of the document's lines. They must not hold a line that is to be decoded, which
    would only confirm itself."""

    @cached_property
    def own(self) -> Automaton:
        channel = self.orthography.channel
        text = np.concatenate([np.append(text, channel.space) for text in [[0], *self.texts]])
        alphabet = Alphabet(tuple(range(channel.own.max() + 1)))
        return automaton_of(CountTable.count([channel.own[text]], ORDER, alphabet, jobs=1))

    @cached_property
    def share(self) -> float:
        characters = sum(map(len, self.texts)) + 1
        return OWN_SHARE * characters / (characters + PLENTY)

    def __call__(self, log_probs: Array) -> Reading:
        orthography = self.orthography
        spellings, frames, onsets, score = beam_search(
            log_probs, orthography.prior.automaton, self.own, self.share, LM_WEIGHT, orthography.channel
        )
        classes = orthography.classes[spellings]
        # Paths that agree on a character may start it a frame apart.
        near = frames[:, None] + [-1, 0, 1], classes[:, None]
        posteriors = np.pad(onsets, [(0, 1), (0, 0)])[near].sum(axis=1).clip(max=1)
        optical = np.pad(np.exp(log_probs), [(0, 1), (0, 0)])[near].max(axis=1)
        return Reading(classes, spellings, frames, posteriors, optical, score)
