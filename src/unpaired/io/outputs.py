"""Example outputs, from which a prior is built."""

import re
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import Literal

import numpy as np
from natsort import natsorted

from unpaired.core.alphabet import as_sequences
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, naming
from unpaired.core.items import checked_bounds
from unpaired.io import arrays, headers, numerals, tables, text
from unpaired.io.books import without_boilerplate

Split = Literal["characters", "tokens"]

_SEPARATORS = re.compile(r'[\s,;"]+')
_INTEGER = re.compile(r"-?(\d\d?|[1-9]\d{0,8})(\.0*)?|-?\d\.\d+e\+\d\d")  # or as numpy.savetxt has
# Class names are few and recur. Prose has more words than this, or repeats them less.
_MOST_NAMES, _TOKEN_REPEATS = 256, 5
_LABEL = re.compile(
    r"(label|class|activity|(sleep.?)?stage|state|tag|target|annotation|species|syllable)s?", re.I
)
_ONSET = re.compile(r"onset(_s)?|begin time \(s\)", re.I)
_SELECTION = re.compile("Selection")  # Raven lists a selection once for each view of the sound
# Audacity has no header, and puts a label's frequencies on a line that starts with a backslash.
_AUDACITY = re.compile(r"\d+[.,]\d+\t\d+[.,]\d+\t")
_FREQUENCIES = re.compile(r"^\\\t.*", re.M)
_PAPERWORK = ("readme", "license", "licence", ".", "~$")


def read_prose(path: Path) -> str:
    with naming(path):
        return without_boilerplate(text.read_text(path))


def read_outputs(path: Path, split: Split | None = None) -> list[Array]:
    """The sequences of labels in an array file, a table, a folder of tables or a text.

    Each line is a sequence, unless each holds one token. Unless ``split`` says, a text is made of
    tokens if all are integers or a few of them recur, and of characters otherwise.
    """
    with naming(path):
        if path.is_dir():
            sequences = _as_labels(_from_folder(path))
        elif arrays.is_numpy(path):
            sequences = _from_arrays(arrays.read_numpy(path))
        elif tables.is_table(path) and split != "characters":
            sequences = _as_labels(_from_table(tables.read_table(path, _names_labels)))
        elif arrays.is_idx(data := text.read_bytes(path)):
            sequences = _from_arrays({"": arrays.parse_idx(data)})
        else:
            sequences = _from_text(without_boilerplate(text.decode(data)), split)
        if not sequences:
            raise InputError("it holds no outputs; give text or a 1-D array of labels")
        return sequences


def _from_folder(folder: Path) -> list[list[str]]:
    """Its tables, or else its ``.txt`` files. One with no rows is of a silent recording."""
    files = natsorted(f for f in folder.iterdir() if not f.name.lower().startswith(_PAPERWORK))
    found = [file for file in files if tables.is_table(file) and file.suffix != ".md"]
    found = found or [file for file in files if file.suffix.lower() == ".txt"]
    if not (found := list(filter(Path.is_file, found))):
        raise InputError("there are no tables in this folder; give one for each sequence")
    sequences = []
    for file in filter(lambda file: file.stat().st_size, found):
        with naming(file.name), suppress(tables.EmptyTable):
            table = None if tables.is_table(file) else _annotations(text.read_text(file))
            sequences += _from_table(table or tables.read_table(file, _names_labels))
    return sequences


def _annotations(content: str) -> tables.Table | None:
    """The table in a text that is Audacity's labels, or Raven's selections."""
    if _AUDACITY.match(content):
        content = "onset\toffset\tlabel\n" + _FREQUENCIES.sub("", content)
    elif not content.startswith("Selection\t"):
        return None
    return tables.table_of(content, lambda cells: any(map(_ONSET.fullmatch, cells)))


def _from_arrays(named: dict[str, Array]) -> list[Array]:
    lengths = named.pop("lengths", None)
    if "labels" in named:
        named = {"labels": _named(named["labels"], named.get("names"))}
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


