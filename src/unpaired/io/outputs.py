"""Example outputs, from which a prior is built."""

import re
from itertools import chain, groupby
from pathlib import Path
from typing import Literal

import numpy as np

from unpaired.core.alphabet import as_sequences
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, naming
from unpaired.core.items import checked_bounds
from unpaired.io import arrays, headers, tables, text
from unpaired.io.books import without_boilerplate

Split = Literal["characters", "tokens"]

_SEPARATORS = re.compile(r'[\s,;"]+')
_INTEGER = re.compile(r"-?(\d\d?|[1-9]\d{0,8})(\.0*)?|-?\d\.\d+e\+\d\d")  # or as numpy.savetxt has
# Class names are few and recur. Prose has more words than this, or repeats them less.
_MOST_NAMES, _TOKEN_REPEATS = 256, 5
_LABEL = re.compile(r"(label|class|activity|(sleep.?)?stage|state|tag|target|annotation)s?", re.I)


def read_prose(path: Path) -> str:
    with naming(path):
        return without_boilerplate(text.read_text(path))


def read_outputs(path: Path, split: Split | None = None) -> list[Array]:
    """The sequences of labels in an array file, a table or a text.

    Each line is a sequence, unless each holds one token. Unless ``split`` says, a text is made of
    tokens if all are integers or a few of them recur, and of characters otherwise.
    """
    with naming(path):
        if arrays.is_numpy(path):
            sequences = _from_arrays(arrays.read_numpy(path))
        elif tables.is_table(path) and split != "characters":
            sequences = _from_table(tables.read_table(path, _names_labels))
        elif arrays.is_idx(data := text.read_bytes(path)):
            sequences = _from_arrays({"": arrays.parse_idx(data)})
        else:
            sequences = _from_text(without_boilerplate(text.decode(data)), split)
        if not sequences:
            raise InputError("it holds no outputs; give text or a 1-D array of labels")
        return sequences


def _from_arrays(named: dict[str, Array]) -> list[Array]:
    lengths = named.pop("lengths", None)
    columns = [a[:, 0] if a.ndim == 2 and a.shape[1] == 1 else a for a in named.values()]
    for column in columns:
        if column.ndim != 1:
            raise InputError(
                f"an array has shape {column.shape}; give 1-D arrays of labels, or for a prior "
                "of images use `prior build --kind lstm`"
            )
    if lengths is not None and columns:
        joined = np.concatenate(columns)
        columns = np.split(joined, checked_bounds(lengths, len(joined))[1:-1])
    return as_sequences(columns)


def _from_text(content: str, split: Split | None) -> list[Array]:
    content = content.replace("\N{NO-BREAK SPACE}", " ")
    lines = [stripped for line in content.split("\n") if (stripped := line.strip())]
    words = [row for line in lines if (row := list(filter(None, _SEPARATORS.split(line))))]
    if split != "characters":
        if split or _all_integers(words[1:] or words):
            return _from_tokens(words)
        for rows in [[line] for line in lines], words:
            tokens = list(chain(*rows))
            if len(set(tokens)) <= min(_MOST_NAMES, len(tokens) / _TOKEN_REPEATS):
                return _from_tokens(rows)
    return as_sequences([np.array(list(line)) for line in lines])


def _names_labels(cells: list[str]) -> bool:
    return any(map(_LABEL.fullmatch, cells))


def _from_table(table: tables.Table) -> list[Array]:
    """The column of labels, cut where the sequence or subject changes. Or else every cell."""
    if all(map(str.isdecimal, table.header)):  # among labels, a row that counts is a sequence too
        return _from_rows([table.header] * bool(table.header) + [row for _, row in table.rows()])
    cuts = table.find(headers.SEQUENCE) + table.find(headers.SUBJECT)
    idle = cuts + table.find(headers.ID) + table.find(headers.TIME)
    others = [at for at in range(len(table.header)) if at not in idle]
    found = table.find(re.compile("label", re.I)) or table.find(_LABEL)
    if not found and len(others) == 1:
        found = others
    if len(found) != 1:
        if found or idle:
            raise InputError(
                f"it is unclear which column ({', '.join(table.header)}) holds the labels; "
                "head that one `label`"
            )
        return _from_rows([row for _, row in table.rows()])
    table.check_width()
    rows = zip(*map(table.column, found + cuts), strict=True)
    runs = groupby(rows, key=lambda row: row[1:])
    return _as_labels([[tables.as_typed(row[0]) for row in run] for _, run in runs])


def _from_tokens(rows: list[list[str]]) -> list[Array]:
    """The tokens of a text, without any title or header."""
    heading = headers.heading_of(rows[: headers.SAMPLE_ROWS], _names_labels)
    if heading.header and not all(map(str.isdecimal, heading.header)):
        return _from_table(tables.table_of(tables.write_rows(rows, "\t"), _names_labels))
    return _from_rows(rows[heading.start :] if not heading.header else rows)


def _from_rows(rows: list[list[str]]) -> list[Array]:
    """A sequence in each row, or one in a single column, without any row numbers."""
    numberings = ([str(first + i) for i in range(len(rows))] for first in (0, 1))
    if len(rows) > _TOKEN_REPEATS and [row[0] for row in rows if len(row) > 1] in numberings:
        rows = [row[1:] for row in rows]
    if all(len(row) == 1 for row in rows):
        rows = [list(chain(*rows))]
    return _as_labels([list(map(tables.as_typed, row)) for row in rows])


def _as_labels(rows: list[list[str]]) -> list[Array]:
    rows = [list(filter(None, row)) for row in rows]
    kind = float if _all_integers(rows) else str
    return as_sequences([np.array(row, kind) for row in rows])


def _all_integers(rows: list[list[str]]) -> bool:
    return all(map(_INTEGER.fullmatch, set(chain(*rows))))
