"""Tables, as programs, spreadsheets and people write them. Cells are text until asked for."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from unpaired.core import limits
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError
from unpaired.core.report import listed
from unpaired.io import numerals, text
from unpaired.io.headers import SAMPLE_ROWS, Expected, heading_of

SUFFIXES = (".csv", ".tsv")
READ_SUFFIXES = (*SUFFIXES, ".xlsx", ".parquet", ".md")

_DELIMITERS = "\t;,| "  # in order of preference: a comma may be a decimal mark, a space padding
_MARKDOWN_RULE = re.compile(r"^(?=.*\|)(?=.*--)[-|: ]+$", re.M)
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.I)
_CHUNK_CELLS = 1 << 20  # so many at a time are Python objects
_FORMULA = tuple("=+-@\t\r")


class EmptyTable(InputError):
    """A table with no rows of data."""


@dataclass(frozen=True)
class Table:
    cells: Any
    """A pandas series of trimmed text, row after row."""
    width: int
    lines: Ints
    """Each row's line in the file."""
    header: list[str]
    """Empty if there is none."""
    notes: list[str]
    delimiter: str = ""

    def rows(self, most: int | None = None) -> Iterator[tuple[int, list[str]]]:
        """Each row's line, and its cells without the empty ones at the end."""
        starts = range(0, len(self.cells), _CHUNK_CELLS)
        cells = chain.from_iterable(
            self.cells.iloc[at : at + _CHUNK_CELLS].tolist() for at in starts
        )
        for line in self.lines[:most].tolist():
            row = list(islice(cells, self.width))
            while not row[-1]:
                row.pop()
            yield line, row

    def column(self, at: int) -> list[str]:
        return list(self.cells.iloc[at :: self.width].tolist())

    def find(self, names: re.Pattern[str]) -> list[int]:
        return [at for at, name in enumerate(self.header) if names.fullmatch(name)]

    def position(self, name: str) -> int:
        """Of the column that a user names. With no header, columns are counted from 1."""
        names = self.header or [str(at + 1) for at in range(self.width)]
        for fold in str, str.casefold:
            if fold(name) in (folded := list(map(fold, names))):
                return folded.index(fold(name))
        raise InputError(f"there is no column {name!r}; choose from {listed(names, 40)}")

    def name(self, at: int) -> str:
        """What to call a column in a message."""
        return repr(self.header[at]) if self.header and self.header[at] else str(at + 1)

    @cached_property
    def has_decimal_commas(self) -> bool:
        return numerals.has_decimal_commas(self.cells, likely=self.delimiter == ";")

    def numbers(self) -> tuple[Floats, Array]:
        """(rows, columns) of numbers with NaN in the gaps, and which are codes in place of text."""
        self.check_width()
        if self.delimiter == "," and self.width == 2 and not self.header:
            rows = [",".join(row) for _, row in self.rows(SAMPLE_ROWS)]
            is_odd = self.lines[0] > 1 or any(re.search(r"^-0,|,0\d", row) for row in rows)
            if is_odd and all(re.fullmatch(r"-?\d+(,\d+)?", row) for row in rows):
                raise InputError(
                    f"{rows[0]!r} on line {self.lines[0]} may be two numbers, or one with a "
                    "decimal comma; save it with decimal points, or give both columns a header"
                )
        values, is_text = numerals.parse(self.cells, self.has_decimal_commas)
        return values.reshape(-1, self.width), is_text.reshape(-1, self.width)

    def check_width(self) -> None:
        if 0 < len(self.header) < self.width:
            line, row = next(found for found in self.rows() if len(found[1]) > len(self.header))
            raise InputError(
                f"line {line} has {len(row)} cells where {len(self.header)} are expected; "
                "quote any cell that holds the delimiter, or remove that row"
            )


def is_table(path: Path) -> bool:
    return Path(path.name.lower().removesuffix(".gz")).suffix in READ_SUFFIXES


def read_table(path: Path, expected: Expected | None = None, prose: bool = True) -> Table:
    """A table of labels or pairs. A row that is ``expected`` is its header."""
    return parse_table(text.read_bytes(path), path.suffix, expected, prose)


def parse_table(
    data: bytes, suffix: str, expected: Expected | None = None, prose: bool = True
) -> Table:
    """The first sheet of an ``.xlsx``, a ``.parquet``, or else delimited text."""
    if (suffix := suffix.lower()) not in (".xlsx", ".parquet"):
        table = table_of(text.decode(data, prose), expected)
        if not (encoding := text.encoding_of(data, prose) or "").lower().startswith("utf"):
            table.notes.append(f"took it as {encoding}, which --encoding overrules")
        return table
    try:
        frame, notes = (_read_excel if suffix == ".xlsx" else _read_parquet)(io.BytesIO(data))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the libraries raise whatever a damaged file leads them to
        raise InputError(f"it cannot be read as {suffix} ({error}); save it again") from None
    table = _stacked([frame], frame.shape[1], notes)
    return _headed(table, expected) if suffix == ".xlsx" else replace(table, header=[*frame])