def _named(labels: Array, names: Array | None) -> Array:
    """Labels that are numbers, as the ``names`` that they count."""
    if names is None or labels.dtype.kind in "SU":
        return labels
    if names.ndim != 1 or not np.isin(labels, np.arange(len(names))).all():
        raise InputError(
            f"its labels are not all places among its {names.size:,} names; count them from 0"
        )
    return np.asarray(names[labels.astype(int)])


def _from_text(content: str, split: Split | None) -> list[Array]:
    if split != "characters" and (table := _annotations(content)):
        return _as_labels(_from_table(table))
    content = content.replace("\N{NO-BREAK SPACE}", " ")
    lines = [stripped for line in content.split("\n") if (stripped := line.strip())]
    words = [row for line in lines if (row := list(filter(None, _SEPARATORS.split(line))))]
    if split != "characters":
        if split or _all_integers(words[1:] or words):
            return _as_labels(_from_tokens(words))
        for rows in [[line] for line in lines], words:
            tokens = list(chain(*rows))
            if len(set(tokens)) <= min(_MOST_NAMES, len(tokens) / _TOKEN_REPEATS):
                return _as_labels(_from_tokens(rows))
    return as_sequences([np.array(list(line)) for line in lines])


def _names_labels(cells: list[str]) -> bool:
    return any(map(_LABEL.fullmatch, cells))


def _from_table(table: tables.Table) -> list[list[str]]:
    """The column of labels, cut where the sequence or subject changes. Or else every cell."""
    if all(map(str.isdecimal, table.header)):  # among labels, a row that counts is a sequence too
        return _from_rows([table.header] * bool(table.header) + [row for _, row in table.rows()])
    cuts = table.find(headers.SEQUENCE) + table.find(headers.SUBJECT)
    idle = cuts + table.find(headers.ID) + table.find(headers.TIME) + table.find(_ONSET)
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
    labels, keys = table.column(found[0]), list(zip(*map(table.column, cuts), strict=True))
    runs = [list(run) for _, run in groupby(range(len(labels)), lambda row: keys[row : row + 1])]
    for at in table.find(_SELECTION):
        selections = table.column(at)
        runs = [list({selections[row]: row for row in run}.values()) for run in runs]
    for at in table.find(_ONSET)[:1]:  # annotations may be in the order in which they were made
        onsets = [numerals.number_in(cell, "," in cell) or 0 for cell in table.column(at)]
        runs = [sorted(run, key=onsets.__getitem__) for run in runs]
    return [[labels[row] for row in run] for run in runs]


def _from_tokens(rows: list[list[str]]) -> list[list[str]]:
    """The tokens of a text, without any title or header."""
    heading = headers.heading_of(rows[: headers.SAMPLE_ROWS], _names_labels)
    if heading.header and not all(map(str.isdecimal, heading.header)):
        return _from_table(tables.table_of(tables.write_rows(rows, "\t"), _names_labels))
    return _from_rows(rows[heading.start :] if not heading.header else rows)


def _from_rows(rows: list[list[str]]) -> list[list[str]]:
    """A sequence in each row, or one in a single column, without any row numbers."""
    numberings = ([str(first + i) for i in range(len(rows))] for first in (0, 1))
    if len(rows) > _TOKEN_REPEATS and [row[0] for row in rows if len(row) > 1] in numberings:
        rows = [row[1:] for row in rows]
    if all(len(row) == 1 for row in rows):
        rows = [list(chain(*rows))]
    return rows


def _as_labels(rows: list[list[str]]) -> list[Array]:
    rows = [[tables.as_typed(cell) for cell in row if cell] for row in rows]
    kind = float if _all_integers(rows) else str
    return as_sequences([np.array(row, kind) for row in rows])


def _all_integers(rows: list[list[str]]) -> bool:
    return all(map(_INTEGER.fullmatch, set(chain(*rows))))
