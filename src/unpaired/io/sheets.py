"""Tables whose columns matter: with names or without, with gaps, and with text."""

import re
from collections import UserString
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from unpaired.core import items, limits
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, naming
from unpaired.io import arrays, dates, numerals, tables, text


@dataclass(frozen=True)
class Sheet:
    values: Array
    """(rows, columns) of numbers, with NaN in the gaps, seconds for dates and codes for text."""
    names: list[Any] | None
    shape: tuple[int, ...]
    """Of a row, which may be an image."""
    cells: Callable[[], Iterator[Sequence[object]]]
    """The rows as they were given."""
    texts: dict[int, str] = field(default_factory=dict)
    """The columns that hold no numbers, each with its kind: ``date``, ``time`` or ``text``."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, table: Any) -> Self:
        """From an array, a data frame or a list of rows. A flat one is a single row."""
        if isinstance(table, cls):
            return table
        names = names_of(table)
        array = as_array(table)
        if not (array.ndim and array.size) or array.dtype.kind in "cV":
            raise InputError("there is no table of real numbers; give rows and columns of them")
        rows = array.reshape(len(array) if array.ndim > 1 else 1, -1)
        shape = array.shape[1:] or array.shape

        def cells() -> Iterator[Sequence[object]]:
            return (row.tolist() for row in rows)

        if rows.dtype.kind in "biuf":
            return cls(rows, names, shape, cells)
        import pandas as pd

        spelled = pd.Series([str(cell).strip() for cell in rows.flat], dtype=numerals.STRINGS)
        values, is_text = (part.reshape(rows.shape) for part in numerals.parse(spelled, False))
        return cls(values, names, shape, cells)._with_texts(is_text, spelled)

    @property
    def labels(self) -> list[Any]:
        """What each column is called: its name, or else its index."""
        return labels_of(range(self.values.shape[1]) if self.names is None else self.names)

    @property
    def array(self) -> Array:
        return self.values.reshape(-1, *self.shape)

    def __str__(self) -> str:
        return "; ".join(["{:,} × {:,} cells".format(*self.values.shape), *self.notes])

    def _with_texts(self, is_text: Array, spelled: Any) -> Self:
        """A column is of text if most of it is. Stray text among numbers is a gap.

        ``spelled`` is a series of all the cells, row after row, with the rows' names if any.
        """
        texts = 2 * is_text.sum(axis=0) > np.isfinite(self.values).sum(axis=0)
        self.values[strays := is_text & ~texts] = np.nan
        kinds, width = {}, len(spelled) // len(is_text)
        for at in np.flatnonzero(texts).tolist():
            cells = spelled.iloc[width - len(texts) + at :: width][is_text[:, at]]
            kinds[at] = "text"
            for kind, seconds_of in ("date", dates.date_seconds), ("time", dates.clock_seconds):
                if (seconds := seconds_of(cells.reset_index(drop=True))) is not None:
                    self.values[:, at], kinds[at] = np.nan, kind
                    self.values[is_text[:, at], at] = seconds
        counts = {
            "columns of text": (plain := list(kinds.values()).count("text")),
            "columns of dates or times": len(kinds) - plain,
            "cells of text among numbers, taken as gaps": strays.sum(),
        }
        notes = [f"{what}: {count:,}" for what, count in counts.items() if count]
        return replace(self, texts=kinds, notes=self.notes + notes)


def labels_of(names: Iterable[Any]) -> list[Any]:
    """Names that JSON can hold. One that is empty or comes again gets its index."""
    labels: dict[Any, None] = {}
    for at, name in enumerate(names):
        label = int(name) if isinstance(name, int | np.integer) else str(name)
        labels[f"{label}#{at}" if label in labels or label == "" else label] = None
    return list(labels)


def names_of(table: Any) -> list[Any] | None:
    """Of the columns of a data frame or a structured array."""
    names = getattr(table, "columns", getattr(getattr(table, "dtype", None), "names", None))
    return None if names is None else list(names)


def as_array(table: Any) -> Array:
    if isinstance(table, dict):
        raise InputError("a dict is no table; make it a pandas DataFrame or Series")
    array = items.as_array(table)
    if array.dtype.kind == "U" and not isinstance(table, np.ndarray):
        return np.array(table, object)  # numbers among text stay numbers
    return np.array(array.tolist(), object) if array.dtype.names else array


def read_sheet(path: Path, expected: Sequence[object] = ()) -> Sheet:
    """Read ``.npy``, idx or a table. A row of the ``expected`` names is a header."""
    with naming(path):
        if arrays.is_numpy(path):
            return Sheet.of(arrays.read_only_array(path))
        if arrays.is_idx(data := text.read_bytes(path, limits.TABLE_BYTES)):
            return Sheet.of(arrays.parse_idx(data))
        wanted = set(map(str, expected))
        has_wanted = (lambda row: wanted <= set(map(tables.as_typed, row))) if wanted else None
        return _from_table(tables.parse_table(data, path.suffix, has_wanted))


def _from_table(table: tables.Table) -> Sheet:
    first = int(bool(table.header) and table.header[0].lower() in ("", "unnamed: 0"))
    values, is_text = (part[:, first:] for part in table.numbers())
    if len(values) == 1 and is_text.all() and not table.header:
        raise InputError("there are no rows of data; give a table")

    def cells() -> Iterator[Sequence[object]]:
        for _, row in table.rows():
            full = enumerate(row[first:] + [""] * (table.width - len(row)))
            yield [_cell(cell, table.has_decimal_commas, at in sheet.texts) for at, cell in full]

    notes = table.notes + ["took the first column as the rows' names"] * first
    sheet = Sheet(values, table.header[first:] or None, values.shape[1:], cells, notes=notes)
    sheet = sheet._with_texts(is_text, table.cells)
    return sheet


def _cell(cell: str, comma: bool, is_text: bool) -> object:
    """A cell for writing out. A number keeps its digits, and is no string: "-1" is no formula."""
    if cell != "-" and (is_text or (number := numerals.number_in(cell, comma)) is None):
        return cell
    if numerals.UNITS.search(cell) or not any(map(str.isdigit, cell)):
        return UserString(cell)
    plain = cell.replace(",", ".") if comma else cell
    is_exact = re.fullmatch(numerals.PLAIN, plain) and float(plain) == number
    return UserString(plain) if is_exact else number
