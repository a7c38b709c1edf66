"""What was read on a page."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod
from statistics import fmean
from typing import NamedTuple

HYPHENS = "-\N{HYPHEN}\N{DOUBLE OBLIQUE HYPHEN}\N{NOT SIGN}"  # transcribers put ¬ at a line's end
_BROKEN = re.compile(rf"[^\W\d][\u0300-\u036f]*[{HYPHENS}]$")  # a letter, its accents, a hyphen

Point = tuple[int, int]


class Glyph(NamedTuple):
    text: str
    group: int
    box: list[int]
    """Left, top, right and bottom, in the scan's pixels."""
    confidence: float


class Line(NamedTuple):
    words: list[list[Glyph]]
    is_joined: bool
    """Whether it ends in a hyphen that only breaks a word."""
    block: int = 0
    """The number of its column or other block of text, in reading order."""
    outline: Sequence[Point] = ()
    """A polygon round it, where that is closer than its box."""
    baseline: Sequence[Point] = ()
    name: str = ""
    """Its id, where PAGE or ALTO XML marked it."""

    @property
    def confidence(self) -> float:
        """The share of its characters that are expected to be right."""
        return fmean(glyph.confidence for glyph in self.glyphs)

    @property
    def glyphs(self) -> list[Glyph]:
        return [glyph for word in self.words for glyph in word]


class Transcript(NamedTuple):
    name: str
    size: tuple[int, int]
    lines: list[Line]
    turn: int = 0
    """Degrees clockwise that would set the scan upright: 0, 90, 180 or 270."""

    @property
    def text(self) -> str:
        """Line for line, but a word that a hyphen broke is whole, on the line where it starts."""
        rows = [list(map(spelled, line.words)) for line in self.lines]
        for (first, *rest), word in self.broken_words():
            rows[first][-1] = word
            for at in rest:
                del rows[at][0]
        return "".join(" ".join(words) + "\n" for words in rows if words)

    def broken_words(self) -> Iterator[tuple[range, str]]:
        """Each word that runs over a line's end, whole, after the numbers of its lines.

        None runs on into another block, which may as well be a note or a catchword as a column.
        """
        first, head = 0, ""
        for at, (line, below) in enumerate(pairwise([*self.lines, Line([], False)])):
            words = list(map(spelled, line.words))
            is_followed = words and below.words and line.block == below.block
            is_followed = is_followed and not below.words[0][0].text.isdigit()  # a page's number
            goes_on = is_followed and _BROKEN.search(words[-1])
            if head and not (goes_on and len(words) == 1):
                yield range(first, at + 1), head + words[0]
                head = ""
            if goes_on:
                first = first if head else at
                head += words[-1][:-1] if line.is_joined else words[-1].replace("¬", "-")


def spelled(glyphs: list[Glyph]) -> str:
    return "".join(glyph.text for glyph in glyphs)


def box_of(glyphs: list[Glyph]) -> list[int]:
    left, top, right, bottom = zip(*(glyph.box for glyph in glyphs), strict=True)
    return [min(left), min(top), max(right), max(bottom)]


def confidence_of(word: list[Glyph]) -> float:
    """The chance that the whole word is right."""
    return prod(glyph.confidence for glyph in word)
