"""Lines grouped into blocks, and the blocks put in reading order. Lengths are in x-heights."""

import numpy as np

from unpaired.core.arrays import Array, Floats

LEADING = 1.6  # times the page's usual distance between lines: more parts two blocks
INDENT = 5.0  # the most by which the lines of a block differ, at one edge or in the middle
COVERED = 0.6  # of each of two lines side by side, by one that spans their columns


def blocks_in_order(spans: Floats, gutters: Floats) -> list[list[int]]:
    """The numbers of each block's lines. ``spans`` has their left, right and y."""
    blocks = _blocks(spans)
    left, right, y = spans.T
    boxes = [(left[b].min(), y[b[0]] - 0.5, right[b].max(), y[b[-1]] + 0.5) for b in blocks]
    precedes = _precedence(np.array(boxes), gutters)
    waiting, ordered = precedes.sum(axis=0).astype(float), []
    for _ in blocks:  # a topological sort that takes the highest block first, and breaks cycles
        ordered.append(blocks[at := int(waiting.argmin())])
        waiting -= precedes[at]
        waiting[at] = np.inf
    return ordered


def _blocks(spans: Floats) -> list[list[int]]:
    """From the top down. A line that spans two columns joins neither."""
    left, right, y = spans.T
    below = []
    for at in range(len(spans)):
        under = np.flatnonzero((y > y[at]) & (left < right[at]) & (right > left[at]))
        below.append(under[y[under] < y[under].min(initial=np.inf) + 1])
    steps = [y[under].min() - y[at] for at, under in enumerate(below) if len(under)]
    reach = LEADING * np.median(steps or [0])
    links = np.array([(a, b) for a, under in enumerate(below) for b in under], int).reshape(-1, 2)
    upper, lower = links[y[links[:, 1]] - y[links[:, 0]] < reach].T
    shared = np.minimum(right[upper], right[lower]) - np.maximum(left[upper], left[lower])
    spans_two = [
        np.bincount(one, shared > COVERED * (right - left)[other], len(spans))[one] > 1
        for one, other in [(upper, lower), (lower, upper)]
    ]
    offsets = left[upper] - left[lower], right[upper] - right[lower]
    misfit = np.abs([*offsets, sum(offsets) / 2]).min(axis=0)
    fits = np.flatnonzero((misfit < INDENT) & ~np.any(spans_two, axis=0))
    following: dict[int, int] = {}
    taken: set[int] = set()
    for at in fits[np.argsort(-shared[fits])]:
        if upper[at] not in following and lower[at] not in taken:
            following[upper[at]] = int(lower[at])
            taken.add(lower[at])
    blocks = [[int(at)] for at in np.argsort(y) if at not in taken]
    for block in blocks:
        while block[-1] in following:
            block.append(following[block[-1]])
    return blocks


def _precedence(boxes: Floats, gutters: Floats) -> Array:
    """(blocks, blocks): whether one must be read before the other."""
    left, top, right, bottom = boxes.T
    is_left, is_above = right[:, None] <= left, bottom[:, None] <= top
    in_column, in_row = ~(is_left | is_left.T), ~(is_above | is_above.T)
    area = (right - left) * (bottom - top)
    surrounds = in_column & in_row & (area[:, None] > area)  # an inset waits for the text around it
    precedes = (in_column & is_above) | (in_row & is_left) | surrounds
    # A running head or foot is one line that has the top or bottom of the page to itself.
    is_alone = np.maximum(is_above.sum(axis=0), is_above.sum(axis=1)) == len(boxes) - 1
    in_columns = ~is_alone | (bottom - top > 2)
    for x, start, stop in gutters:
        beside = in_columns & (bottom > start + 1) & (top < stop - 1)
        precedes |= (beside & (right < x))[:, None] & beside & (left > x)
    return np.asarray(precedes)
