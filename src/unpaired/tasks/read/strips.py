"""A line of writing, cut from its page and straightened, with the way back to the page."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from unpaired.core.arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class Strip:
    pixels: Array
    """(rows, columns) of bytes, dark on light, with the writing along the middle."""
    top: Floats
    """(columns, 2): x and y in the scan, of each column's top."""
    bottom: Floats
    block: int = 0
    """The number of its column or other block of text, in reading order."""
    name: str = ""
    """Its id, where PAGE or ALTO XML marked it."""

    def upside_down(self) -> Self:
        top, bottom = self.bottom[::-1], self.top[::-1]
        return replace(self, pixels=self.pixels[::-1, ::-1], top=top, bottom=bottom)

    def in_scan(self, columns: Floats, rows: Floats) -> Floats:
        """(..., 2): x and y in the scan, of places in the strip."""
        nearest = np.asarray(columns, int).clip(0, len(self.top) - 1)
        top, share = self.top[nearest], np.asarray(rows)[..., None] / len(self.pixels)
        return np.asarray(top + share * (self.bottom[nearest] - top))

    def box(self, left: float, top: float, right: float, bottom: float) -> list[int]:
        """In the scan, round a box in the strip."""
        corners = self.in_scan(np.array([left, right] * 2), np.array([top, top, bottom, bottom]))
        return [*map(int, corners.min(axis=0)), *map(int, np.ceil(corners.max(axis=0)))]
