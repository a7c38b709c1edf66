"""The symbols that outputs are made of, and their numbering."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from unpaired.core.arrays import Array, Ints
from unpaired.core.errors import InputError
from unpaired.core.items import as_array

Symbol = str | int
Unit = Literal["characters", "tokens", "integers"]

DOUBT = "\N{REPLACEMENT CHARACTER}"  # written in place of a symbol that is not known


@dataclass(frozen=True)
class Alphabet:
    """Distinct symbols in a fixed order. A symbol's number is its place in that order."""

    symbols: tuple[Symbol, ...]

    def __post_init__(self) -> None:
        if len(set(self.symbols)) != len(self.symbols):
            raise InputError("the alphabet holds a symbol twice; list each once")
        if len(self.symbols) < 2:
            raise InputError("the outputs need at least two different symbols; give more examples")
        if {type(symbol) for symbol in self.symbols} not in ({int}, {str}):
            raise InputError("the symbols must be all integers or all strings; convert them")

    @classmethod
    def of(cls, sequences: Iterable[Array]) -> Self:
        """The symbols that occur in ``sequences``, sorted."""
        return cls(tuple(np.unique(np.concatenate(list(sequences))).tolist()))

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def array(self) -> Array:
        return np.array(self.symbols)

    @cached_property
    def unit(self) -> Unit:
        if isinstance(self.symbols[0], int):
            return "integers"
        return "characters" if all(len(str(s)) == 1 for s in self.symbols) else "tokens"

    def encode(self, symbols: Array) -> Ints:
        """The number of each symbol. 7 and "7" count as the same, as files cannot tell."""
        if len(symbols) and (symbols.dtype.kind == "U") != (self.array.dtype.kind == "U"):
            return Alphabet(tuple(map(str, self.symbols))).encode(symbols.astype(str))
        order = np.argsort(self.array)
        numbers: Ints = order[np.searchsorted(self.array[order], symbols).clip(max=len(self) - 1)]
        if (unknown := self.array[numbers] != symbols).any():
            raise InputError(
                f"{symbols[unknown.argmax()].item()!r} is not among the prior's symbols "
                f"({self.listing()}); correct it, or build a prior that has it"
            )
        return numbers

    def spell(self, symbols: Array) -> str:
        """Symbols as a line of text."""
        return ("" if self.unit == "characters" else " ").join(map(str, symbols.tolist()))

    def listing(self, most: int = 40) -> str:
        """The first symbols, for a message."""
        return " ".join(map(show, self.symbols[:most])) + (" ..." if len(self) > most else "")


def show(symbol: Symbol) -> str:
    """A symbol as it can be seen in a message: blanks and control characters are quoted."""
    text = str(symbol)
    return text if text.isprintable() and text and " " not in text else repr(text)


def as_sequences(outputs: Any) -> list[Array]:
    """One sequence or many, in any accepted form, as non-empty arrays of strings or integers."""
    if isinstance(outputs, str):
        many: Sequence[Any] = [outputs]
    elif hasattr(outputs, "__array__"):
        array = as_array(outputs)
        many = list(array) if array.ndim == 2 else [array]
    elif isinstance(outputs, Iterable):
        parts = list(outputs)
        single = all(len(p) == 1 if isinstance(p, str) else np.isscalar(p) for p in parts)
        many = [parts] if single else parts
    else:
        many = [outputs]
    sequences = [symbols for symbols in map(as_symbols, many) if len(symbols)]
    if len({symbols.dtype.kind for symbols in sequences}) > 1:
        raise InputError("some sequences hold strings and some integers; convert them to one kind")
    return sequences


def warn_of_words(outputs: Any) -> None:
    """A list of strings is so many texts, which is seldom meant if they are words or recur."""
    if not isinstance(outputs, list | tuple) or not all(isinstance(s, str) for s in outputs):
        return
    are_words = all(len(s.split()) == 1 for s in outputs) or 2 * len(set(outputs)) <= len(outputs)
    if are_words and len(outputs) > 1 and max(map(len, outputs)) > 1:
        warnings.warn(
            "each string in the list is taken as a sequence of characters; if each is one label, "
            "give [labels] or numpy.array(labels), and if not, give [list(s) for s in strings]",
            stacklevel=3,
        )


def as_symbols(sequence: Any) -> Array:
    """One sequence as a 1-D array of strings or of int64."""
    if isinstance(sequence, str):
        return np.frombuffer(sequence.encode("utf-32-le", "replace"), "<U1")
    array = as_array(sequence)
    if array.dtype.kind == "O" and array.ndim == 1:
        if any(label is None or label != label for label in array if np.ndim(label) == 0):
            raise InputError("a label is missing (None or NaN); split the sequence there")
        array = np.array(array.tolist()) if all(map(np.isscalar, array)) else array
    if array.ndim != 1 or array.dtype.kind not in "biufSU":
        raise InputError("a sequence of outputs must be a string or a 1-D array of labels")
    if array.dtype.kind in "SU":
        return array.astype(str)
    if array.dtype.kind == "f" and not (np.isfinite(array) & (array == array.round())).all():
        raise InputError("labels must be whole numbers or strings; remove fractions and NaN")
    return array.astype(np.int64)
