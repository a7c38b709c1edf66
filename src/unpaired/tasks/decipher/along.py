"""The verdict along a text: which parts of it read, and where the others are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unpaired.core.alphabet import DOUBT
from unpaired.core.arrays import Floats
from unpaired.core.report import Finding, grade
from unpaired.priors.compiled import CompiledPrior
from unpaired.tasks.decipher import fluency
from unpaired.tasks.decipher.key import Plaintext

LUCK = 12.0  # nats that a few words may gain or lose by chance
FEW_DOUBTS = 0.08  # the expected share of wrong letters that a reader can still correct
SOME_DOUBTS = 0.5  # past this, most of the text is expected to be wrong
QUOTED = 24  # characters from the start of a stretch, by which to find it


@dataclass(frozen=True, eq=False)
class Scan:
    plaintext: Plaintext

    @cached_property
    def prior(self) -> CompiledPrior:
        """With spaces only if the cipher has them: those that were put back would flatter it."""
        language, cipher = self.plaintext.key.language, self.plaintext.cipher
        if language.form == "text" and cipher.notation.split != "letters" and not self._has_breaks:
            return language.as_given()
        has_spaces = self._has_breaks or any(e.letter == " " for e in self.plaintext.entries)
        return language.in_form("spaced" if has_spaces else "letters") or language.as_given()

    @cached_property
    def gains(self) -> Floats:
        """For each symbol, the nats that context saves on it and on any word break after it."""
        cipher, letters = self.plaintext.cipher, [e.letter for e in self.plaintext.entries]
        codes = cipher.codes(self._has_breaks and self.prior.space is not None)
        gains = fluency.gains_of(self.prior, fluency.numbers_of([*letters, " "], self.prior)[codes])
        gains[np.array([*letters, " "])[codes] == DOUBT] = 0
        owners = (np.cumsum(codes < len(letters)) - 1).clip(min=0)
        return np.asarray(np.bincount(owners, gains), float)

    @cached_property
    def stretches(self) -> list[range]:
        """Of symbols, which do not read."""
        return fluency.unread_stretches(self.gains)

    @cached_property
    def rest(self) -> Floats:
        """The gains outside those stretches."""
        return np.delete(self.gains, [place for stretch in self.stretches for place in stretch])

    def findings(self) -> list[Finding]:
        total = len(self.gains)
        found = [
            f"Symbols {stretch.start + 1:,} to {stretch.stop:,} of {total:,} do not read, from "
            f'"{self._quote(stretch)}" in line {self._line(stretch)}. The key or the language '
            "may change there; try that part by itself."
            for stretch in self.stretches
        ]
        if not found and (cycle := fluency.unread_cycle(self.gains)):
            found.append(
                f"The text stumbles at symbol {cycle.start + 1} and once in every {cycle.step} "
                "after it. Part of the key is wrong, or the rows are out of order."
            )
        return [Finding("partial", text) for text in found]

    @property
    def _has_breaks(self) -> bool:
        return self.plaintext.cipher.notation.spaces == "words"

    def _start(self, stretch: range) -> int:
        return int(np.flatnonzero(self.plaintext.cipher.is_symbol)[stretch.start])

    def _quote(self, stretch: range) -> str:
        cipher = self.plaintext.cipher
        spellings = cipher.spellings(self.plaintext.letters)
        pieces = cipher.sequence[self._start(stretch) :][:QUOTED]
        return " ".join("".join(spellings[piece] for piece in pieces).split())

    def _line(self, stretch: range) -> int:
        return 1 + int((self.plaintext.cipher.sequence[: self._start(stretch)] == 1).sum())


def judge_more(plaintext: Plaintext) -> list[Finding]:
    """Whether more text is in the key at all. No search flatters it, so a few words can tell."""
    if (missing := float(np.mean(plaintext.labels == DOUBT))) > SOME_DOUBTS:
        return [
            Finding("not_identified", f"The key lacks {missing:.0%} of the new text's symbols.")
        ]
    scan = Scan(plaintext)
    is_part = scan.rest.sum() >= fluency.STRETCH_LOSS
    gain = (scan.rest if is_part else scan.gains).sum()
    manner = "reads" if gain >= 0 else "hardly reads" if gain >= -LUCK else "does not read"
    whole = Finding(
        grade(gain >= 0 and missing <= FEW_DOUBTS, gain >= -LUCK),
        f"In this key, which has {1 - missing:.0%} of its symbols, the new text {manner} like "
        f"{plaintext.key.language.name}. The other evidence is of the cipher that was solved.",
    )
    return [*scan.findings(), whole] if is_part else [whole]
