"""Ink sorted into writing, titles, large initials, and clutter: rules, borders and pictures.

Lengths are in x-heights.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from unpaired.core.arrays import Array, Floats
from unpaired.tasks.read.layout.marks import Marks, weighted_median

LETTER = 0.55  # the least height of a letter, which stops and accents lack
RULE_ACROSS = 12.0  # an unbroken run that is longer than the head stroke of a Devanagari word
RULE_DOWN = 7.0  # and one that is taller than any stem
PICTURE = 6.0  # the least height of a picture
HEAVY = 1.8  # times the usual stroke: a blot or a border, if it is large too
DENSE = 0.27  # the share of its box that a picture fills, and lines that touch do not
DASH = 3.5  # a single stroke that is any longer is a rule
BAR = 8  # the ratio of its sides past which a tall stroke is a piece of a border
TANGLE = 5.0  # the least side of a drawing, and more than the height of any word
SPARSE = 0.06  # the share of its box that a drawing fills, and a frame or a flourish does not
INITIAL = 2.8, 16.0  # the heights of an initial: above any capital, up to six lines
TOWERS = 1.5  # times the height of a tall letter, which no letter of the same hand has
DISPLAY = 1.5  # times the usual stroke, which a title has and lines that touch have not
MOST_LARGE = 1000  # letters of titles on a page, which bounds a table of all their pairs
BOLD = 1.2  # times the usual stroke, which an initial has and a flourish has not


class Sorted(NamedTuple):
    writing: Marks
    initials: Floats
    """(initials, 4): their boxes."""
    titles: Floats
    """(titles, 4): the boxes of lines of type too large for the page's x-height to serve."""
    rules: Floats
    """(rules, 4): the boxes of those that run across."""
    blots: Array
    """A mask of the pictures and dark borders."""
    clutter: Array
    """A mask of all the ink that is not writing."""
    tangles: Floats
    """(tangles, 4): the boxes of what may be drawings, or lines of writing that touch."""


def sort_ink(mask: Array, unit: float) -> Sorted:
    marks = Marks.of(mask)
    width, height = marks.sides / unit
    letters = (height > LETTER) & (height < PICTURE)
    stroke = weighted_median(marks.stroke[letters], marks.area[letters]) if letters.any() else 1.0
    tall = float(np.percentile(height[letters], 90)) if letters.any() else 1.0  # with an ascender
    titles = _titles(marks, unit, stroke, tall)
    is_plain = marks.holder(titles) == 0
    initials = _initials(marks.only(is_plain), unit, stroke, tall)
    is_blot = (_pictures(marks, unit, stroke) | (marks.holder(initials) > 0)) & is_plain
    blots = _drawn(marks, is_blot & (height > INITIAL[0]), mask.shape)  # not a heavy rule
    is_large = (width > RULE_ACROSS) | (height > RULE_DOWN)
    large = _drawn(marks, is_large & is_plain & ~is_blot, mask.shape)
    across, down = _runs(large, RULE_ACROSS * unit), _runs(large.T, RULE_DOWN * unit).T
    if across.any() or down.any():  # letters that touched a rule come free
        marks = Marks.of(mask & ~(_drawn(marks, is_blot, mask.shape) | across | down))
    else:
        marks = marks.only(~is_blot)
    width, height = marks.sides
    is_single = marks.area < 1.25 * marks.stroke * (width + height)  # or a corner; words zigzag
    is_dash = (width > DASH * unit) & (is_single | (height < LETTER * unit))
    is_bar = (height > max(INITIAL[0], TOWERS * tall) * unit) & (height > BAR * width)
    is_bar &= width < LETTER * unit
    rules = Marks.of(across).boxes if across.any() else np.empty((0, 4))
    is_tangle = np.minimum(width, height) > max(TANGLE, 2.5 * tall) * unit
    is_tangle &= marks.area > SPARSE * width * height
    is_plain = marks.holder(titles) == 0
    writing = marks.only(~((is_dash | is_bar) & is_plain))
    clutter = mask.copy()
    clutter[writing.y, writing.x] = False
    return Sorted(
        writing, initials, titles, rules, blots, clutter, marks.boxes[is_tangle & is_plain]
    )


