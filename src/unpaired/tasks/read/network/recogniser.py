"""The line recogniser: convolutions that give a character, or none, for every fourth column."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from unpaired.core.arrays import Array
from unpaired.tasks.read.network.bands import ROWS

STRIDE = 4  # columns for each frame
WIDTH = 192  # features of a frame
_HALO = 8  # frames on each side that a frame sees
_WINDOW = 176  # frames, about a line
_AT_ONCE = 4  # windows, which stay in a core's cache


def _layer(*shape: int | tuple[int, int], dilation: int = 1) -> list[nn.Module]:
    """``shape`` is the channels in and out, the kernel, the stride and the padding."""
    convolution = nn.Conv2d(*shape, dilation=dilation, bias=False)  # type: ignore[arg-type,misc]
    return [convolution, nn.BatchNorm2d(convolution.out_channels), nn.ReLU(inplace=True)]


class _Residual(nn.Sequential):
    def __init__(self, dilation: int) -> None:
        super().__init__(*_layer(WIDTH, WIDTH, (1, 3), 1, (0, dilation), dilation=dilation))

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)  # type: ignore[no-any-return, no-untyped-call]


class Recogniser(nn.Module):
    """Maps (lines, 32, columns) of ink to (lines, frames, classes) of logits. Class 0 is blank.

    A frame sees about five letters, and there is no recurrence. So the network has little room to
    learn the language, or its own mistakes, and the prior's corrections stay independent of it.
    """

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *_layer(1, 16, 6, 2, 2),
            *_layer(16, 48, 4, 2, 1),
            *_layer(48, 48, 3, 1, 1),
            *_layer(48, 80, (4, 3), (2, 1), 1),
            *_layer(80, WIDTH, (4, 1)),
            *map(_Residual, (1, 2, 1)),
        )
        self.head = nn.Linear(WIDTH, classes)

    def forward(self, ink: Tensor) -> Tensor:
        frames = self.body(ink[..., None].permute(0, 3, 1, 2))  # channels last is faster
        logits: Tensor = self.head(frames[:, :, 0].transpose(1, 2))
        return logits

    def ready(self) -> Self:
        """To read."""
        self.zero_grad()
        return self.eval().to(memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    @torch.inference_mode()
    def log_probs(self, lines: Sequence[Array]) -> list[Array]:
        """(frames, classes) for each line of bytes. They are laid end to end and cut into windows
        of one width, as the convolutions prepare afresh for each new shape."""
        widths = [-(-line.shape[1] // STRIDE) for line in lines]
        starts = np.cumsum([0, *widths]) + _HALO * np.arange(1, len(lines) + 2)
        ribbon = np.zeros(
            (ROWS, STRIDE * (max(starts[-1] + _WINDOW - 3 * _HALO, _WINDOW))), np.uint8
        )
        for line, start in zip(lines, STRIDE * starts, strict=False):
            ribbon[:, start : start + line.shape[1]] = line
        windows = torch.from_numpy(ribbon).unfold(
            1, STRIDE * _WINDOW, STRIDE * (_WINDOW - 2 * _HALO)
        )
        batches = windows.transpose(0, 1).to(self.head.weight.device).split(_AT_ONCE)
        logits = torch.cat([self(ink.contiguous() / 255)[:, _HALO:-_HALO] for ink in batches])
        frames = logits.flatten(0, 1).log_softmax(-1).cpu().numpy()
        return [frames[start : start + n] for start, n in zip(starts - _HALO, widths, strict=False)]
