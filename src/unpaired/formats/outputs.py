"""Example outputs, from which a prior is built."""

import re
from pathlib import Path
from typing import Literal

import numpy as np

from unpaired.alphabet import as_sequences
from unpaired.arrays import Array
from unpaired.errors import InputError, naming
from unpaired.formats import arrays, text
from unpaired.formats.books import without_boilerplate

Split = Literal["characters", "tokens"]

_SEPARATORS = re.compile(r'[\s,;"]+')
_INTEGER = re.compile(r"-?(0|[1-9]\d{0,8})(\.0*)?|-?\d\.\d+e\+\d\d")  # the last as numpy.savetxt
_TOKEN_REPEATS = 20  # words of prose recur less often than this on average; class names more


def read_prose(path: Path) -> str:
    with naming(path):
        return without_boilerplate(text.read_text(path))


def read_outputs(path: Path, split: Split | None = None) -> list[Array]:
    """The sequences of labels in an array file or a text.

    In a text each line is a sequence, unless each holds one token. Unless ``split`` says, the
    symbols are tokens if all are integers or a few of them recur, and characters otherwise.
    """
    with naming(path):
        if arrays.is_numpy(path):
            sequences = as_sequences(_label_arrays(arrays.read_numpy(path)))
        elif arrays.is_idx(data := text.read_bytes(path)):
            sequences = as_sequences(_label_arrays({"": arrays.parse_idx(data)}))
        else:
            sequences = _parse(without_boilerplate(text.decode(data)), split)
        if not sequences:
            raise InputError("it holds no outputs; give text or a 1-D array of labels")
        return sequences


def _label_arrays(named: dict[str, Array]) -> list[Array]:
    columns = [a[:, 0] if a.ndim == 2 and a.shape[1] == 1 else a for a in named.values()]
    for column in columns:
        if column.ndim != 1:
            raise InputError(f"an array has shape {column.shape}; outputs are 1-D arrays of labels")
    return columns


def _parse(content: str, split: Split | None) -> list[Array]:
    lines = [stripped for line in content.split("\n") if (stripped := line.strip())]
    rows = [row for line in lines if (row := list(filter(None, _SEPARATORS.split(line))))]
    if len(rows) > 1 and not _all_integers(rows[:1]) and _all_integers(rows[1:]):
        del rows[0]  # a header
    integers = _all_integers(rows)
    tokens = [token for row in rows for token in row]
    recurring = len(tokens) >= _TOKEN_REPEATS * len(set(tokens)) and _only_names(rows)
    if split == "characters" or not (split or integers or recurring):
        return as_sequences([np.array(list(line)) for line in lines])
    if all(len(row) == 1 for row in rows):
        rows = [tokens]
    return as_sequences([np.array(row, float if integers else str) for row in rows])


def _all_integers(rows: list[list[str]]) -> bool:
    return all(map(_INTEGER.fullmatch, {token for row in rows for token in row}))


def _only_names(rows: list[list[str]], most: int = 256) -> bool:
    """Whether the tokens are few enough to be class names. A long book repeats its words too."""
    return len({token for row in rows for token in row}) <= most
