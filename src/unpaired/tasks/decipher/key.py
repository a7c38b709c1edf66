"""A solved key, and the text that it makes of a cipher."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from unpaired.core.alphabet import DOUBT, as_symbols
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, refuse_file_name
from unpaired.io.keys import Entry
from unpaired.kernels.automaton import segment_words
from unpaired.priors.forms import in_form, with_final_sigma
from unpaired.priors.language import Language
from unpaired.tasks.decipher.body import body_of
from unpaired.tasks.decipher.ciphertext import Ciphertext
from unpaired.tasks.decipher.fluency import numbers_of
from unpaired.tasks.decipher.notation import Notation
from unpaired.tasks.decipher.steps import Step, needs_layout, undo


@dataclass(frozen=True)
class Plaintext:
    key: "Key"
    written: Ciphertext
    cipher: Ciphertext
    """With the key's steps undone, and with word spaces, whether its own or restored."""
    entries: list[Entry]
    """For each of the cipher's symbols."""

    @cached_property
    def letters(self) -> list[str]:
        joined = all(isinstance(e.letter, str) and len(e.letter) == 1 for e in self.entries)
        letters = [f"{entry.letter}{'' if joined else ' '}" for entry in self.entries]
        # A cipher of a to z leaves é and ß as they were, and the key has them without accents.
        pairs = list(zip(self.cipher.symbols, letters, strict=True))
        are_plain = all(s.isascii() or in_form(s, "letters")[:1] == letter for s, letter in pairs)
        if self.cipher.notation.split == "letters" and are_plain:
            return [letter if symbol.isascii() else symbol for symbol, letter in pairs]
        return letters

    @cached_property
    def text(self) -> str:
        text = self.cipher.spell(self.letters)
        return with_final_sigma(text) if self.key.language.code == "el" else text

    @property
    def labels(self) -> Array:
        """The prior's own label for each symbol of the text."""
        return np.array([entry.letter for entry in self.entries])[self.cipher.codes(breaks=False)]


@dataclass(frozen=True)
class Key:
    entries: list[Entry]
    language: Language
    notation: Notation
    """That of the cipher which was solved."""
    steps: Sequence[Step] = ()
    """What is undone before each symbol is looked up in the entries."""
    name: str = ""
    """The key as people write it, if they have a way."""
    is_literal: bool = False
    """Whether a symbol that has no entry stands for itself."""

    @property
    def nulls(self) -> list[str]:
        return [str(entry.symbol) for entry in self.entries if entry.letter == ""]

    def read(self, ciphertext: Any, spaces: str | None) -> Ciphertext:
        """More text, with symbols written as the first's were. It may be spaced otherwise."""
        split, were_symbols = self.notation.split, self.notation.spaces == "symbol"
        spaces = "words" if any(map(needs_layout, self.steps)) else spaces
        pieces, notation = cut(ciphertext, split, "symbol" if were_symbols else spaces)
        if notation.spaces == "symbol" and not were_symbols:
            pieces, notation = cut(ciphertext, split, self.notation.spaces)
        notation = replace(notation, punctuated=self.notation.punctuated)
        return Ciphertext.of(pieces, notation, set(map(notation.fold, self.nulls)))

    def apply(self, written: Ciphertext) -> Plaintext:
        fold = written.notation.fold
        cipher = undo(self.steps, written.without(set(map(fold, self.nulls))))
        known = {fold(str(entry.symbol)): entry for entry in self.entries if entry.letter != ""}
        entries = [known.get(symbol) or self._unlisted(symbol) for symbol in cipher.symbols]
        if any(len(str(entry.letter)) == 2 for entry in entries) and self._is_of_characters:
            cipher, entries = _letter_by_letter(cipher, entries)
        letters = [entry.letter for entry in entries]
        if cipher.notation.spaces == "ignore" and " " not in letters:
            cipher = self._with_spaces(cipher, letters)
        return Plaintext(self, written, cipher, entries)

    @property
    def _is_of_characters(self) -> bool:
        return self.language.sketch.as_given().alphabet.unit == "characters"

    def _unlisted(self, symbol: str) -> Entry:
        return Entry(symbol, symbol, 1.0, 0) if self.is_literal else Entry(symbol, DOUBT, 0.0, 0)

    def _with_spaces(self, cipher: Ciphertext, letters: list[Any]) -> Ciphertext:
        spaced = self.language.in_form("spaced")
        if spaced is None or spaced.space is None:
            return cipher
        text = numbers_of(letters, spaced)[cipher.codes(breaks=False)]
        return cipher.with_spaces(segment_words(spaced.automaton, text, spaced.space))


def _letter_by_letter(cipher: Ciphertext, entries: list[Entry]) -> tuple[Ciphertext, list[Entry]]:
    """With a symbol added after each that stands for two letters."""
    pieces, sequence, spelled = list(cipher.pieces), cipher.sequence, list(entries)
    for symbol, entry in enumerate(entries):
        if len(pair := str(entry.letter)) == 2:
            places = np.flatnonzero(np.isin(sequence, np.flatnonzero(cipher.symbol_of == symbol)))
            sequence = np.insert(sequence, places + 1, len(pieces))
            second = f"{cipher.symbols[symbol]}\0"
            pieces.append(second.upper() if cipher.in_capitals else second)
            spelled[symbol] = entry._replace(letter=pair[0])
            spelled.append(entry._replace(letter=pair[1]))
    return replace(cipher, pieces=pieces, sequence=sequence), spelled


def cut(ciphertext: Any, split: str | None, spaces: str | None) -> tuple[str | list[str], Notation]:
    """A string or a sequence of symbols as pieces, and how it is written."""
    refuse_file_name(ciphertext, "its text")
    if isinstance(ciphertext, str):
        body = body_of(ciphertext)
        notation = Notation.detect(body, split, spaces)
        return notation.cut(body), notation
    try:
        tokens = list(map(str, as_symbols(ciphertext).tolist()))
    except InputError:
        raise InputError("a ciphertext must be a string or a 1-D sequence of symbols") from None
    if spaces == "ignore":
        tokens = [token for token in tokens if token != " "]
    return tokens, Notation.detect("", "tokens", spaces or ("words" if " " in tokens else "ignore"))
