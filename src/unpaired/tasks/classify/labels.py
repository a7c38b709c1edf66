"""The labels or probabilities that a user may have, and the labels that come back."""

import re
from collections import UserString
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from unpaired.core import limits
from unpaired.core.alphabet import Alphabet, Symbol
from unpaired.core.arrays import Array, Floats
from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError, naming
from unpaired.core.report import listed
from unpaired.io import arrays, headers, numerals, tables, text
from unpaired.io.known import read_known

SUFFIXES = (".npy", *tables.SUFFIXES, ".txt")
_COLUMNS = ("item", "label", "confidence", "verdict")
_PROBABILITY_OF = re.compile(r"(p|prob|proba|probability)[ _.(]+(.+?)\)?", re.I)
_ROUNDING = 0.1  # how far rows' sums may differ: two decimals in each of twenty columns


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


def read_probabilities(path: Path, count: int, alphabet: Alphabet) -> Floats:
    """Another model's probabilities: a row for each item, a column for each of the prior's classes.

    Columns are found by a table's header or an archive's ``names``, or else taken in order.
    """
    classes = [str(symbol) for symbol in alphabet.symbols]
    with naming(path):
        values, names = _read_columns(path, classes)
        columns = _class_columns(names, classes)
        values = values[:, columns] if columns else values
        if values.shape != (count, len(classes)) or values.dtype.kind not in "biuf":
            raise InputError(
                f"it holds {values.dtype} of shape {values.shape}; give a row of numbers for each "
                f"of the {count:,} items, and a column for each of the prior's {len(classes):,} "
                f"classes ({alphabet.listing()})"
            )
        sums = (values := values.astype(float)).sum(axis=1)
        is_sound = (values >= 0).all(axis=1) & (sums > 0) & np.isfinite(sums)
        if not columns and is_sound.all():  # named columns may leave some classes out
            is_sound = abs(sums / np.median(sums) - 1) <= _ROUNDING
        if not is_sound.all():
            raise InputError(
                f"row {is_sound.argmin()} (counting from 0) holds no probabilities; give numbers "
                "from 0 to 1 that add up to 1, as a softmax does"
            )
        return np.asarray(values / sums[:, None])


def _read_columns(path: Path, classes: list[str]) -> tuple[Array, list[str]]:
    """The values, and the columns' names if they have any. Ids, times and text are left out."""
    if arrays.is_numpy(path):
        found = arrays.read_numpy(path)
        matrices = [array for array in found.values() if array.ndim == 2]
        values = found.get("initial", found.get("probabilities"))
        if values is None and len(matrices) != 1:
            raise InputError(
                "it is unclear which array holds the probabilities; save one of (items, classes)"
            )
        values = matrices[0] if values is None else values
        names = found.get("names", np.array([])).astype(str).ravel().tolist()
        if names and values.shape[1:] != (len(names),):
            raise InputError(
                f"it has {len(names)} names for shape {values.shape}; name each column"
            )
        return values, names
    data = text.read_bytes(path, limits.TABLE_BYTES)
    table = tables.parse_table(data, path.suffix, lambda row: {*classes} <= {*row})
    values, is_text = table.numbers()
    roles = headers.ID, headers.TIME, headers.SEQUENCE, headers.SUBJECT, headers.TRUTH
    idle = {at for role in roles for at in table.find(role) if table.header[at] not in classes}
    used = [at for at in range(table.width) if at not in idle and not is_text[:, at].all()]
    values[is_text] = np.nan
    return values[:, used], [table.header[at] for at in used if table.header]


def _class_columns(names: list[str], classes: list[str]) -> list[int]:
    """Each class's column, as ``sit`` or ``p_sit``. Empty if the names are not the classes'."""
    bare = [match[2] if (match := _PROBABILITY_OF.fullmatch(name)) else name for name in names]
    places = {name.casefold(): at for at, name in enumerate(bare)}
    places |= {name: at for spelled in (bare, names) for at, name in enumerate(spelled)}
    found = {name: places.get(name, places.get(name.casefold())) for name in classes}
    columns = [at for at in found.values() if at is not None]
    if len(set(columns)) == len(classes):
        return columns
    if columns and bare != list(map(str, range(len(names)))):  # pandas numbers unnamed columns
        missing = [name for name, at in found.items() if at is None] or classes
        raise InputError(
            f"there is no column of its own for {listed(missing)} among {listed(names)}; "
            "name the columns as the prior names its classes"
        )
    return []


@dataclass(frozen=True)
class Labelling:
    labels: Array
    confidence: Floats
    names: list[str]
    """The items' files, if they are files."""
    text: str
    verdict: str
    kept: dict[str, list[str]] = field(default_factory=dict)
    """The input's own times and ids, by column."""

    def write(self, path: Path) -> None:
        """Write an array, a table with a row for each item, or the text, by extension."""
        suffix = path.suffix.lower()
        if suffix == ".npy":
            arrays.write_numpy(path, self.labels)
        elif suffix in tables.SUFFIXES:
            tables.write_table(path, self._rows())
        else:
            write_atomically(path, f"{self.text}\n".encode())

    def _rows(self) -> Iterator[tuple[object, ...]]:
        theirs = (f"input {name}" if name.lower() in _COLUMNS else name for name in self.kept)
        yield _COLUMNS[0], *theirs, *_COLUMNS[1:]
        items = self.names or range(len(self.labels))
        kept = (map(_as_cell, column) for column in self.kept.values())
        sure = self.confidence.round(4).tolist()
        for row in zip(items, *kept, self.labels.tolist(), sure, strict=True):
            yield *row, self.verdict


def _as_cell(typed: str) -> object:
    """A time of -0.5 is no formula, and needs no apostrophe."""
    return UserString(typed) if typed[:1] == "-" and re.fullmatch(numerals.PLAIN, typed) else typed
