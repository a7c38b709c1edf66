"""Tables whose columns matter: with names or without, with gaps, and with text."""

import math
import re
import zlib
from collections import Counter, UserString
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, Self

import numpy as np

from unpaired.core import limits
from unpaired.core.arrays import Array, Floats
from unpaired.core.errors import InputError, naming
from unpaired.io import arrays, tables, text

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "?", "-", ".", "—"}
_TRUTHS = {"true": 1.0, "false": 0.0}
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.I)


@dataclass(frozen=True)
class Sheet:
    values: Array
    """(rows, columns) of numbers, with NaN in the gaps and a code in place of each text."""
    names: list[Any] | None
    shape: tuple[int, ...]
    """Of a row, which may be an image."""
    cells: Callable[[], Iterator[Sequence[object]]]
    """The rows as they were given."""
    texts: frozenset[int] = frozenset()
    """The columns that hold text."""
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
        spelled = ([str(cell).strip() for cell in row] for row in rows)
        values, texts, notes = _parse(spelled, rows.shape[1], comma=False)
        return cls(values, names, shape, cells, texts, notes)

    @property
    def labels(self) -> list[Any]:
        """What each column is called: its name, or else its index."""
        return labels_of(range(self.values.shape[1]) if self.names is None else self.names)

    @property
    def array(self) -> Array:
        return self.values.reshape(-1, *self.shape)

    def __str__(self) -> str:
        return "; ".join(["{:,} × {:,} cells".format(*self.values.shape), *self.notes])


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
    if hasattr(table, "detach"):  # a tensor
        table = table.detach().cpu()
    try:
        array = np.asarray(table.toarray() if hasattr(table, "toarray") else table)
    except ValueError:
        raise InputError("the rows differ in length; fill the gaps with NaN") from None
    if array.dtype.kind == "U" and not isinstance(table, np.ndarray):
        return np.array(table, object)  # numbers among text stay numbers
    if array.dtype.names:
        return np.array(array.tolist(), object)
    return np.where(table.mask, np.nan, array) if np.ma.is_masked(table) else array


def read_sheet(path: Path, expected: Sequence[object] = ()) -> Sheet:
    """Read ``.npy``, idx or delimited text. A row of the ``expected`` names is a header."""
    with naming(path):
        if arrays.is_numpy(path):
            return Sheet.of(arrays.read_only_array(path))
        if arrays.is_idx(data := text.read_bytes(path, limits.TABLE_BYTES)):
            return Sheet.of(arrays.parse_idx(data))
        return _from_text(text.decode(data), set(map(str, expected)))


