"""Connected components, kept as lists of pixels since ink is sparse."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import ndimage

from unpaired.core.arrays import Array, Floats, Ints


@dataclass(frozen=True, eq=False)
class Marks:
    """Pixels of ink, each with the number of its connected component."""

    x: Ints
    y: Ints
    component: Ints
    boxes: Floats
    """(components, 4): left, top, right and bottom."""
    stroke: Floats
    """Of each component: twice its area over its perimeter."""

    @classmethod
    def of(cls, mask: Array) -> Self:
        labels, count = ndimage.label(mask, np.ones((3, 3)))
        y, x = np.divmod(np.flatnonzero(mask), mask.shape[1])
        component = labels[y, x].astype(int) - 1
        edges = 2 - mask[y - 1, x].view(np.uint8) - mask[y, x - 1].view(np.uint8)
        stroke = np.bincount(component) / np.maximum(np.bincount(component, edges), 1)
        return cls(x, y, component, boxes_of(x, y, component, count), stroke)

    @cached_property
    def area(self) -> Ints:
        return np.bincount(self.component, minlength=len(self.boxes))

    @property
    def sides(self) -> Floats:
        """(2, components): widths and heights."""
        return np.asarray(self.boxes[:, 2:] - self.boxes[:, :2]).T

    def within(self, box: Floats) -> Array:
        """Which components have their centres in a box."""
        centres = (self.boxes[:, :2] + self.boxes[:, 2:]) / 2
        return np.asarray(((centres >= box[:2]) & (centres <= box[2:])).all(axis=1))

    def holder(self, boxes: Floats) -> Ints:
        """For each component, the number from 1 of a box that it is within, or 0."""
        found = np.zeros(len(self.boxes), int)
        for number, box in enumerate(boxes, 1):
            found[self.within(box) & (self.sides[1] <= box[3] - box[1])] = number
        return found

    def only(self, kept: Array) -> Self:
        own, number = kept[self.component], kept.cumsum() - 1
        pixels = self.x[own], self.y[own], number[self.component[own]]
        return type(self)(*pixels, self.boxes[kept], self.stroke[kept])


def boxes_of(x: Array, y: Array, group: Ints, count: int) -> Floats:
    """(count, 4): left, top, right and bottom of each group of pixels."""
    sides = np.full((4, count), np.iinfo(np.int32).max)
    for side, values in zip(sides, (x, y, -x - 1, -y - 1), strict=True):
        np.minimum.at(side, group, values)
    return np.asarray(sides.T * [1.0, 1, -1, -1])


def weighted_median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(weights[order].cumsum(), weights.sum() / 2)])
