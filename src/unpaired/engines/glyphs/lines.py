"""The lines of text on a page of one column, less its pictures, rules, borders and specks.

Lengths are in units of the type's size. The image is never turned; its coordinates are.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.glyphs.components import Components

TALLEST = 4.0  # a taller component is a picture or a border
WIDEST = 16.0  # and a wider one is more than a word of touching letters
SPECK = 0.011  # an area below that of a full stop
LETTER = 0.55  # the least height of the components that mark out a line, which stops do not
DENSE = 0.07  # the share of its box that a picture fills, and a frame does not
SKEWS = np.radians(np.linspace(-8, 8, 161))  # a tenth of a degree keeps a long line together
REACH = 1.2  # of a line from its middle, which takes in accents and descenders
APART = 2.0  # the gap that ends a run of components: wider than a word space
RUN = 10  # components in a run that is surely text
ON_BASELINE = 0.16  # the most that a letter stands off it, well short of a descender


@dataclass(frozen=True, eq=False)
class Pixels:
    """Pixels of ink, component after component."""

    x: Ints
    y: Ints
    along: Floats
    down: Floats
    component: Ints

    def where(self, kept: Array) -> Self:
        """Only these pixels, with their components numbered afresh."""
        component = np.cumsum(np.diff(self.component[kept], prepend=self.component[kept][:1]) != 0)
        return type(self)(self.x[kept], self.y[kept], self.along[kept], self.down[kept], component)

    def regrouped(self, component: Ints) -> Self:
        return replace(self, component=component).where(np.argsort(component, kind="stable"))

    @property
    def firsts(self) -> Ints:
        return np.flatnonzero(np.diff(self.component, prepend=-1))

    def span(self, values: Array) -> tuple[Array, Array]:
        """The least and greatest of ``values`` in each component."""
        firsts = self.firsts
        return np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)


@dataclass(frozen=True, eq=False)
class Lines:
    pixels: Pixels
    """With ``down`` measured from each line's baseline."""
    line: Ints
    """Of each component."""
    tidy: Array
    """Of each line: whether its components stand on a baseline, as type does."""
    skew: float


def find_lines(ink: Components, unit: float) -> Lines | None:
    kept = _could_be_type(ink, unit)
    left, top, right, bottom = ink.boxes.T / unit
    if not (letters := kept & (bottom - top > LETTER)).any():
        return None
    skew = _skew((left + right)[letters] / 2, bottom[letters])
    y, x = np.nonzero(np.append(False, kept)[ink.labels])
    along, down = rotated(x / unit, y / unit, skew)
    pixels = Pixels(x, y, along, down, x).regrouped(ink.labels[y, x])
    middles = _middles(pixels.down[letters[kept][pixels.component]])

    def nearest(down: Floats) -> Ints:
        return np.searchsorted((middles[1:] + middles[:-1]) / 2, down)

    # A component that reaches the middles of two lines is a descender touching an ascender.
    top, bottom = pixels.span(pixels.down)
    straddles = np.searchsorted(middles, bottom) - np.searchsorted(middles, top) > 1
    side = straddles[pixels.component] * nearest(pixels.down)
    pixels = pixels.regrouped(pixels.component * len(middles) + side)
    (left, right), (top, bottom) = pixels.span(pixels.along), pixels.span(pixels.down)
    line, letters = nearest((top + bottom) / 2), bottom - top > LETTER - 1 / unit
    kept = np.abs((top + bottom) / 2 - middles[line]) < REACH
    kept[kept] = _in_column(line[kept], left[kept], right[kept], letters[kept])
    kept &= np.isin(line, line[kept & letters])
    if not kept.any():
        return None
    base, tidy = np.zeros(len(line)), []
    for number in np.unique(line[kept]):
        own = kept & (line == number)
        curve = _baseline(left[own & letters], bottom[own & letters])
        base[own] = np.polyval(curve, left[own])
        tidy.append(np.mean(np.abs(bottom - base)[own & letters] < ON_BASELINE) >= 0.5)
    pixels.down[:] -= base[pixels.component]
    line = np.unique(line[kept], return_inverse=True)[1]
    return Lines(pixels.where(kept[pixels.component]), line, np.array(tidy), skew)


