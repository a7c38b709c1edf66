"""Writing grouped into phrases, along the ridges of its anisotropically smoothed density.

A phrase is a stretch of a line with no gap that could be a gutter. Lengths are in x-heights.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.tasks.read.layout.flow import CELL, density, levelled
from unpaired.tasks.read.layout.marks import Marks, boxes_of
from unpaired.tasks.read.layout.sorting import LETTER

BLUR = 2.2, 0.42  # along a line it bridges word spaces; across, it makes one ridge of a line
CREST = 0.75  # above and below a ridge, nothing is denser within this
FAINTEST = 0.03  # of the usual density of a ridge; a digit on its own has several times that
CORE = 0.35  # from a ridge: the ink that it runs through
VALLEY = 1.5  # from a ridge, within which the density falls if it is a line of its own
DISTINCT = 0.55  # the most that is left there
REACH = 1.5  # of a line from its ridge, which takes in accents and stops
CLEARLY = 0.7  # times as far from one ridge as from the next: a stray mark is surely the first's
GAP = 1.0  # the narrowest gutter


class Phrases(NamedTuple):
    x: Ints
    y: Ints
    phrase: Ints
    """Of each pixel, in ascending order."""
    is_sure: Array
    """Of each pixel: whether it could not as well be of the next line."""
    boxes: Floats
    levels: Floats
    """(phrases, 2): the height of its middle at each end, were the page's lines level."""
    size: Floats
    """About its x-height."""
    ridge: Ints
    valley: Floats
    """The density beside its ridge over that on it: near 0 for writing, near 1 in a picture."""

    @property
    def middle(self) -> Floats:
        return np.asarray(np.bincount(self.phrase, self.y + 0.5) / np.bincount(self.phrase))


def find_phrases(marks: Marks, titles: Floats, unit: float) -> Phrases | None:
    column, row = (marks.x / (CELL[0] * unit)).astype(int), (marks.y + 0.5) / (CELL[1] * unit)
    title = marks.holder(titles)
    is_letter = (marks.sides[1] > LETTER * unit) & (title == 0)
    if not is_letter.any():
        return None
    row = levelled(column, row, is_letter[marks.component])
    ridges, valley = _ridges(density(column, row, is_letter[marks.component], BLUR))
    is_distinct = (valley < DISTINCT) & (np.bincount(ridges.ravel()) * CELL[0] > 2 * BLUR[0])

    # A ridge counts if it is some letter's main one, or if it is a line that touches the next.
    nearest, distance, _ = _nearest(ridges, column, row)
    core = (distance < CORE) & is_letter[marks.component]
    component, ridge, count = _pairs(marks.component[core], nearest[core])
    is_main = np.diff(component, append=-1) != 0
    is_own = is_main | (is_distinct[ridge] & (count > (CORE * unit) ** 2))
    component, ridge, is_main = component[is_own], ridge[is_own], is_main[is_own]
    if not len(ridge):
        return None
    nearest, distance, further = _nearest(ridges * np.isin(ridges, ridge), column, row)

    # Stops and accents go to the ridge nearest to most of their ink; shared letters are cut.
    home = np.zeros(len(marks.boxes), int)
    near = distance < REACH
    strays, closest, _ = _pairs(marks.component[near], nearest[near])
    home[strays], home[component[is_main]] = closest, ridge[is_main]
    is_cut = np.isin(marks.component * len(valley) + nearest, component * len(valley) + ridge)
    line = np.where(is_cut, nearest, home[marks.component])
    line = np.where(title[marks.component], title[marks.component] + len(valley) - 1, line)
    valley = np.append(valley, np.zeros(len(titles)))  # each title counts as a distinct ridge
    is_crossed = np.bincount(component, minlength=len(home)) + title > 0
    is_clear = np.bincount(marks.component, distance > CLEARLY * further) < marks.area / 2
    is_sure = (is_crossed | is_clear)[marks.component]

    order = np.flatnonzero(line)
    order = order[np.argsort(line[order] * (marks.x.max() + 1) + marks.x[order])]
    opens = (np.diff(line[order], prepend=0) != 0) | (
        np.diff(marks.x[order], prepend=0) > GAP * unit
    )
    x, y, phrase, ridge = marks.x[order], marks.y[order], opens.cumsum() - 1, line[order][opens]
    boxes = boxes_of(x, y, phrase, len(ridge))
    levels, size = _ends(x, row[order] * CELL[1] * unit, phrase, boxes, unit)
    return Phrases(x, y, phrase, is_sure[order], boxes, levels, size, ridge, valley[ridge])


def _ridges(ink: Floats) -> tuple[Ints, Floats]:
    """Each cell's ridge, from 1, and each ridge's valley: the shallower of its two."""
    crest = ink == ndimage.maximum_filter1d(ink, 2 * round(CREST / CELL[1]) + 1, axis=0)
    crest &= ink > FAINTEST * np.average(ink[crest], weights=ink[crest])
    labels, count = ndimage.label(crest | np.roll(crest, 1, axis=0), np.ones((3, 3)))
    rows, columns = np.nonzero(crest)
    ridge, steps = labels[crest], np.arange(round(VALLEY / CELL[1]) + 1)[:, None]
    padded = np.pad(ink, [(0, len(steps)), (0, 0)])
    sides = [padded[rows + way * steps, columns].min(axis=0) for way in (-1, 1)]
    on, above, below = (np.bincount(ridge, v, count + 1) for v in (ink[crest], *sides))
    return labels * crest, np.maximum(above, below) / np.maximum(on, 1e-9)


def _nearest(ridges: Ints, column: Ints, row: Floats) -> tuple[Ints, Floats, Floats]:
    """The nearest ridge straight above or below each pixel, its distance, and the other's."""
    rows, far = np.arange(len(ridges))[:, None], 2 * len(ridges)
    above = np.maximum.accumulate(np.where(ridges, rows, -far))
    below = np.minimum.accumulate(np.where(ridges, rows, far)[::-1])[::-1]
    cells = row.astype(int) * ridges.shape[1] + column
    above, below = above.take(cells), below.take(cells)
    up, down = np.abs(row - 0.5 - above) * CELL[1], np.abs(below + 0.5 - row) * CELL[1]
    nearest = ridges[np.where(up < down, above, below).clip(0, len(ridges) - 1), column]
    return nearest, np.minimum(up, down), np.maximum(up, down)


def _pairs(component: Ints, ridge: Ints) -> tuple[Ints, Ints, Ints]:
    """The different pairs and their counts, by component and with the commonest last."""
    base = int(ridge.max(initial=0)) + 1
    pairs, counts = np.unique(component * base + ridge, return_counts=True)
    order = np.lexsort((counts, pairs // base))
    return pairs[order] // base, pairs[order] % base, counts[order]


def _ends(x: Ints, y: Floats, phrase: Ints, boxes: Floats, unit: float) -> tuple[Floats, Floats]:
    """The mean height of the ink near each end, and the x-height that its spread suggests."""
    ends, spreads = [], []
    for side in 0, 2:
        near = np.abs(x - boxes[phrase, side]) < 2 * BLUR[0] * unit
        own, down = phrase[near], y[near]
        ends.append(np.bincount(own, down) / np.bincount(own))
        spreads.append(np.bincount(own, np.abs(down - ends[-1][own])) / np.bincount(own))
    return np.column_stack(ends), 3 * np.mean(spreads, axis=0)
