"""Text infilling: how well each label would fill a symbol's places in a text that is mostly read.

A label is a string: a letter, a mark, several letters for a ligature, or ``""`` for a speck.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Self

import numpy as np
from scipy.special import logsumexp

from unpaired.core.arrays import Array, Floats, Ints, bounds_of
from unpaired.kernels.automaton import GAP
from unpaired.kernels.decoding import END, infill_log_probs, letter_log_probs
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.folds import DIGIT, script_of

Labels = Sequence[str | None]

NOTHING, SPACE, LINE_END = range(3)
HYPHEN = "-"
MAX_SITES = 48  # places that are scored for each symbol, so that a long text costs no more
SITE_CONTEXT = 3  # letters on each side within which two sites must differ to count as two
OUTLIER_SHARE = 0.03  # of a symbol's places, at which it may be something else
MIN_LABEL_SHARE = 5e-4  # of a text that any label is allowed, however rare the prior makes it
LIGATURES = 400  # the commonest pairs of letters are tried, as all would take too long
LIGATURE_LOG_PRIOR = -3.0  # for a label that is not one character, as most glyphs are
MIN_LETTER_SHARE = 2e-5  # of the prior; a rarer letter is a quotation's, and is not offered
MIN_MARK_SHARE = 5e-5  # and likewise for punctuation
FOREIGN_SHARE = 0.1  # a script with less of the prior than this is not the language's own
FULL_GAIN = 1.6  # what a whole prior gains on prose, over what its trigrams do
RARE = 0.01  # a rarer letter gains as if it were this common, or nonsense full of k and w would fit
_MARKUP = set("_*[]{}#@/\\%")  # e-texts have these, and print seldom does


@dataclass(frozen=True, eq=False)
class Tokens:
    """A sequence of symbols, with what follows each."""

    symbols: Ints
    after: Ints
    """``NOTHING``, ``SPACE`` or ``LINE_END``."""

    @property
    def words(self) -> Ints:
        """The number of each symbol's word."""
        return np.cumsum(np.roll(self.after, 1) != NOTHING)

    def only(self, kept: Array) -> Self:
        """With a word break in place of each run of the symbols that are not ``kept``."""
        is_kept = kept[self.symbols]
        after = np.where(is_kept, self.after, self.after.clip(min=SPACE))
        places = np.flatnonzero(is_kept)
        return type(self)(self.symbols[places], np.maximum.reduceat(after, places))


def spellings_of(labels: Labels, prior: CompiledPrior) -> Ints:
    """(labels, letters), padded with ``END``. What the prior cannot spell is a ``GAP``."""
    number = {symbol: at for at, symbol in enumerate(prior.alphabet.symbols)}
    rows = [[GAP] if label is None else [number.get(c, GAP) for c in label] for label in labels]
    width = max([1, *map(len, rows)])
    return np.array([row + [END] * (width - len(row)) for row in rows], np.int64)


def log_probs(labels: Labels, prior: CompiledPrior) -> Floats:
    """The log-probability of each label, out of context."""
    nowhere = np.zeros(0, np.int64), np.zeros((1, 2), np.int64)
    return np.asarray(infill_log_probs(prior.automaton, *nowhere, spellings_of(labels, prior))[0])


@lru_cache(16)
def foreign_letters(prior: CompiledPrior) -> Array:
    """Which symbols are letters of a script that the prior has little of."""
    symbols = list(map(str, prior.alphabet.symbols))
    script = np.unique(list(map(script_of, symbols)), return_inverse=True)[1]
    share = np.bincount(script, prior.frequencies)[script]
    return np.asarray((share < FOREIGN_SHARE) & np.char.isalpha(symbols))


@lru_cache(8)
def characters_of(prior: CompiledPrior) -> list[str]:
    """The characters that a symbol could be."""

    def is_likely(character: str, share: float) -> bool:
        kind = unicodedata.category(character)[0]
        if kind == "P":
            return character not in _MARKUP and share > MIN_MARK_SHARE
        return character == DIGIT or (kind in "LM" and share > MIN_LETTER_SHARE)

    found = zip(map(str, prior.alphabet.symbols), prior.frequencies.tolist(), strict=True)
    return [character for character, share in found if is_likely(character, share)]


@lru_cache(8)
def ligatures_of(prior: CompiledPrior) -> list[str]:
    letters = [character for character in characters_of(prior) if character.isalpha()]
    pairs = list(map("".join, product(letters, letters)))
    commonest = [pairs[at] for at in np.argsort(-log_probs(pairs, prior))[:LIGATURES]]
    usual = [label for label in ("ff", "fi", "fl", "ffi", "ffl") if set(label) <= set(letters)]
    return list(dict.fromkeys(usual + commonest))


