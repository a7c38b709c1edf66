"""Putting new rows into the target's order of columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from unpaired.core.alphabet import Symbol
from unpaired.core.arrays import Array, Ints
from unpaired.core.errors import InputError, whole_number
from unpaired.core.report import listed
from unpaired.engines.assignment import UNMATCHED, pairs_of
from unpaired.io.sheets import Sheet, as_array, labels_of, names_of
from unpaired.tasks.align.alignment import Alignment


@dataclass(frozen=True)
class Reordering:
    """An alignment of columns, with the shape of each table's rows and whether it had a header."""

    alignment: Alignment
    source_shape: list[int]
    target_shape: list[int]
    source_named: bool
    target_named: bool

    def of(self, table: Any) -> Any:
        """An array, a data frame, or one row of either. A column that the source lacks is NaN."""
        if hasattr(table, "to_frame"):
            return self.of(table.to_frame().T).iloc[0]
        if hasattr(table, "iloc"):
            origins = self._origins(list(table.columns), table.shape[1])
            numbered = table.set_axis(range(table.shape[1]), axis=1)
            return numbered.reindex(columns=origins).set_axis(self.alignment.targets, axis=1)
        return self.array(as_array(table), names_of(table))

    def array(self, array: Array, names: list[Any] | None) -> Array:
        single = array.ndim < 2 or list(array.shape) == self.source_shape
        width = -1 if array.size else len(self.alignment.links)
        rows = array.reshape(1 if single else len(array), width)
        origins = self._origins(names, rows.shape[1])
        result = rows[:, origins]
        if (origins == UNMATCHED).any():
            is_numeric = result.dtype.kind in "biuf"
            result = result.astype(np.result_type(result, np.float32) if is_numeric else object)
            result[:, origins == UNMATCHED] = np.nan
        return np.asarray(result.reshape([len(rows)] * (not single) + self.target_shape))

    def rows(self, sheet: Sheet) -> Iterator[list[object]]:
        """The sheet's cells as they were typed, under the target's header if it had one."""
        origins = self._origins(sheet.names, sheet.values.shape[1])
        if self.target_named:
            yield list(self.alignment.targets)
        for row in sheet.cells():
            yield ["" if origin == UNMATCHED else row[origin] for origin in origins]

    def to_dict(self) -> dict[str, Any]:
        shapes = {"source_shape": self.source_shape, "target_shape": self.target_shape}
        return shapes | {"source_named": self.source_named, "target_named": self.target_named}

    @classmethod
    def from_dict(cls, alignment: Alignment, saved: dict[str, Any]) -> Self:
        source, target = saved["source_shape"], saved["target_shape"]
        for size in source + target:
            whole_number("a row's size", size, 1)
        return cls(alignment, source, target, saved["source_named"], saved["target_named"])

    def _origins(self, names: list[Any] | None, width: int) -> Ints:
        """For each of the target's columns, the one to take. Names count if both have them."""
        sources: list[Symbol] = [link.source for link in self.alignment.links]
        rows, columns = pairs_of(self.alignment.match)
        origins = np.full(len(self.alignment.targets), UNMATCHED)
        if names is not None and self.source_named:
            places = {str(label).casefold(): at for at, label in enumerate(labels_of(names))}
            places |= {str(label): at for at, label in enumerate(labels_of(names))}
            found = [places.get(str(s), places.get(str(s).casefold())) for s in sources]
            if missing := [sources[row] for row in rows if found[row] is None]:
                raise InputError(
                    f"the columns {listed(missing)} are missing; name them as in the source"
                )
            origins[columns] = [found[row] for row in rows]
        elif width == len(sources):
            origins[columns] = rows
        else:
            raise InputError(
                f"a row has {width:,} values, but the source's had {len(sources):,}; "
                "give rows like the source's"
            )
        return origins
