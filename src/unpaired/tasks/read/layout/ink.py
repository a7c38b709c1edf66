"""A page's ink at a coarse scale, turned so that its lines run across, and its x-height."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image
from scipy import ndimage

from unpaired.core.arrays import Array, Floats
from unpaired.tasks.read.layout.marks import Marks, weighted_median
from unpaired.tasks.read.layout.threshold import binarised, is_negative

GLANCE = 1_000_000  # the most pixels at which a page is first seen; enough for a book's type
COARSEST = 4  # reduced any more, the paragraphs of a newspaper would pass for letters
MOST_PIXELS = 10_000_000  # at which small type is seen again, which bounds the memory
SMALLEST = 6.0  # pixels of letter size, below which lines run together
STROKES = 5  # widths of a stroke that a letter has at least, though faint script is only stems
WORDS = 6  # and the most that lines are sought at, lest whole words hide lines that are close
STEMS = 3.5  # and those of the thinnest band that is surely a line
SPECK = 3  # pixels; anything thinner tells nothing of the size of the writing
SLENDER = 15  # the ratio of its sides past which a component is a rule, not a word
HOLLOW = 0.04  # the share of its box below which a component is a frame
LARGE = 3.5  # letter sizes, past which a component would outweigh the text in the measurements
WORD = 8  # letters: the most that one component counts for
SAMPLE = 6000  # pixels of ink, which are enough to tell an angle
SKEWS = np.radians(np.arange(-30, 31, 3))
FINER = np.radians(np.arange(-2, 2.1, 0.2))
SHORT, LONG = 12, 45  # letter sizes over which a line is straight: by any hand, and in print
UPRIGHT = 1.25  # how much sharper the lines of a page must be, to turn it by a quarter
SOLID = 1.5  # x-heights of unbroken darkness, which is wider than any stroke


@dataclass(frozen=True, eq=False)
class Ink:
    mask: Array
    unit: float
    """The x-height, in these pixels."""
    matrix: Floats
    """(2, 3): the affine map from these pixels to the scan's."""
    is_light: bool
    """Whether the scan is a negative."""

    @classmethod
    def of(cls, grey: Array) -> Self | None:
        """None for a page that has no marks."""
        factor, is_light, small, mask, marks = _at_a_fit_scale(Image.fromarray(grey))
        if not (size := _letter_size(marks)):
            return None
        stroke = float(np.median(marks.stroke[_is_compact(marks)]))
        size = max(size, STROKES * stroke)
        text = marks.only(_is_compact(marks) & (marks.sides.min(axis=0) < LARGE * size))
        angle = _direction(text.x, text.y, min(size, WORDS * stroke), stroke)
        unit = _x_height(text.x, text.y, angle, size)
        mask |= _solid(small <= np.median(small[text.y, text.x]), unit)
        mask, matrix = _turned(mask, angle)
        return cls(mask, unit, factor * matrix, is_light)

    @property
    def step(self) -> float:
        """The scan's pixels for each of these."""
        return float(np.hypot(*self.matrix[0, :2]))

    def in_scan(self, points: Floats) -> Floats:
        return np.asarray(points @ self.matrix[:, :2].T + self.matrix[:, 2])

    def from_scan(self, points: Floats) -> Floats:
        return np.asarray((points - self.matrix[:, 2]) @ np.linalg.inv(self.matrix[:, :2]).T)


def _at_a_fit_scale(image: Image.Image) -> tuple[int, bool, Array, Array, Marks]:
    """The factor of reduction, whether it is a negative, and there its pixels, ink and marks."""
    pixels = image.width * image.height
    factor, least = (math.ceil(math.sqrt(pixels / most)) for most in (GLANCE, MOST_PIXELS))
    factor = max(min(factor, COARSEST), least)
    while True:
        is_light = is_negative(small := np.asarray(image.reduce(factor)))
        small = 255 - small if is_light else small
        size = _letter_size(marks := Marks.of(mask := binarised(small)))
        if not 0 < size < SMALLEST or factor == least:
            return factor, is_light, small, mask, marks
        factor = max(int(factor * size / SMALLEST), least)


