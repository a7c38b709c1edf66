"""What every source of evidence looks at: the document, and its reading so far."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.substitution.infill import Tokens
from unpaired.priors.folds import folded
from unpaired.priors.language import Language
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.diagnosis import Diagnosis
from unpaired.tasks.repair.shapes.repertoire import KEPT
from unpaired.tasks.repair.shapes.scores import ShapeScores

AGREES = 0.6  # the share of a font on which a source must agree with the rest
RARE_SYMBOL = 0.02  # of the text; a rarer symbol may not be the space that it was first taken for

Vote = tuple[int, str, float]
"""A code, a text, and the nats in favour."""


class Reading(NamedTuple):
    texts: list[str | None]
    """For every code; ``None`` where it is uncertain."""
    guesses: list[str | None]
    """Good enough as context, as any digit is for another."""
    confidence: Floats


@dataclass(frozen=True, eq=False)
class Scene:
    diagnosis: Diagnosis
    open: Ints
    """The codes to be named, a row each."""
    options: tuple[str, ...]
    """The texts that they may have, a column each. The last is ``""``, for none of them."""
    language: Language | None
    fit: float
    """Of the first reading to the language."""
    reading: Reading

    @property
    def text(self) -> CodedText:
        return self.diagnosis.text

    @property
    def shapes(self) -> ShapeScores:
        return self.diagnosis.shapes

    @cached_property
    def rows(self) -> dict[int, int]:
        return {code: row for row, code in enumerate(self.open.tolist())}

    @cached_property
    def columns(self) -> dict[str, int]:
        return {option: column for column, option in enumerate(self.options)}

    @cached_property
    def fonts(self) -> dict[str, Ints]:
        """All the codes of each font that has an open one."""
        return {
            self.text.codes[at].font: self.text.fonts[self.text.codes[at].font] for at in self.rows
        }

    @cached_property
    def is_legible(self) -> Array:
        """Of each row: whether its font is ordinary type."""
        legible = {font for font, own in self.fonts.items() if self.shapes.are_legible(own)}
        return np.array([self.text.codes[at].font in legible for at in self.rows], bool)

    @cached_property
    def tokens(self) -> Tokens:
        """The text, with a word break for each glyph that is taken for a space."""
        is_kept = np.array([guess != " " for guess in self.reading.guesses])
        is_kept[self.open] |= self.text.counts[self.open] < RARE_SYMBOL * len(self.text.symbols)
        return self.text.tokens.only(is_kept)

    def nothing(self) -> Floats:
        return np.zeros((len(self.open), len(self.options)))

    def tally(self, votes: Iterable[Vote]) -> Floats:
        scores = self.nothing()
        for code, text, nats in votes:
            if code in self.rows and text and text in self.columns:
                scores[self.rows[code], self.columns[text]] += nats
        return scores

    def agrees_with(self, said: dict[int, str]) -> bool:
        """Whether what a source says of one font's codes is mostly the present guess."""
        pairs = [(text, guess) for at, text in said.items() if (guess := self.reading.guesses[at])]
        return (
            bool(pairs) and np.mean([loosely(a) == loosely(b) for a, b in pairs]).item() >= AGREES
        )


def spelled_out(text: str) -> str:
    """With a ligature, or a joining form of Arabic, as its letters."""
    return unicodedata.normalize("NFKC" if "\ufb00" <= text[:1] <= "\ufefc" else "NFC", text)


@lru_cache(KEPT)
def loosely(text: str) -> str:
    """Whatever its case, or its style of quote or dash. All digits are alike."""
    return folded([unicodedata.normalize("NFKC", text)])[0] or ""