def _pictures(marks: Marks, unit: float, stroke: float) -> Array:
    """Which components are pictures, parts of one, or dark borders."""
    width, height = marks.sides / unit
    filled = marks.area / marks.sides.prod(axis=0)
    is_heavy = (marks.stroke > HEAVY * stroke) & ((height > PICTURE) | (width > 2 * RULE_ACROSS))
    is_dense = (np.minimum(width, height) > PICTURE) & (filled > DENSE)
    found = is_heavy | is_dense
    for at in np.flatnonzero(found & (np.minimum(width, height) > PICTURE)):
        inside = marks.within(marks.boxes[at])
        # A border is as heavy as a picture, but what it holds is writing.
        is_letter = inside & (height > LETTER) & (height < INITIAL[0]) & ~found
        if filled[at] > DENSE / 2 and marks.area[is_letter].sum() < 0.1 * marks.area[at]:
            found |= inside
    return np.asarray(found)


def _titles(marks: Marks, unit: float, stroke: float, tall: float) -> Floats:
    """The boxes of rows of three or more large, bold letters."""
    width, height = marks.sides
    is_large = (height > max(INITIAL[0], TOWERS * tall) * unit) & (width < 3 * height)
    is_bold = (marks.stroke > DISPLAY * stroke) & (marks.stroke < height / 3)
    boxes = marks.boxes[is_large & is_bold][:MOST_LARGE]
    left, top, right, bottom = boxes.T
    size = np.minimum.outer(bottom - top, bottom - top)
    offsets = np.abs([np.subtract.outer(edge, edge) for edge in (top, bottom)])
    gaps = np.subtract.outer(left, right)
    is_next = (offsets.min(axis=0) < size / 6) & (offsets.max(axis=0) < 0.7 * size)
    count, row = connected_components(is_next & (np.maximum(gaps, gaps.T) < 1.2 * size))
    found = []
    for own in (boxes[row == at] for at in range(count) if (row == at).sum() > 2):
        box = np.append(own[:, :2].min(axis=0), own[:, 2:].max(axis=0))
        inside = marks.within(box)
        is_mostly = weighted_median(height[inside], marks.area[inside]) > 0.4 * (box[3] - box[1])
        if is_mostly and (own[:, 2] - own[:, 0]).sum() > 1.3 * (box[3] - box[1]):  # not streaks
            found.append(box)
    return np.reshape(found, (-1, 4))


def _initials(marks: Marks, unit: float, stroke: float, tall: float) -> Floats:
    """The boxes of large, bold letters that have nothing before them and small ones after."""
    width, height = marks.sides
    is_letter, found = height > LETTER * unit, []
    is_large = (height > max(INITIAL[0], TOWERS * tall) * unit) & (height < INITIAL[1] * unit)
    is_square = (width > height / 4) & (width < 1.6 * height)
    for at in np.flatnonzero(is_large & is_square & (marks.stroke > BOLD * stroke)):
        left, top, right, bottom = marks.boxes[at]
        before = is_letter & marks.within(np.array([left - 2 * unit, top, left, bottom]))
        after = is_letter & marks.within(np.array([right, top, right + 6 * unit, bottom]))
        if not before.any() and after.sum() > 2 and height[after].max() < 0.62 * height[at]:
            found.append(at)
    return np.asarray(marks.boxes[found])


def _drawn(marks: Marks, chosen: Array, shape: tuple[int, ...]) -> Array:
    mask, own = np.zeros(shape, bool), chosen[marks.component]
    mask[marks.y[own], marks.x[own]] = True
    return mask


def _runs(mask: Array, length: float) -> Array:
    """The runs along rows that are so long, allowing them to waver by a pixel."""
    rows = np.flatnonzero(mask.any(axis=1))
    thick = mask[rows] | mask[rows - 1] | mask[(rows + 1) % len(mask)]
    flat = np.pad(thick, [(0, 0), (1, 1)]).ravel()
    starts, stops = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2).T
    found, long = np.zeros_like(mask), stops - starts > length
    for start, stop in zip(starts[long].tolist(), stops[long].tolist(), strict=True):
        row, column = divmod(start, mask.shape[1] + 2)
        found[rows[row], column : column + stop - start] = True
    return np.asarray(found & mask)
