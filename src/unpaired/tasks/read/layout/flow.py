"""The density of ink, and the heights that pixels would have if curved lines were made level.

Lengths are in x-heights.
"""

import numpy as np
from scipy import ndimage

from unpaired.core.arrays import Array, Floats, Ints

CELL = 1.0, 0.25  # the width and height in which density is counted
MARGIN = 12  # empty cells below the ink
WORD = 1.2, 0.42  # the blur that hides letters, and keeps the slope of a word
FIELD = 3.0, 4.0  # over which slopes are averaged: a word or two, and the neighbouring lines
DAMPING = 0.1  # of the mean evidence, for level lines, which decides where there is little ink
STEEPEST = 0.5


def density(column: Ints, row: Floats, counted: Array, blur: tuple[float, float]) -> Floats:
    """Pixels are shared between two rows, as a cell may be hardly taller than they are."""
    shape = int(row.max()) + MARGIN, column.max() + 1
    whole = (row := (row - 0.5).clip(0)).astype(int)
    cells, share = whole * shape[1] + column, row - whole
    counts = np.bincount(cells, counted * (1 - share), shape[0] * shape[1])
    counts += np.bincount(cells + shape[1], counted * share, len(counts))
    sigma = blur[1] / CELL[1], blur[0] / CELL[0]
    return np.asarray(ndimage.gaussian_filter(counts.reshape(shape), sigma, mode="constant"))


def levelled(column: Ints, row: Floats, counted: Array) -> Floats:
    """For each pixel, the row at which its streamline of the slope field meets the left edge."""
    slopes = _slopes(np.pad(density(column, row, counted, WORD), [(0, 0), (0, 1)]))
    rows = (np.arange(len(slopes)) + 0.5) / CELL[1]
    drift = np.zeros(slopes.shape)
    for at in range(1, slopes.shape[1]):
        step = slopes[:, at - 1 : at + 1].mean(axis=1)
        drift[:, at] = np.interp(rows - step, rows, drift[:, at - 1]) + step
    level = row - drift[(row * CELL[1]).astype(int), column]
    return np.asarray(level - level.min() + MARGIN)


def _slopes(ink: Floats) -> Floats:
    """Rows for each column, by the structure tensor, in cells an x-height square."""
    down, across = np.gradient(ink)
    firsts = np.arange(0, len(ink), round(1 / CELL[1]))
    mixed, steep = (
        ndimage.gaussian_filter(np.add.reduceat(down * other, firsts), FIELD[::-1], truncate=2.5)
        for other in (across, down)
    )
    limit = STEEPEST / CELL[1]
    return np.asarray(-mixed / (steep + DAMPING * steep.mean())).clip(-limit, limit)
