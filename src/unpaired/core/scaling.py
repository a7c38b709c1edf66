"""The centre and spread of items, so that one set of defaults serves data in any units."""

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.core.items import Items, channels_last, image_shape

SAMPLE_VALUES = 1 << 24  # 64 MB of float32


def sample_of(items: Items, among: Ints, rng: np.random.Generator, most: int = 5000) -> Floats:
    """A random sample that is large enough for statistics and small enough to copy."""
    size = min(len(among), most, max(2, SAMPLE_VALUES // items.array[0].size))
    return items.take(np.sort(rng.choice(among, size, replace=False)))


def sizes_of(items: Items) -> Floats:
    """The root mean square of some of the items, from all over."""
    some = np.linspace(0, len(items) - 1, min(len(items), 1000)).astype(int)
    rows = (chunk.reshape(len(chunk), -1).astype(float) for chunk in items.chunks(some))
    return np.concatenate([np.sqrt(np.square(chunk).mean(axis=1)) for chunk in rows])


def centre_and_spread(sample: Floats) -> tuple[Floats, Floats]:
    """One pair for each channel of an image, or else for each feature; both shaped as an item."""
    shape = sample.shape[1:]
    if image_shape(shape) is None:
        axes: tuple[int, ...] = (0,)
    else:
        axes = (0, 1, 2) if channels_last(shape) else (0, -2, -1)
    centre = sample.mean(axes, np.float64, keepdims=True)
    # A feature that is nearly always the same has a tiny deviation, which would make its rare
    # other values huge. For a Gaussian feature, the two measures agree.
    deviation = sample.std(axes, np.float64, keepdims=True)
    spread = np.maximum(deviation, np.ptp(sample, axes, keepdims=True) / 8)
    return centre[0].astype(np.float32), np.where(spread > 0, spread, 1)[0].astype(np.float32)
