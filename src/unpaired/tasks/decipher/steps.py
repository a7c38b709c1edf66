"""The parts of a key that depend on a symbol's place. Each turns a cipher into a plainer one."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from unpaired.core.alphabet import DOUBT
from unpaired.core.arrays import Ints
from unpaired.kernels import periodic, transposition
from unpaired.tasks.decipher.ciphertext import LAYOUT, Ciphertext

ROUTES = {
    "columns": transposition.COLUMNS,
    "blocks": transposition.BLOCKS,
    "whole blocks": transposition.WHOLE_BLOCKS,
    "downwards": transposition.DOWNWARDS,
    "grid columns": transposition.GRID_COLUMNS,
    "grid rows": transposition.GRID_ROWS,
    "rails": transposition.RAILS,
}


@dataclass(frozen=True)
class Unspacing:
    """Takes out spaces and punctuation that are only there to mislead."""

    def undo(self, cipher: Ciphertext) -> Ciphertext:
        kept = cipher.is_symbol | (cipher.sequence == 1)
        notation = replace(cipher.notation, spaces="ignore")
        return replace(cipher, notation=notation, sequence=cipher.sequence[kept])

    def __str__(self) -> str:
        return "false word breaks"


@dataclass(frozen=True)
class Reversal:
    by_word: bool

    def undo(self, cipher: Ciphertext) -> Ciphertext:
        if not self.by_word:
            return replace(cipher, sequence=cipher.sequence[::-1].copy())
        runs = np.cumsum(~(cipher.is_symbol & np.append(False, cipher.is_symbol[:-1])))
        return replace(cipher, sequence=cipher.sequence[np.lexsort((-np.arange(len(runs)), runs))])

    def __str__(self) -> str:
        return "each word reversed" if self.by_word else "reversed"


@dataclass(frozen=True)
class Transposition:
    route: str
    """One of ``ROUTES``. ``kernels.transposition`` says how each uses the width and the key."""
    width: int
    key: list[int]
    moves_layout: bool
    """Whether spaces and punctuation were transposed along with the symbols."""

    def undo(self, cipher: Ciphertext) -> Ciphertext:
        if cipher.notation.spaces == "words" and not self.moves_layout:
            cipher = Unspacing().undo(cipher)
        moved = np.flatnonzero(cipher.is_symbol | self.moves_layout)
        if self.route.startswith("grid"):  # what does not fill a grid is left as it is
            grid = self.width * (len(self.key) - self.width)
            moved = moved[: len(moved) // grid * grid]
        places, sequence = np.empty(len(moved), np.uint32), cipher.sequence.copy()
        transposition.trace(ROUTES[self.route], self.width, np.array(self.key), len(moved), places)
        sequence[moved] = sequence[moved[places]]
        return replace(cipher, sequence=sequence)

    def __str__(self) -> str:
        if self.route == "rails":
            return f"rail fence, {self.width} rails" + f", offset {self.key[0]}" * bool(self.key[0])
        key = np.argsort(self.key).tolist() if self.route == "downwards" else self.key
        columns, rows = (_order(part) for part in (key[: self.width], key[self.width :]))
        grids = f"grids of {len(key) - self.width} rows ({rows}) and {self.width} columns"
        return {
            "columns": f"columnar, {self.width} columns, {columns}",
            "blocks": f"blocks of {self.width}, {columns}",
            "whole blocks": f"whole blocks of {self.width}, {columns}",
            "downwards": f"written down {self.width} columns, {columns}",
            "grid columns": f"{grids} ({columns}), read down",
            "grid rows": f"{grids} ({columns}), read across",
        }[self.route]


def _order(key: list[int]) -> str:
    return "in order" if key == sorted(key) else "order " + " ".join(str(n + 1) for n in key)


@dataclass(frozen=True)
class Periodic:
    name: str
    """The cipher and its key, as people write them."""
    symbols: list[str]
    letters: list[str]
    tableau: list[list[int]]
    """For each key letter, which of ``letters`` each of ``symbols`` stands for."""
    key: list[int]
    autokey: bool = False
    counts_layout: bool = False
    """Whether the key moves on at spaces and punctuation too."""

    def undo(self, cipher: Ciphertext) -> Ciphertext:
        numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        folded = map(cipher.notation.fold, cipher.pieces)
        text = np.array([numbers.get(piece, LAYOUT) for piece in folded])[cipher.sequence]
        places = np.flatnonzero(text != LAYOUT)
        ticks = places if self.counts_layout else np.arange(len(places))
        plain = self.decipher(text[places], ticks)

        # A symbol that the key lacks was not enciphered if it is a letter, and is unknown if not.
        keeps = cipher.notation.split == "letters"
        kinds = zip(cipher.pieces, cipher.symbol_of, strict=True)
        pieces = [piece if keeps or symbol == LAYOUT else DOUBT for piece, symbol in kinds]
        capitals = np.array([piece.isupper() for piece in pieces])[cipher.sequence[places]]
        sequence = cipher.sequence.copy()
        sequence[places] = len(pieces) + capitals * len(self.letters) + plain
        pieces += [*self.letters, *(c.upper() if len(c.upper()) == 1 else c for c in self.letters)]
        return replace(cipher, pieces=pieces, sequence=sequence).without(())

    def decipher(self, text: Ints, ticks: Ints) -> Ints:
        tableau, keys = np.array(self.tableau, np.uint8), np.array([self.key], np.uint8)
        plain: Ints = periodic.decipher(tableau, text.astype(np.uint8), ticks, keys, self.autokey)[
            0
        ]
        return plain

    def __str__(self) -> str:
        return self.name


Step = Unspacing | Reversal | Transposition | Periodic


def undo(steps: Iterable[Step], cipher: Ciphertext) -> Ciphertext:
    for step in steps:
        cipher = step.undo(cipher)
    return cipher


def needs_layout(step: Step) -> bool:
    """Whether every space counts, so that a text must be read with all of them."""
    if isinstance(step, Transposition):
        return step.moves_layout
    return isinstance(step, Periodic) and step.counts_layout


# These names, and the steps' attributes, are in saved files.
_SAVED: dict[str, type[Step]] = {
    "unspacing": Unspacing,
    "reversal": Reversal,
    "transposition": Transposition,
    "periodic": Periodic,
}


def to_saved(step: Step) -> list[Any]:
    return [next(name for name, kind in _SAVED.items() if isinstance(step, kind)), asdict(step)]


def from_saved(name: str, attributes: dict[str, Any]) -> Step:
    return _SAVED[name](**attributes)
