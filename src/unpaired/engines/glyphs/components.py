"""The ink on a page, as connected components, and the size of its type."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from unpaired.core.arrays import Array, Ints

CELLS = 96  # along the page, in which the light is measured: coarser than strokes, finer than shade
FAINTEST = 0.12  # the least contrast between ink and paper; less is grain or show-through
SMALLEST = 17  # pixels; smaller type is enlarged, so that a thin stroke survives the threshold
LARGEST = 44  # and larger is reduced, to save time
IDEAL = 26  # the size that either is given
MOST_PIXELS = 24_000_000  # to work on, which bounds the memory of a page
TEXT_COMPONENTS = 60  # about a line; fewer do not tell a page's size of type
TEXT_SHARE = 0.6  # of their total height must be in those of a like height, or it is a picture
OTHER_SIZE = 1.25  # the ratio to the book's type past which a page was scanned at another scale


@dataclass(frozen=True, eq=False)
class Components:
    labels: Ints
    """Each pixel's component, from 1; paper is 0."""
    boxes: Ints
    """(components, 4): left, top, right and bottom."""
    zoom: float
    """These pixels for each of the scan's."""

    @classmethod
    def of(cls, grey: Array, zoom: float = 1.0) -> Self:
        zoom = min(zoom, np.sqrt(MOST_PIXELS / grey.size))
        image = Image.fromarray(grey)
        if zoom != 1:
            size = [max(round(side * zoom), 1) for side in image.size]
            image = image.resize((size[0], size[1]), Image.Resampling.BICUBIC)
        labels, _ = ndimage.label(_binarised(image), np.ones((3, 3)))
        boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(labels)]
        return cls(labels, np.array(boxes, int).reshape(-1, 4), zoom)

    @cached_property
    def size(self) -> float | None:
        """The mean height of a letter in the scan's pixels, if most of the ink is letters."""
        heights = np.sort(self.boxes[:, 3] - self.boxes[:, 1])
        heights = heights[(heights >= 5) & (heights < max(self.labels.shape) / 12)]
        if len(heights) < TEXT_COMPONENTS:
            return None
        size = heights[np.searchsorted(heights.cumsum(), heights.sum() / 2)]
        for _ in range(3):
            usual = heights[(heights > 0.55 * size) & (heights < 1.8 * size)]
            size = usual.mean()
        return float(size / self.zoom) if usual.sum() >= TEXT_SHARE * heights.sum() else None


def components_and_unit(grey: Array, usual: float) -> tuple[Components, float]:
    """The ink at a handy scale, and the size of its type there.

    That is the book's ``usual`` size, unless the page was plainly scanned at another.
    """
    ink = Components.of(grey)
    size = ink.size if ink.size and abs(np.log(ink.size / usual)) > np.log(OTHER_SIZE) else usual
    if not SMALLEST <= size * ink.zoom <= LARGEST:
        ink = Components.of(grey, IDEAL / size)
    return ink, size * ink.zoom


def _binarised(image: Image.Image) -> Array:
    """Which pixels are ink, under uneven light, and on dark paper too."""
    if len(shades := image.getcolors() or []) <= 2:
        dark = np.asarray(image) < max(shade for _, shade in shades)
        height, width = dark.shape
        middle = dark[height // 4 : height - height // 4, width // 4 : width - width // 4]
        return np.asarray(dark ^ (middle.mean() > 0.5))
    grey = np.asarray(image.filter(ImageFilter.GaussianBlur(0.6)))
    cell = max(max(image.size) // CELLS, 8)
    sample = grey[::3, ::3].astype(np.float32)
    if ((sample - ndimage.uniform_filter(sample, cell)) ** 3).mean() > 0:  # the few are the light
        grey = 255 - grey
    coarse = np.asarray(Image.fromarray(grey).reduce(cell // 4))
    light = ndimage.uniform_filter(ndimage.grey_closing(coarse, 11), 7)
    paper = np.asarray(Image.fromarray(light).resize(image.size, Image.Resampling.BILINEAR))
    flat = grey / np.maximum(paper, 16).astype(np.float32)
    sample = flat[::3, ::3]
    white = np.median(sample)
    marks = sample[sample < white - max(FAINTEST, 6 * np.median(np.abs(sample - white)))]
    black = np.percentile(marks, 25) if len(marks) else -np.inf
    return np.asarray(flat < 0.45 * black + 0.55 * white)
