"""Histograms of oriented gradients for glyphs, and the search for their nearest templates."""

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.kernels.runtime import kernel

GRID = 6  # cells a side; more would tell finer shapes apart, and also prints of one shape
DIRECTIONS = 8  # bins of the gradient's angle, which is shared between the nearest two
FEATURES = GRID * GRID * DIRECTIONS
SPREADS = 1.9  # standard deviations from the grid's middle to its edge
LENGTH = 600.0  # of a vector of features, which keeps each within a byte


def gradients_at(dark: Array, x: Ints, y: Ints) -> tuple[Floats, Floats]:
    """The gradient of the blurred ink, at these pixels alone."""
    padded = np.pad(dark, 2)
    window = np.add.outer(np.arange(5) * padded.shape[1], np.arange(5)).ravel()
    around = padded.ravel()[(y * padded.shape[1] + x)[:, None] + window].astype(np.float32)
    stencil = np.outer([1, 4, 6, 4, 1], [-1, -2, 0, 2, 1]).astype(np.float32) / 8
    return around @ stencil.ravel(), around @ stencil.T.ravel()


@kernel
def gradient_histograms(edges: Floats, ranges: Ints, frames: Floats) -> Array:
    """For each range of ``edges`` (x, y and the slope), how much edge faces each way, and where.

    The grid is laid by the range's frame (centre and spreads). Square roots even out the noise.
    """
    angles = np.arctan2(edges[:, 3], edges[:, 2]) * (DIRECTIONS / 2 / np.pi) + DIRECTIONS
    strengths = np.hypot(edges[:, 2], edges[:, 3])
    result = np.zeros((len(ranges), FEATURES), np.uint8)
    cells = np.zeros((GRID + 1, GRID + 1, DIRECTIONS), np.float32)
    for at in range(len(ranges)):
        cells[:] = 0
        x_scale, y_scale = GRID / 2 / SPREADS / frames[at, 2], GRID / 2 / SPREADS / frames[at, 3]
        total = 1e-9
        for edge in range(ranges[at, 0], ranges[at, 1]):
            x = min(max((edges[edge, 0] - frames[at, 0]) * x_scale + (GRID - 1) / 2, 0), GRID - 1)
            y = min(max((edges[edge, 1] - frames[at, 1]) * y_scale + (GRID - 1) / 2, 0), GRID - 1)
            column, row, way = int(x), int(y), int(angles[edge])
            total += strengths[edge]
            for turn in range(2):
                share = strengths[edge] * abs(1 - turn - (angles[edge] - way))
                upper, lower = share * (row + 1 - y), share * (y - row)
                facing = (way + turn) % DIRECTIONS
                cells[row, column, facing] += upper * (column + 1 - x)
                cells[row, column + 1, facing] += upper * (x - column)
                cells[row + 1, column, facing] += lower * (column + 1 - x)
                cells[row + 1, column + 1, facing] += lower * (x - column)
        for feature, cell in enumerate(cells[:GRID, :GRID].flat):
            result[at, feature] = min(LENGTH * np.sqrt(cell / total), 255)
    return result


@kernel
def nearest_kinds(distances: Floats, kind: Ints, count: int) -> tuple[Ints, Floats]:
    """For each row, its ``count`` nearest columns that differ in ``kind``, and their distances."""
    found = np.zeros((len(distances), count), np.int64)
    least = np.full((len(distances), count), np.inf)
    for row in range(len(distances)):
        for column in range(distances.shape[1]):
            distance = distances[row, column]
            if distance >= least[row, count - 1]:
                continue
            slot = 0
            while slot < count - 1 and kind[found[row, slot]] != kind[column]:
                slot += 1
            if distance < least[row, slot]:
                while slot > 0 and least[row, slot - 1] > distance:
                    found[row, slot], least[row, slot] = found[row, slot - 1], least[row, slot - 1]
                    slot -= 1
                found[row, slot], least[row, slot] = column, distance
    return found, least
