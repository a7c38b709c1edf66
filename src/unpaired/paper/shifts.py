"""Ways to move images, from 0 to 1, out of their distribution."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from unpaired.core.arrays import Floats

_RELIEF = np.array([[[-1, 0, 0], [0, 0, 0], [0, 0, 1]]])

SHIFTS: dict[str, Callable[[Floats, np.random.Generator], Floats]] = {
    "inverted": lambda images, _: 1 - images,
    "clean": lambda images, _: images,
    "faint": lambda images, _: 0.4 + 0.2 * images,
    "blurred": lambda images, _: ndimage.gaussian_filter(images, (0, 1.5, 1.5), mode="constant"),
    "embossed": lambda images, _: 0.5 + ndimage.correlate(images, _RELIEF, mode="constant") / 2,
    "noisy": lambda images, rng: (images + rng.normal(0, 0.3, images.shape)).clip(0, 1),
}


def rescaled(images: Floats) -> Floats:
    """Each image stretched to the full range: the simple remedy."""
    low, span = images.min((1, 2), keepdims=True), np.ptp(images, (1, 2), keepdims=True)
    return np.asarray((images - low) / np.where(span > 0, span, 1))
