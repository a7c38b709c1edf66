"""Delimited text, as programs, spreadsheets and people write it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError

SUFFIXES = (".csv", ".tsv")

_DELIMITERS = "\t;,| "  # in order of preference: a comma may be a decimal mark, a space padding
SAMPLE_ROWS = 200
_NUMBER = re.compile(r"[-+−]?([\d.,'’\s]*\d[.,]?(e[-+]?\d+)?|nan|inf(inity)?)", re.I)
_NO_FEATURES = {"", "id", "index", "unnamed: 0", "sequence", "label", "target", "class"}
_PLAIN = str.maketrans("−－．，", "--.,")
_FORMULA = tuple("=+-@\t\r")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    values: Floats
    header: list[str]
    """The name of each column of ``values``; empty if there is none."""
    lengths: list[int]
    """The runs of equal values in the ``sequence`` column, or one run of all rows."""
    notes: list[str]
    """What was left out, in words."""


def read_rows(text: str) -> Iterator[Row]:
    """The rows that hold anything, with trimmed cells and no empty ones at the end."""
    return split_rows(text, delimiter_of(text))


def read_numbers(text: str) -> Table:
    """A table of numbers, after any title and header."""
    delimiter = delimiter_of(text)
    header, rows, notes = _skip_heading(text, delimiter)
    first = next(rows)
    names = [name.lower() for name in header or ["?"] * len(first.cells)]
    columns = [i for i, name in enumerate(names) if name not in _NO_FEATURES]
    if not columns:
        raise InputError(f"no column holds a feature ({', '.join(header)}); give the items' values")
    dropped = [name for name in header if name.lower() in _NO_FEATURES - {"sequence"}]
    notes += [f"ignored the column {name!r}" for name in dropped]
    comma = has_decimal_commas(text, delimiter, first.line)
    values, sequences, grouped = [], [], "sequence" in names
    for row in chain([first], rows):
        if not columns[-1] < len(row.cells) <= len(names):
            raise InputError(
                f"line {row.line} has {len(row.cells)} values where {len(names)} are expected; "
                "fill in or remove that row"
            )
        values.append(_numbers(row, columns, comma))
        sequences.append(
            dict(zip(names, row.cells, strict=False)).get("sequence") if grouped else None
        )
    lengths = [len(list(run)) for _, run in groupby(sequences)]
    return Table(np.stack(values), [header[at] for at in columns if header], lengths, notes)


def write_rows(rows: Iterable[Iterable[object]], delimiter: str) -> str:
    """Delimited text in which no string can run as a spreadsheet's formula."""
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA) else cell
            for cell in row
        ]
        for row in rows
    )
    return out.getvalue()


def write_table(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Write TSV or CSV, as the path's extension says."""
    write_atomically(
        path, write_rows(rows, "\t" if path.suffix.lower() == ".tsv" else ",").encode()
    )


def as_typed(cell: str) -> str:
    """A cell without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA) else cell


def split_rows(text: str, delimiter: str) -> Iterator[Row]:
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(
        map(str.strip, lines) if delimiter == " " else lines,
        delimiter=delimiter,
        skipinitialspace=True,
    )
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not CSV ({error}); check its quotes") from None


def delimiter_of(text: str) -> str:
    """The first delimiter that splits most rows."""
    lines = [match[0].strip(" ") for match in islice(re.finditer(r".*\S.*", text), SAMPLE_ROWS)]
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    splitting = (d for d in _DELIMITERS if 2 * sum(d in line for line in unquoted) > len(lines))
    return next(splitting, ",")


def _skip_heading(text: str, delimiter: str) -> tuple[list[str], Iterator[Row], list[str]]:
    """The header if there is one, the rows after it, and notes on what was skipped."""
    rows = split_rows(text, delimiter)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise InputError("there are no rows; give one row of numbers for each item")
    width = Counter(len(row.cells) for row in reversed(sample)).most_common(1)[0][0]
    fractions = any(re.search(r"[.,]", cell) for row in sample[1:] for cell in row.cells)
    header: list[str] = []
    notes: list[str] = []
    for at, (line, cells) in enumerate(sample):
        named = [cell for cell in cells if cell.lower() not in _NO_FEATURES]
        words = sum(not _NUMBER.fullmatch(cell) for cell in named)
        # pandas heads unnamed columns 0, 1, 2 and so on.
        counting = named == [str(i) for i in range(len(named))] and (
            fractions or len(named) > 2 or len(named) < len(cells)
        )
        if header or not (counting or words):
            return header, chain(sample[at:], rows), notes
        # A header is wider than its rows where its last columns are empty.
        fits = len(cells) == width or len(cells) > width > 1
        if fits and (counting or 2 * words > len(named)):
            header = cells
        elif len(cells) == width - 1 and words == len(cells) > 1:
            header = ["", *cells]  # R leaves the column of row names out of its header
        elif len(cells) == width or not words:
            return header, chain(sample[at:], rows), notes
        notes.append(f"took line {line} as {'the header' if header else 'a title'}")
    raise InputError("there are no rows of numbers; give one for each item")


def has_decimal_commas(text: str, delimiter: str, first_line: int) -> bool:
    """Whether a comma in a number is its decimal mark, or else groups thousands."""
    if "," not in text or (delimiter == "," and '"' not in text):
        return False
    doubtful, points = None, False
    for line, cells in split_rows(text, delimiter):
        for cell in filter(_NUMBER.fullmatch, cells if line >= first_line else []):
            if "," in cell and not re.fullmatch(r"[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", cell):
                return True
            doubtful = doubtful or ("," in cell and f"{cell!r} on line {line}")
            points |= "." in cell or cell.count(",") > 1
    if doubtful and not points and delimiter != ";":
        raise InputError(
            f"the comma in {doubtful} may be a decimal mark or group thousands; "
            "save the file with decimal points and no grouping"
        )
    return bool(doubtful) and not points


def _numbers(row: Row, columns: list[int], comma: bool) -> Floats:
    cells = [row.cells[column] for column in columns]
    if not comma:
        try:
            return np.array(cells, np.float64)
        except ValueError:
            pass
    values = [number_in(cell, comma) for cell in cells]
    if None in values:
        at = values.index(None)
        raise InputError(
            f"line {row.line}, column {columns[at] + 1} holds {cells[at][:40]!r}, not a number; "
            "correct it, or remove the column if it is not a feature"
        )
    return np.array(values)


def number_in(cell: str, comma: bool) -> float | None:
    """The cell as a number, if it is one. ``comma`` says whether that is the decimal mark."""
    plain, grouping = cell.translate(_PLAIN), r"[.'’\s]" if comma else r"[,'’\s]"
    if re.match(rf"[-+]?[1-9]\d{{0,2}}{grouping}\d{{3}}\b", plain):
        plain = re.sub(grouping, "", plain)
    try:
        return float(plain.replace(",", ".") if comma and "." not in plain else plain)
    except ValueError:
        return None
