"""Naming symbols by how well each name would fill their places in a text that is mostly read.

A name is a string: a letter, a mark, several letters for a ligature, or ``""`` for a speck.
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
from unpaired.kernels.reading import END, fill_in, gains_of
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.folds import DIGIT, script_of

Names = Sequence[str | None]

NOTHING, SPACE, LINE_END = range(3)
HYPHEN = "-"
SITES, SURROUNDINGS = 48, 3  # places asked for each symbol, which differ within so many letters
STRAY = 0.03  # the share of a symbol's places at which it may be something else
LEAST_SHARE = 5e-4  # of a text that any name is allowed, however rare the prior makes it
LIGATURES, UNUSUAL = 400, -3.0  # the commonest pairs are tried, at this cost in nats
FULL_GAIN = 1.6  # what a whole prior gains on prose, over what its trigrams do
RARE = 0.01  # a rarer letter gains as if it were this common, or nonsense full of k and w would fit
_MARKUP = set("_*[]{}#@/\\%")  # e-texts have these, and print seldom does


@dataclass(frozen=True, eq=False)
class Draft:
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


def spellings_of(names: Names, prior: CompiledPrior) -> Ints:
    """(names, letters), padded with ``END``. What is unknown, or not in the prior, is a ``GAP``."""
    number = {symbol: at for at, symbol in enumerate(prior.alphabet.symbols)}
    rows = [[GAP] if name is None else [number.get(c, GAP) for c in name] for name in names]
    width = max([1, *map(len, rows)])
    return np.array([row + [END] * (width - len(row)) for row in rows], np.int64)


def chances_of(names: Names, prior: CompiledPrior) -> Floats:
    """The log-probability of each name, out of context."""
    nowhere = np.zeros(0, np.int64), np.zeros((1, 2), np.int64)
    return np.asarray(fill_in(prior.automaton, *nowhere, spellings_of(names, prior))[0])


@lru_cache(16)
def foreign_letters(prior: CompiledPrior) -> Array:
    """Which symbols are letters of a script that the prior has little of."""
    symbols = list(map(str, prior.alphabet.symbols))
    script = np.unique(list(map(script_of, symbols)), return_inverse=True)[1]
    return np.asarray(
        (np.bincount(script, prior.frequencies)[script] < 0.1) & np.char.isalpha(symbols)
    )


@lru_cache(8)
def characters_of(prior: CompiledPrior) -> list[str]:
    """The characters that a symbol could be."""

    def is_likely(character: str, share: float) -> bool:
        kind = unicodedata.category(character)[0]
        is_mark = kind == "P" and character not in _MARKUP
        return (kind in "LM" and share > 2e-5) or (is_mark and share > 5e-5) or character == DIGIT

    found = zip(map(str, prior.alphabet.symbols), prior.frequencies.tolist(), strict=True)
    return [character for character, share in found if is_likely(character, share)]


@lru_cache(8)
def ligatures_of(prior: CompiledPrior) -> list[str]:
    letters = [character for character in characters_of(prior) if character.isalpha()]
    pairs = list(map("".join, product(letters, letters)))
    commonest = [pairs[at] for at in np.argsort(-chances_of(pairs, prior))[:LIGATURES]]
    usual = [name for name in ("ff", "fi", "fl", "ffi", "ffl") if set(name) <= set(letters)]
    return list(dict.fromkeys(usual + commonest))


class Blanks:
    """A draft as its symbols' present names spell it."""

    def __init__(self, draft: Draft, names: Names, prior: CompiledPrior) -> None:
        self.draft, self.names, self.prior = draft, names, prior
        assert prior.space is not None
        spaces = np.where(draft.after == NOTHING, END, prior.space)
        rows = np.column_stack([spellings_of(names, prior)[draft.symbols], spaces])
        self._ends_line = draft.after == LINE_END
        rows[self._ends_line & np.array([name == HYPHEN for name in names])[draft.symbols]] = END
        self.text, bounds = rows[rows != END], bounds_of((rows != END).sum(axis=1))
        # Roman numerals would let any run of unknown symbols pass for x x x.
        thrice = (self.text[2:] == self.text[1:-1]) & (self.text[2:] == self.text[:-2])
        thrice &= np.char.isalpha(prior.alphabet.array)[self.text[2:]]
        self.text[np.add.outer(np.flatnonzero(thrice), range(3))] = GAP
        # At a line's end the blank takes in the space, since a hyphen there would remove it.
        self._spans = np.column_stack([bounds[:-1], bounds[1:] - (draft.after == SPACE)])

    def fit(self) -> float:
        """What the order of the known letters gains: about 1 in prose, and 0 or less in none."""
        known = self.text[self.text != GAP]
        gains = gains_of(self.prior.automaton, self.text)[self.text != GAP]
        gains -= np.log(np.maximum(self.prior.frequencies[known], RARE))
        # Russian books quote French, and one Latin letter there makes the next far likelier.
        gains[foreign_letters(self.prior)[known]] = -1
        usual = max(FULL_GAIN * float(np.ptp(self.prior.entropies[:3])), 0.1)
        return float(gains.sum() / max(len(known), 1) / usual)

    def scores(self, sites: Ints, options: Sequence[str]) -> Floats:
        """(sites, options): the log-probability of the text near each site, with each option."""

        def filled(where: Array, names: Sequence[str]) -> Floats:
            spellings = spellings_of(names, self.prior)
            return fill_in(self.prior.automaton, self.text, self._spans[sites[where]], spellings)

        scores, last = np.empty((len(sites), len(options))), self._ends_line[sites]
        scores[~last] = filled(~last, options)
        if last.any():
            scores[last] = filled(last, ["" if o == HYPHEN else f"{o} " for o in options])
        return scores

    @cached_property
    def sites(self) -> Ints:
        """Some places of each symbol, symbol by symbol. A running head counts only once."""
        symbols, (start, end) = self.draft.symbols, self._spans.T
        keys = symbols.astype(np.int64)
        for offset in range(SURROUNDINGS):
            for place in (start - 1 - offset, end + offset):
                keys = keys * 1_000_003 + self.text.take(place, mode="clip")
        keys = keys * 6_364_136_223_846_793_005  # so that their order is as good as random
        sites = np.unique(keys, return_index=True)[1]
        sites = sites[np.argsort(symbols[sites], kind="stable")]
        rank = np.arange(len(sites)) - np.searchsorted(symbols[sites], symbols[sites])
        return np.asarray(sites[rank < SITES])

    @property
    def contexts(self) -> Ints:
        """How many sites each symbol has."""
        return np.bincount(self.draft.symbols[self.sites], minlength=len(self.names))

    def evidence(self, sites: Ints, options: Sequence[str]) -> Floats:
        """(symbols, options): how much likelier the contexts make each name than it is anyway.

        Dividing by a name's frequency is the channel's term, without which every rare symbol
        would be read as a common letter. 0 means that the contexts say nothing.
        """
        symbols, result = self.draft.symbols[sites], np.zeros((len(self.names), len(options)))
        unusual = UNUSUAL * np.array([len(option) != 1 for option in options])
        scores = self.scores(sites, options) + unusual
        chances = np.exp(scores - logsumexp(scores, axis=1, keepdims=True))
        shares = np.bincount(self.draft.symbols)[symbols] / len(self.text)
        anyway = np.exp(chances_of(options, self.prior) + unusual) + shares[:, None] + LEAST_SHARE
        np.add.at(result, symbols, np.log(STRAY + (1 - STRAY) * chances / anyway))
        return result
