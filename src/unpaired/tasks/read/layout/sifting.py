"""Which phrases are writing, and which are specks or scraps of pictures and borders.

Lengths are in x-heights.
"""

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.tasks.read.layout.ink import Ink
from unpaired.tasks.read.layout.marks import weighted_median
from unpaired.tasks.read.layout.ridges import Phrases
from unpaired.tasks.read.layout.sorting import LETTER, Sorted

LONG = 10.0  # of a ridge: with this much ink along it, and paper beside it, it is surely writing
CLEAR = 0.55  # the most density beside that ridge, over the density on it
NEAR = 1.5  # any other phrase as close as this to a picture or border is a scrap of it
MARGIN = 2.0  # beyond the long lines, where a mark needs the shape of a word to be kept
WORD = 4.0  # the least length of the phrases that show where those lines begin and end
OUTLIERS = 2  # of those at either side, which may be scraps that a ridge ran on to
ENGULFED = 0.3  # the share of its surroundings that is picture, past which no phrase is writing
IN_ROW = 0.45  # the most that a figure in the margin is off the level of its row
TALLEST = 2.2  # and the most of its height
COLUMN = 0.6  # the share of a margin's phrases that are so, where they are a column
LITTERED = 8  # other phrases in a margin, among which a short one is not believed
PROBES = 48  # points at which the paper around a phrase is measured
DIM = 0.65, 0.8  # of the text's paper: a photograph, or in the margin the edge of the book
SHORTEST = 0.75  # the least height of a line's tallest phrase: small print without ascenders
LEAST_INK = 0.1  # square x-heights, which the digit 1 has
THINNEST = 0.4  # the least ink in a word's length, over the page's usual; a rule has less


def runs_off(phrases: Phrases, ink: Ink, shape: tuple[int, ...]) -> Array:
    """Which phrases end at the edge of the scan."""
    reach = np.array([-1, 1]) * ink.unit / 2
    x, y = np.broadcast_arrays(phrases.boxes[:, ::2] + reach, phrases.middle[:, None])
    ends = ink.in_scan(np.stack([x, y], axis=-1))
    return np.asarray(((ends < 0) | (ends > shape[::-1])).any(axis=(1, 2)))


def paper_of(phrases: Phrases, ink: Ink, grey: Array) -> Floats:
    """The shade of the paper around each phrase."""
    shares = np.random.default_rng(0).random((PROBES, 2))
    low, high = phrases.boxes[:, None, :2] - ink.unit / 2, phrases.boxes[:, None, 2:] + ink.unit / 2
    x, y = ink.in_scan(low + shares * (high - low)).astype(int).T
    return np.median(grey[y.clip(0, len(grey) - 1), x.clip(0, grey.shape[1] - 1)], axis=0)


def is_writing(phrases: Phrases, marks: Sorted, is_cut: Array, paper: Floats, unit: float) -> Array:
    """``is_cut`` is from ``runs_off``, and ``paper`` from ``paper_of``."""
    width = (phrases.boxes[:, 2] - phrases.boxes[:, 0]) / unit
    is_long = (np.bincount(phrases.ridge, width)[phrases.ridge] > LONG) & (phrases.valley < CLEAR)
    is_inside, is_note = _in_text_and_margin(phrases, is_long, unit)
    pictures, is_sure = _pictures(phrases, marks, is_long & is_inside, unit)
    shade = paper / max(weighted_median(paper, width * (is_sure + 1e-3)), 1)
    kept = is_sure | (is_inside & (shade > DIM[0])) | (is_note & ~is_cut & (shade > DIM[1]))
    around = (phrases.boxes + np.array([-1, -1, 1, 1]) * NEAR * unit).clip(0).astype(int)
    for at in np.flatnonzero(kept):
        left, top, right, bottom = around[at]
        near = np.s_[top:bottom, left:right]
        is_free = np.count_nonzero(pictures[near]) <= ENGULFED * is_sure[at] * pictures[near].size
        kept[at] = is_free and (is_inside[at] or not marks.clutter[near].any())
    return np.asarray(kept)


def stands_alone(phrases: Phrases, line: Ints, unit: float) -> Array:
    """Which phrases are in a line that has something as tall and as full as a letter."""
    width, height = (phrases.boxes[:, 2:] - phrases.boxes[:, :2]).T / unit
    ink = np.bincount(phrases.phrase) / unit**2
    usual = weighted_median(ink / width, width * (line >= 0))
    is_letter = (height > SHORTEST) & (ink > np.maximum(LEAST_INK, THINNEST * usual * width))
    return np.isin(line, line[is_letter])


def _in_text_and_margin(phrases: Phrases, is_long: Array, unit: float) -> tuple[Array, Array]:
    """Which phrases lie within the width of the text, and which beyond it could be words."""
    left, top, right, bottom = phrases.boxes.T / unit
    width, height = right - left, bottom - top
    is_inside, is_note = np.ones(len(width), bool), (width > height / 2) & (height > LETTER)
    if len(np.unique(phrases.ridge[is_long])) < 3:
        return is_inside, is_note
    words = is_long & (width >= min(WORD, np.median(width[is_long])))
    words &= height <= max(2 * TALLEST, np.median(height[words]))
    outliers = min(OUTLIERS, words.sum() // 10)
    start, stop = np.sort(left[words])[outliers], np.sort(right[words])[-1 - outliers]
    reaches = is_long & (right > start) & (left < stop)
    margins = (left < start - MARGIN) & ~reaches, (right > stop + MARGIN) & ~reaches
    is_figure = (height > SHORTEST) & (height < TALLEST) & (width > height / 3)
    for side, beyond in enumerate(margins):
        levels = phrases.levels[:, side] / unit
        offset = np.abs(levels[beyond, None] - levels[~(margins[0] | margins[1])]).min(axis=1)
        in_row = (offset < IN_ROW) & is_figure[beyond]
        if in_row.sum() < max(COLUMN * beyond.sum(), 3):  # or it is a table's column of figures
            is_inside &= ~beyond
            is_note &= ~beyond | (width > WORD) | (beyond.sum() < LITTERED)
    return is_inside, is_note


def _pictures(phrases: Phrases, marks: Sorted, is_sure: Array, unit: float) -> tuple[Array, Array]:
    """A mask of them, with the tangles that lines do not cross; and the phrases still sure."""
    pictures, y = marks.blots.copy(), phrases.middle
    start, stop = phrases.boxes[:, ::2].T
    for left, top, right, bottom in marks.tangles.astype(int):
        crossing = (start < right) & (stop > left) & (y > top) & (y < bottom)
        if (stop - start)[crossing & is_sure].sum() < (stop - start)[crossing].sum() / 2:
            pictures[top:bottom, left:right] = True
            is_part = crossing & (start > left - NEAR * unit) & (stop < right + NEAR * unit)
            is_sure = is_sure & ~is_part
    return pictures, is_sure
