"""Phrases joined into lines, across word spaces and a table's columns but not across gutters.

Lengths are in x-heights.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.tasks.read.layout.ridges import GAP, Phrases

LEVEL = 0.85  # of their size: the most by which neighbours in a line differ in height
ASKEW = 1.35  # and the most for two that have no better partner, which is less than any pitch
ALIGNED = 0.4  # the most by which the edge of a column wavers from line to line
EVIDENCE = 8  # lines beside a channel, with aligned ones twice over, that a river seldom has
CAPPED = 4  # and how many more for each end at which the next line closes it, as a river's does
SHORTEST = 8.0  # the least height of a channel
CLOSE = 1.3  # times the pitch of the lines: the next of the same paragraph is nearer
LOOSE = 1.6  # times the usual word space of loose writing, within which evidence counts half
VOID = 9.0  # of blank paper right across the page, which ends a channel
PROSE = 16.0  # the narrowest column of running text: three or four words
FULL = 0.7  # of their column, which most lines of prose fill and most cells of a table do not
NOTE = 8.0  # the narrowest caption or marginal note; less is a number that belongs to its row
STUB = 0.4  # of a line: the most that shows of the facing page, if it is not to be read


class Joined(NamedTuple):
    line: Ints
    """Of each phrase; -1 for one of the facing page."""
    gutters: Floats
    """(gutters, 3): x, top and bottom."""


def join(phrases: Phrases, kept: Array, is_cut: Array, rules: Floats, unit: float) -> Joined:
    """``is_cut`` tells the phrases that run off the scan; a rule across closes a channel."""
    boxes, middle = phrases.boxes / unit, phrases.middle / unit
    before, after = _neighbours(phrases, kept, unit)
    gaps = np.column_stack([boxes[before, 2], boxes[after, 0], middle[after]])
    spans = np.column_stack([boxes[:, 0], boxes[:, 2], middle])[kept]
    channels = _channels(gaps, spans, rules[:, [0, 2, 1]] / unit)
    crossings = _crossing(gaps, channels)
    size = np.minimum(phrases.size[before], phrases.size[after]) / unit
    for crossing in crossings:
        crossing[_word_spaces(gaps, size, np.flatnonzero(crossing))] = False
    is_open = crossings.any(axis=0)

    cell = _chains(before[~is_open], after[~is_open], len(boxes))
    left, right = np.full(len(boxes), np.inf), np.zeros(len(boxes))
    np.minimum.at(left, cell, boxes[:, 0])
    np.maximum.at(right, cell, boxes[:, 2])
    width, runs_off = (right - left)[cell], np.bincount(cell, is_cut)[cell] > 0
    row = _chains(before, after, len(boxes))
    cells = np.bincount(row[before[is_open]], minlength=len(boxes))[row] + 1

    is_gutter, is_facing = np.zeros(len(channels), bool), np.zeros(len(boxes), bool)
    for at, crossing in enumerate(crossings):
        sides = before[crossing], after[crossing]
        usual = [np.median(width[side]) for side in sides]
        prose = [_is_prose(width[side]) for side in sides]
        is_note = any(prose) and min(usual) > NOTE and np.median(cells[sides[0]]) <= 3
        is_gutter[at] = all(prose) or is_note
        stub = sides[np.argmin(usual)]
        if min(usual) < STUB * max(usual) and runs_off[stub].mean() > 0.5:
            is_gutter[at] = True
            is_facing |= (boxes[:, 0] > channels[at, 0]) == (usual[1] < usual[0])
    stays = ~crossings[is_gutter].any(axis=0)
    line = _chains(before[stays], after[stays], len(boxes))
    return Joined(np.where(kept & ~is_facing, line, -1), channels[is_gutter] * unit)


def _neighbours(phrases: Phrases, kept: Array, unit: float) -> tuple[Ints, Ints]:
    """Pairs of phrases that follow each other at one height, from the top down."""
    left, _, right, _ = phrases.boxes.T
    size, numbers, offers = np.maximum(phrases.size, unit), np.flatnonzero(kept), []
    for some in _batches(numbers, len(numbers)):
        at = some[:, None]
        gap = left[numbers] - right[at]
        step = np.abs(phrases.levels[numbers, 0] - phrases.levels[at, 1])
        larger = np.maximum(size[at], size[numbers])
        on_ridge = (phrases.ridge[at] == phrases.ridge[numbers]) & (step < 2 * LEVEL * larger)
        is_level = on_ridge | (step < LEVEL * larger)
        fits = (is_level | (step < ASKEW * unit)) & (gap > -larger)
        fits &= (left[numbers] > left[at]) & (right[numbers] > right[at])
        cost = np.where(fits, gap + step + ~is_level * PROSE * unit, np.inf)
        best = cost.argmin(axis=1)
        offers.append(np.column_stack([some, numbers[best], cost.min(axis=1)]))
    offered = np.concatenate(offers)
    offered = offered[np.argsort(offered[:, 2])][: np.isfinite(offered[:, 2]).sum()]
    taken = offered[np.unique(offered[:, 1], return_index=True)[1], :2].astype(int)
    before, after = taken[np.argsort(phrases.middle[taken[:, 1]])].T
    return before, after


def _channels(gaps: Floats, spans: Floats, rules: Floats) -> Floats:
    """(channels, 3): x, top and bottom of the white that runs down through gaps by design.

    Each of the arguments has rows of left, right and y.
    """
    gaps = gaps[gaps[:, 1] - gaps[:, 0] >= GAP]
    places = gaps[:, 1] - GAP / 2, gaps[:, :2].mean(axis=1), gaps[:, 0] + GAP / 2
    probes = np.column_stack([np.concatenate(places), np.tile(gaps[:, 2], len(places))])
    left, right, level = np.concatenate([spans, rules]).T
    rows = np.concatenate([[-np.inf], np.sort(spans[:, 2]), [np.inf]])
    voids = np.concatenate([rows[:1], rows[:-1][np.diff(rows) > VOID][1:] + VOID / 2, rows[-1:]])
    found: dict[bytes, Floats] = {}
    for some in _batches(probes, len(level)):
        x, y = some.T[:, :, None]
        blocks = (left < x + GAP / 4) & (right > x - GAP / 4)
        tops = np.where(blocks & (level <= y), level, -np.inf).max(axis=1)
        bottoms = np.where(blocks & (level > y), level, np.inf).min(axis=1)
        tops = np.maximum(tops, voids[np.searchsorted(voids, y[:, 0]) - 1])
        bottoms = np.minimum(bottoms, voids[np.searchsorted(voids, y[:, 0])])
        channels = np.column_stack([x, tops, bottoms])[bottoms - tops > SHORTEST]
        for channel, crossing in zip(channels, _crossing(gaps, channels), strict=True):
            if crossing.any():
                found.setdefault(np.packbits(crossing).tobytes(), channel)
    kept = [c for c in found.values() if _is_by_design(gaps, spans, c)]
    return np.array(kept).reshape(-1, 3)


def _is_by_design(gaps: Floats, spans: Floats, channel: Floats) -> bool:
    """Whether a channel is more than a river of word spaces."""
    x, top, bottom = channel
    beside = spans[(spans[:, 2] > top + 1) & (spans[:, 2] < bottom - 1)]
    sides = beside[beside[:, 1] < x], beside[beside[:, 0] > x]
    if min(map(len, sides)) < EVIDENCE / 2:
        return False
    steps = [np.diff(np.sort(side[:, 2])) for side in sides]
    lines, crossing = 1 + min((step > 1).sum() for step in steps), _crossing(gaps, channel)
    if lines < EVIDENCE / 2:
        return False
    edges = (
        sides[0][:, 1] - np.median(gaps[crossing, 0]),
        sides[1][:, 0] - np.median(gaps[crossing, 1]),
    )
    evidence = lines + min(max((np.abs(edge) < ALIGNED).sum() for edge in edges), lines)
    width = gaps[:, 1] - gaps[:, 0]
    others = width[~crossing & (gaps[:, 2] > top) & (gaps[:, 2] < bottom)]
    if len(others) > 3 * lines and np.median(width[crossing]) < LOOSE * np.median(others):
        evidence /= 2
    close = CLOSE * np.median(steps[0][steps[0] > 1])
    caps = int(beside[:, 2].min() - top < close) + int(bottom - beside[:, 2].max() < close)
    return bool(evidence >= EVIDENCE + CAPPED * caps)


def _crossing(gaps: Floats, channels: Floats) -> Array:
    """Which gaps a channel runs through, or a row of that for each of several."""
    (left, right, y), (x, top, bottom) = gaps.T, channels.T[..., None]
    return np.asarray((left < x) & (right > x) & (y > top) & (y < bottom))


def _word_spaces(gaps: Floats, size: Floats, crossed: Ints) -> Ints:
    """A channel may run on by chance into the line that closes it, such as a heading."""
    if len(crossed) < 3:
        return crossed[:0]
    ends, inner = crossed[[0, -1]], crossed[[1, -2]]
    is_aligned = (np.abs(gaps[ends] - gaps[inner])[:, :2] < 2 * ALIGNED).any(axis=1)
    width = gaps[:, 1] - gaps[:, 0]
    is_narrow = width[ends] < np.maximum(2 * GAP, width[inner] / 4)
    return np.asarray(ends[(is_narrow & ~is_aligned) | (width[ends] < GAP * size[ends])])


def _is_prose(widths: Floats) -> bool:
    """Each line is held against its neighbours, since a column narrows beside a picture."""
    return bool(np.mean(widths > np.maximum(PROSE, FULL * maximum_filter1d(widths, 5))) > 0.5)


def _chains(before: Ints, after: Ints, count: int) -> Ints:
    links = coo_array((np.ones(len(before)), (before, after)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def _batches(rows: Array, columns: int) -> list[Array]:
    """So that a table of all pairs stays within a million cells."""
    return np.array_split(rows, 1 + (len(rows) * columns >> 20))
