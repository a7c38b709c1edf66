"""Which fonts' new maps can be trusted, and the verdict on them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unpaired.core.alphabet import DOUBT, Symbol
from unpaired.core.arrays import Array, Ints
from unpaired.core.report import Finding, Report, grade, listed
from unpaired.engines.substitution.initial_labels import lead_finding
from unpaired.priors.language import Language
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.diagnosis import LEAST_CIPHER, Diagnosis, Status
from unpaired.tasks.repair.inference import Assignment, loosely
from unpaired.tasks.repair.shape_scores import ORDINARY, PLAINLY

GOOD_FIT = 0.55  # prose fits about 1, but documents have headings, names and tables too
SOME_FIT = 0.3  # below this a reading is too near letters in no order to be written
JUDGED = 300  # characters, past which a font must fit the language by itself
ADVICE = "For another language, give a text in it as the --prior."
NUMBER_MARKS = set("$£€%.,:")  # a font of a few digits may have these too
FEW_DOUBTS = 0.02  # of the repaired text may be marked: its rare signs
SOME_DOUBTS = 0.4  # a font with more marked is left as it was


@dataclass(frozen=True, eq=False)
class Outcome:
    diagnosis: Diagnosis
    assignment: Assignment
    suspected: Array
    """Of each code: whether its map was missing or in doubt."""
    given: dict[int, str]
    language: Language
    lead: float | None

    @property
    def text(self) -> CodedText:
        return self.diagnosis.text

    @cached_property
    def statuses(self) -> dict[str, Status]:
        return {font: self._status(own) for font, own in self.text.fonts.items()}

    @cached_property
    def broken(self) -> list[str]:
        return [font for font, status in self.statuses.items() if status.endswith("mapped")]

    @cached_property
    def repaired(self) -> list[str]:
        """The fonts that get a new map. Once one does, a small one is marked if it is not read."""
        is_read = self._findings and Report(self._findings).verdict != "not_identified"
        read = [
            font
            for font in self.broken
            if self._is_given(own := self.text.fonts[font]) or (is_read and self._is_read(own))
        ]
        lacking = (self.text.codes[at].font for at in self.listed)
        small = [font for font in lacking if not self.diagnosis.is_long(self.text.fonts[font])]
        return list(dict.fromkeys(read + small)) if read and is_read else read

    @cached_property
    def symbols(self) -> list[int]:
        """The unmapped codes of the fonts that are not text."""
        signs = {font for font, status in self.statuses.items() if status == "symbols"}
        lacking = ((at, code.font) for at, code in enumerate(self.text.codes) if not code.mapped)
        return [at for at, font in lacking if self.suspected[at] and font in signs]

    @cached_property
    def listed(self) -> list[int]:
        """The codes that had to be named."""
        codes = (at for font in self.broken for at in self.text.fonts[font].tolist())
        return [at for at in codes if self.suspected[at] or at in self.given] + self.symbols

    @cached_property
    def texts(self) -> list[str | None]:
        """Each code's reading. A sign that only looks like a letter has none."""
        symbols, texts = set(self.symbols), enumerate(self.assignment.texts)
        return [None if at in symbols and text != " " else text for at, text in texts]

    @cached_property
    def changed(self) -> list[int]:
        return [at for at in self.listed if self.text.codes[at].font in self.repaired]

    @cached_property
    def written(self) -> list[str]:
        """What each code is to extract as."""
        is_pdf = self.text.pictures is not None
        texts = [
            c.mapped or (None if is_pdf or isinstance(c.code, str) else f"(cid:{c.code})")
            for c in self.text.codes
        ]
        for at in self.changed:
            texts[at] = self.texts[at]
        return [text or DOUBT for text in texts]

    def report(self, notes: list[Finding]) -> Report:
        """``notes`` are on the file, not its fonts."""
        by_status = defaultdict(list)
        for font, status in self.statuses.items():
            by_status[status].append(font)
        evidence = [
            Finding("identified", f"{status.capitalize()}: {listed(fonts)}.")
            for status, fonts in by_status.items()
        ] + notes
        if doubtful := by_status.get("doubtful"):
            share = sum(self.text.counts[self.text.fonts[font]].sum() for font in doubtful)
            text = (
                "A doubtful font does not read as the language, and nothing else confirms its map. "
                f"It was left as it is. {ADVICE}"
            )
            evidence.append(Finding(grade(False, 2 * share < len(self.text.symbols)), text))
        if not self.broken:
            evidence += [Finding("identified", "No font needs repair.")] * (not doubtful)
            return Report(evidence, uncertain=[self.text.codes[at].label for at in self.symbols])
        if not all(self._is_given(self.text.fonts[font]) for font in self.broken):
            evidence += self._findings
        if left := [font for font in self.broken if font not in self.repaired]:
            text = f"Could not be read, and left as they were: {listed(left)}."
            evidence.append(Finding(grade(False, bool(self.repaired)), text))
        marked = [at for at in self.changed if self.written[at] == DOUBT]
        uncertain: list[Symbol] = [self.text.codes[at].label for at in marked]
        total = sum(self.text.counts[self.text.fonts[font]].sum() for font in self.repaired)
        doubts = float(self.text.counts[marked].sum() / max(total, 1))
        if self.repaired:
            text = f"{len(self.changed) - len(marked):,} codes were named."
            if marked:
                text += f" {doubts:.1%} of their text is marked {DOUBT}: {listed(uncertain)}."
            evidence.append(Finding(grade(doubts <= FEW_DOUBTS), text))
        figures = {"fit": self._fit, "doubts": doubts}
        figures |= {} if self.lead is None else {"lead": self.lead}
        return Report(evidence, figures, uncertain)

    @cached_property
    def _fit(self) -> float:
        """Of the broken fonts' text, or of all the text if they have little."""
        codes = np.concatenate([self.text.fonts[font] for font in self.broken])
        is_enough = self.text.counts[codes].sum() >= JUDGED and self.diagnosis.is_long(codes)
        judged = codes if is_enough else None
        return self.diagnosis.fit(self.assignment.guesses, self.language, judged)

    @cached_property
    def _findings(self) -> list[Finding]:
        if not self.broken:
            return []
        # Where the shapes and the fonts' own tables agree, less is asked of the language.
        codes = [(self.text.codes[at], self.assignment.texts[at]) for at in self.listed]
        is_witnessed = self.lead is None and np.mean([c.own == text for c, text in codes]) > 0.9
        some_fit = SOME_FIT / 2 if is_witnessed else SOME_FIT
        finding = self.language.judge(self._fit, GOOD_FIT, some_fit, ADVICE)
        return [finding] + ([] if self.lead is None else [lead_finding(self.lead)])

    def _is_given(self, own: Ints) -> bool:
        """Whether a key names nearly all of what the font lacks."""
        is_given, counts = np.isin(own, list(self.given)), self.text.counts[own]
        return bool(counts[is_given].sum() > 9 * counts[self.suspected[own] & ~is_given].sum())

    def _is_read(self, own: Ints) -> bool:
        counts, guesses = self.text.counts[own], self.assignment.guesses
        unsure = np.array([self.assignment.texts[at] is None for at in own])
        letters = counts[[(guesses[at] or "").isalpha() for at in own]].sum()
        fits = letters < JUDGED or self.diagnosis.fit(guesses, self.language, own) >= SOME_FIT / 3
        is_any = (self.suspected[own] & ~unsure).any()
        is_most = counts[unsure].sum() <= SOME_DOUBTS * counts.sum()
        is_stray = self.text.pictures is None and len(own) < LEAST_CIPHER  # read by sound text
        return bool(is_any and fits and (is_most or is_stray))

    def _status(self, own: Ints) -> Status:
        missing = sum(self.text.codes[at].mapped is None for at in own)
        is_wrong = self._is_overruled(own)
        if not (is_wrong or self._is_text(own)):
            return "symbols" if missing else "sound"
        if 2 * missing > len(own):
            return "unmapped"
        if is_wrong or missing:
            return "wrongly mapped" if is_wrong else "partly mapped"
        return "sound" if self._is_confirmed(own) else "doubtful"

    def _is_confirmed(self, own: Ints) -> bool:
        """Whether the language, the shapes or the font's own tables bear its map out."""
        codes, shapes = self.text.codes, self.diagnosis.shapes
        if not self.suspected[own].all():
            return True
        drawn = [shapes.suits(at, codes[at].mapped or "") for at in own.tolist()]
        tabled = [codes[at].own == codes[at].mapped for at in own.tolist()]
        return bool(max(np.mean(drawn), np.mean(tabled)) > 0.5 or not self.diagnosis.is_long(own))

    def _plain(self, codes: Iterable[int], within: float) -> list[int]:
        """Those that were named as letters or digits, and look it."""
        texts, shapes = self.assignment.texts, self.diagnosis.shapes
        named = [(at, texts[at] or "") for at in codes]
        return [at for at, text in named if text.isalnum() and shapes.distance(at, text) < within]

    def _is_text(self, own: Ints) -> bool:
        """A font of signs or ornaments has no text to recover."""
        if self.text.pictures is None or self.diagnosis.is_long(own) or set(own) & set(self.given):
            return True
        drawn = int(self.diagnosis.shapes.is_drawn[own].sum())
        marks = sum(self.assignment.texts[at] in NUMBER_MARKS for at in own)
        is_plain = len(self._plain(own, PLAINLY)) >= min(3, max(drawn - marks, 1))
        return is_plain or len(self._plain(own, ORDINARY)) >= max(LEAST_CIPHER, drawn / 3)

    def _is_overruled(self, own: Ints) -> bool:
        """Whether the new reading is good enough to call a map wrong that was there."""
        old, new = [code.mapped for code in self.text.codes], self.assignment.texts
        changed = [at for at in own.tolist() if old[at] and new[at] not in (None, old[at])]
        if any(self.diagnosis.contradicts_digit(at) for at in own[self.suspected[own]].tolist()):
            return True
        if not changed or set(changed) & set(self.given):
            return bool(changed)
        if not self.suspected[own].all():
            return bool(self._plain(changed, PLAINLY))
        changed = [at for at in changed if _really_differ(old[at] or "", new[at] or "")]
        if 2 * len(self._plain(changed, PLAINLY)) > self.diagnosis.shapes.is_drawn[own].sum():
            return True
        before = self.diagnosis.fit(old, self.language, own)
        after = self.diagnosis.fit(self.assignment.guesses, self.language, own)
        are_many = len(changed) >= max(LEAST_CIPHER, len(own) / 3)
        return are_many and after >= max(before, 0) + SOME_FIT


def _really_differ(old: str, new: str) -> bool:
    """By more than case or the style of a quote. Folding would make all digits alike."""
    return loosely(old) != loosely(new) or new.isdecimal()
