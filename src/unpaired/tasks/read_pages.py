"""One page's way from pixels to text, and what can go wrong on it."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from unpaired.arrays import Floats, Ints
from unpaired.errors import InputError
from unpaired.formats.scans import Page
from unpaired.formats.transcripts import DOUBT, Glyph, Line, Transcript, box_of
from unpaired.layout.ink import Ink
from unpaired.layout.segments import Segments, segments_of
from unpaired.maps.glyphs import Glyphs
from unpaired.priors.language import Language
from unpaired.solvers.blanks import LINE_END, NOTHING, Blanks, Draft
from unpaired.solvers.casing import quotes_of
from unpaired.solvers.transcribing import Reading, at_body_size, read_page, weigh

SHOWN = 0.5  # the least confidence for a glyph to be written as a character
MARKS = 0.5  # a line with less of it read than this, and no baseline, is part of a picture


class Scan(NamedTuple):
    page: Page
    size: tuple[int, int]
    segments: Segments | None
    fault: str = ""
    """Why the page could not be decoded."""


class PageResult(NamedTuple):
    page: Page
    transcript: Transcript
    fault: str = ""
    gain: float = 0.0
    """The nats by which the order of its letters is the language's."""
    glyphs: int = 0
    doubts: int = 0


def type_size(page: Page) -> float | None:
    try:
        return Ink.of(page.grey()).size
    except InputError:
        return None


def scan(page: Page, size: float) -> Scan:
    try:
        grey = page.grey()
    except InputError as error:
        return Scan(page, (0, 0), None, str(error))
    return Scan(page, (grey.shape[1], grey.shape[0]), segments_of(grey, size))


@dataclass(frozen=True, eq=False)
class Font:
    """All that reading takes."""

    glyphs: Glyphs
    texts: list[str | None]
    """What each group is written as."""
    size: float
    """Of the type, in pixels."""
    language: Language

    def read(self, source: Page | Scan) -> PageResult:
        page, size, segments, fault = source if isinstance(source, Scan) else scan(source, self.size)
        if segments is None:
            return PageResult(page, Transcript(page.name, size, []), fault)
        prior = self.language.in_fold("folded")
        segments = at_body_size(segments, self.glyphs)
        reading = read_page(segments, self.glyphs, prior)
        if not len(reading.group):
            return PageResult(page, Transcript(page.name, size, []))
        group, confidence = weigh(segments, reading, self.glyphs, prior)
        confidence *= np.array([text is not None for text in self.texts])[group]
        word = np.cumsum(np.roll(reading.after, 1) != NOTHING)
        unsure = np.bincount(word, confidence <= SHOWN)[word]
        # The rest of a number may look like letters, as 1 and 0 do.
        is_letter = np.array([(text or "").isalpha() for text in self.texts])[group]
        letters = np.bincount(word, is_letter & (confidence > SHOWN))[word]
        confidence[is_letter & (unsure >= letters) & (letters < 3)] *= SHOWN
        line = segments.line[reading.segment]
        share = np.bincount(line, confidence > SHOWN)[line] / np.bincount(line)[line]
        kept = segments.tidy[line] | (share > MARKS)
        reading, group, confidence = reading.where(kept), group[kept], confidence[kept]
        blanks = Blanks(Draft(reading.group, reading.after), [*self.glyphs.names, None], prior)
        transcript = Transcript(page.name, size, self._lines(segments, reading, group, confidence))
        doubts = int((confidence <= SHOWN).sum())
        return PageResult(page, transcript, "", blanks.gain()[0], len(group), doubts)

    def _lines(self, page: Segments, reading: Reading, group: Ints, chance: Floats) -> list[Line]:
        quotes = quotes_of(self.language.in_fold("cased"))
        # A double quote's two marks may have been read one by one.
        doubled = {a + b: quotes['"'][a != quotes["'"][0]] for a, b in product(*[quotes["'"]] * 2)}
        lines: list[Line] = []
        words: list[list[Glyph]] = [[]]
        for at, (number, sure) in enumerate(zip(group.tolist(), chance.tolist(), strict=True)):
            text = (sure > SHOWN and self.texts[number]) or DOUBT
            if text in quotes:
                opens = not any(glyph.text.isalnum() for glyph in words[-1])
                text = quotes[text][0 if opens and reading.after[at] == NOTHING else 1]
            glyph = Glyph(text, number, page.box(reading.segment[at]), sure)
            if words[-1] and (double := doubled.get(words[-1][-1].text + text)):
                glyph = glyph._replace(text=double, box=box_of([words[-1].pop(), glyph]))
            words[-1].append(glyph)
            if reading.after[at] == LINE_END:
                lines.append(Line(words, bool(reading.is_joined[at])))
                words = [[]]
            elif reading.after[at] != NOTHING:
                words.append([])
        return lines
