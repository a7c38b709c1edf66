"""Items drawn small, for a report."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from unpaired.core.arrays import Ints
from unpaired.core.items import Items, channels_last, image_shape
from unpaired.ui.html import picture

THUMBNAIL = 80  # pixels a side: a little more than the page shows, and the file stays small


def thumbnails(items: Items, rng: np.random.Generator) -> Callable[[int], str]:
    """A function that draws an item, on a grey scale that all items share."""
    is_image = image_shape(items.shape) is not None
    sample = items.take(rng.integers(len(items), size=64))
    axis = None if is_image else 0  # each feature of a vector has its own units
    low, span = sample.min(axis), np.ptp(sample, axis)

    def draw(index: int) -> str:
        scaled = (items.array[index] - low) / np.where(span > 0, span, 1)
        pixels = (255 * scaled.clip(0, 1)).astype(np.uint8)
        image = Image.fromarray(_grey_or_rgb(pixels) if is_image else _folded(pixels.ravel()))
        image.thumbnail((THUMBNAIL, THUMBNAIL))
        return picture(np.asarray(image))

    return draw


def _grey_or_rgb(pixels: Ints) -> Ints:
    if pixels.ndim == 2:
        return pixels
    pixels = pixels if channels_last(pixels.shape) else np.moveaxis(pixels, 0, -1)
    return pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]


def _folded(values: Ints) -> Ints:
    """A vector in rows, as nearly square as it goes; a flattened square image is itself again."""
    side = int(np.ceil(np.sqrt(len(values))))
    return np.pad(values, (0, -len(values) % side)).reshape(-1, side)