def table_of(content: str, expected: Expected | None = None) -> Table:
    """From delimited text or Markdown."""
    import pandas as pd

    # numpy.savetxt comments its header out. In a key, "# e" is a pair.
    if comments := re.match(r"(#.*\n)+", content):
        content = re.sub(r"(?m)^# +(?=\S.)", "", comments[0]) + content[comments.end() :]
    content = re.sub(r"(?m)^```\w*$", "", content) if "```" in content else content
    if "|" in content and (rule := _MARKDOWN_RULE.search(content)):
        content, delimiter = re.sub(r"(?m)^ *\||\| *$", "", content.replace(rule[0], "", 1)), "|"
    else:
        delimiter = _delimiter_of(content, expected)
    lines = (match[0] for match in re.finditer(r".*\n|.+", content))
    width = max(
        (len(n.split()) if delimiter == " " else n.count(delimiter) + 1 for n in lines), default=0
    )
    _check_cells(content.count("\n"), width)
    try:
        chunks = pd.read_csv(
            io.BytesIO(content.encode()),
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(max(width, 1)),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            quoting=csv.QUOTE_NONE if _has_stray_quote(content, delimiter) else csv.QUOTE_MINIMAL,
            chunksize=max(_CHUNK_CELLS // (width + 1), SAMPLE_ROWS),
        )
        table = _stacked(chunks, max(width, 1), [])
    except pd.errors.ParserError as error:
        raise InputError(f"it is not CSV ({str(error).strip()}); check its quotes") from None
    return _headed(replace(table, delimiter=delimiter), expected)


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


def _delimiter_of(content: str, expected: Expected | None) -> str:
    """The first delimiter that splits most lines. Labels such as "stage 2" are not split."""
    lines = [match[0].strip(" ") for match in islice(re.finditer(".*\\S.*", content), SAMPLE_ROWS)]
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines]
    found = next((d for d in _DELIMITERS if 2 * sum(d in n for n in bare) > len(bare)), ",")
    if found != " " or not expected:
        return found
    names = lines[0].split()
    if expected(lines[:1]) or (expected(names) and all(map(numerals.is_word, names))):
        return "," if expected(lines[:1]) else " "
    recur = 2 * len(set(lines)) <= len(lines)
    return "," if recur and any(map(numerals.is_word, lines[-1].split())) else " "


def _has_stray_quote(content: str, delimiter: str) -> bool:
    """Whether a quote opens a cell and none closes it, so that it would swallow the next rows."""
    edge = re.escape(delimiter)
    quoted = rf'(?m)(?:^|{edge}) *"((?:[^"]|"")*+" *?(?={edge}|$))?'
    return '"' in content and not all(match[1] for match in re.finditer(quoted, content))


def _read_excel(file: io.BytesIO) -> tuple[Any, list[str]]:
    import pandas as pd

    unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
    limits.check_bytes(unpacked, limits.TABLE_BYTES)
    with pd.ExcelFile(file, engine="openpyxl") as excel:
        first, *others = excel.book.worksheets
        _check_cells(first.max_row or 0, first.max_column or 0)
        notes = [f"read only the first sheet, {first.title!r}"] * bool(others)
        return pd.read_excel(excel, header=None, dtype=str, na_filter=False), notes


def _read_parquet(file: io.BytesIO) -> tuple[Any, list[str]]:
    import pyarrow.parquet

    sizes = (parquet := pyarrow.parquet.ParquetFile(file)).metadata
    _check_cells(sizes.num_rows, sizes.num_columns)
    unpacked = sum(sizes.row_group(at).total_byte_size for at in range(sizes.num_row_groups))
    limits.check_bytes(unpacked, limits.TABLE_BYTES)
    (columns := parquet.read()).validate(full=True)
    frame = columns.to_pandas()
    frame = frame.reset_index() if any(frame.index.names) else frame
    return frame.rename(columns=str).astype(numerals.STRINGS), []


def _check_cells(rows: int, width: int) -> None:
    if rows * width > limits.CELLS:
        raise InputError(
            f"{rows:,} rows of up to {width:,} cells are past the limit of {limits.CELLS:,} "
            "cells; split it, or save it as .npy"
        )


def _stacked(frames: Iterable[Any], width: int, notes: list[str]) -> Table:
    """The rows that hold anything."""
    import pandas as pd

    parts = [pd.Series(frame.to_numpy().ravel(), dtype=numerals.STRINGS) for frame in frames]
    cells = pd.concat(parts).fillna("").str.replace("\N{NO-BREAK SPACE}", " ").str.strip()
    if not (filled := (cells != "").to_numpy(bool)).any():
        raise EmptyTable("there are no rows; check that it was written in full")
    kept = filled.reshape(-1, width).any(axis=1)
    return Table(cells[kept.repeat(width)], width, np.flatnonzero(kept) + 1, [], notes)


def _headed(table: Table, expected: Expected | None) -> Table:
    """Without its titles, header, units and totals, and without the empty columns at its end."""
    rows = [row for _, row in table.rows(SAMPLE_ROWS)]
    titles, header, start = heading_of(rows, expected)
    roles = ["a title"] * titles + ["the header", "units"][: start - titles]
    notes = [f"took line {line} as {role}" for line, role in zip(table.lines, roles, strict=False)]
    end, last = len(table.lines), table.cells.iloc[-table.width :].tolist()
    if (
        table.width > 2
        and _TOTAL.fullmatch(last[0])
        and all(row[0] != last[0] for row in rows[: end - 1])
    ):
        end, notes = end - 1, [*notes, f"took line {table.lines[-1]} as the totals"]
    if not (cells := table.cells.iloc[start * table.width : end * table.width]).size:
        raise EmptyTable("there are no rows below its header; check that it was written in full")
    if header and all(len(row) == len(header) + 1 for row in rows[start:]):
        header = ["", *header]  # R leaves the column of row names out of its header
    filled = (cells != "").to_numpy(bool).reshape(-1, table.width)
    width = max(len(header), int(np.flatnonzero(filled.any(axis=0))[-1]) + 1)
    if len(table.lines) > 1 and width < table.width:  # a lone row may end in gaps
        table = replace(table, width=width)
        cells = cells[np.tile(np.arange(filled.shape[1]) < width, len(filled))]
    header, lines = list(map(as_typed, header)), table.lines[start:end]
    return replace(table, cells=cells, lines=lines, header=header, notes=table.notes + notes)