def _is_compact(marks: Marks) -> Array:
    thin, long = np.sort(marks.sides, axis=0)
    is_full = marks.area > HOLLOW * thin * long
    return np.asarray((thin >= SPECK) & (long < SLENDER * thin) & is_full)


def _letter_size(marks: Marks) -> float:
    """The shorter side of a usual component, which is the same however the page is turned."""
    thin, long = np.sort(marks.sides, axis=0)[:, _is_compact(marks)]
    return weighted_median(thin, np.minimum(long, WORD * np.median(long))) if len(thin) else 0.0


def _profiles(x: Array, y: Array, angle: float, width: float, step: float) -> Array:
    """(slices, rows): projection profiles at an angle, of slices of the page so wide."""
    cos, sin = math.cos(angle), math.sin(angle)
    along, down = (x * cos + y * sin) / width, (y * cos - x * sin) / step
    slices, rows = (along - along.min()).astype(int), (down - down.min()).astype(int)
    shape = slices.max() + 1, rows.max() + 1
    return np.bincount(slices * shape[1] + rows, minlength=math.prod(shape)).reshape(shape)


def _direction(x: Array, y: Array, size: float, stroke: float) -> float:
    """The angle at which ink and paper alternate most sharply, at about the pitch of lines."""
    rng, pixels = np.random.default_rng(0), (x, y)
    chosen = rng.integers(len(x), size=SAMPLE)
    x, y = rng.random((2, SAMPLE)) + np.array([x[chosen], y[chosen]])  # hides the pixel grid
    band = np.array([-1, -2, -2, -1, 1, 3, 4, 3, 1, -1, -2, -2, -1.0])  # in quarters of a size

    def sharpness(angle: float, width: float) -> float:
        profiles = _profiles(x, y, angle, width * size, size / 4)
        return float(np.square(np.convolve(profiles.ravel(), band)).sum())

    if (extent := max(np.ptp(x), np.ptp(y)) / size) < SHORT / 3:  # a letter or two
        return 0.0
    prior = np.cos(SKEWS) ** (4 + (LONG / extent) ** 2)  # level, where there is little to tell by
    scores = {}
    for turn, bias in (0, UPRIGHT), (np.pi / 2, 1):
        sharp = prior * [sharpness(turn + skew, SHORT) for skew in SKEWS]
        angle = turn + SKEWS[sharp.argmax()]
        # The stems of a faint script are sharp too, but as bands they are far too thin.
        scores[angle] = (
            bias * sharp.max() * min(_x_height(*pixels, angle, size), STEMS * stroke) ** 2
        )
    return float(max(max(scores, key=scores.__getitem__) + FINER, key=lambda a: sharpness(a, LONG)))


def _x_height(x: Array, y: Array, angle: float, size: float) -> float:
    """A band of ink overlaps itself by half when it is shifted by half its height."""
    lags = np.arange(1, 3 * int(size))
    rows = np.pad(_profiles(x, y, angle, SHORT * size, 1), [(0, 0), (0, lags[-1])]).ravel() * 1.0
    overlap = np.minimum.accumulate([rows[lag:] @ rows[:-lag] for lag in lags])
    half = np.interp(-(overlap[0] + overlap[-1]) / 2, -overlap, lags)
    return float(max(2 * half - 1, SPECK))


def _solid(dark: Array, unit: float) -> Array:
    """The depths of borders and pictures, which a local threshold takes for paper in shadow."""
    cell = max(round(SOLID * unit / 3), 1)
    full = np.asarray(Image.fromarray(dark.view(np.uint8) * 255).reduce(cell)) > 230
    full = ndimage.maximum_filter(ndimage.minimum_filter(full, 3), 3)
    return np.asarray(full.repeat(cell, 0).repeat(cell, 1)[: len(dark), : dark.shape[1]])


def _turned(mask: Array, angle: float) -> tuple[Array, Floats]:
    """The mask with lines at that angle made level, and the affine map back."""
    axes = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * mask.shape[::-1] @ axes
    matrix = np.column_stack([axes, axes @ corners.min(axis=0)])
    width, height = np.ceil(np.ptp(corners, axis=0)).astype(int)
    image = Image.fromarray(mask.view(np.uint8))
    image = image.transform((width, height), Image.Transform.AFFINE, matrix.ravel().tolist())
    return np.asarray(image) > 0, matrix
