"""Which phrases are writing, and which are specks or scraps of pictures and borders.

Lengths are in x-heights.
"""

import numpy as np

from unpaired.core.arrays import Array, Ints
from unpaired.tasks.read.layout.marks import LETTER
from unpaired.tasks.read.layout.ridges import Phrases

LONG = 10.0  # a phrase of this length on a distinct ridge is writing, wherever it is
CLEAR = 0.6  # the most density beside that ridge, over the density on it
NEAR = 1.5  # a short phrase as close as this to a picture or border is a scrap of it
MARGIN = 2.0  # beyond the long phrases, where a mark needs the shape of a word to be kept
LEAST_INK = 0.1  # square x-heights, which the digit 1 has


def is_writing(phrases: Phrases, blots: Array, unit: float) -> Array:
    left, top, right, bottom = phrases.boxes.T / unit
    width, height = right - left, bottom - top
    is_long = (width > LONG) & (phrases.valley < CLEAR)
    kept = np.isin(phrases.ridge, phrases.ridge[is_long])
    is_inside = np.ones(len(kept), bool)
    if is_long.sum() >= 3:
        is_inside = (right > left[is_long].min() - MARGIN) & (left < right[is_long].max() + MARGIN)
    kept &= is_inside
    around = (phrases.boxes + np.array([-1, -1, 1, 1]) * NEAR * unit).clip(0).astype(int)
    for at in np.flatnonzero(~kept):
        x, y, x_end, y_end = around[at]
        is_shaped = width[at] > height[at] / 2 and height[at] > LETTER
        kept[at] = (is_inside[at] or is_shaped) and not blots[y:y_end, x:x_end].any()
    return kept


def stands_alone(phrases: Phrases, line: Ints, unit: float) -> Array:
    """Which phrases are in a line that has something of the size of a letter."""
    height = (phrases.boxes[:, 3] - phrases.boxes[:, 1]) / unit
    is_letter = (height > 0.75) & (np.bincount(phrases.phrase) > LEAST_INK * unit**2)
    return np.isin(line, line[is_letter])
