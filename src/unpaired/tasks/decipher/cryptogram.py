"""A cipher as every family takes it, and the yardstick that all their solutions are held to."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from unpaired.core.arrays import Ints
from unpaired.core.errors import InputError
from unpaired.engines.substitution.counts import deduplicated
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.language import Language
from unpaired.tasks.decipher.alphabets import Ring, rings_for
from unpaired.tasks.decipher.ciphertext import Ciphertext
from unpaired.tasks.decipher.clock import Clock
from unpaired.tasks.decipher.clues import Clues, could_be_letters, in_pairs, read_with_clues
from unpaired.tasks.decipher.steps import Step, undo

SAMPLE = 10_000  # symbols that keys are compared on, so that a book takes no longer
LONGEST_PERIOD = 40  # longer than a keyword or a phrase
FEWEST_ROWS = 4  # letters for each letter of a key; with fewer, a key can spell what it likes
MOST_SYMBOLS = 128  # for a key by places in an alphabet, whose kernels keep a symbol in a byte
USUAL_LETTERS = 26  # a short text may be drawn from more symbols than it shows
LANGUAGE_COST = 4.0  # nats, for any language but the first: they share half the odds


@dataclass(frozen=True, eq=False)
class Cryptogram:
    written: Ciphertext
    languages: list[Language]
    clues: Clues
    clock: Clock
    steps: tuple[Step, ...] = ()
    """What is undone before any family sees it."""
    cost: float = 0.0
    """The nats that it takes to describe those steps."""
    doubt: float = 0.0
    """The share of the symbols that they may have put in the wrong place."""

    def after(self, step: Step, cost: float) -> Self:
        return replace(self, steps=(*self.steps, step), cost=self.cost + cost)

    @property
    def as_written(self) -> Self:
        return replace(self, steps=(), cost=0.0) if self.steps else self

    @cached_property
    def cipher(self) -> Ciphertext:
        with self.clock.paused():
            return undo(self.steps, self.written)

    @cached_property
    def has_breaks(self) -> bool:
        has_words = self.cipher.notation.spaces == "words"
        with self.clock.paused():
            return has_words and self.languages[0].sketch.in_form("spaced") is not None

    def prior(self, language: Language) -> CompiledPrior:
        form = "spaced" if self.has_breaks else "letters"
        with self.clock.paused():
            return language.in_form(form) or language.as_given()

    def language_cost(self, language: Language) -> float:
        return 0.0 if language.code == self.languages[0].code else LANGUAGE_COST

    @cached_property
    def codes(self) -> Ints:
        """The start of the text, with any word breaks. It is shorter if it repeats itself."""
        with self.clock.paused():
            codes = self.cipher.codes(self.has_breaks)[:SAMPLE]
        return codes[: len(deduplicated(codes))]

    @cached_property
    def letters(self) -> Ints:
        """The same without the breaks."""
        return np.asarray(self.codes[self.codes < len(self.cipher.symbols)])

    @property
    def is_whole(self) -> bool:
        return len(self.letters) == self.cipher.count

    @cached_property
    def rings(self) -> list[tuple[Ring, list[Language]]]:
        """The alphabets that it could be written in, and the languages of each."""
        if len(symbols := self.cipher.symbols) > MOST_SYMBOLS:
            return []
        counts = np.bincount(self.letters, minlength=len(symbols)).tolist()
        with self.clock.paused():
            return list(rings_for(dict(zip(symbols, counts, strict=True)), self.languages))

    @cached_property
    def alphabet_size(self) -> int:
        known = len(self.prior(self.languages[0].sketch).alphabet) - self.has_breaks
        return max(len(self.cipher.symbols), min(known, USUAL_LETTERS))

    @property
    def longest_period(self) -> int:
        return min(LONGEST_PERIOD, len(self.letters) // FEWEST_ROWS)

    @property
    def period(self) -> int:
        """How many sets of frequencies the symbols take in turn; 0 if all are equally likely."""
        return int(np.argmax(self._orderless))

    @property
    def periodicity(self) -> float:
        """The nats that the period saves, over one set of frequencies or none."""
        return self.letters_by_chance - max(self._orderless[:2])

    @property
    def unevenness(self) -> float:
        """The nats that one set of frequencies saves, over symbols that are equally likely."""
        return self._orderless[1] - self._orderless[0]

    @property
    def letters_by_chance(self) -> float:
        """The letters' log-probability if their order means nothing."""
        return max(self._orderless)

    @cached_property
    def by_chance(self) -> float:
        """The same with the word breaks, each of which may follow any letter."""
        breaks = len(self.codes) - len(self.letters)
        outcomes = np.array([breaks, len(self.letters) - breaks])
        outcomes = outcomes[outcomes > 0]
        return self.letters_by_chance + float(outcomes @ np.log(outcomes / outcomes.sum()))

    @cached_property
    def _orderless(self) -> list[float]:
        """For each period, the evidence for columns with frequencies of their own (Dirichlet)."""
        size, places = self.alphabet_size, np.arange(len(self.letters))
        log_factorial = np.append(0, np.log(np.arange(1, len(places) + size)).cumsum())
        evidence = [-len(places) * np.log(size)]
        for period in range(1, max(self.longest_period, 1) + 1):
            columns = places % period
            orders = log_factorial[np.bincount(self.letters * period + columns)].sum()
            totals = log_factorial[np.bincount(columns) + size - 1] - log_factorial[size - 1]
            evidence.append(float(orders - totals.sum() - 2 * np.log(period)))
        return evidence


def read_cryptograms(
    ciphertext: Any,
    languages: list[Language],
    clock: Clock,
    split: str | None,
    spaces: str | None,
    *clues: Any,
) -> tuple[Cryptogram, Cryptogram]:
    """The cipher as it seems to be written, and again with only its letters as symbols.

    Where the second makes no sense, or ``split`` says otherwise, they are the same.
    """

    def read(split: str | None, spaces: str | None) -> Cryptogram:
        cipher, read_clues = read_with_clues(ciphertext, split, spaces, *clues)
        return Cryptogram(cipher, languages, read_clues, clock)

    written = read(split, spaces)
    if split or spaces == "symbol" or not isinstance(ciphertext, str):
        return written, written
    is_single = written.cipher.notation.split in ("letters", "characters")
    if is_single and in_pairs(written.cipher) and written.alphabet_size == USUAL_LETTERS:
        written = read("pairs", spaces)
    elif could_be_letters(written.cipher):
        has_spaces = written.cipher.notation.spaces != "ignore"
        with suppress(InputError):  # as the clues may name other symbols
            return written, read("letters", "words" if has_spaces else spaces)
    return written, written
