"""The channel of the paper's section 5, one for each image of a batch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

FILTERS = 5  # as in the paper
SIZE = 5  # likewise
INITIAL_STD = 0.2  # 1 / √(a filter's taps), which keeps the variance of what passes


class Channels(nn.Module):
    """Five filters of 5×5, a tanh, and one filter of 5×5 for each colour.

    A tap at distance d from the centre is its parameter over √(1 + ``locality`` × d²), so the same
    penalty on the parameters falls harder on far taps. Otherwise a channel could shift or
    sharpen its image at no cost.

    Each of ``restarts`` gets the same starting weights for every image, so that a result does
    not depend on the rest of the batch.
    """

    taper: Tensor

    def __init__(
        self, images: int, restarts: int, colours: int, locality: float, seed: int
    ) -> None:
        super().__init__()
        shape = (2, restarts, FILTERS, colours, SIZE, SIZE)
        starts = INITIAL_STD * torch.randn(shape, generator=torch.Generator().manual_seed(seed))
        self.first, self.second = (nn.Parameter(s.repeat(images, 1, 1, 1, 1)) for s in starts)
        self.bias = nn.Parameter(torch.zeros(images * restarts, FILTERS))
        squares = (torch.arange(SIZE) - SIZE // 2) ** 2
        self.register_buffer("taper", (1 + locality * (squares[:, None] + squares)) ** -0.5)

    def forward(self, images: Tensor) -> Tensor:
        """(count, colours, height, width) to the same, with no bias on the output."""
        colours = images.shape[1]
        padded = functional.pad(images, [SIZE - 1] * 4, mode="replicate").permute(2, 3, 0, 1)
        hidden = self._filter(padded[:, :, :, None].expand(-1, -1, -1, FILTERS, -1), self.first)
        hidden = ((hidden.sum(dim=4) if colours > 1 else hidden[..., 0]) + self.bias).tanh()
        outputs = self._filter(hidden[..., None].expand(-1, -1, -1, -1, colours), self.second)
        return outputs.sum(dim=3).permute(2, 3, 0, 1)

    def squared_norm(self) -> Tensor:
        """The sum of each channel's squared parameters, biases apart."""
        return (self.first.square() + self.second.square()).flatten(1).sum(dim=1)

    def _filter(self, planes: Tensor, taps: Tensor) -> Tensor:
        """Convolve each plane of (height, width, count, filters, colours) with its own taps.

        A depthwise convolution with the planes last is about three times as fast on a CPU as a
        grouped one.
        """
        stacked = planes.flatten(2).contiguous()[None].permute(0, 3, 1, 2)
        weights = (taps * self.taper).view(-1, 1, SIZE, SIZE)
        filtered = functional.conv2d(stacked, weights, groups=len(weights))
        return filtered[0].permute(1, 2, 0).view(*filtered.shape[2:], *planes.shape[2:])
