"""What is written for each code. A text that a reader gets right now must not be lost."""

from collections import Counter
from functools import cached_property

from unpaired.core.alphabet import DOUBT
from unpaired.priors.folds import script_of
from unpaired.tasks.repair.assessment import Assessment
from unpaired.tasks.repair.coded import Span, meaningful
from unpaired.tasks.repair.evidence.scene import AGREES
from unpaired.tasks.repair.extracted import with_lost_codes
from unpaired.tasks.repair.shapes.repertoire import ALPHABETS, has_specimen


class Outcome(Assessment):
    @cached_property
    def listed(self) -> list[int]:
        """The codes that had to be named, and those of signs that have no map."""
        signs = (self.faults[font] for font, status in self.statuses.items() if status == "symbols")
        unmapped = [at for faults in signs for at in faults if not self.text.codes[at].mapped]
        return [at for font in self.broken for at in self.faults[font]] + unmapped

    @cached_property
    def texts(self) -> list[str | None]:
        """Each code's reading. A sign that only looks like a letter has none."""
        return [
            None if self.statuses[code.font] == "symbols" and text != " " else text
            for code, text in zip(self.text.codes, self.reading.texts, strict=True)
        ]

    @cached_property
    def entries(self) -> dict[int, str]:
        """The new text of each code that gets one."""
        found = {}
        for at in self.listed if self.repaired else ():
            if self.text.codes[at].font in self.repaired:
                found[at] = self.texts[at] or self._guess_at(at) or DOUBT
            elif self._would_pass_for_text(at):
                found[at] = " " if self.texts[at] == " " else DOUBT
        return found

    @cached_property
    def written(self) -> list[str]:
        """What each code is to extract as."""
        is_blank = self.text.is_blank
        return [
            self.entries.get(at) or code.mapped or self._guess_at(at) or DOUBT * (not is_blank[at])
            for at, code in enumerate(self.text.codes)
        ]

    @cached_property
    def maps(self) -> dict[str, dict[int, str]]:
        """For each font that changes, all its codes, as some readers trust a map to be whole."""
        codes = self.text.codes
        return {
            font: {int(codes[at].code): self.written[at] for at in self.text.fonts[font]}
            for font in dict.fromkeys(codes[at].font for at in self.entries)
        }

    @cached_property
    def false_spans(self) -> list[Span]:
        """ActualText that is junk, or that repeats the garbage of a map which is now repaired."""

        def is_false(span: Span) -> bool:
            codes = self.text.symbols[span.start : span.end].tolist()
            before = "".join(self.text.codes[at].extracted or "" for at in codes)
            after = "".join(self.written[at] for at in codes)
            if span.is_junk:
                return any(map(str.isalnum, after))
            return before.split() == span.text.split() != after.split() and DOUBT not in after

        return list(filter(is_false, self.text.spans))

    @cached_property
    def whole_text(self) -> str:
        text, language = self.text, self.solution.language
        if self.repaired and language and not text.is_pdf:
            text = with_lost_codes(text, self.written, language)
        false = set(self.false_spans)
        return text.spelled(self.written, [span for span in text.spans if span not in false])

    def _guess_at(self, at: int) -> str | None:
        """What readers give for a code that has no map, if that may be right or of use."""
        code = self.text.codes[at]
        if code.mapped:
            return None
        if not self.text.is_pdf:
            return None if code.font in self.repaired else code.extracted
        if code.is_private:
            return code.extracted
        if not (guess := meaningful(code.extracted)):
            return None
        if not self.diagnosis.is_suspect[at]:
            return guess
        if self.shapes.is_plain[at]:
            return guess if has_specimen(guess) and self.shapes.suits(at, guess) else None
        return guess if code.font in self._numbered_as_unicode else None

    @cached_property
    def _numbered_as_unicode(self) -> set[str]:
        """The fonts whose codes are their characters', by the reading or by being of one script."""
        found = set()
        for font, faults in self.faults.items():
            read = ((at, self.reading.texts[at]) for at in self.text.fonts[font].tolist())
            same = [self.text.codes[at].is_number_of(text) for at, text in read if text]
            scripts = Counter(script_of(self.text.codes[at].extracted) for at in faults)
            script, count = max(scripts.items(), key=lambda pair: pair[1], default=("", 0))
            is_of_script = script not in ("", *ALPHABETS) and count > AGREES * len(faults)
            if sum(same) > AGREES * len(same) or is_of_script:
                found.add(font)
        return found

    def _would_pass_for_text(self, at: int) -> bool:
        """In a file that is otherwise repaired: a small font's unread glyph, given as a letter."""
        code, traits = self.text.codes[at], self.text.traits[self.text.codes[at].font]
        if code.mapped or self._guess_at(at) or traits.is_substituted or not traits.takes_map:
            return False
        if not self.text.shown_counts[at]:
            return False
        # The code of a simple font, such as one of ornate initials, may well be its letter's.
        is_wrong = traits.is_composite or not meaningful(code.extracted)
        return is_wrong and not self.diagnosis.is_long(self.text.fonts[code.font])
