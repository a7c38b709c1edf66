"""From the network's frames to text, under the language and the document's own n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unpaired.core.alphabet import Alphabet
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.kernels.automaton import Automaton
from unpaired.kernels.ctc import BLANK, beam_search
from unpaired.priors.compiled import automaton_of
from unpaired.priors.table import CountTable
from unpaired.tasks.read.network.orthography import Orthography

LM_WEIGHT = 0.7
BONUS = 1.35  # nats for each character, or the language model would favour leaving them out
BALANCE = 0.2  # the weight of a class's rarity, which the network has counted once already
UNCLEAR = 0.1  # the doubt from which those three count in full
LEAST_SAY = 0.65  # and their share in clean print, whose names and marks they would rewrite
ORDER = 6
OWN_SHARE = 0.4  # of the mixture, once the document has given plenty of text
PLENTY = 5000  # characters, at which it has half of that


class Reading(NamedTuple):
    """The characters of one line."""

    classes: Ints
    spellings: Ints
    frames: Ints
    optical: Floats
    """The chance of each, given the ink alone."""
    posteriors: Floats
    """And given the ink and the language."""
    rivals: Floats
    """How many other characters are expected to start nearer to it than to its neighbours."""
    score: float
    """The log-likelihood of the line, summed over the readings that were considered."""


@dataclass(frozen=True, eq=False)
class Decoder:
    orthography: Orthography
    texts: Sequence[Ints] = ()
    """The classes of the document's lines. They must not hold a line that is to be decoded, which
    would only confirm itself."""
    bias: Floats | float = 0.0
    """Nats for each class."""
    doubt: float = 1.0
    """The fonts' own, of this document. Where they can read it, the language has less to say."""

    @cached_property
    def own(self) -> Automaton:
        channel = self.orthography.channel
        texts = [np.array([BLANK]), *self.texts]
        text = np.concatenate([np.append(text, channel.space) for text in texts])
        alphabet = Alphabet(tuple(range(channel.own.max() + 1)))
        return automaton_of(CountTable.count([channel.own[text]], ORDER, alphabet, jobs=1))

    @cached_property
    def share(self) -> float:
        characters = sum(map(len, self.texts)) + 1
        return OWN_SHARE * characters / (characters + PLENTY)

    def __call__(self, log_probs: Array) -> Reading:
        orthography = self.orthography
        say = float(np.clip(self.doubt / UNCLEAR, LEAST_SAY, 1))
        bonus = say * (BONUS + BALANCE * orthography.rarity + self.bias)
        models = orthography.prior.automaton, self.own, self.share, say * LM_WEIGHT
        # The case of an o or an s is always unclear, in a line that is scaled by its own ink.
        channel = orthography.channel
        channel = channel._replace(case_log_probs=channel.case_log_probs / say)
        spellings, frames, onsets, score = beam_search(log_probs, bonus, *models, channel)
        classes = orthography.classes[spellings]
        # Paths that agree on a character may start it a frame apart.
        near = frames[:, None] + [-1, 0, 1], classes[:, None]
        around = near[0].clip(0, len(log_probs) - 1), near[1]
        posteriors = onsets[around].sum(axis=1).clip(max=1)
        nearest = np.searchsorted((frames[1:] + frames[:-1]) / 2, np.arange(len(onsets)))
        starting = np.bincount(nearest, onsets[:, BLANK + 1 :].sum(axis=1))[: len(frames)]
        optical, rivals = np.exp(log_probs[around].max(axis=1)), (starting - posteriors).clip(min=0)
        return Reading(classes, spellings, frames, optical, posteriors, rivals, score)


def best_path(log_probs: Array) -> Ints:
    """The classes that the network reads with no language."""
    path = log_probs.argmax(axis=1)
    return np.asarray(path[(np.diff(path, prepend=BLANK) != 0) & (path != BLANK)])
