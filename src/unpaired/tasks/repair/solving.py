"""From a diagnosis to a reading: a first one by whatever each font offers, and then the best."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Ints
from unpaired.engines.substitution.initial_labels import initial_labels
from unpaired.priors.folds import MARK
from unpaired.priors.language import Language
from unpaired.tasks.repair import han
from unpaired.tasks.repair.coded import meaningful
from unpaired.tasks.repair.diagnosis import Diagnosis
from unpaired.tasks.repair.evidence.scene import AGREES, Reading
from unpaired.tasks.repair.fit import SOME_FIT, likeliest
from unpaired.tasks.repair.inference import infer
from unpaired.tasks.repair.shapes.repertoire import has_specimen

NO_WIDTH = "\u200c"  # in a joined script, a blank glyph of no width keeps letters apart
MOST_CIPHER = 256  # different codes; a font with more is of no alphabet


class Solution(NamedTuple):
    reading: Reading
    language: Language | None
    """``None`` if no code needed one."""
    tabled: set[str]
    """The fonts that were read from their own tables alone."""
    lead: float | None
    """Over chance, if a font was solved as a cipher."""


def solve(
    diagnosis: Diagnosis, given: Mapping[int, str], rng: np.random.Generator, jobs: int
) -> Solution:
    text, shapes = diagnosis.text, diagnosis.shapes
    labels = [
        None if is_suspect else code.mapped
        for code, is_suspect in zip(text.codes, diagnosis.is_suspect, strict=True)
    ]
    for at in np.flatnonzero(diagnosis.is_suspect & text.is_blank).tolist():
        is_joined = shapes.are_joined(text.fonts[text.codes[at].font])
        labels[at] = NO_WIDTH if is_joined and not text.codes[at].has_width else " "
    for at, name in given.items():
        labels[at] = name
    legible, opaque, unread, tabled = list[int](), list[int](), list[int](), set[str]()
    for font, own in text.fonts.items():
        if not (codes := [at for at in diagnosis.doubts[font].suspects.tolist() if not labels[at]]):
            continue
        if shapes.are_legible(own):
            legible += codes
        elif _are_tabled(diagnosis, font, codes):
            tabled.add(font)
            for at in codes:
                labels[at] = text.own_text(text.codes[at])
        elif _may_be_cipher(diagnosis, font, codes):
            opaque += codes
            labels, is_read = _as_stated(diagnosis, own, codes, labels)
            unread += codes * (not is_read and diagnosis.is_long(np.array(codes)))
    if not (legible or opaque or tabled):
        return Solution(infer(diagnosis, np.zeros(0, int), labels, None), None, tabled, None)
    labels, lead = infer(diagnosis, np.array(legible, int), labels, None).guesses, None
    languages = diagnosis.languages
    if unread:
        known = [None if at in unread else label or MARK for at, label in enumerate(labels)]
        tokens = text.tokens.only(np.array([label != " " for label in known]))
        found = initial_labels(tokens, known, languages, True, rng, jobs)
        for at in unread:
            labels[at] = found.labels[at]
        languages, lead = [found.language], found.lead
    language, fit = likeliest(text, labels, languages)
    reading = infer(diagnosis, np.array(sorted(legible + opaque), int), labels, language, fit)
    return Solution(reading, language, tabled, lead)


def _may_be_cipher(diagnosis: Diagnosis, font: str, codes: list[int]) -> bool:
    """Whether each glyph may be a letter that nothing names."""
    text, shapes, own = diagnosis.text, diagnosis.shapes, diagnosis.text.fonts[font]
    if shapes.are_east_asian(own) or shapes.are_joined(own) or len(codes) > MOST_CIPHER:
        return False
    # A viewer draws a font that is not in the file by its glyphs' names: the page is garbage too.
    mapped = [text.codes[at] for at in codes if text.codes[at].mapped]
    as_drawn = sum(text.own_text(code) == code.mapped for code in mapped)
    return not (text.traits[font].is_substituted and 2 * as_drawn > len(codes))


def _are_tabled(diagnosis: Diagnosis, font: str, codes: list[int]) -> bool:
    """Whether a font's tables are all there is to go by, and as much as can be checked holds."""
    text = diagnosis.text
    said = {at: name for at in codes if (name := text.own_text(text.codes[at]))}
    said = {at: name for at, name in said.items() if name != text.codes[at].mapped}
    if not text.traits[font].is_substituted:
        suited = (at for at, name in said.items() if diagnosis.shapes.suits(at, name))
        said = {at: said[at] for at in suited if not has_specimen(said[at])}
    if text.counts[list(said)].sum() <= AGREES * text.counts[codes].sum():
        return False
    if text.pictures is not None and not text.traits[font].is_substituted:
        return not han.is_garbage(list(said.values()), text.pictures[list(said)])
    if not (diagnosis.has_words(own := np.array(codes)) and text.traits[font].is_composite):
        return True
    # The font is not there to be asked, and its codes may be characters after all.
    tables = [said.get(at) for at in range(len(text.codes))]
    guesses = [meaningful(code.extracted) for code in text.codes]
    return diagnosis.fit(tables, own) > diagnosis.fit(guesses, own)


def _as_stated(
    diagnosis: Diagnosis, own: Ints, codes: list[int], labels: list[str | None]
) -> tuple[list[str | None], bool]:
    """With the font's tables, or else its codes as characters, if either reads as language."""
    text = diagnosis.text
    for said in text.own_text, lambda code: None if code.mapped else meaningful(code.extracted):
        tried = list(labels)
        for at in codes if text.is_pdf else ():
            tried[at] = said(text.codes[at])
        if tried == labels or not diagnosis.has_words(own):
            continue
        if diagnosis.fit(tried, np.array(codes)) >= SOME_FIT:
            return tried, True
    return labels, False
