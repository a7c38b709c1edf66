"""Every run of ink that could be one glyph.

This is over-segmentation: connected components are cut wherever they are thin, into atoms. A
segment is a run of neighbouring atoms, so it may be part of a component (letters that touch) or
several (a broken letter, or one with a dot).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from unpaired.core.arrays import Array, Floats, Ints, bounds_of
from unpaired.engines.glyphs.components import components_and_unit
from unpaired.engines.glyphs.lines import Lines, Pixels, find_lines, rotated
from unpaired.kernels.shapes import gradient_histograms, gradients_at

THIN = 0.36  # the most ink that a cut may cross: a serif or a hairline, and not a stem
NOTCH = 0.07  # its least depth in the profile, above the noise of an edge
SLIVER = 0.2  # its least distance to an end, so that no atom is narrower than a stroke
MOST_ATOMS = 8  # of a segment; with the next two, this bounds the size of the lattice
WIDEST = 2.4
WIDEST_GAP = 0.42
MOST_SEGMENTS = 200_000  # a page with more is a texture
BLUR = 0.13  # added to a segment's spread, so that a dot is not magnified into a shape
GUTTER = 1.5  # the least gap between columns, wider than a word space
BODY_TOP = -0.95  # gaps are measured between these, as hooks and tails overhang
BODY_BOTTOM = 0.05


@dataclass(frozen=True, eq=False)
class Segments:
    """In the order of their first atoms. Lengths are in units of the type's size."""

    start: Ints
    end: Ints
    line: Ints
    sides: Floats
    """(segments, 2): left and right."""
    ink: Floats
    """As a share of a usual component's."""
    is_whole: Array
    """Whether it is what a glyph would be if none touched or broke."""
    shapes: Array
    """(segments, features) of bytes, which do not depend on size or place."""
    geometry: Floats
    """(segments, 4): the top, the bottom, and the logarithms of the two spreads."""
    boxes: Ints
    """(atoms, 4), in the scan's pixels."""
    tidy: Array
    """Of each line."""

    def box(self, segment: int) -> list[int]:
        atoms = self.boxes[self.start[segment] : self.end[segment]]
        return [*atoms[:, :2].min(axis=0).tolist(), *atoms[:, 2:].max(axis=0).tolist()]

    @property
    def has_gutter(self) -> bool:
        """Whether most lines have a wide gap at one place, as between two columns."""
        sides, line = self.sides[self.is_whole], self.line[self.is_whole]
        gaps = np.column_stack([sides[:-1, 1], sides[1:, 0]])[np.diff(line) == 0]
        left, right = gaps[np.diff(gaps)[:, 0] > GUTTER].T
        crossing = (left[:, None] + GUTTER / 2 > left) & (left[:, None] + GUTTER / 2 < right)
        return bool(crossing.sum(axis=1).max(initial=0) >= max(0.6 * len(self.tidy), 6))

    def scaled(self, by_line: Floats) -> Self:
        """As if each line had been set in type so many times larger."""
        scale = by_line[self.line, None].astype(np.float32)
        geometry, ink = scaled_geometry(self.geometry, scale), self.ink * scale[:, 0] ** 2
        return replace(self, sides=self.sides * scale, ink=ink, geometry=geometry)

    def find(self, start: Ints, end: Ints) -> Ints:
        """The segments with these ends, or -1."""
        base = len(self.boxes) + 1
        keys, wanted = self.start * base + self.end, start * base + end
        found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[found] == wanted, found, -1)


def scaled_geometry(geometry: Floats, scale: Floats) -> Floats:
    return np.hstack([geometry[:, :2] * scale, geometry[:, 2:] + np.log(scale)])