def rotated(x: Floats, y: Floats, angle: float) -> tuple[Floats, Floats]:
    return x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)


def _could_be_type(ink: Components, unit: float) -> Array:
    left, top, right, bottom = ink.boxes.T / unit
    width, height = right - left, bottom - top
    area = np.bincount(ink.labels[ink.labels > 0], minlength=len(width) + 1)[1:] / unit**2
    is_rule = ((width > 4) & (area < 0.2 * width)) | ((height > 2.2) & (width < 0.14 * height))
    kept = (height < TALLEST) & (width < WIDEST) & (area > SPECK) & ~is_rule
    x, y = (left + right) / 2, (top + bottom) / 2
    pictures = (np.minimum(height, width) > TALLEST) & (area > DENSE * width * height)
    for at in np.flatnonzero(pictures):
        inside = (x > left[at]) & (x < right[at]) & (y > top[at]) & (y < bottom[at])
        # A heavy border is as dense, but what it holds is type.
        is_type = inside & kept & (np.abs(height - 1) < 0.45)
        if is_type.sum() < max(10 * RUN, 0.6 * (inside & kept).sum()):
            kept &= ~inside
    return np.asarray(kept)


def _skew(x: Floats, bottoms: Floats) -> float:
    """The angle with the sharpest projection profile; of equals, the least."""

    def sharpness(angle: float) -> float:
        down = 8 * rotated(x, bottoms, angle)[1]
        counts = np.convolve(np.bincount((down - down.min()).astype(int)), [1, 2, 1])
        return float(counts @ counts * (1 - abs(angle)))

    return max(SKEWS, key=sharpness) if len(x) >= RUN else 0.0


def _middles(down: Floats) -> Floats:
    """Where the ink is thickest, once in each line."""
    steps, origin = 16, down.min() - 2
    profile = np.bincount((steps * (down - origin)).astype(int))
    profile = gaussian_filter1d(np.pad(profile, (0, 2 * steps)).astype(float), 0.3 * steps)
    peaks, found = find_peaks(profile, distance=1.15 * steps, prominence=0)
    return np.asarray(origin + peaks[found["prominences"] > 0.35 * profile[peaks]] / steps)


def _in_column(line: Ints, left: Floats, right: Floats, letters: Array) -> Array:
    """Which components are in a run that has letters, and that reaches into the column of text."""
    order = np.lexsort((left, line))
    gaps = left[order][1:] - right[order][:-1]
    opens = np.append(True, (np.diff(line[order]) != 0) | (gaps > APART))
    firsts, run = np.flatnonzero(opens), np.empty(len(line), int)
    run[order] = opens.cumsum() - 1
    starts, ends = left[order][firsts], np.maximum.reduceat(right[order], firsts)
    counts = np.bincount(run, letters)
    kept = counts > 0
    if (long := counts >= RUN).sum() >= 3:
        kept &= (ends > np.percentile(starts[long], 10)) & (starts < np.percentile(ends[long], 90))
    return np.asarray(kept[run])


def _baseline(along: Floats, bottoms: Floats) -> Floats:
    """A polynomial through the bottoms that agree, which bends only where there are many."""
    support = (np.abs(bottoms[:, None] - bottoms) < ON_BASELINE).sum(axis=1)
    curve = bottoms[[np.argmax(support - 1e-3 * bottoms)]]
    for _ in range(3):
        near = np.abs(bottoms - np.polyval(curve, along)) < ON_BASELINE
        degree = min(int(near.sum()) // RUN, int(np.ptp(along[near])) // RUN, 2)
        curve = np.polyfit(along[near], bottoms[near], degree)
    return curve
