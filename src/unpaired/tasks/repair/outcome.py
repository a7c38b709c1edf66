"""Which of a reading's texts are written. What a file had stays, unless much speaks against it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from unpaired.core.alphabet import DOUBT
from unpaired.core.arrays import Ints
from unpaired.engines.substitution.initial_labels import SOME_LEAD
from unpaired.priors.folds import script_of
from unpaired.tasks.repair.coded import CodedText, Span, meaningful
from unpaired.tasks.repair.diagnosis import LEAST_CIPHER, WORD, Diagnosis
from unpaired.tasks.repair.evidence.scene import Reading, loosely
from unpaired.tasks.repair.extracted import with_lost_codes
from unpaired.tasks.repair.fit import SOME_FIT, fit_of
from unpaired.tasks.repair.shapes.network import HAN, OTHER_LETTER, SIGN
from unpaired.tasks.repair.shapes.repertoire import ALPHABETS
from unpaired.tasks.repair.solving import Solution

Status = Literal["sound", "partly mapped", "unmapped", "wrongly mapped", "symbols", "doubtful"]

JUDGED = 300  # characters, past which a font must fit the language by itself
SOME_DOUBTS = 0.4  # a font with more of its text uncertain is left as it was
TEXT_SHARE = 1 / 3  # of a text font's glyphs are letters or digits, at the least


@dataclass(frozen=True, eq=False)
class Outcome:
    diagnosis: Diagnosis
    solution: Solution
    given: Mapping[int, str]

    @property
    def text(self) -> CodedText:
        return self.diagnosis.text

    @property
    def reading(self) -> Reading:
        return self.solution.reading

    @cached_property
    def statuses(self) -> dict[str, Status]:
        return {font: self._status(font, own) for font, own in self.text.fonts.items()}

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
        fonts = (font for font in self.broken if not self._is_given(self.text.fonts[font]))
        return [font for font in fonts if not self._is_witnessed(font)]

    @cached_property
    def listed(self) -> list[int]:
        """The codes that had to be named, with those of signs that have no map."""
        is_listed = self.diagnosis.is_suspect.copy()
        is_listed[list(self.given)] = True
        for font, own in self.text.fonts.items():
            if font not in self.broken:
                is_missing = np.array([not self.text.codes[at].mapped for at in own])
                is_listed[own] &= is_missing & (self.statuses[font] == "symbols")
        return [at for at in np.flatnonzero(is_listed).tolist() if not self._is_kept(at)]

    @cached_property
    def texts(self) -> list[str | None]:
        """Each code's reading. A sign that only looks like a letter has none."""
        texts = list(self.reading.texts)
        for at in self.listed:
            if self.statuses[self.text.codes[at].font] == "symbols" and texts[at] != " ":
                texts[at] = None
        return texts

    @cached_property
    def entries(self) -> dict[int, str]:
        """The new text of each code that gets one.

        Once a font is repaired, what has no map in a small one is marked, or it would pass for text.
        """
        found = {}
        for at in self.listed if self.repaired else ():
            code = self.text.codes[at]
            if code.font in self.repaired:
                found[at] = self.texts[at] or DOUBT
            elif self._is_markable(at):
                found[at] = " " if self.texts[at] == " " else DOUBT
        return found

    @cached_property
    def written(self) -> list[str]:
        """What each code is to extract as."""
        texts = []
        for at, code in enumerate(self.text.codes):
            is_shown = not self.text.is_pdf or self._is_guessed(at) or _is_private(code.extracted)
            before = code.mapped or (code.extracted if is_shown else None)
            texts.append(self.entries.get(at) or before or DOUBT)
        return texts

    @cached_property
    def maps(self) -> dict[str, dict[int, str]]:
        """For each font that changes, all its codes: readers trust a map to be whole."""
        fonts = dict.fromkeys(self.text.codes[at].font for at in self.entries)
        return {
            font: {int(self.text.codes[at].code): self.written[at] for at in self.text.fonts[font]}
            for font in fonts
        }

    @cached_property
    def false_spans(self) -> list[Span]:
        """ActualText that is junk, or that repeats the garbage of a map which is now repaired."""

        def is_false(span: Span) -> bool:
            codes = self.text.symbols[span.start : span.end].tolist()
            if span.is_junk or not any(at in self.entries for at in codes):
                return span.is_junk and any(self.written[at].isalnum() for at in codes)
            before = "".join(self.text.codes[at].extracted or "" for at in codes)
            after = "".join(self.written[at] for at in codes)
            return before.split() == span.text.split() != after.split()

        return list(filter(is_false, self.text.spans))

    @cached_property
    def whole_text(self) -> str:
        text, language = self.text, self.solution.language
        if self.repaired and language and not text.is_pdf:
            text = with_lost_codes(text, self.written, language)
        false = set(self.false_spans)
        return text.spelled(self.written, [span for span in text.spans if span not in false])

    @cached_property
    def fit(self) -> float:
        """Of the text that the language must vouch for, or of all if there is little such."""
        if not self.solution.language:
            return 0.0
        codes = np.array([at for font in self.by_language for at in self.text.fonts[font]], int)
        is_enough = self.text.counts[codes].sum() >= JUDGED and self.diagnosis.is_long(codes)
        judged = codes if is_enough else None
        return fit_of(self.text, self.reading.guesses, self.solution.language, judged)

    def _status(self, font: str, own: Ints) -> Status:
        doubts, codes = self.diagnosis.doubts[font], self.text.codes
        suspects = [at for at in doubts.suspects.tolist() if self.text.shown_counts[at]]
        given = [
            at for at in own.tolist() if self.given.get(at, codes[at].mapped) != codes[at].mapped
        ]
        if not (suspects or given):
            return "sound"
        if not (given or self._is_text(own)):
            return "symbols"
        missing = [at for at in suspects + given if not codes[at].mapped]
        if 2 * len(set(missing)) > len(own):
            return "unmapped"
        changed = [at for at in suspects if codes[at].mapped and not self._is_kept(at)]
        if set(given) - set(missing) or (changed and self._is_overruled(font, changed)):
            return "wrongly mapped"
        if doubts.is_discredited and changed:
            return "doubtful"
        return "partly mapped" if missing else "sound"

    def _is_text(self, own: Ints) -> bool:
        """A font of ornaments, or of the signs and Greek letters of mathematics, has no text."""
        shapes = self.diagnosis.shapes
        if not len(drawn := own[shapes.is_drawn[own]]) or self.diagnosis.has_words(own):
            return (
                not len(drawn)
                or any(shapes.best[at] != SIGN for at in drawn)
                or self.diagnosis.is_long(own)
            )
        texts = (shapes.best[at] for at in drawn if shapes.is_plain[at] or shapes.best[at] == HAN)
        letters = sum(t == HAN or (t.isalnum() and script_of(t) != "GREEK") for t in texts)
        return letters >= TEXT_SHARE * len(drawn) or self._is_punctuation(drawn)

    def _is_punctuation(self, drawn: Ints) -> bool:
        """Word processors set quotes and dashes in a font of their own."""
        return all((self.reading.texts[at] or "?") in "‘’“”„–—…:,.()" for at in drawn)

    def _is_kept(self, code: int) -> bool:
        """Whether an entry that was in doubt is right, or at least is not shown to be wrong."""
        old, new = self.text.codes[code].mapped, self.reading.texts[code]
        if not old or code in self.given:
            return False
        if new:
            return new == old or (
                loosely(new) == loosely(old)
                and not new.isdecimal()
                and not self._is_discredited(code)
            )
        if not self._is_discredited(code):
            return True
        return self.reading.guesses[code] == old and self.diagnosis.shapes.suits(code, old)

    def _is_discredited(self, code: int) -> bool:
        return self.diagnosis.doubts[self.text.codes[code].font].is_discredited

    def _is_overruled(self, font: str, changed: list[int]) -> bool:
        """Whether the new reading is good enough to call a map wrong that was there."""
        own, shapes = self.text.fonts[font], self.diagnosis.shapes
        if shapes.are_legible(own) or font in self.solution.tabled:
            return any(self.reading.texts[at] for at in changed)
        if not (language := self.solution.language):
            return False
        before = fit_of(self.text, self.diagnosis.mapped, language, own)
        after = fit_of(self.text, self.reading.guesses, language, own)
        return len(changed) >= LEAST_CIPHER and after >= max(before, 0) + SOME_FIT

    def _is_witnessed(self, font: str) -> bool:
        """Whether its shapes or its tables suffice. Those of joined scripts do not."""
        own, guesses = self.text.fonts[font], self.reading.guesses
        if font in self.solution.tabled:
            return True
        scripts = [script for at in own if (script := script_of(guesses[at]))]
        is_alphabet = 2 * sum(script in ALPHABETS for script in scripts) >= len(scripts)
        shapes = self.diagnosis.shapes
        is_plain = shapes.are_legible(own) or bool(
            shapes.is_blank[self.diagnosis.doubts[font].suspects].all()
        )
        return is_alphabet and is_plain

    def _is_given(self, own: Ints) -> bool:
        """Whether a key names nearly all of what the font lacks."""
        is_given, counts = np.isin(own, list(self.given)), self.text.counts[own]
        rest = counts[self.diagnosis.is_suspect[own] & ~is_given]
        return bool(counts[is_given].sum() > 9 * rest.sum())

    def _is_read(self, font: str) -> bool:
        own = self.text.fonts[font]
        named = [at for at in self._listed_in[font] if self.reading.texts[at]]
        if not (named and self.text.traits[font].takes_map):
            return False
        if self._is_given(own):
            return True
        counts = self.text.counts
        unsure = counts[self._listed_in[font]].sum() - counts[named].sum()
        is_stray = not self.text.is_pdf and len(own) < LEAST_CIPHER  # read by sound text
        if unsure > SOME_DOUBTS * counts[own].sum() and not is_stray:
            return False
        if font not in self.by_language:
            return True
        lead, language, guesses = self.solution.lead, self.solution.language, self.reading.guesses
        if not language or self.fit < SOME_FIT or (lead is not None and lead < SOME_LEAD):
            return False
        letters = counts[own][[(guesses[at] or "").isalpha() for at in own]].sum()
        return letters < JUDGED or fit_of(self.text, guesses, language, own) >= SOME_FIT / 3

    @cached_property
    def _listed_in(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {font: [] for font in self.text.fonts}
        for at in self.listed:
            found[self.text.codes[at].font].append(at)
        return found

    def _is_guessed(self, code: int) -> bool:
        """Whether readers, who take an unmapped code for a character's, may well be right."""
        text = meaningful(self.text.codes[code].extracted)
        return bool(text) and self.diagnosis.shapes.suits(code, text)

    def _is_markable(self, at: int) -> bool:
        code, traits = self.text.codes[at], self.text.traits[self.text.codes[at].font]
        if code.mapped or _is_private(code.extracted) or self._is_guessed(at):
            return False
        is_small = not self.diagnosis.is_long(self.text.fonts[code.font])
        return is_small and traits.takes_map and not traits.is_substituted


def _is_private(text: str | None) -> bool:
    """Such a character is no text, but a program that knows the font can still use it."""
    return "\ue000" <= (text or "")[:1] <= "\uf8ff"
