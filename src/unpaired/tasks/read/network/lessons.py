"""Lines with their supposed text, as windows to train on, with a wildcard where it is in doubt."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from unpaired.core.arrays import Array, Ints
from unpaired.tasks.read.network.bands import ROWS
from unpaired.tasks.read.network.recogniser import STRIDE

COLUMNS = 256  # of a window
EDGE = 12  # columns at each end of one, where a letter may be cut
WILDCARD = -1  # matches any frames, as in star temporal classification (Pratap et al. 2022)
WILDCARD_COST = 0.7  # nats a frame, or it would take the blanks of its neighbours too


class Lesson(NamedTuple):
    pixels: Array
    classes: Ints
    frames: Ints


class Lessons:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        starts = COLUMNS + np.cumsum([0, *(lesson.pixels.shape[1] for lesson in lessons)])
        margin = np.zeros((ROWS, COLUMNS), np.uint8)
        self.ribbon = np.hstack([margin, *(lesson.pixels for lesson in lessons), margin])
        self.classes = np.concatenate([lesson.classes for lesson in lessons])
        self.columns = np.concatenate(
            [at + STRIDE * (each.frames + 0.5) for at, each in zip(starts, lessons, strict=False)]
        )
        self.centres = self.columns[self.classes != WILDCARD]

    def windows(self, count: int, rng: np.random.Generator) -> tuple[Tensor, list[Ints]]:
        """Each is about a character that is known."""
        lefts = (rng.choice(self.centres, count) - rng.uniform(0.3, 0.7, count) * COLUMNS).astype(int)
        targets = []
        for lo, hi in np.searchsorted(self.columns, lefts[:, None] + [EDGE, COLUMNS - EDGE]):
            target = np.pad(self.classes[lo:hi], 1, constant_values=WILDCARD)
            targets.append(target[(target != WILDCARD) | (np.diff(target, prepend=0) != 0)])
        ink = np.stack([self.ribbon[:, left : left + COLUMNS] for left in lefts])
        return torch.from_numpy(ink) / 255, targets


def ctc_loss(logits: Tensor, targets: Sequence[Ints]) -> Tensor:
    """Nats a character."""
    log_probs = functional.pad(logits.log_softmax(-1), (0, 1), value=-WILDCARD_COST)
    flat = torch.from_numpy(np.concatenate(targets) % log_probs.shape[-1])
    lengths = [logits.shape[1]] * len(targets), list(map(len, targets))
    loss = functional.ctc_loss(log_probs.transpose(0, 1), flat, *lengths, 0, "sum", True)
    return loss / len(flat)
