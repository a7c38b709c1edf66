"""One page's way from pixels to text, glyph by glyph."""

from itertools import product
from typing import NamedTuple

import numpy as np

from unpaired.core.alphabet import DOUBT
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.errors import InputError
from unpaired.engines.substitution.infill import LINE_END, NOTHING
from unpaired.io.scans import Page
from unpaired.tasks.read.glyphs.casing import quotes_of
from unpaired.tasks.read.glyphs.decoding import Decoded, at_body_size, decode, posteriors
from unpaired.tasks.read.glyphs.font import Font
from unpaired.tasks.read.glyphs.segments import Segments, segments_of
from unpaired.tasks.read.pages import PageResult
from unpaired.tasks.read.transcripts import Glyph, Line, Transcript, box_of

SHOWN = 0.5  # a glyph is written as a character only if that is likelier right than wrong
LEGIBLE = 0.4  # the share of a line with no baseline, or of a page, that must be read to keep it
FOREIGN = {80: 0.15, 200: 0.4}  # the fit below which a page of so many glyphs is not the language


class Scan(NamedTuple):
    page: Page
    size: tuple[int, int]
    segments: Segments | None
    fault: str = ""
    """Why the page could not be decoded."""


def scan(page: Page, size: float) -> Scan:
    """``size`` is that of the book's type, or 0 if it has none."""
    try:
        grey = page.grey()
    except InputError as error:
        return Scan(page, (0, 0), None, str(error))
    return Scan(page, (grey.shape[1], grey.shape[0]), segments_of(grey, size) if size else None)


def read(font: Font | None, source: Scan) -> PageResult:
    page, size, segments, fault = source
    blank = PageResult(page, Transcript(page.name, size, []), fault)
    if not (font and segments):
        return blank
    is_full = segments.is_whole.sum() >= min(FOREIGN)
    blank = blank._replace(is_foreign=bool(is_full), has_columns=segments.has_gutter)
    prior, templates = font.language.in_fold("folded"), font.templates
    segments = at_body_size(segments, templates)
    if not len((reading := decode(segments, templates, prior)).group):
        return blank
    group, confidence = posteriors(segments, reading, templates, prior)
    confidence *= np.array([text is not None for text in font.texts])[group]
    is_letter = np.array([(text or "").isalpha() for text in font.texts])[group]
    confidence[is_letter & _in_number(reading, is_letter, confidence > SHOWN)] *= SHOWN
    line = segments.line[reading.segment]
    legible = np.bincount(line, confidence > SHOWN)[line] / np.bincount(line)[line]
    kept = segments.tidy[line] | (legible > LEGIBLE)  # any other is part of a picture
    reading, group, confidence = reading.where(kept), group[kept], confidence[kept]
    fit = templates.scorer(reading.tokens, prior).fit()
    transcript = Transcript(page.name, size, _lines(font, segments, reading, group, confidence))
    doubts = int((confidence <= SHOWN).sum())
    result = blank._replace(transcript=transcript, fit=fit, glyphs=len(group), doubts=doubts)
    if len(group) - doubts <= LEGIBLE * len(group):
        return result
    is_foreign = any(len(group) >= glyphs and fit < least for glyphs, least in FOREIGN.items())
    return result._replace(has_text=True, is_foreign=is_foreign)


def _in_number(reading: Decoded, is_letter: Array, is_sure: Array) -> Array:
    """Which glyphs are in a short word that is half unread. Its 1 or 0 may look like a letter."""
    word = reading.tokens.words
    unread, letters = (np.bincount(word, these)[word] for these in (~is_sure, is_letter & is_sure))
    return np.asarray((unread >= letters) & (letters < 3))


def _lines(font: Font, page: Segments, reading: Decoded, group: Ints, chance: Floats) -> list[Line]:
    quotes = quotes_of(font.language.in_fold("cased"))
    # A double quote's two marks may have been read one by one, as single quotes or as double.
    doubled = {a + b: quotes['"'][a != quotes["'"][0]] for a, b in product(*[quotes["'"]] * 2)}
    doubled |= {2 * mark: mark for mark in quotes['"']}
    lines: list[Line] = []
    words: list[list[Glyph]] = [[]]
    for at, after in enumerate(reading.after.tolist()):
        text = (chance[at] > SHOWN and font.texts[group[at]]) or DOUBT
        if reading.group[at] == len(font.texts) and not words[-1]:
            text = text.title()  # a strange shape that starts a word is most often a rare capital
        if text in quotes:
            opens = after == NOTHING and not any(glyph.text.isalnum() for glyph in words[-1])
            text = quotes[text][not opens]
        box = page.box(reading.segment[at])
        glyph = Glyph(text, int(reading.group[at]), box, float(chance[at]))
        if words[-1] and (double := doubled.get(words[-1][-1].text + text)):
            box = box_of([words[-1].pop(), glyph])
            glyph = glyph._replace(text=double, group=len(font.texts), box=box)
        if words[-1] and text.islower() and (last := words[-1][-1]).text.isupper():
            words[-1][-1] = last._replace(text=last.text.title())  # letters that touch, as in Ki
        words[-1].append(glyph)
        if after == LINE_END:
            lines.append(Line(words, bool(reading.is_joined[at])))
            words = [[]]
        elif after != NOTHING:
            words.append([])
    return lines
