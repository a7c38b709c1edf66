"""The lines of text on a page of one column, less its pictures, rules, borders and specks.

Lengths are in units of the type's size. The image is never turned; its coordinates are.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.glyphs.components import Components

TALLEST, WIDEST, SPECK = 4.0, 16.0, 0.011  # a blot past these, the last an area, is no letter
LETTER = 0.55  # the least height of the blots that mark out a line
DENSE = 0.07  # the share of its box that a picture fills, and a frame does not
SKEWS = np.radians(np.linspace(-8, 8, 161))
REACH = 1.2  # of a line, from its middle
APART, RUN = 2.0, 10  # the gap that ends a run of blots, and the blots in a run that is surely text
ON_BASELINE = 0.16


@dataclass(frozen=True, eq=False)
class Strokes:
    """Pixels of ink, blot after blot."""

    x: Ints
    y: Ints
    along: Floats
    down: Floats
    blot: Ints

    def where(self, kept: Array) -> Self:
        """Only these pixels, with their blots numbered afresh."""
        blot = np.cumsum(np.diff(self.blot[kept], prepend=self.blot[kept][:1]) != 0)
        return type(self)(self.x[kept], self.y[kept], self.along[kept], self.down[kept], blot)

    def regrouped(self, blot: Ints) -> Self:
        return type(self)(self.x, self.y, self.along, self.down, blot).where(
            np.argsort(blot, kind="stable")
        )

    @property
    def firsts(self) -> Ints:
        return np.flatnonzero(np.diff(self.blot, prepend=-1))

    def span(self, values: Array) -> tuple[Array, Array]:
        """The least and greatest of ``values`` in each blot."""
        firsts = self.firsts
        return np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)


@dataclass(frozen=True, eq=False)
class Lines:
    strokes: Strokes
    """With ``down`` measured from each line's baseline."""
    line: Ints
    """Of each blot."""
    tidy: Array
    """Of each line: whether its blots stand on a baseline, as type does."""
    skew: float


def find_lines(ink: Components, unit: float) -> Lines | None:
    kept = _could_be_type(ink, unit)
    left, top, right, bottom = ink.boxes.T / unit
    if not (letters := kept & (bottom - top > LETTER)).any():
        return None
    skew = _skew((left + right)[letters] / 2, bottom[letters])
    y, x = np.nonzero(np.append(False, kept)[ink.labels])
    along, down = turned(x / unit, y / unit, skew)
    strokes = Strokes(x, y, along, down, x).regrouped(ink.labels[y, x])
    middles = _middles(strokes.down[letters[kept][strokes.blot]])

    def nearest(down: Floats) -> Ints:
        return np.searchsorted((middles[1:] + middles[:-1]) / 2, down)

    # A blot that reaches the middles of two lines is a descender touching an ascender.
    top, bottom = strokes.span(strokes.down)
    straddles = np.searchsorted(middles, bottom) - np.searchsorted(middles, top) > 1
    side = straddles[strokes.blot] * nearest(strokes.down)
    strokes = strokes.regrouped(strokes.blot * len(middles) + side)
    (left, right), (top, bottom) = strokes.span(strokes.along), strokes.span(strokes.down)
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
    strokes.down[:] -= base[strokes.blot]
    line = np.unique(line[kept], return_inverse=True)[1]
    return Lines(strokes.where(kept[strokes.blot]), line, np.array(tidy), skew)


def turned(x: Floats, y: Floats, angle: float) -> tuple[Floats, Floats]:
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
    """The angle at which most blots share a baseline; of equals, the least."""

    def sharpness(angle: float) -> float:
        down = 8 * turned(x, bottoms, angle)[1]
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
    """Which blots are in a run that has letters, and that reaches into the column of text."""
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