def _from_text(content: str, expected: set[str]) -> Sheet:
    delimiter = tables.delimiter_of(content)
    sample = list(islice(tables.split_rows(content, delimiter), tables.SAMPLE_ROWS))
    width = max((len(row.cells) for row in sample[len(sample) // 2 :]), default=0)
    titles = _count_titles([row.cells for row in sample], width, expected)
    body = [row.cells for row in sample[titles:]]
    headed = bool(body) and _is_header(body, expected)
    if not (body := body[headed:]):
        raise InputError("there are no rows of data; give a table")
    notes = [f"took line {row.line} as a title" for row in sample[:titles]]
    names = None
    if headed:
        notes.append(f"took line {sample[titles].line} as the header")
        names = list(map(tables.as_typed, sample[titles].cells))
        if all(len(cells) == len(names) + 1 for cells in body):
            names = ["", *names]  # R leaves the column of row names out of its header
    # A row that ends in gaps is short, but its line still has the delimiters.
    width = len(names) if names else max(*map(len, body), _width_of(content, delimiter, sample[-1]))
    if labelled := bool(names and names[0].lower() in ("", "unnamed: 0")):
        notes.append("took the first column as the rows' names")
    comma = tables.has_decimal_commas(content, delimiter, sample[titles + headed].line)

    def rows() -> Iterator[list[str]]:
        for line, cells in islice(tables.split_rows(content, delimiter), titles + headed, None):
            if len(cells) > width:
                raise InputError(
                    f"line {line} has {len(cells)} cells where {width} are expected; "
                    "quote any cell that holds the delimiter, or remove that row"
                )
            yield cells[labelled:] + [""] * (width - len(cells))

    values, texts, remarks = _parse(rows(), width - labelled, comma)

    def cells() -> Iterator[Sequence[object]]:
        for row in rows():
            yield [_cell(cell, comma, at in texts) for at, cell in enumerate(row)]

    return Sheet(
        values, names and names[labelled:], values.shape[1:], cells, texts, notes + remarks
    )


def _width_of(content: str, delimiter: str, row: tables.Row) -> int:
    """The cells on a row's line, empty ones too, short of a delimiter that ends every line."""
    lines = [line for line in content.split("\n", row.line)[: row.line] if line.strip()]
    if delimiter == " " or '"' in lines[-1]:
        return 0
    closed = len(lines) > 1 and all(line.rstrip(" ").endswith(delimiter) for line in lines[1:])
    return lines[-1].count(delimiter) + 1 - closed


def _is_word(cell: str) -> bool:
    if cell.lower() in _MISSING or cell.lower() in _TRUTHS:
        return False
    return tables.number_in(cell, False) is None and tables.number_in(cell, True) is None


def _count_titles(rows: list[list[str]], width: int, expected: set[str]) -> int:
    """A title is a short row above the header. With no header it must differ from the data too."""
    short = list(takewhile(lambda cells: sum(map(bool, cells)) < width, rows[:-1]))
    for count in reversed(range(len(short) + 1)):  # a title may look like a header too
        is_wide = len(rows) > count and sum(map(bool, rows[count])) >= width - 1
        if is_wide and _is_header(rows[count:], expected):
            return count
    firsts = Counter(cells[0] for cells in rows)

    def is_title(cells: list[str]) -> bool:
        filled = list(filter(None, cells))
        is_sparse = len(filled) <= max(width // 2, 1)
        return is_sparse and all(map(_is_word, filled)) and firsts[filled[0]] <= 1

    return len(list(takewhile(is_title, short)))


def _is_header(rows: list[list[str]], expected: set[str]) -> bool:
    first, rest = rows[0], rows[1:]
    named = [tables.as_typed(cell) for cell in first if cell]
    if expected and expected <= set(named):
        return True
    for start in (0, 1):  # columns that are numbered, in any order
        numbers = set(map(str, range(start, start + len(named))))
        if set(named) == numbers and rest:
            alike = sum(set(row) <= numbers for row in rest)
            return 2 * alike <= len(rest) if len(named) > 2 else not alike
    years = [int(cell) for cell in named if re.fullmatch(r"(1[89]|20)\d\d", cell)]
    if len(years) > 2 and set(np.diff(years)) == {1}:
        return True
    if not rest:
        return all(map(_is_word, named))
    # A word above numbers is a name. So are words that never come again in their columns.
    above_numbers, recurring = False, False
    for at, cell in enumerate(first):
        below = [row[at] for row in rest if at < len(row) and row[at].lower() not in _MISSING]
        above_numbers |= _is_word(cell) and 2 * sum(map(_is_word, below)) < len(below)
        recurring |= cell in below
    words = sum(map(_is_word, named))
    return 2 * words >= len(named) if above_numbers else words == len(named) and not recurring


def _parse(
    rows: Iterator[list[str]], width: int, comma: bool
) -> tuple[Floats, frozenset[int], list[str]]:
    """The values, the columns of text, and notes. Stray text among numbers is a gap."""
    parsed, wordy = [], {}
    for cells in rows:
        try:
            plain = (
                [cell.replace(",", ".") if "." not in cell else "x" for cell in cells]
                if comma
                else cells
            )
            parsed.append(np.array(plain, np.float64))
        except ValueError:
            values, words = zip(*(_value(cell, comma) for cell in cells), strict=True)
            wordy[len(parsed)] = words
            parsed.append(np.array(values))
    table = np.array(parsed).reshape(-1, width)
    is_word = np.zeros(table.shape, bool)
    is_word[list(wordy)] = np.reshape(list(wordy.values()), (-1, width))
    texts = 2 * is_word.sum(axis=0) > np.isfinite(table).sum(axis=0)
    table[strays := is_word & ~texts] = np.nan
    notes = [f"columns of text: {texts.sum():,}"] * bool(texts.any())
    notes += [f"cells of text among numbers, taken as gaps: {strays.sum():,}"] * bool(strays.any())
    return table, frozenset(np.flatnonzero(texts).tolist()), notes


def _value(cell: str, comma: bool) -> tuple[float, bool]:
    """A cell's number, and whether that is the code of a text.

    The code is the text's length plus a hash below 1. So a category is the same number in every
    table, and names or dates that never recur are at least of the same size.
    """
    if (lower := cell.lower()) in _MISSING or lower in _TRUTHS:
        return _TRUTHS.get(lower, math.nan), False
    if (number := tables.number_in(cell, comma)) is not None:
        return number, False
    return len(lower) + zlib.crc32(lower.encode(errors="replace")) / 2**32, True


def _cell(cell: str, comma: bool, is_text: bool) -> object:
    """A cell for writing out. A number keeps its digits, and is no string: "-1" is no formula."""
    if cell == "-":
        return UserString(cell)
    if is_text or (number := tables.number_in(cell, comma)) is None:
        return cell
    plain = cell.replace(",", ".") if comma else cell
    exact = _PLAIN_NUMBER.fullmatch(plain) and float(plain) == number
    return UserString(plain) if exact else number
