"""Which codes' maps are missing or in doubt, and how far each font's map can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Array, Ints
from unpaired.engines.substitution.infill import Labels
from unpaired.priors.folds import script_of
from unpaired.priors.language import Language
from unpaired.tasks.repair import han
from unpaired.tasks.repair.coded import CodedText, meaningful
from unpaired.tasks.repair.fit import GOOD_FIT, SOME_FIT, likeliest
from unpaired.tasks.repair.shapes.network import HAN, OTHER_LETTER
from unpaired.tasks.repair.shapes.repertoire import ALPHABETS, LIKE_DIGITS, has_specimen
from unpaired.tasks.repair.shapes.scores import ShapeScores

UNLIKE = -14.0  # nats; a glyph of a script that has no specimen may be this like a known one
DISCREDITED = 0.6  # a map is, if a smaller share of the plain glyphs bear it out
WORD = 3  # glyphs in a row; signs and ornaments stand alone or in pairs
SEVERAL = 3  # plainly wrong entries in one font are no accident
LEAST_CIPHER = 8  # different codes; with fewer, a font may be of bullets or digits
LEAST_TEXT = 100  # codes in all; a shorter cipher has many solutions
LEAST_REPEATS = 3  # of each code on average; a table of characters is no text
BETTER_FIT = 0.15  # by which the standard reading of a font that is not there must beat its map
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
        return ShapeScores(self.text)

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

    def fit(self, labels: Labels, codes: Ints) -> float:
        """Of the text in these codes, to whichever language suits it best."""
        return likeliest(self.text, labels, self.languages, codes)[1]

    def _doubts(self, font: str, own: Ints) -> Doubts:
        is_missing = np.array([self.mapped[at] is None for at in own])
        missing = np.array([at for at in own[is_missing] if not self._is_as_guessed(at)], int)
        if not any(self.text.codes[at].has_width or not self.text.is_blank[at] for at in missing):
            missing = missing[:0]  # nothing is lost by those
        present = own[~is_missing]
        drawn = present[self.text.is_drawn[present]]
        if not len(drawn):
            return Doubts(missing) if self._is_credible_unseen(font, present) else Doubts(own, 0)
        if self._is_garbled_han(drawn):
            return Doubts(own, 0)
        if not (unsuited := [at for at in drawn.tolist() if not self._suits(at)]):
            return Doubts(missing)
        witnesses = int(self.shapes.is_plain[drawn].sum())
        belied = [at for at in unsuited if self._is_belied(at)]
        # A lone wrong entry says nothing of the rest, and so is not counted against itself.
        agreement = min((witnesses - len(belied) + 1) / max(witnesses, 1), 1)
        if not self.shapes.are_legible(own):
            digits = sum(self.shapes.best[at].isdecimal() for at in belied)
            is_wrong = agreement < DISCREDITED and digits > 1
            is_wrong = is_wrong or not self._is_credible_illegible(present, drawn, unsuited)
            return Doubts(own, 0) if is_wrong else Doubts(missing)
        are_several = len(belied) >= SEVERAL
        if agreement < DISCREDITED and (are_several or self.text.run_lengths[own].max() > 1):
            return Doubts(missing) if self._are_blots(own) else Doubts(own, agreement)
        odd = unsuited if are_several else self._odd_ones(unsuited)
        if belied:  # or else a blank glyph with a letter's entry has only lost its outline
            blanks = present[self.text.is_blank[present]].tolist()
            odd = odd + [at for at in blanks if (self.mapped[at] or "").isalnum()]
        return Doubts(np.union1d(missing, odd).astype(int), agreement)

    def _is_credible_illegible(self, present: Ints, drawn: Ints, unsuited: list[int]) -> bool:
        """Of a font that is ornate, or of signs, or of a script that has no specimens."""
        texts = {at: self.mapped[at] or "" for at in unsuited}
        ordinary = [at for at, text in texts.items() if has_specimen(text)]
        unlike = [at for at, text in texts.items() if self.shapes.likelihood(at, text) < UNLIKE]
        if not self.has_words(present):
            return True
        if 2 * len(set(unlike) - set(ordinary)) > len(drawn):
            return False  # as where Chinese glyphs are mapped to some other script
        if 2 * len(ordinary) <= len(drawn):
            return True
        is_foreign = 2 * sum(self.shapes.best[at] in (HAN, OTHER_LETTER) for at in drawn) > len(
            drawn
        )
        return self._reads_as_language(present, GOOD_FIT if is_foreign else SOME_FIT)

    def _are_blots(self, own: Ints) -> bool:
        """Whether the map gives words though the glyphs are no letters, as a shadow's are not."""
        drawn = own[self.text.is_drawn[own]]
        shapes = (self.shapes.best[at] for at in drawn)
        letters = sum(shape.isdecimal() or script_of(shape) in ALPHABETS for shape in shapes)
        if 2 * letters >= len(drawn) or self.shapes.are_joined(own) or not self.has_words(own):
            return False
        return self.fit(self.mapped, own) >= SOME_FIT

    def _is_garbled_han(self, drawn: Ints) -> bool:
        if self.text.pictures is None or not self.shapes.are_east_asian(drawn):
            return False
        return han.is_garbage([self.mapped[at] for at in drawn], self.text.pictures[drawn])

    def _is_as_guessed(self, code: int) -> bool:
        """Whether a blank glyph is, as readers guess, a space or a letter that lost its outline."""
        guess = meaningful(self.text.codes[code].extracted)
        if not (guess and self.text.is_blank[code]):
            return False
        own = [self.text.codes[at] for at in self.text.fonts[self.text.codes[code].font]]
        return guess.isspace() or 2 * sum(each.is_number_of(each.mapped) for each in own) > len(own)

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

    def _odd_ones(self, unsuited: Sequence[int]) -> list[int]:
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

        return [at for at in unsuited if self.shapes.is_plain[at] and is_odd(at)]

    def _is_credible_unseen(self, font: str, present: Ints) -> bool:
        """Of the map of a font that has no pictures, which only its text can speak against."""
        if not self.text.traits[font].is_substituted:
            return not self.is_long(present) or self._reads_as_language(present)
        drawn = list(self.mapped)
        for at in present.tolist():
            drawn[at] = self.text.own_text(self.text.codes[at])
        same = sum(drawn[at] == self.mapped[at] for at in present)
        if 2 * same < sum(drawn[at] is not None for at in present) and self.has_words(present):
            # Such a map may rightly give signs, or another script. It cannot give other ASCII.
            is_ascii = 2 * sum((self.mapped[at] or "").isascii() for at in present) > len(present)
            if is_ascii and not self.text.traits[font].is_composite:
                return False
            return self.fit(drawn, present) < self.fit(self.mapped, present) + BETTER_FIT
        texts, counts = [self.mapped[at] or "" for at in present], self.text.counts[present]
        latin = counts[[script_of(text) == "LATIN" for text in texts]].sum()
        plain = counts[[text.isascii() and text.isalpha() for text in texts]].sum()
        is_as_drawn = 2 * same > len(present) and latin - plain <= MOJIBAKE * latin
        return is_as_drawn or not self.is_long(present) or self._reads_as_language(present)

    def _reads_as_language(self, present: Ints, least: float = SOME_FIT) -> bool:
        """Or is beyond judging: numbers, or a script whose order on the page is not that read."""
        scripts = {*ALPHABETS, self.languages[0].script}
        texts, counts = [self.mapped[at] or "" for at in present], self.text.counts[present]
        excused = [t.isdecimal() or (t.isalpha() and script_of(t) not in scripts) for t in texts]
        if 2 * counts[excused].sum() > counts[[text.isalnum() for text in texts]].sum():
            return True
        return self.fit(self.mapped, present) >= least
