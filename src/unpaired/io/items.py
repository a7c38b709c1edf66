"""The things to classify, from whichever kind of file holds them."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from natsort import natsorted

from unpaired.core import limits
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, naming
from unpaired.core.items import Items
from unpaired.core.modelfile import is_model_file
from unpaired.io import arrays, headers, images, tables, text


class ItemFile(NamedTuple):
    items: Items
    names: list[str]
    """Each item's file, relative to the folder; empty unless the items are image files."""
    reading: str
    """How the input was understood, in one line."""


def read_items(path: Path) -> ItemFile:
    """Read ``.npy``, ``.npz``, idx, a table, one image or a folder of images."""
    names: list[str] = []
    notes: list[str] = []
    with naming(path):
        if path.is_dir():
            sequences = images.list_folder(path)
            files = [file for sequence in sequences for file in sequence]
            names = [file.relative_to(path).as_posix() for file in files]
            items = Items.of(images.read_images(files), [len(files) for files in sequences])
        elif images.is_image(path):
            items, names = Items.of(images.read_images([path])), [path.name]
        elif arrays.is_numpy(path):
            items, notes = _choose(arrays.read_numpy(path))
        elif path.is_file() and is_model_file(path):
            raise InputError(
                "this is a saved model or prior, not items; check the order of the files"
            )
        elif arrays.is_idx(data := text.read_bytes(path, limits.TABLE_BYTES)):
            items = Items.of(arrays.parse_idx(data))
        else:
            items, notes = _from_table(tables.parse_table(data, path.suffix))
    return ItemFile(items, names, "; ".join([str(items), *notes]))


def _from_table(table: tables.Table) -> tuple[Items, list[str]]:
    """The columns of numbers, other than those that say which item a row is."""
    values, is_text = table.numbers()
    cuts = table.find(headers.SEQUENCE)
    clocks = [at for at in table.find(headers.TIME) if headers.is_clock(values[:, at])]
    texts = np.flatnonzero(2 * is_text.sum(axis=0) > len(values)).tolist()
    aside = {*table.find(headers.ID), *table.find(headers.TRUTH), *clocks, *texts} - {*cuts}
    if not (used := [at for at in range(table.width) if at not in aside and at not in cuts]):
        raise InputError("there are no rows of numbers; give one for each item")
    if len(faults := np.argwhere((is_text | ~np.isfinite(values))[:, used])):
        row, at = faults[0, 0], used[faults[0, 1]]
        raise InputError(
            f"line {table.lines[row]}, column {at + 1} holds {table.column(at)[row][:40]!r}, "
            "not a number; correct it, or remove the column if it is not a feature"
        )
    runs = groupby(zip(*map(table.column, cuts), strict=True))
    items = Items.of(values[:, used], [len(list(run)) for _, run in runs] or None)
    notes = [f"set aside the column {table.name(at)}" for at in sorted(aside)]
    return items.named(table.header[at] for at in used if table.header), table.notes + notes


def _choose(named: dict[str, Array]) -> tuple[Items, list[str]]:
    """The items among an archive's arrays, and notes on the choice."""
    lengths = named.pop("lengths", None)
    if "items" in named:
        chosen = ["items"]
    else:
        chosen = natsorted(name for name in named if named[name].ndim > 1 or len(named) == 1)
    if len({named[name].shape[1:] for name in chosen}) != 1:
        raise InputError(
            f"it is unclear which of its arrays ({', '.join(named) or 'none'}) holds the items; "
            "name that one `items`"
        )
    notes = [f"ignored the array {name!r}" for name in named if name not in chosen]
    if len(chosen) > 1:
        notes.insert(0, f"from the arrays {', '.join(chosen[:5])}" + ", ..." * (len(chosen) > 5))
    if len(chosen) == 1:
        return Items.of(named[chosen[0]], lengths), notes
    parts = [named[name] for name in chosen]
    if lengths is not None:
        return Items.of(np.concatenate(parts), lengths), notes
    return Items.of(parts), notes
