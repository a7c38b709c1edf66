"""Random changes that leave an item's class alone.

They are what lets a network trained on its own labels correct them: a label that is wrong for
one item is outvoted by the look-alikes that its variations fall among.
"""

from collections.abc import Callable

import numpy as np
import torch
from sklearn.neighbors import NearestNeighbors
from torch import Tensor
from torch.nn import functional

from unpaired.core.arrays import Floats
from unpaired.core.items import image_shape
from unpaired.nn.networks import as_images, in_layout

Augment = Callable[[Tensor], Tensor]

# About as much as one writer differs from another, and too little to make a 6 a 9.
TURN = 0.2  # radians
SHEAR = 0.2  # slope
STRETCH = 0.14  # log scale
SHIFT = 0.14  # half sides
# Resampling blurs. A network that saw nothing but blurred images would misread sharp ones, and
# self-training would then feed those errors back.
UNTOUCHED = 0.25
NOISE = 0.7  # of the way to the nearest other item: less corrects less, and more blurs the classes
LEAST_NOISE = 0.4  # of that, where nearly all items recur; with none a network learns them by heart


def default_augment(sample: Floats, spread: Floats) -> Augment:
    """Affine jitter for images, and for vectors noise that is small beside their spacing."""
    if image_shape(sample.shape[1:]):
        return jitter
    points = np.unique((sample / spread).reshape(len(sample), -1), axis=0)
    if len(points) < 2:
        return unchanged
    distances, _ = NearestNeighbors(n_neighbors=1).fit(points - points.mean(axis=0)).kneighbors()
    # Items that recur exactly, as words do, will be met again as they are, and need less.
    reach = NOISE * max(len(points) / len(sample), LEAST_NOISE) * np.median(distances)
    deviation = torch.tensor(spread * float(reach / spread.size**0.5))
    return lambda batch: batch + deviation.to(batch.device) * torch.randn_like(batch)


def unchanged(batch: Tensor) -> Tensor:
    return batch


def jitter(batch: Tensor) -> Tensor:
    """Turn, shear, stretch and shift most of the images a little."""
    images = as_images(batch)
    turn, shear, *rest = 2 * torch.rand(6, len(batch), device=batch.device, dtype=batch.dtype) - 1
    cos, sin = (TURN * turn).cos(), (TURN * turn).sin()
    wide, tall = ((STRETCH * draw).exp() for draw in rest[:2])
    across = [wide * cos, SHEAR * shear - wide * sin, SHIFT * rest[2]]
    down = [tall * sin, tall * cos, SHIFT * rest[3]]
    matrices = torch.stack(across + down, dim=1).view(-1, 2, 3)
    grid = functional.affine_grid(matrices, list(images.shape), align_corners=False)
    moved = functional.grid_sample(images, grid, padding_mode="border", align_corners=False)
    moved = torch.where(torch.rand_like(moved[:, :1, :1, :1]) < UNTOUCHED, images, moved)
    return in_layout(moved, batch.shape[1:])
