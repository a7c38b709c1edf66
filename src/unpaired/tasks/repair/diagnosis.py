"""Which fonts are broken, and a first reading of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np

from unpaired.core.arrays import Array, Ints
from unpaired.engines.substitution import infill
from unpaired.engines.substitution.infill import InfillScorer, Labels, Tokens
from unpaired.engines.substitution.initial_labels import initial_labels
from unpaired.priors.folds import MARK, fold, script_of
from unpaired.priors.language import Language
from unpaired.priors.shortlist import shortlist
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.shape_scores import PLAINLY, ShapeScores
from unpaired.tasks.repair.specimens import CHARACTERS

Status = Literal["sound", "partly mapped", "unmapped", "wrongly mapped", "symbols", "doubtful"]

CERTAIN_FIT = 0.7  # no other language is tried past this, as each takes time to load
POOR_FIT = 0.3  # below this a reading is no language, and the font is solved as a cipher
LEAST_CIPHER = 8  # different codes; with fewer, a font may be of bullets or digits
LEAST_TEXT = 100  # codes in all; a shorter cipher has many solutions
DRAWN_SCRIPTS = {"LATIN", "GREEK", "CYRILLIC"}  # those that have specimens
_IS_ASCII = np.array([c.isascii() and c.isalnum() for c in CHARACTERS])
_IS_DIGIT = np.char.isdecimal(CHARACTERS)
_IS_USUAL = np.array([c.isascii() or c in "“”‘’–—" for c in CHARACTERS])


@dataclass(frozen=True, eq=False)
class Diagnosis:
    text: CodedText
    languages: Sequence[Language]

    @cached_property
    def shapes(self) -> ShapeScores:
        return ShapeScores.of(self.text)

    @cached_property
    def tokens(self) -> Tokens:
        separators = set(self.text.separators) - {""}
        kinds = {s: infill.LINE_END if "\n" in s else infill.SPACE for s in separators}
        kinds[""] = infill.NOTHING
        return Tokens(self.text.symbols, np.array([kinds[s] for s in self.text.separators]))

    def fit(self, labels: Labels, language: Language, codes: Ints | None = None) -> float:
        """Of the text in these ``codes``, or in all. What is not named counts as fitting 0."""
        kept = np.array([label != " " for label in labels])
        kept &= codes is None or np.isin(np.arange(len(labels)), codes)
        if not len((tokens := self.tokens.only(kept)).symbols):
            return 0.0
        bare = [label and "".join(fold(c, "bare") for c in label) for label in labels]
        named = np.array([label is not None for label in labels])[tokens.symbols].mean()
        return float(InfillScorer(tokens, bare, language.in_fold("bare")).fit() * named)

    def language_of(self, labels: Labels, codes: Ints | None = None) -> tuple[Language, float]:
        likely = shortlist(self.languages, self._spelled(labels, codes))
        return self._likeliest(likely, lambda language: self.fit(labels, language, codes))

    def suspects(self, own: Ints) -> Ints:
        """Those of a font's codes whose map is missing or in doubt."""
        mapped = [code.mapped for code in self.text.codes]
        missing = np.array([mapped[at] is None for at in own])
        unsuited = np.array([not self._suits(at, mapped[at]) for at in own.tolist()]) & ~missing
        judged = (~missing).sum()
        if self.shapes.are_ordinary(own) and 3 * unsuited.sum() <= judged:
            contradicted = np.array([self._contradicts(at, mapped[at]) for at in own.tolist()])
            return np.asarray(own[missing | contradicted | self._wrong_digits(own)])
        if self._is_other_script(own):
            return np.asarray(own[missing])
        # The shapes are against the map, or say nothing. Small capitals still read as language.
        is_ordinary = self.shapes.are_ordinary(own)
        needed = CERTAIN_FIT if is_ordinary else POOR_FIT
        can_tell = judged and (is_ordinary or self.is_long(own))
        if can_tell and self.language_of(mapped, own)[1] < needed:
            return own
        return np.asarray(own[missing | self._wrong_digits(own)])

    def is_long(self, codes: Ints) -> bool:
        """Whether there is enough text to solve as a cipher."""
        return len(codes) >= LEAST_CIPHER and bool(self.text.counts[codes].sum() >= LEAST_TEXT)

    def contradicts_digit(self, code: int) -> bool:
        """Whether it is mapped to a digit, and plainly drawn as another."""
        text = self.text.codes[code].mapped or ""
        is_digit = self.shapes.squares[code, _IS_DIGIT].min() < PLAINLY
        return bool(text.isdecimal() and is_digit and self._contradicts(code, text))

    def first_reading(
        self, fixed: Labels, is_open: Array, rng: np.random.Generator, jobs: int
    ) -> tuple[list[str | None], Language, float | None]:
        """By shape where the type is ordinary, else by the font's tables, else as a cipher.

        Also gives the language, and the cipher's lead over chance if one was solved.
        """
        labels, unread = list(fixed), []
        for own in self.text.fonts.values():
            mine = own[is_open[own]].tolist()
            if self.shapes.are_ordinary(own):
                continue
            for at in mine:
                labels[at] = self.text.codes[at].own
            if self.is_long(np.array(mine, int)) and self.language_of(labels, own)[1] < POOR_FIT:
                unread += mine
        if unread:
            seen = enumerate(self._by_shape(labels, is_open, self.languages[0]))
            known = [None if at in unread else label or MARK for at, label in seen]
            tokens = self.tokens.only(np.array([label != " " for label in known]))
            found = initial_labels(tokens, known, self.languages, True, rng, jobs)
            for at in unread:
                labels[at] = found.labels[at]
            return self._by_shape(labels, is_open, found.language), found.language, found.lead
        # A shape may be of two scripts, so each language reads the shapes in its own.
        reading_in = partial(self._by_shape, labels, is_open)
        drawn = (each for each in reversed(self.languages) if each.script in DRAWN_SCRIPTS)
        readings = map(reading_in, {each.script: each.sketch for each in drawn}.values())
        likely = shortlist(self.languages, *map(self._spelled, [labels, *readings]))
        language, _ = self._likeliest(likely, lambda each: self.fit(reading_in(each), each))
        return reading_in(language), language, None

    def _spelled(self, labels: Labels, codes: Ints | None = None) -> str:
        kept = np.isin(np.arange(len(labels)), range(len(labels)) if codes is None else codes)
        tokens = self.tokens.only(kept)
        pieces = np.array([label or " " for label in labels], object)[tokens.symbols]
        pieces[tokens.after != infill.NOTHING] += " "
        return "".join(pieces)

    def _likeliest(
        self, languages: Sequence[Language], fit_in: Callable[[Language], float]
    ) -> tuple[Language, float]:
        fits: list[float] = []
        for language in languages:
            if max(fits, default=0) < CERTAIN_FIT:
                fits.append(fit_in(language))
        return languages[int(np.argmax(fits))], max(fits)

    def _by_shape(self, labels: Labels, is_open: Array, language: Language) -> list[str | None]:
        bare = language.in_fold("bare")
        letters = set(bare.alphabet.array[~infill.foreign_letters(bare)].tolist())
        is_native = np.array([c.isalpha() and fold(c[0], "bare") in letters for c in CHARACTERS])
        penalty, result = np.where(is_native, 1.0, np.where(_IS_USUAL, 1.3, 3.0)), list(labels)
        for own in self.text.fonts.values():
            if self.shapes.are_ordinary(own):
                for at in own[is_open[own]].tolist():
                    result[at] = CHARACTERS[((self.shapes.squares[at] + 0.7) * penalty).argmin()]
        return result

    def _suits(self, code: int, text: str | None) -> bool:
        if self.shapes.is_blank[code]:
            return text == " "
        return text is not None and self.shapes.suits(code, text)

    def _wrong_digits(self, own: Ints) -> Array:
        """All of a font's digits if any looks wrong, since no language would show the error."""
        squares, texts = self.shapes.squares[own], [self.text.codes[at].mapped or "" for at in own]
        nearest = squares[:, _IS_DIGIT].min(axis=1)
        is_digit = (nearest < PLAINLY) & (nearest <= squares[:, _IS_ASCII].min(axis=1))
        as_mapped = np.array([self.shapes.distance(*pair) for pair in zip(own, texts, strict=True)])
        said_digit = np.array([text.isascii() and text.isdecimal() for text in texts])
        is_other = is_digit & (as_mapped > 1.5 * nearest + 0.7) & np.char.not_equal(texts, "")
        # A letter of any script may look like a digit, but not several of them.
        is_wrong = (is_other & said_digit).any() or is_other.sum() >= 3
        return np.asarray((said_digit | is_other) & is_wrong)

    def _is_other_script(self, own: Ints) -> bool:
        """Whether both the map and the shapes are of a script for which there is no specimen."""
        texts = [text for at in own if (text := self.text.codes[at].mapped or "").isalpha()]
        scripts = Counter(script_of(text) for text in texts if text not in CHARACTERS)
        script, count = max(scripts.items(), key=lambda pair: pair[1], default=("", 0))
        # A PDF draws Arabic and Devanagari out of reading order, so a sound font may not fit.
        is_ours = script in DRAWN_SCRIPTS & {language.script for language in self.languages}
        is_ours |= [language.script for language in self.languages] == [script]
        is_strange = self.shapes.is_drawn[own].any() and not self.shapes.are_ordinary(own)
        return bool(is_strange and not is_ours and 2 * count > len(own))

    def _contradicts(self, code: int, text: str | None) -> bool:
        """Whether the glyph is plainly a letter or digit, and nothing like ``text``."""
        if not (text and text.isascii() and len(text) == 1):
            return False  # of other characters there may be no specimen
        nearest = self.shapes.squares[code, _IS_ASCII].min()
        return bool(nearest < PLAINLY and self.shapes.distance(code, text) > 3 * nearest + 3)
