"""Ink told from paper on a reduced page, where a stroke may be thinner than a pixel.

The glyph method's threshold is made for shapes at full size. Here it would lose small type that
shares its page with a heavy title.
"""

import numpy as np
from PIL import Image
from scipy import ndimage

from unpaired.core.arrays import Array

CELLS = 200  # along the page, in which the light is measured
STROKE = 7  # cells: darkness that is any wider is shadow
FAINTEST = 0.12  # the least contrast between ink and paper; less is grain or show-through
GRAIN = 6  # median deviations of the paper, which its grain does not reach
DARKEST = 25  # the percentile of the inked cells that stands for ink, and not for show-through
PALEST = 0.65  # of the contrast of that ink: the least that a word is given, where a pen ran dry
DIMMEST = 16  # paper that is any darker is a border


def is_negative(grey: Array) -> bool:
    """Whether what stands out from its surroundings is mostly light."""
    sample = grey[::3, ::3].astype(np.float32)
    relief = sample - ndimage.uniform_filter(sample, max(max(grey.shape) // 96, 8))
    return bool((relief * relief * relief).mean() > 0)


def binarised(grey: Array) -> Array:
    """Of dark writing on light paper, under uneven light."""
    image, cell = Image.fromarray(grey), max(max(grey.shape) // CELLS, 4)
    light = ndimage.uniform_filter(ndimage.grey_closing(image.reduce(cell), STROKE), STROKE - 2)
    paper = Image.fromarray(light.clip(DIMMEST)).resize(image.size, Image.Resampling.BILINEAR)
    flat = np.divide(grey, np.asarray(paper), dtype=np.float32)
    white = np.median(sample := flat[::7, ::7])
    faintest = white - max(FAINTEST, GRAIN * np.median(np.abs(sample - white)))
    darkest = flat
    for axis in 0, 1:
        darkest = np.minimum.reduceat(darkest, range(0, flat.shape[axis], 2 * cell), axis)
    if not len(inked := darkest[darkest < faintest]):
        return np.zeros(grey.shape, bool)
    usual = white - np.percentile(inked, DARKEST)
    contrast = (white - ndimage.minimum_filter(darkest, 3)).clip(PALEST * usual, usual)
    level = np.minimum(white - contrast / 2, faintest).repeat(2 * cell, 0).repeat(2 * cell, 1)
    return np.asarray(flat < level[: len(flat), : flat.shape[1]])