def segments_of(grey: Array, usual_size: float) -> Segments | None:
    """``None`` if the page has no line of text."""
    ink, unit = components_and_unit(grey, usual_size)
    if not (lines := find_lines(ink, unit)):
        return None
    atoms, component = _atoms(lines, unit)
    line, (left, right) = lines.line[component], atoms.span(atoms.along)
    start, end, is_whole = _runs(line, component, left, right)
    if len(start) > MOST_SEGMENTS:
        return None

    def over(reduce: np.ufunc, values: Array) -> Floats:
        """Each segment's least, greatest or total of a value that atoms have."""
        return reduce.reduceat(np.append(values, 0), np.column_stack([start, end]).ravel())[::2]

    def mean(values: Floats) -> Floats:
        return np.asarray(over(np.add, np.bincount(atoms.component, values)) / area)

    area = over(np.add, np.bincount(atoms.component))
    centres = [mean(values) for values in (atoms.along, atoms.down)]
    spreads = [
        np.sqrt(mean(values**2) - centre**2 + BLUR**2)
        for values, centre in zip((atoms.along, atoms.down), centres, strict=True)
    ]
    slopes = np.column_stack(rotated(*gradients_at(ink.labels > 0, atoms.x, atoms.y), lines.skew))
    is_edge = np.hypot(*slopes.T) > 1
    edges = np.column_stack([atoms.along, atoms.down, slopes])[is_edge]
    bounds = bounds_of(np.bincount(atoms.component, is_edge).astype(int))
    ranges, frames = bounds[np.column_stack([start, end])], np.column_stack(centres + spreads)
    shapes = gradient_histograms(edges, ranges, frames)
    top, bottom = atoms.span(atoms.down)
    heights = over(np.minimum, top), over(np.maximum, bottom)
    geometry = np.column_stack([*heights, *np.log(spreads)]).astype(np.float32)
    in_body = np.where((atoms.down > BODY_TOP) & (atoms.down < BODY_BOTTOM), atoms.along, np.nan)
    sides = []
    for reduce, whole in (np.fmin, left), (np.fmax, right):
        body, full = over(reduce, reduce.reduceat(in_body, atoms.firsts)), over(reduce, whole)
        sides.append(np.where(np.isnan(body), full, body))
    (x0, x1), (y0, y1) = atoms.span(atoms.x), atoms.span(atoms.y)
    boxes = (np.column_stack([x0, y0, x1 + 1, y1 + 1]) / ink.zoom).round().astype(int)
    places = start, end, line[start], np.column_stack(sides)
    shares = area / np.median(area[is_whole])
    return Segments(*places, shares, is_whole, shapes, geometry, boxes, lines.tidy)


def _atoms(lines: Lines, unit: float) -> tuple[Pixels, Ints]:
    """The components cut at their thin places, in reading order, and each part's own."""
    pixels, margin = lines.pixels, round(SLIVER * unit)
    left, right = pixels.span(pixels.x)
    # All the components' column profiles, side by side.
    origins = bounds_of(right - left + 1 + margin)
    column = (origins[:-1] - left)[pixels.component] + pixels.x
    profile = gaussian_filter1d(np.bincount(column, minlength=origins[-1]) / unit, unit / 32)
    cuts = find_peaks(-profile, height=-THIN, prominence=NOTCH, distance=margin, wlen=3 * unit)[0]
    owner = np.searchsorted(origins, cuts, "right") - 1
    cuts = cuts[(cuts >= origins[owner] + margin) & (cuts < origins[owner + 1] - 2 * margin)]
    edges = np.sort(np.concatenate([origins[:-1], cuts]))
    atom = np.searchsorted(edges, column, "right") - 1
    component = np.searchsorted(origins, edges, "right") - 1
    middle = np.bincount(atom, pixels.along) / np.bincount(atom)
    order = np.lexsort((middle, lines.line[component]))
    return pixels.regrouped(np.argsort(order)[atom]), component[order]


def _runs(line: Ints, component: Ints, left: Floats, right: Floats) -> tuple[Ints, Ints, Array]:
    count, places = len(line), np.arange(len(line))
    # A whole glyph ends where no component goes on, and the next is not above or below it.
    last = np.zeros(component.max() + 1, int)
    low, high = np.full(len(last), np.inf), np.full(len(last), -np.inf)
    np.maximum.at(last, component, places)
    np.minimum.at(low, component, left)
    np.maximum.at(high, component, right)
    a, b = component[:-1], component[1:]
    shared = np.minimum(high[a], high[b]) - np.maximum(low[a], low[b])
    stacked = shared > 0.5 * np.minimum((high - low)[a], (high - low)[b])
    goes_on = np.maximum.accumulate(last[component])[:-1] > places[:-1]
    parted = (np.diff(line) != 0) | ~(stacked | goes_on)
    wholes = np.flatnonzero(np.concatenate([[True], parted, [True]]))
    whole_keys = wholes[:-1] * (count + 1) + wholes[1:]

    keys, start, reach = [whole_keys], places, right
    for length in range(1, MOST_ATOMS + 1):
        keys.append(start * (count + 1) + start + length)
        added = np.minimum(start + length, count - 1)
        fits = (start + length < count) & (line[added] == line[start])
        fits &= (left[added] - reach < WIDEST_GAP) & (right[added] - left[start] < WIDEST)
        start, reach = start[fits], np.maximum(reach, right[added])[fits]
    unique = np.unique(np.concatenate(keys))
    return *np.divmod(unique, count + 1), np.isin(unique, whole_keys)
