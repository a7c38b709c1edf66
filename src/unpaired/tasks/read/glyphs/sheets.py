"""Lines that were cut elsewhere, set one under another, since this method reads pages."""

from collections.abc import Sequence

import numpy as np

from unpaired.io.scans import Page
from unpaired.tasks.read.strips import Strip
from unpaired.tasks.read.transcripts import Line, box_of

LINES = 40  # of a sheet
PAPER = 75  # the percentile of a strip's greys that is its paper's


class Sheet:
    def __init__(self, strips: Sequence[Strip]) -> None:
        self.strips = strips
        self.margin = max(len(strip.pixels) for strip in strips)
        self.pitch = self.margin * 5 // 4
        width = max(strip.pixels.shape[1] for strip in strips) + 2 * self.margin
        grey = np.full((self.pitch * len(strips) + 2 * self.margin, width), 255, np.uint8)
        for at, strip in enumerate(strips):
            white = strip.pixels * (255 / max(np.percentile(strip.pixels, PAPER), 1))
            place = grey[self.margin + at * self.pitch :, self.margin :]
            place[: len(white), : white.shape[1]] = white.clip(max=255)
        self.page = Page("sheet", grey)

    def by_strip(self, lines: list[Line]) -> list[Line | None]:
        """The longest line that was read in each strip, with its boxes in that strip's scan."""
        found: list[Line | None] = [None] * len(self.strips)
        for line in sorted(lines, key=lambda line: len(line.glyphs)):
            _, top, _, bottom = box_of(line.glyphs)
            at = int(np.clip(((top + bottom) / 2 - self.margin) // self.pitch, 0, len(found) - 1))
            strip, origin = self.strips[at], (self.margin, self.margin + at * self.pitch)
            words = [
                [g._replace(box=strip.box(*np.subtract(g.box, 2 * origin))) for g in word]
                for word in line.words
            ]
            found[at] = line._replace(words=words, block=strip.block, name=strip.name)
        return found


def sheets_of(strips: Sequence[Strip]) -> list[Sheet]:
    return [Sheet(strips[lo : lo + LINES]) for lo in range(0, len(strips), LINES)]
