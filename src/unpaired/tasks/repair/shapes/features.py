"""A glyph's picture as numbers: histograms of its edges, and its size beside the tall letters."""

from typing import NamedTuple, Self

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints, bounds_of
from unpaired.kernels import shapes

EM = 48  # pixels, in a glyph's picture
CELL = 2 * EM  # its side, with room for wide glyphs
BASELINE = 66  # from its top, with room for accents above and descenders below
INDENT = 24  # from its left, for a glyph that overhangs

TALL = 0.7 * EM  # the usual height of capitals and ascenders
TALL_RANGE = 0.59 * EM, 0.85 * EM  # above any small letter, and below an accented capital
BLUR = 3.0  # pixels added to a glyph's spread, so that a dot is not magnified into a shape
ACCENT = 0.3  # of a glyph's height: its top has a histogram of its own, as accents are small
GEOMETRY_WEIGHT = 4.0  # size alone tells o from O, so its few numbers must not be drowned


class Features(NamedTuple):
    histograms: Array
    """(glyphs, 2 × ``shapes.FEATURES``) of bytes."""
    sizes: Floats
    """(glyphs, 5), in pixels: the top and bottom above the baseline, the width and two spreads."""

    @classmethod
    def of(cls, pictures: Array) -> Self:
        """From (glyphs, CELL, CELL) of booleans, none of which is blank."""
        sheet = pictures.reshape(-1, CELL)
        rows, x = np.divmod(np.flatnonzero(sheet), CELL)
        glyph, y = np.divmod(rows, CELL)
        edges = np.column_stack([x, y, *shapes.gradients_at(sheet, x, rows)])
        bounds = bounds_of(np.bincount(glyph))
        starts, ends = bounds[:-1], bounds[1:]
        top, bottom = y[starts], y[ends - 1] + 1
        accent_ends = np.searchsorted(rows, rows[starts] + ACCENT * (bottom - top))
        whole, spreads = _histograms(edges, starts, ends)
        accents, _ = _histograms(edges, starts, accent_ends)
        width = np.maximum.reduceat(x, starts) + 1 - np.minimum.reduceat(x, starts)
        sizes = np.column_stack([BASELINE - top, BASELINE - bottom, width, spreads])
        return cls(np.hstack([whole, accents]), sizes)

    @property
    def tall(self) -> float:
        """The height of the capitals and ascenders, if these glyphs are of one font."""
        tops = self.sizes[:, 0]
        usual = tops[(tops > TALL_RANGE[0]) & (tops < TALL_RANGE[1])]
        return float(np.median(usual)) if len(usual) > 2 else TALL

    def inputs(self, tall: float | Floats) -> Floats:
        """For the network. ``tall`` is one height, or a column with one for each glyph."""
        geometry = GEOMETRY_WEIGHT * (self.sizes / tall - [0.9, 0, 0.6, 0.2, 0.3])
        return np.hstack([self.histograms / np.float32(64), geometry], dtype=np.float32)


def _histograms(edges: Floats, starts: Ints, ends: Ints) -> tuple[Array, Floats]:
    """Of each range of ``edges``, on a grid that is laid by its moments; and its spreads."""
    places = edges[:, :2]
    sums = np.cumsum(np.pad(np.hstack([places, places**2]), [(1, 0), (0, 0)]), axis=0)
    centres, squares = np.hsplit((sums[ends] - sums[starts]) / (ends - starts)[:, None], 2)
    spreads = np.sqrt(squares - centres**2 + BLUR**2)
    ranges, frames = np.column_stack([starts, ends]), np.hstack([centres, spreads])
    return shapes.gradient_histograms(edges, ranges, frames), spreads
