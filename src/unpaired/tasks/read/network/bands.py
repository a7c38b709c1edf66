"""A line as the network sees it: ink from 0 to 1, on a level middle, at one size."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from unpaired.core.arrays import Array, Floats

ROWS = 32
SPREAD = 6.4  # rows between the quartiles of a line's ink, which makes an x about 11 rows high
REACH = 2.2  # spreads from the middle; ink beyond that may be the next line's
STIFFNESS = 9.0  # spreads over which the middle bends: a word or two, so that it follows no letter
MARGIN = 8  # blank columns at each end, for a letter that touches the edge
MAX_COLUMNS = 8192  # about 700 letters; anything longer is squeezed
FAINTEST = 24  # grey levels between ink and paper; less is grain, which must not be amplified
_BLOCKS = 8  # of columns, for each length of the line that equals its height


@dataclass(frozen=True, eq=False)
class Band:
    ink: Array
    """(rows, columns) of bytes at the strip's scale; paper is 0."""
    middle: Floats
    """The row of the writing's middle, in each column."""
    spread: float

    @classmethod
    def of(cls, grey: Array) -> Self:
        black, paper = np.percentile(grey, [1, 65])
        ink = ((paper - grey) * (255 / max(paper - black, FAINTEST))).clip(0, 255).astype(np.uint8)
        block = max(len(ink) // _BLOCKS, 1)
        starts = np.arange(0, ink.shape[1], block)
        mass = np.add.reduceat((ink / np.float32(255)) ** 2, starts, axis=1) + 1e-6
        middle, spread = _middle(mass, block)
        return cls(ink, np.interp(np.arange(ink.shape[1]), starts + block / 2, middle), spread)

    def pixels(self, stretch: float) -> Array:
        """(ROWS, columns) of bytes, ``stretch`` times as wide as is in proportion."""
        zoom, (height, width) = SPREAD / self.spread, self.ink.shape
        size = self._columns(stretch), max(round(height * zoom), 1)
        scaled = np.asarray(Image.fromarray(self.ink).resize(size, Image.Resampling.BICUBIC))
        columns = np.arange(size[0])
        middle = np.interp(columns * width / size[0], np.arange(width), self.middle)
        rows = middle * size[1] / height + (np.arange(ROWS)[:, None] - ROWS / 2)
        above, share = np.floor(rows).astype(int), rows % 1
        framed = np.pad(scaled, [(1, 1), (0, 0)])
        upper, lower = (framed[(above + by).clip(0, size[1] + 1), columns] for by in (1, 2))
        level = ((1 - share) * upper + share * lower).astype(np.uint8)
        return np.pad(level, [(0, 0), (MARGIN, MARGIN)])

    def in_strip(self, columns: Array, rows: Array, stretch: float) -> tuple[Floats, Floats]:
        """Where places in ``pixels`` came from."""
        height, width = self.ink.shape
        columns = ((columns - MARGIN) * width / self._columns(stretch)).clip(0, width - 1)
        rows = self.middle[columns.astype(int)] + (rows - ROWS / 2) * self.spread / SPREAD
        return columns, rows.clip(0, height)

    def _columns(self, stretch: float) -> int:
        return int(np.clip(self.ink.shape[1] * stretch * SPREAD / self.spread, 1, MAX_COLUMNS))


def quartiles(places: Floats, mass: Floats) -> Floats:
    """Of a mass that lies at ascending ``places``."""
    return np.interp([0.25, 0.5, 0.75], (mass.cumsum() - mass / 2) / mass.sum(), places)


def _middle(mass: Floats, block: int) -> tuple[Floats, float]:
    """Start on the ridge of the blurred ink, and then move to the mean of the ink near it."""
    height = len(mass)
    rows = np.arange(height)[:, None] + 0.5
    central = np.exp(-2 * (rows / height - 0.5) ** 2)  # a neighbouring line comes in at an edge
    blurred = gaussian_filter(mass, (height / 8, 1.5 * _BLOCKS), mode="constant") * central
    middle, spread = blurred.argmax(axis=0) + 0.5, height / 6
    for _ in range(3):
        near = mass * np.exp(-((rows - middle) ** 2) / (2 * (1.3 * spread) ** 2)) + 1e-9
        moment, total = gaussian_filter1d(
            [(near * rows).sum(axis=0), near.sum(axis=0)], STIFFNESS * spread / block
        )
        middle = moment / total
        offsets = (rows - middle).ravel()
        order = np.argsort(offsets)
        order = order[np.abs(offsets[order]) < REACH * spread + 1]
        low, median, high = quartiles(offsets[order], mass.ravel()[order])
        spread = max(high - low, height / 24, 1.0)  # a rule or a dash has next to none
    return middle + median, float(spread)
