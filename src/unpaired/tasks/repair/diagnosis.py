"""Which codes' maps are missing or in doubt, and how far each font's map can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Array, Ints
from unpaired.priors.folds import script_of
from unpaired.priors.language import Language
from unpaired.tasks.repair import han
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.fit import SOME_FIT, likeliest
from unpaired.tasks.repair.shapes.repertoire import ALPHABETS, LIKE_DIGITS, has_specimen
from unpaired.tasks.repair.shapes.scores import ShapeScores

UNLIKE = -14.0  # nats; a glyph of a script that has no specimen may be this like a known one
DISCREDITED = 0.6  # a map is, if a smaller share of the plain glyphs bear it out
WORD = 3  # glyphs in a row; signs and ornaments stand alone or in pairs
LEAST_CIPHER = 8  # different codes; with fewer, a font may be of bullets or digits
LEAST_TEXT = 100  # codes in all; a shorter cipher has many solutions
LEAST_REPEATS = 3  # of each code on average; a table of characters is no text
MOJIBAKE = 0.75  # of the Latin letters are accented, where bytes of another script pass for them


class Doubts(NamedTuple):
    """About one font."""

    suspects: Ints
    """The codes whose map is missing or in doubt."""
    agreement: float = 1.0
    """The share of the evidence that bears its map out."""

    @property
    def is_discredited(self) -> bool:
        return self.agreement < DISCREDITED


@dataclass(frozen=True, eq=False)
class Diagnosis:
    text: CodedText
    languages: Sequence[Language]

    @cached_property
    def shapes(self) -> ShapeScores:
        return ShapeScores.of(self.text)

    @cached_property
    def doubts(self) -> dict[str, Doubts]:
        return {font: self._doubts(font, own) for font, own in self.text.fonts.items()}

    @cached_property
    def is_suspect(self) -> Array:
        suspects = [at for doubts in self.doubts.values() for at in doubts.suspects]
        return np.isin(np.arange(len(self.text.codes)), suspects)

    @cached_property
    def mapped(self) -> list[str | None]:
        return [code.mapped for code in self.text.codes]

    def is_long(self, codes: Ints) -> bool:
        """Whether there is enough text to solve as a cipher."""
        least = max(LEAST_TEXT, LEAST_REPEATS * len(codes))
        return len(codes) >= LEAST_CIPHER and bool(self.text.counts[codes].sum() >= least)

    def has_words(self, codes: Ints) -> bool:
        return bool((self.text.run_lengths[codes] >= WORD).sum() >= max(WORD, len(codes) / 2))

    def _doubts(self, font: str, own: Ints) -> Doubts:
        is_missing = np.array([self.mapped[at] is None for at in own])
        missing, present = own[is_missing], own[~is_missing]
        if not len(drawn := present[self.shapes.is_drawn[present]]):
            return Doubts(missing) if self._is_credible_unseen(font, present) else Doubts(own, 0)
        if self.shapes.are_east_asian(own) and han.is_garbage([self.mapped[at] for at in drawn]):
            return Doubts(own, 0)
        if not (unsuited := [at for at in drawn.tolist() if not self._suits(at)]):
            return Doubts(missing)
        witnesses = drawn[self.shapes.is_plain[drawn]]
        belied = [at for at in unsuited if self._is_belied(at)]
        # A lone wrong entry says nothing of the rest, and so is not counted against itself.
        agreement = min((len(witnesses) - len(belied) + 1) / max(len(witnesses), 1), 1)
        if self.shapes.are_legible(own):
            if agreement < DISCREDITED and (
                len(belied) >= WORD or self.text.run_lengths[own].max() > 1
            ):
                return Doubts(own, agreement)
            return Doubts(np.union1d(missing, self._odd_ones(unsuited)), agreement)
        strange = [at for at in unsuited if has_specimen(self.mapped[at] or "")]
        if 2 * len(strange) > len(drawn):  # it is a decorative face, or hides another script
            is_credible = not self.has_words(own) or self._reads_as_language(present)
            return Doubts(missing) if is_credible else Doubts(own, 0)
        digits = [at for at in belied if self.shapes.best[at].isdecimal()]
        is_wrong = agreement < DISCREDITED and len(digits) > 1
        return Doubts(own, agreement) if is_wrong else Doubts(missing)

    def _suits(self, code: int) -> bool:
        """A letter that may be a digit always gets a second look, as their shapes are so near."""
        is_like_digit = self.mapped[code] in LIKE_DIGITS
        if is_like_digit and self.shapes.nearest(code).isdecimal():
            return False
        return self.shapes.suits(code, self.mapped[code])

    def _is_belied(self, code: int) -> bool:
        """Whether its glyph is plainly another character."""
        text = self.mapped[code] or ""
        if not self.shapes.is_plain[code] or self.shapes.suits(code, text):
            return False
        return text == " " or has_specimen(text) or self.shapes.likelihood(code, text) < UNLIKE

    def _odd_ones(self, unsuited: Sequence[int]) -> Ints:
        """In a font whose map is mostly right, the entries that may yet be wrong."""

        def is_odd(code: int) -> bool:
            text, shape = self.mapped[code] or "", self.shapes.best[code]
            if text.isdecimal() and shape.isdecimal():
                return True
            if self.text.run_lengths[code] == 1 and shape.isalpha():
                return False  # a box, a logo or a symbol of mathematics may look like a letter
            if has_specimen(text) or text == " ":
                return text.isalnum() or shape.isalnum()
            # A rare letter may be drawn like a common one, but not like a digit or a ligature.
            is_letter = len(text) == 1 and text.isalpha() and not "\ufb00" <= text <= "\ufb06"
            return is_letter and (shape.isdecimal() or len(shape) > 1) and self._is_belied(code)

        return np.array([at for at in unsuited if self.shapes.is_plain[at] and is_odd(at)], int)

    def _is_credible_unseen(self, font: str, present: Ints) -> bool:
        """Of the map of a font that has no pictures, which only its text can speak against."""
        if not self.is_long(present):
            return True
        texts, counts = [self.mapped[at] or "" for at in present], self.text.counts[present]
        latin = counts[[script_of(text) == "LATIN" for text in texts]].sum()
        plain = counts[[text.isascii() and text.isalpha() for text in texts]].sum()
        if self.text.traits[font].is_substituted and latin - plain <= MOJIBAKE * latin:
            drawn = (self.text.own_text(self.text.codes[at]) for at in present)
            if np.mean(list(map(str.__eq__, texts, (text or "" for text in drawn)))) > DISCREDITED:
                return True  # a viewer draws the very characters that it extracts
        return self._reads_as_language(present)

    def _reads_as_language(self, present: Ints) -> bool:
        """Or is beyond judging: numbers, or a script whose order on the page is not that read."""
        scripts = {
            *ALPHABETS,
            *(each.script for each in self.languages if len(self.languages) == 1),
        }
        texts, counts = [self.mapped[at] or "" for at in present], self.text.counts[present]
        excused = [t.isdecimal() or (t.isalpha() and script_of(t) not in scripts) for t in texts]
        if 2 * counts[excused].sum() > counts[[text.isalnum() for text in texts]].sum():
            return True
        return likeliest(self.text, self.mapped, self.languages, present)[1] >= SOME_FIT
