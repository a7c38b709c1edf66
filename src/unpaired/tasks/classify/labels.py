"""The few labels that a user may have, and the many that come back."""

import re
from dataclasses import dataclass
from pathlib import Path

from unpaired.core.alphabet import Alphabet, Symbol
from unpaired.core.arrays import Array, Floats
from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError, naming
from unpaired.io import arrays, tables
from unpaired.io.known import read_known

SUFFIXES = (".npy", *tables.SUFFIXES, ".txt")


def read_labels(path: Path, count: int, names: list[str], alphabet: Alphabet) -> dict[int, Symbol]:
    """Rows of ``item,label``, where an item is its position from 0 or its file's name."""
    places = {name: place for place, name in enumerate(names)}
    symbols = {str(symbol): symbol for symbol in alphabet.symbols}
    labels: dict[int, Symbol] = {}
    with naming(path):
        for line, item, label in read_known(path, "item,label"):
            number = re.fullmatch(r"(-?\d{1,18})([.,]00?)?", item)
            place = places.get(item, int(number[1]) if number else None)
            if place is None and not labels and label not in symbols:
                continue  # a header in the user's own words
            with naming(f"line {line}"):
                if place is None or not 0 <= place < count:
                    raise InputError(
                        f"there is no item {item!r}; give a position from 0 to {count - 1}"
                        + (" or a file's name" if names else "")
                    )
                symbol = _symbol(label, symbols, alphabet)
                if labels.setdefault(place, symbol) != symbol:
                    raise InputError(f"item {item} already has another label; keep one")
        if not labels:
            raise InputError("it holds no labels; write one `item,label` on each line")
    return labels


def _symbol(label: str, symbols: dict[str, Symbol], alphabet: Alphabet) -> Symbol:
    # A spreadsheet may change a label's case or add ".0".
    whole, blank = re.sub(r"[.,]0+$", "", label), label.replace("space", " ")
    for spelling in label, label.lower(), label.upper(), whole, blank:
        if spelling in symbols:
            return symbols[spelling]
    raise InputError(
        f"{label!r} is not among the prior's symbols ({alphabet.listing()}); correct it"
    )


@dataclass(frozen=True)
class Labelling:
    labels: Array
    confidence: Floats
    names: list[str]
    """The items' files, if they are files."""
    text: str
    verdict: str

    def write(self, path: Path) -> None:
        """Write an array, a table with a row for each item, or the text, by extension."""
        suffix = path.suffix.lower()
        if suffix == ".npy":
            arrays.write_numpy(path, self.labels)
        elif suffix in tables.SUFFIXES:
            items = self.names or range(len(self.labels))
            rows = zip(items, self.labels.tolist(), self.confidence.round(4).tolist(), strict=True)
            header = "item", "label", "confidence", "verdict"
            tables.write_table(path, [header, *((*row, self.verdict) for row in rows)])
        else:
            write_atomically(path, f"{self.text}\n".encode())