class InfillScorer:
    """Scores labels at a symbol's places, in the text that the present labels spell."""

    def __init__(self, tokens: Tokens, labels: Labels, prior: CompiledPrior) -> None:
        self.tokens, self.labels, self.prior = tokens, labels, prior
        assert prior.space is not None
        spaces = np.where(tokens.after == NOTHING, END, prior.space)
        rows = np.column_stack([spellings_of(labels, prior)[tokens.symbols], spaces])
        self._ends_line = tokens.after == LINE_END
        is_hyphen = np.array([label == HYPHEN for label in labels])[tokens.symbols]
        rows[self._ends_line & is_hyphen] = END
        self.text, bounds = rows[rows != END], bounds_of((rows != END).sum(axis=1))
        # Roman numerals would let any run of unknown symbols pass for x x x.
        thrice = (self.text[2:] == self.text[1:-1]) & (self.text[2:] == self.text[:-2])
        thrice &= np.char.isalpha(prior.alphabet.array)[self.text[2:]]
        self.text[np.add.outer(np.flatnonzero(thrice), range(3))] = GAP
        # At a line's end the gap to fill takes in the space, since a hyphen there would remove it.
        self._spans = np.column_stack([bounds[:-1], bounds[1:] - (tokens.after == SPACE)])

    def fit(self) -> float:
        """What the order of the known letters gains: about 1 in prose, and 0 or less in none."""
        known = self.text[self.text != GAP]
        gains = letter_log_probs(self.prior.automaton, self.text)[self.text != GAP]
        gains -= np.log(np.maximum(self.prior.frequencies[known], RARE))
        # Russian books quote French, and one Latin letter there makes the next far likelier.
        gains[foreign_letters(self.prior)[known]] = -1
        usual = max(FULL_GAIN * float(np.ptp(self.prior.entropies[:3])), 0.1)
        return float(gains.sum() / max(len(known), 1) / usual)

    def scores(self, sites: Ints, options: Sequence[str]) -> Floats:
        """(sites, options): the log-probability of the text near each site, with each option."""

        def filled(where: Array, labels: Sequence[str]) -> Floats:
            spans, spellings = self._spans[sites[where]], spellings_of(labels, self.prior)
            return infill_log_probs(self.prior.automaton, self.text, spans, spellings)

        scores, last = np.empty((len(sites), len(options))), self._ends_line[sites]
        scores[~last] = filled(~last, options)
        if last.any():
            scores[last] = filled(last, ["" if o == HYPHEN else f"{o} " for o in options])
        return scores

    @cached_property
    def sites(self) -> Ints:
        """Some places of each symbol, symbol by symbol. A running head counts only once."""
        symbols, (start, end) = self.tokens.symbols, self._spans.T
        keys = symbols.astype(np.int64)
        for offset in range(SITE_CONTEXT):
            for place in (start - 1 - offset, end + offset):
                keys = keys * 1_000_003 + self.text.take(place, mode="clip")
        keys = keys * 6_364_136_223_846_793_005  # so that their order is as good as random
        sites = np.unique(keys, return_index=True)[1]
        sites = sites[np.argsort(symbols[sites], kind="stable")]
        rank = np.arange(len(sites)) - np.searchsorted(symbols[sites], symbols[sites])
        return np.asarray(sites[rank < MAX_SITES])

    @property
    def contexts(self) -> Ints:
        """How many sites each symbol has."""
        return np.bincount(self.tokens.symbols[self.sites], minlength=len(self.labels))

    def evidence(self, sites: Ints, options: Sequence[str]) -> Floats:
        """(symbols, options): each label's log-likelihood ratio, in these contexts against none.

        Dividing by a label's frequency is the channel's term, without which every rare symbol
        would be read as a common letter. 0 means that the contexts say nothing.
        """
        symbols, result = self.tokens.symbols[sites], np.zeros((len(self.labels), len(options)))
        log_prior = LIGATURE_LOG_PRIOR * np.array([len(option) != 1 for option in options])
        scores = self.scores(sites, options) + log_prior
        posterior = np.exp(scores - logsumexp(scores, axis=1, keepdims=True))
        shares = np.bincount(self.tokens.symbols)[symbols] / len(self.text)
        out_of_context = np.exp(log_probs(options, self.prior) + log_prior)
        marginal = out_of_context + shares[:, None] + MIN_LABEL_SHARE
        ratios = OUTLIER_SHARE + (1 - OUTLIER_SHARE) * posterior / marginal
        np.add.at(result, symbols, np.log(ratios))
        return result
