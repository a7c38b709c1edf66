"""What a family offers: a key, the text that it gives, and how far ahead of chance that is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unpaired.core.alphabet import Symbol
from unpaired.core.arrays import Floats, Ints
from unpaired.engines.substitution.search import RestartSearch
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.language import Language
from unpaired.tasks.decipher import fluency
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.steps import Step, Unspacing, undo

# A key that is L nats ahead of chance, once it is paid for, comes by luck once in e^L at most.
CLEAR_LEAD = 9.0
CLEAR_FIT = 0.6  # prose fits about 1; a text that is right only in pieces can reach half of that


class Reading(NamedTuple):
    """The sample of a cipher in plain text."""

    language: Language
    prior: CompiledPrior
    plain: Ints
    """As the prior numbers its letters, with any word breaks."""
    doubt: float = 0.0
    """The share of it that is expected to be wrong, as similar keys read it otherwise."""


@dataclass(frozen=True, eq=False)
class Solution:
    source: Cryptogram
    reading: Reading
    family: str
    key_cost: float
    """The nats that it takes to describe the key, and the choice among any homophones."""
    step: Step | None = None
    table: Mapping[str, Symbol] = field(default_factory=dict)
    """Each symbol's letter, once the steps are undone."""
    names: tuple[str, ...] = ()
    """Of the table, and of any alphabet or code."""
    search: RestartSearch | None = None
    """That which found the table, where it is any substitution and not one of a few."""
    is_settled: bool = True
    """Whether more search is unlikely to better it."""

    @property
    def steps(self) -> list[Step]:
        return [*self.source.steps, self.step] if self.step else list(self.source.steps)

    @property
    def name(self) -> str:
        """The key as people write it, in the order in which it was applied."""
        parts = [*self.names[:1], *map(str, self.steps[::-1]), *self.names[1:]]
        return "; ".join(filter(None, parts)) or "no cipher" * (self.family == "affine")

    def spelled(self) -> str:
        """The letters of the whole text."""
        cipher = undo(self.steps, self.source.written)
        letters = np.array([str(self.table.get(symbol, symbol)) for symbol in cipher.symbols])
        return "".join(letters[cipher.codes(breaks=False)].tolist())

    @property
    def kind(self) -> str:
        is_moved = any(not isinstance(step, Unspacing) for step in self.source.steps)
        return "transposition" if is_moved else self.family

    @property
    def cost(self) -> float:
        return self.key_cost + self.source.cost + self.source.language_cost(self.reading.language)

    @cached_property
    def lead(self) -> float:
        """The nats by which the key and its text describe the cipher more briefly than chance."""
        log_probs = fluency.log_probs_of(self.reading.prior, self.reading.plain[None])
        return float(log_probs.sum() - self.cost - self.source.by_chance)

    @cached_property
    def gains(self) -> Floats:
        return fluency.gains_of(self.reading.prior, self.reading.plain)

    @property
    def fit(self) -> float:
        return float(self.gains.mean()) / self.reading.prior.mutual_information

    @cached_property
    def is_promising(self) -> bool:
        return self.lead >= CLEAR_LEAD and self.fit >= CLEAR_FIT

    @cached_property
    def is_convincing(self) -> bool:
        """Whether it reads so well throughout that no other family need be tried."""
        if not self.is_promising or fluency.unread_stretches(self.gains):
            return False
        symbols = self.source.codes if self.search else self.reading.plain
        letters = self.gains[self.reading.plain != self.reading.prior.space]
        has_misread_symbol = fluency.has_misread_symbol(self.gains, symbols)
        return not has_misread_symbol and not fluency.unread_cycle(letters)
