"""Example outputs, from which a prior is built."""

import re
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np

from unpaired.core.alphabet import as_sequences
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, naming
from unpaired.core.items import checked_bounds
from unpaired.io import arrays, tables, text
from unpaired.io.books import without_boilerplate

Split = Literal["characters", "tokens"]

_SEPARATORS = re.compile(r'[\s,;"]+')
_INTEGER = re.compile(r"-?(\d\d?|[1-9]\d{0,8})(\.0*)?|-?\d\.\d+e\+\d\d")  # or as numpy.savetxt has
# Class names are few and recur. Prose has more words than this, or repeats them less.
_MOST_NAMES, _TOKEN_REPEATS = 256, 5
_MOST_HEADING_ROWS = 8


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
        elif arrays.is_idx(data := text.read_bytes(path)):
            sequences = _from_arrays({"": arrays.parse_idx(data)})
        elif path.suffix.lower() in tables.SUFFIXES and split != "characters":
            sequences = _from_tokens([row.cells for row in tables.read_rows(text.decode(data))])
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


def _from_tokens(rows: list[list[str]]) -> list[Array]:
    """Rows of tokens as sequences, without any title, header or column of row numbers."""
    for _ in range(_MOST_HEADING_ROWS):
        if len(rows) < 2 or _all_integers(rows[:1]):
            break
        unique = set(rows[0]).isdisjoint(chain(*rows[1:])) and len(rows) > _TOKEN_REPEATS
        if not (unique or _all_integers(rows[1:])):
            break
        names, rows = [name.lower() for name in rows[0]], rows[1:]
        if "label" in names:
            rows = [row[names.index("label") :][:1] or [""] for row in rows]
            break
    numberings = ([str(first + i) for i in range(len(rows))] for first in (0, 1))
    if len(rows) > _TOKEN_REPEATS and [row[0] for row in rows if len(row) > 1] in numberings:
        rows = [row[1:] for row in rows]
    if all(len(row) == 1 for row in rows):
        rows = [list(chain(*rows))]
    rows = [list(filter(None, row)) for row in rows]
    kind = float if _all_integers(rows) else str
    return as_sequences([np.array(row, kind) for row in rows])


def _all_integers(rows: list[list[str]]) -> bool:
    return all(map(_INTEGER.fullmatch, set(chain(*rows))))
