"""The things to classify, from whichever kind of file holds them."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from natsort import natsorted

from unpaired.core import limits
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, naming
from unpaired.core.items import Items
from unpaired.core.modelfile import is_model_file
from unpaired.io import arrays, images, tables, text
from unpaired.io.timeseries import series_of


class ItemFile(NamedTuple):
    items: Items
    names: list[str]
    """Each item's file, relative to the folder; empty unless the items are image files."""
    notes: list[str]
    """What was set aside or mended."""
    groups: Array | None
    """Each sequence's subject, day or device."""
    kept: dict[str, list[str]]
    """A table's times and ids, and the columns that name its sequences and groups, as typed."""

    @property
    def reading(self) -> str:
        """How the input was understood, in one line."""
        return "; ".join([str(self.items), *self.notes])


def read_items(
    path: Path,
    sequence: str | None = None,
    group: str | None = None,
    ignore: Iterable[str] = (),
    features: Iterable[str] = (),
) -> ItemFile:
    """Read ``.npy``, ``.npz``, idx, a table, one image or a folder of images.

    The other arguments name a table's columns, or for ``group`` an array of an ``.npz``. The
    ``features`` are those of a fitted model, and are used whatever their names suggest.
    """
    names: list[str] = []
    with naming(path):
        if path.is_dir():
            sequences = images.list_folder(path)
            files = [file for part in sequences for file in part]
            names = [file.relative_to(path).as_posix() for file in files]
            items = Items.of(images.read_images(files), [len(files) for files in sequences])
        elif images.is_image(path):
            items, names = Items.of(images.read_images([path])), [path.name]
        elif arrays.is_numpy(path):
            _refuse_columns(sequence, *ignore)
            return _from_arrays(arrays.read_numpy(path), group)
        elif path.is_file() and is_model_file(path):
            raise InputError(
                "this is a saved model or prior, not items; check the order of the files"
            )
        elif arrays.is_idx(data := text.read_bytes(path, limits.TABLE_BYTES)):
            items = Items.of(arrays.parse_idx(data))
        else:
            series = series_of(
                tables.parse_table(data, path.suffix), sequence, group, ignore, features
            )
            return ItemFile(series.items, [], series.notes, series.groups, series.kept)
        _refuse_columns(sequence, group, *ignore)
    return ItemFile(items, names, [], None, {})


def _refuse_columns(*names: str | None) -> None:
    if name := next(filter(None, names), None):
        raise InputError(f"it is no table, and so has no column {name!r}; leave that out")


def _from_arrays(named: dict[str, Array], group: str | None) -> ItemFile:
    """The array of groups has an entry for each sequence, or else for each item."""
    if group and group not in named:
        raise InputError(f"it has no array {group!r}; save an .npz with the groups by that name")
    groups = named.pop(group or "group", None)
    items, notes = _choose(named)
    if groups is None or groups.shape == (len(items.bounds) - 1,):
        return ItemFile(items, [], notes, groups, {})
    if groups.shape != (len(items),):
        raise InputError(
            f"its groups have shape {groups.shape}; give one for each of the "
            f"{len(items.bounds) - 1:,} sequences, or of the {len(items):,} items"
        )
    bounds = np.union1d(items.bounds, np.flatnonzero(groups[1:] != groups[:-1]) + 1)
    return ItemFile(replace(items, bounds=bounds), [], notes, groups[bounds[:-1]], {})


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
