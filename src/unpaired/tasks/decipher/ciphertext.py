"""A ciphertext as symbols to solve, and the layout that its plaintext is written back into."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from unpaired.core.alphabet import as_symbols
from unpaired.core.arrays import Array, Ints
from unpaired.core.errors import InputError
from unpaired.tasks.decipher.notation import GROUPS, Notation

LAYOUT = -1


@dataclass(frozen=True, eq=False)
class Ciphertext:
    notation: Notation
    pieces: list[str]
    """Each distinct piece of the text, a symbol or layout. The first two are " " and a line end."""
    sequence: Ints
    """The text, as numbers of pieces."""
    dropped: frozenset[str] = frozenset()
    """The nulls that were in it."""

    @classmethod
    def of(cls, cut: str | Sequence[str], notation: Notation, nulls: Collection[str] = ()) -> Self:
        """From the pieces of a text, leaving out the ``nulls``."""
        numbers = {" ": 0, "\n": 1}
        if isinstance(cut, str):
            points = as_symbols(cut).view(np.uint32)
            table = np.bincount(points)
            for point in np.flatnonzero(table):
                table[point] = numbers.setdefault(chr(point), len(numbers))
            sequence = table.astype(np.int32)[points]
        else:
            sequence = np.array([numbers.setdefault(p, len(numbers)) for p in cut], np.int32)
        return cls(notation, list(numbers), sequence).without(nulls)

    def without(self, nulls: Collection[str]) -> Self:
        """Less the ``nulls``, and any pieces that are not in the text."""
        folded = list(map(self.notation.fold, self.pieces))
        kept = np.array([piece not in nulls for piece in folded])
        listed = kept & (np.bincount(self.sequence, minlength=len(kept)) > 0)
        listed[:2] = True
        pieces = [piece for piece, is_listed in zip(self.pieces, listed, strict=True) if is_listed]
        sequence = (np.cumsum(listed) - 1).astype(np.int32)[self.sequence[kept[self.sequence]]]
        dropped = self.dropped | set(folded).intersection(nulls)
        cipher = replace(self, pieces=pieces, sequence=sequence, dropped=dropped)
        if not cipher.count:
            raise InputError("there are no symbols to solve; give the ciphertext itself")
        return cipher

    @cached_property
    def symbols(self) -> list[str]:
        """The distinct symbols, in lower case if case does not tell them apart."""
        notation = self.notation
        return list(dict.fromkeys(map(notation.fold, filter(notation.is_symbol, self.pieces))))

    @cached_property
    def symbol_of(self) -> Ints:
        """For each piece, its symbol's number or ``LAYOUT``."""
        numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        return np.array([numbers.get(self.notation.fold(p), LAYOUT) for p in self.pieces], np.int32)

    @cached_property
    def is_symbol(self) -> Array:
        """For each place of the text."""
        return np.asarray((self.symbol_of != LAYOUT)[self.sequence])

    @cached_property
    def count(self) -> int:
        return int(self.is_symbol.sum())

    @cached_property
    def in_capitals(self) -> bool:
        capitals = np.array([piece.isupper() for piece in self.pieces])
        return self.notation.split == "letters" and 2 * capitals[self.sequence].sum() > self.count

    def codes(self, breaks: bool) -> Ints:
        """The symbols' numbers in order. With ``breaks``, the next number is a word break."""
        codes: Ints = self.symbol_of[self.sequence]
        if not breaks:
            return codes.compress(codes != LAYOUT)
        if self._wraps_anywhere():
            codes = codes[self.sequence != 1]
        codes = codes[(codes != LAYOUT) | np.append(True, codes[:-1] != LAYOUT)]
        return np.where(codes == LAYOUT, len(self.symbols), codes)

    def with_spaces(self, starts: Array) -> Self:
        """With a space before each symbol that ``starts`` marks, and no line ending in a word."""
        places = np.flatnonzero(self.is_symbol)[starts]
        ends = np.flatnonzero(self.sequence == 1)
        moved = np.append(places, len(self.sequence))[np.searchsorted(places, ends)]
        # Several lines inside one word make one line end, but an empty line stays.
        moved = moved[(np.diff(moved, prepend=-1) > 0) | (np.diff(ends, prepend=-2) == 1)]
        # Punctuation stays with the word before it, and a line end takes the place of a space.
        spaces = np.setdiff1d(places, moved)
        at, what = np.append(moved, spaces), np.repeat([1, 0], [len(moved), len(spaces)])
        marked = np.where(self.sequence == 1, LAYOUT, self.sequence)
        sequence = np.insert(marked, at, what)
        return replace(self, sequence=sequence[sequence != LAYOUT])

    def spellings(self, letters: Sequence[str]) -> list[str]:
        """What each piece becomes if the symbols stand for these letters."""
        keeps_case = self.notation.split == "letters"
        return [
            piece if symbol == LAYOUT
            else letters[symbol].upper() if keeps_case and piece.isupper()
            else letters[symbol]
            for piece, symbol in zip(self.pieces, self.symbol_of, strict=True)
        ]  # fmt: skip

    def spell(self, letters: Sequence[str]) -> str:
        return "".join(np.array(self.spellings(letters), object)[self.sequence].tolist()).rstrip()

    def _wraps_anywhere(self) -> bool:
        """Whether lines end at a fixed width, or say for themselves where a word ends with them."""
        ends = np.flatnonzero(self.sequence == 1)
        widths = np.diff(ends, prepend=-1)
        if len(ends) >= 2 and (widths == widths[0]).all():
            return True
        beside = self.sequence.take([ends - 1, ends + 1], mode="clip")
        return self.notation.split == "tokens" and bool((beside == 0).any())

    def __str__(self) -> str:
        odd = any(len(symbol) < GROUPS.get(self.notation.split, 0) for symbol in self.symbols)
        slip = "; one is left over, so a character may be missing" if odd else ""
        return f"{self.count:,} symbols, {len(self.symbols):,} different: {self.notation}{slip}"
