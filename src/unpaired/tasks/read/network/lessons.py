"""Batches of ink with its supposed text, and their loss."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from unpaired.core.arrays import Array, Ints
from unpaired.tasks.read.network.bands import ROWS
from unpaired.tasks.read.network.decoder import Reading
from unpaired.tasks.read.network.recogniser import STRIDE

COLUMNS = 256  # of a window
EDGE = 12  # columns at each end of one, where a letter may be cut
WILDCARD = -1  # matches any frames, as in star temporal classification (Pratap et al. 2022)
WILDCARD_COST = 0.7  # nats a frame, or it would take the blanks of its neighbours too


class Lesson(NamedTuple):
    pixels: Array
    classes: Ints


class Windows:
    """Lines end to end, to be cut anywhere: every batch has one shape, and no padding.

    Every character is kept, however doubtful. Leaving those out teaches the network to skip them.
    """

    def __init__(self, pixels: Sequence[Array], readings: Sequence[Reading]) -> None:
        starts = COLUMNS + np.cumsum([0, *(line.shape[1] for line in pixels[:-1])])
        self.ribbon = np.pad(np.hstack(pixels), [(0, 0), (COLUMNS, COLUMNS)])
        self.classes = np.concatenate([each.classes for each in readings])
        self.centres = np.concatenate(
            [at + STRIDE * (each.frames + 0.5) for at, each in zip(starts, readings, strict=True)]
        )

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Array, list[Ints]]:
        lefts = (rng.choice(self.centres, count) - COLUMNS * rng.uniform(0.3, 0.7, count)).astype(
            int
        )
        spans = np.searchsorted(self.centres, lefts[:, None] + [EDGE, COLUMNS - EDGE])
        targets = [np.pad(self.classes[lo:hi], 1, constant_values=WILDCARD) for lo, hi in spans]
        return np.stack([self.ribbon[:, left : left + COLUMNS] for left in lefts]), targets


def whole_lines(
    lessons: Sequence[Lesson], windows: int, rng: np.random.Generator
) -> tuple[Array, list[Ints]]:
    """About as much ink as so many windows have, from lines whose characters have no places."""
    usual = np.mean([lesson.pixels.shape[1] for lesson in lessons])
    drawn = rng.integers(len(lessons), size=max(round(windows * COLUMNS / usual), 2))
    width = max(lessons[at].pixels.shape[1] for at in drawn)
    ink = np.zeros((len(drawn), ROWS, -(-(width + STRIDE) // 128) * 128), np.uint8)
    for row, at, left in zip(ink, drawn, rng.integers(STRIDE, size=len(drawn)), strict=True):
        row[:, left : left + lessons[at].pixels.shape[1]] = lessons[at].pixels
    return ink, [lessons[at].classes for at in drawn]


def ctc_loss(logits: Tensor, targets: Sequence[Ints]) -> Tensor:
    """Nats a character. It is worked out on the CPU, as CUDA's gradient is not repeatable."""
    log_probs = functional.pad(logits.log_softmax(-1), (0, 1), value=-WILDCARD_COST).cpu()
    flat = torch.from_numpy(np.concatenate(targets) % log_probs.shape[-1])
    frames, lengths = (
        torch.tensor([logits.shape[1]] * len(targets)),
        torch.tensor([*map(len, targets)]),
    )
    loss = functional.ctc_loss(log_probs.transpose(0, 1), flat, frames, lengths, 0, "sum", True)
    return loss / len(flat)
