"""What the pictures of a document's glyphs say of them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.glyphs.projection import squared_distances
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.specimens import CHARACTERS, DIMENSIONS, features_of, specimens

# Squared distances, where a character is usually 1 from itself in the nearest other typeface.
PLAINLY = 2.0  # within which a glyph is plainly a character
ORDINARY = 3.5  # within which most of a font's glyphs are, if it is ordinary type
FAR = 9.0  # at which a shape is as good as unknown
TWINS = 0.8  # within which two fonts' glyphs are one character
STEEP = 8.0  # a shape costs STEEP log(USUAL + d²): Student's t, as typefaces vary widely
USUAL = 0.7  # below which a nearer specimen says little more
_PLACES = {character: at for at, character in enumerate(CHARACTERS)}


@dataclass(frozen=True, eq=False)
class ShapeScores:
    is_drawn: Array
    is_blank: Array
    points: Floats
    squares: Floats
    """(codes, CHARACTERS); infinite for a glyph that is not drawn."""

    @classmethod
    def of(cls, text: CodedText) -> Self:
        count = len(text.codes)
        is_drawn, is_blank = np.zeros((2, count), bool)
        points = np.zeros((count, DIMENSIONS), np.float32)
        squares = np.full((count, len(CHARACTERS)), np.inf, np.float32)
        if text.pictures is not None:
            is_drawn[:] = text.pictures.any(axis=(1, 2))
            for own in text.fonts.values():
                # In an invisible font, as under a scan, a blank glyph is no space.
                if len(drawn := own[is_drawn[own]]):
                    points[drawn] = specimens().projection(features_of(text.pictures[drawn]))
                    squares[drawn] = specimens().distances(points[drawn])
                is_blank[own] = ~is_drawn[own] & (len(own) - len(drawn) <= max(len(drawn), 1))
        return cls(is_drawn, is_blank, points, squares)

    def are_ordinary(self, codes: Ints) -> bool:
        drawn = codes[self.is_drawn[codes]]
        return len(drawn) > 0 and bool(np.median(self.squares[drawn].min(axis=1)) < ORDINARY)

    def distance(self, code: int, text: str) -> float:
        """Squared, from ``text`` in either case; infinite if there is no specimen of it."""
        plain = unicodedata.normalize("NFKC", text)
        places = [_PLACES[form] for form in (text, plain, plain.swapcase()) if form in _PLACES]
        return float(self.squares[code, places].min(initial=np.inf))

    def suits(self, code: int, text: str) -> bool:
        return self.distance(code, text) < min(2 * self.squares[code].min() + 1.5, FAR)

    def nats(self, codes: Ints, options: Sequence[str]) -> Floats:
        """(codes, options): how much better each fits than an unknown shape does."""
        squares = np.column_stack([self.squares[codes], np.full(len(codes), FAR)])
        chosen = squares[:, [_PLACES.get(option, -1) for option in options]]
        result = STEEP * np.log((USUAL + FAR) / (USUAL + chosen.clip(max=4 * FAR)))
        return np.asarray(result * self.is_drawn[codes, None])

    def twins(self, codes: Ints, others: Ints) -> Floats:
        """(codes, others): nats for being the same glyph, in another subset or weight."""
        squares = squared_distances(self.points[codes], self.points[others])
        nats = 4 * np.log((TWINS + 0.1) / (squares + 0.1)).clip(min=0)
        return np.asarray(nats * (self.is_drawn[codes, None] & self.is_drawn[others]))
