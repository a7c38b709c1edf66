"""What each font is, now that its codes have been read, and whose reading can be trusted."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from unpaired.core.arrays import Ints
from unpaired.engines.substitution.initial_labels import SOME_LEAD
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.diagnosis import LEAST_CIPHER, UNLIKE, Diagnosis
from unpaired.tasks.repair.evidence.scene import Reading, loosely
from unpaired.tasks.repair.fit import SOME_FIT, fit_of
from unpaired.tasks.repair.shapes.network import HAN
from unpaired.tasks.repair.shapes.repertoire import (
    ALPHABETS,
    NO_SCRIPT,
    SCRIPTS,
    has_specimen,
    script_number,
)
from unpaired.tasks.repair.shapes.scores import ShapeScores
from unpaired.tasks.repair.solving import Solution

Status = Literal["sound", "partly mapped", "unmapped", "wrongly mapped", "symbols", "doubtful"]

JUDGED = 300  # characters, past which a font must fit the language by itself
SOME_DOUBTS = 0.4  # a font with more of its text uncertain is left as it was
TEXT_SHARE = 1 / 3  # of a text font's glyphs are letters or digits, at the least
GIVEN_SHARE = 0.9  # of what a font lacks must be in a key, for that to need no other support
_PUNCTUATION = set("‘’“”„–—…:,.()")  # which word processors may set in a font of its own


@dataclass(frozen=True, eq=False)
class Assessment:
    diagnosis: Diagnosis
    solution: Solution
    given: Mapping[int, str]

    @property
    def text(self) -> CodedText:
        return self.diagnosis.text

    @property
    def shapes(self) -> ShapeScores:
        return self.diagnosis.shapes

    @property
    def reading(self) -> Reading:
        return self.solution.reading

    @cached_property
    def faults(self) -> dict[str, list[int]]:
        """Each font's codes that have no map, or one that cannot stay."""
        return {
            font: [at for at in own.tolist() if self._is_fault(at)]
            for font, own in self.text.fonts.items()
        }

    @cached_property
    def statuses(self) -> dict[str, Status]:
        return {font: self._status(font) for font in self.text.fonts}

    @cached_property
    def broken(self) -> list[str]:
        return [font for font, status in self.statuses.items() if status.endswith("mapped")]

    @cached_property
    def repaired(self) -> list[str]:
        """The fonts that were read, and get new entries."""
        return [font for font in self.broken if self._is_read(font)]

    @cached_property
    def by_language(self) -> list[str]:
        """The broken fonts for which only the language can vouch."""
        return [f for f in self.broken if not (self._is_given(f) or self._is_witnessed(f))]

    @cached_property
    def fit(self) -> float:
        """Of the text that the language must vouch for, or of all if there is little such."""
        codes = np.array([at for font in self.by_language for at in self.text.fonts[font]], int)
        is_enough = self.text.counts[codes].sum() >= JUDGED and self.diagnosis.is_long(codes)
        return self._fit_of(self.reading.guesses, codes if is_enough else None)

    @cached_property
    def _actual_characters(self) -> set[str]:
        return {character for span in self.text.spans for character in span.text}

    def _fit_of(self, labels: list[str | None], codes: Ints | None) -> float:
        language = self.solution.language
        return fit_of(self.text, labels, language, codes) if language else 0.0

    def _is_fault(self, code: int) -> bool:
        old, new = self.text.codes[code].mapped, self.reading.texts[code]
        if code in self.given:
            return self.given[code] != old or bool(self.diagnosis.is_suspect[code])
        if not self.diagnosis.is_suspect[code]:
            return False
        if not self.text.shown_counts[code] and not (new and set(new) <= self._actual_characters):
            return False  # ActualText always stands in for it, as for an emoji
        return not (old and self._may_stay(code, old))

    def _may_stay(self, code: int, old: str) -> bool:
        """Whether an entry that was in doubt is right, or at least is not shown to be wrong."""
        new, guess = self.reading.texts[code], self.reading.guesses[code]
        if self.diagnosis.doubts[self.text.codes[code].font].is_discredited:
            return new == old if new else guess == old and self.shapes.suits(code, old)
        if new:
            return new == old or (loosely(new) == loosely(old) and not new.isdecimal())
        return guess == old or not has_specimen(old) or self.shapes.likelihood(code, old) > UNLIKE

    def _status(self, font: str) -> Status:
        own, faults = self.text.fonts[font], self.faults[font]
        if not faults:
            return "sound"
        is_given = not self.given.keys().isdisjoint(faults)
        if not (is_given or self._is_text(own)):
            return "symbols"
        wrong = [at for at in faults if self.text.codes[at].mapped]
        if 2 * (len(faults) - len(wrong)) > len(own):
            return "unmapped"
        if not wrong:
            return "partly mapped"
        return "wrongly mapped" if is_given or self._is_overruled(font, wrong) else "doubtful"

    def _is_text(self, own: Ints) -> bool:
        """A font of ornaments, or of the signs and Greek letters of mathematics, has no text."""
        drawn = own[self.text.is_drawn[own]].tolist()
        shapes = [self.shapes.best[at] for at in drawn]
        is_alone = self.text.run_lengths[own].max() == 1
        if is_alone and all(self.text.codes[at].is_private for at in drawn) and drawn:
            return False  # a bullet or a box, however like a letter
        has_words = self.diagnosis.has_words(own)
        if has_words and not self.shapes.are_legible(own):
            return True
        plain = [self.shapes.best[at] for at in drawn if self.shapes.is_plain[at]]
        scripts = {*range(len(SCRIPTS))} - {NO_SCRIPT if has_words else SCRIPTS.index("GREEK")}
        letters = sum(text.isdecimal() or script_number(text) in scripts for text in plain)
        letters += shapes.count(HAN)
        is_punctuation = all(self.reading.texts[at] in _PUNCTUATION for at in drawn)
        return bool(letters >= TEXT_SHARE * len(drawn)) or is_punctuation

    def _is_overruled(self, font: str, wrong: list[int]) -> bool:
        """Whether there is enough to call a map wrong that was there."""
        own = self.text.fonts[font]
        if self.shapes.are_legible(own) or font in self.solution.tabled:
            return True
        if len(wrong) < LEAST_CIPHER or not any(self.reading.texts[at] for at in wrong):
            return False
        before = max(self._fit_of(self.diagnosis.mapped, own), 0)
        return self._fit_of(self.reading.guesses, own) >= before + SOME_FIT

    def _is_witnessed(self, font: str) -> bool:
        """Whether its shapes or its tables suffice. Those of joined scripts do not."""
        own = self.text.fonts[font]
        if font in self.solution.tabled or self.text.is_blank[self.faults[font]].all():
            return True
        scripts = np.array([script_number(self.reading.guesses[at]) for at in own])
        is_alphabet = 2 * np.sum(scripts >= len(ALPHABETS)) <= np.sum(scripts != NO_SCRIPT)
        return bool(is_alphabet) and self.shapes.are_legible(own)

    def _is_given(self, font: str) -> bool:
        faults = self.faults[font]
        given = [at for at in faults if at in self.given]
        return bool(self.text.counts[given].sum() > GIVEN_SHARE * self.text.counts[faults].sum())

    def _is_read(self, font: str) -> bool:
        own, counts = self.text.fonts[font], self.text.counts
        unsure = [at for at in self.faults[font] if not self.reading.texts[at]]
        if unsure == self.faults[font] or not self.text.traits[font].takes_map:
            return False
        if self._is_given(font):
            return True
        is_stray = not self.text.is_pdf and len(own) < LEAST_CIPHER  # read by sound text
        if counts[unsure].sum() > SOME_DOUBTS * counts[own].sum() and not is_stray:
            return False
        if font not in self.by_language:
            return True
        lead, guesses = self.solution.lead, self.reading.guesses
        if self.fit < SOME_FIT or (lead is not None and lead < SOME_LEAD):
            return False
        letters = counts[own][[(guesses[at] or "").isalpha() for at in own]].sum()
        return bool(letters < JUDGED or self._fit_of(guesses, own) >= SOME_FIT / 3)
