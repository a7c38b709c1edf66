"""Random changes to lines that leave their text as it is."""

import torch
from torch import Tensor
from torch.nn import functional

from unpaired.core.arrays import Array

# Each is the most that it can be, or a standard deviation, at a strength of 1.
SLANT = 0.3  # columns for each row
HEIGHT = 0.15  # as a logarithm
RISE = 1.5  # rows
WOBBLES = {8: (0.7, 0.5), 32: (1.8, 0.9)}  # columns between knots: the shifts along and down
WEIGHT = 0.7  # the logarithm of a gamma, which thickens or thins strokes that have soft edges
FADE = 0.25
GRAIN = 0.08


def distorted(pixels: Array, strength: float = 1.0) -> Tensor:
    """(lines, rows, columns) of bytes, from 0 to 1: slanted, scaled, warped, inked and soiled."""
    ink, (lines, rows, columns) = torch.from_numpy(pixels) / 255, pixels.shape

    def each(most: float) -> Tensor:
        return strength * most * (2 * torch.rand(lines, 1, 1) - 1)

    def field(spacing: int) -> Tensor:
        knots = strength * torch.randn(lines, rows // spacing + 1, columns // spacing + 2)
        wide = functional.interpolate(knots, columns, mode="linear")
        return functional.interpolate(torch.eye(wide.shape[1])[None], rows, mode="linear").mT @ wide

    down = torch.arange(rows)[:, None] - (rows - 1) / 2
    x = torch.arange(columns) - (columns - 1) / 2 + each(SLANT) * down
    y = down * each(HEIGHT).exp() + each(RISE)
    for spacing, (along, across) in WOBBLES.items():
        share = torch.rand(lines, 1, 1).sqrt()
        x, y = x.addcmul(field(spacing), along * share), y.addcmul(field(spacing), across * share)
    grid = torch.stack([2 * x / columns, 2 * y / rows], dim=-1)
    ink = functional.grid_sample(ink[:, None], grid, align_corners=False)[:, 0]
    ink = ink.add_(1e-4).log_().mul_(field(16).mul_(0.2).add_(each(WEIGHT)).exp_()).exp_()
    ink = ink.mul_(field(4).mul_(each(FADE)).add_(1 + each(FADE))).addcmul_(field(2), each(GRAIN))
    return ink.clamp_(0, 1)
