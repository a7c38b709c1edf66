"""A line as the network sees it: ink from 0 to 1, on a level middle, at one size."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from unpaired.core.arrays import Array, Floats

ROWS = 32
SPREAD = 6.4  # rows between the quartiles of a line's ink, which makes an x about 11 rows high
REACH = 2.2  # spreads from the middle; ink beyond that may be the next line's
STIFFNESS = 9.0  # spreads over which the middle bends: a word or two, so that it follows no letter
MARGIN = 8  # blank columns at each end, for a letter that touches the edge
MAX_COLUMNS = 8192  # about 700 letters; anything longer is squeezed
FAINTEST = 24  # grey levels between ink and paper; less is grain, which must not be amplified
_STEPS = 8  # to a row, in the profile of the ink about its middle
_BLOCKS = 8  # of columns, for each length of the line that equals its height
_RIDGE = 29  # blocks, of a box that is nearly a Gaussian when it is applied twice


@dataclass(frozen=True, eq=False)
class Band:
    ink: Array
    """(rows, columns) of bytes at the strip's scale; paper is 0."""
    middle: Floats
    """The row of the writing's middle, in each column."""
    spread: float
    stretch: float = 1.0
    """Of the width, against what is in proportion."""

    @classmethod
    def of(cls, grey: Array, stretch: float = 1.0) -> Self:
        below = np.cumsum((image := Image.fromarray(grey)).histogram())
        black, paper = np.searchsorted(below, below[-1] * np.array([0.01, 0.65]))
        shades = (paper - np.arange(256)) * (255 / max(paper - black, FAINTEST))
        ink = np.asarray(image.point(shades.clip(0, 255).astype(int).tolist()))
        block = max(len(ink) // _BLOCKS, 1)
        squares = Image.fromarray(np.square(ink, dtype=np.float32)).reduce((block, 1))
        middle, spread = _middle(np.asarray(squares) * (block / 255**2) + 1e-6, block)
        middle = np.interp(np.arange(ink.shape[1]), (np.arange(len(middle)) + 0.5) * block, middle)
        return cls(ink, middle.clip(0, len(ink)), spread, stretch)

    @cached_property
    def pixels(self) -> Array:
        """(ROWS, columns) of bytes."""
        zoom, (height, width) = SPREAD / self.spread, self.ink.shape
        size = self._columns, max(round(height * zoom), 1)
        scaled = np.asarray(Image.fromarray(self.ink).resize(size, Image.Resampling.BICUBIC))
        columns = np.arange(size[0])
        middle = np.interp(columns * width / size[0], np.arange(width), self.middle)
        top, share = np.divmod(middle * size[1] / height + ROWS / 2, 1)
        framed = np.pad(scaled, [(ROWS, ROWS + 1), (0, 0)])
        rows = framed.take((top.astype(int) + np.arange(ROWS + 1)[:, None]) * size[0] + columns)
        share = share.astype(np.float32)
        level = ((1 - share) * rows[:-1] + share * rows[1:]).astype(np.uint8)
        return np.pad(level, [(0, 0), (MARGIN, MARGIN)])

    def in_strip(self, columns: Array, rows: Array) -> tuple[Floats, Floats]:
        """Where places in ``pixels`` came from."""
        height, width = self.ink.shape
        columns = ((columns - MARGIN) * width / self._columns).clip(0, width - 1)
        rows = self.middle[columns.astype(int)] + (rows - ROWS / 2) * self.spread / SPREAD
        return columns, rows.clip(0, height)

    @property
    def _columns(self) -> int:
        return int(np.clip(self.ink.shape[1] * self.stretch * SPREAD / self.spread, 1, MAX_COLUMNS))


def quartiles(places: Floats, mass: Floats) -> Floats:
    """Of a mass that lies at ascending ``places``."""
    return np.interp([0.25, 0.5, 0.75], (mass.cumsum() - mass / 2) / mass.sum(), places)


def _middle(mass: Floats, block: int) -> tuple[Floats, float]:
    """Start on the ridge of the blurred ink, and then move to the mean of the ink near it."""
    height = len(mass)
    rows = np.arange(height)[:, None] + 0.5
    central = np.exp(-2 * (rows / height - 0.5) ** 2)  # a neighbouring line comes in at an edge
    blurred = np.exp(-32 * ((rows - rows.T) / height) ** 2) @ mass  # by an eighth of the height
    blurred = uniform_filter1d(uniform_filter1d(blurred, _RIDGE, mode="constant"), _RIDGE) * central
    middle, spread = blurred.argmax(axis=0) + 0.5, height / 6
    for _ in range(3):
        near = mass * np.exp(-((rows - middle) ** 2) / (2 * (1.3 * spread) ** 2)) + 1e-9
        moment, total = gaussian_filter1d(
            [(near * rows).sum(axis=0), near.sum(axis=0)], STIFFNESS * spread / block
        )
        middle = moment / total
        steps = ((rows - middle + height) * _STEPS + 0.5).astype(int).ravel()
        profile = np.bincount(steps, mass.ravel(), 2 * height * _STEPS)
        offsets = np.arange(len(profile)) / _STEPS - height
        is_near = np.abs(offsets) < REACH * spread + 1
        low, median, high = quartiles(offsets[is_near], profile[is_near].astype(float))
        spread = max(high - low, height / 24, 1.0)  # a rule or a dash has next to none
    return middle + median, float(spread)
