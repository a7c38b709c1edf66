"""Which phrases are writing, and which are specks or scraps of pictures and borders.

Lengths are in x-heights.
"""

import numpy as np

from unpaired.core.arrays import Array, Ints
from unpaired.tasks.read.layout.marks import LETTER, Sorted
from unpaired.tasks.read.layout.ridges import Phrases

LONG = 10.0  # of a ridge: with this much ink along it, and paper beside it, it is surely writing
CLEAR = 0.55  # the most density beside that ridge, over the density on it
NEAR = 1.5  # any other phrase as close as this to a picture or border is a scrap of it
MARGIN = 2.0  # beyond the long lines, where a mark needs the shape of a word to be kept
SHORTEST = 0.75  # the least height of a line's tallest phrase: small print without ascenders
LEAST_INK = 0.1  # square x-heights, which the digit 1 has
THINNEST = 0.4  # the least ink in a word's length, over the page's usual; a rule has less


def is_writing(phrases: Phrases, marks: Sorted, is_cut: Array, unit: float) -> Array:
    """``is_cut`` tells the phrases that run off the scan."""
    left, top, right, bottom = phrases.boxes.T / unit
    width, height = right - left, bottom - top
    is_long = (np.bincount(phrases.ridge, width)[phrases.ridge] > LONG) & (phrases.valley < CLEAR)
    is_inside = np.ones(len(width), bool)
    if len(np.unique(phrases.ridge[is_long])) >= 3:
        words = is_long & (width > min(MARGIN, np.median(width[is_long]) / 2))
        is_inside = (right > left[words].min() - MARGIN) & (left < right[words].max() + MARGIN)
    is_sure = is_long & is_inside

    pictures = marks.blots.copy()
    level = phrases.middle / unit
    for box in marks.tangles:
        x, y, x_end, y_end = box / unit
        crossing = (left < x_end) & (right > x) & (level > y) & (level < y_end)
        if width[crossing & is_sure].sum() < width[crossing].sum() / 2:
            pictures[int(box[1]) : int(box[3]), int(box[0]) : int(box[2])] = True
            is_sure &= ~(crossing & (left > x - NEAR) & (right < x_end + NEAR))

    is_shaped = (width > height / 2) & (height > LETTER) & ~is_cut
    kept = is_sure | is_inside | is_shaped
    around = (phrases.boxes + np.array([-1, -1, 1, 1]) * NEAR * unit).clip(0).astype(int)
    for at in np.flatnonzero(kept & ~is_sure):
        x, y, x_end, y_end = around[at]
        kept[at] = not pictures[y:y_end, x:x_end].any()
    return np.asarray(kept)


def stands_alone(phrases: Phrases, line: Ints, unit: float) -> Array:
    """Which phrases are in a line that has something as tall and as full as a letter."""
    width, height = (phrases.boxes[:, 2:] - phrases.boxes[:, :2]).T / unit
    ink = np.bincount(phrases.phrase) / unit**2
    usual = ink[line >= 0].sum() / max(width[line >= 0].sum(), 1)
    is_letter = (height > SHORTEST) & (ink > np.maximum(LEAST_INK, THINNEST * usual * width))
    return np.isin(line, line[is_letter])
