"""The network of an LSTM prior. Saved priors hold weights for these layers under these names."""

from itertools import product

import torch
from torch import Tensor, nn
from torch.nn import functional

MOVE = 7  # a displacement is 1/7 of the side; saved priors hold costs for this value


class RowModel(nn.Module):
    """Predicts each row of an image, all channels, from the rows above it.

    Images are (count, channels, height, width), from 0 to 1.
    """

    mean: Tensor
    """The mean training image."""

    def __init__(self, image: tuple[int, int, int], hidden: int, layers: int) -> None:
        super().__init__()
        channels, _, width = image
        self.lstm = nn.LSTM(channels * width, hidden, layers)
        self.head = nn.Linear(hidden, channels * width)
        self.register_buffer("mean", torch.zeros(image))

    def forward(self, images: Tensor) -> Tensor:
        """Each image's binary cross-entropy in nats, which stands for −log P(image)."""
        rows = images.permute(2, 0, 1, 3).flatten(2)
        states, _ = self.lstm(functional.pad(rows[:-1], (0, 0, 0, 0, 1, 0)))
        logits = self.head(states)
        costs = functional.binary_cross_entropy_with_logits(logits, rows, reduction="none")
        return costs.sum(dim=(0, 2))

    @torch.no_grad()
    def displacement_costs(self, images: Tensor) -> list[float]:
        """How much more the median image costs after each of some turns, flips and moves.

        Saved priors hold such a list, so its order is fixed.
        """
        height, width = images.shape[2:]
        displaced = [images.rot90(n, (2, 3)) for n in (1, 2, 3) if n == 2 or height == width]
        displaced += [images.flip(2), images.flip(3)]
        moves = filter(any, product((-1, 0, 1), repeat=2))
        down, across = height // MOVE, width // MOVE
        displaced += [images.roll((y * down, x * across), (2, 3)) for y, x in moves]
        own = self(images)
        return [float((self(each) - own).median()) for each in displaced]
