"""Text that a reader has already extracted, with ``(cid:N)`` where it had no character."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unpaired.core.errors import InputError
from unpaired.engines.substitution.infill import log_probs
from unpaired.priors.folds import folded
from unpaired.priors.language import Language
from unpaired.tasks.repair.coded import Code, CodedText, meaningful, numbered

STRAY = "stray"
"""The font of the codes that stand in sound text."""

SOUND_LINE = 12  # characters with no code among them
SHIFTED = 0.8  # of a font's codes differ from their characters' by one number, if it is in order
CONTEXT = 8  # glyphs on each side of a separator, by which it is judged
CLEARLY = 2.0  # nats by which a character must beat a line end
_PIECE = re.compile(r"(\(cid:\d{1,6}\)|[^ \xa0\t\n\f])([ \xa0\t\n\f]*)")


def from_extracted(text: str) -> CodedText:
    """The text does not say what font a code is of.

    Passages that are mostly codes are taken as one font, with any plain characters in them:
    extractors give those for codes that happen to be ASCII. Codes in sound text are another.
    Text with no codes at all may be all wrong.
    """
    if not (pieces := _PIECE.findall(text)):
        raise InputError("there is no text in it; check that it was written in full")
    is_code = np.array([len(piece) > 1 for piece, _ in pieces])
    near, around = (np.convolve(is_code, np.ones(2 * n + 1))[n:-n] / (2 * n + 1) for n in (3, 20))
    # Such characters are a font's rare glyphs, and may come in a run, as in a year.
    is_small_letter = [piece.islower() for piece, _ in pieces] & ~is_code
    is_coded = np.where(is_small_letter, near > 0.5, around > 0.4)
    line = np.cumsum([0, *("\n" in after for _, after in pieces[:-1])])
    is_coded &= ((np.bincount(line, is_code) > 0) | (np.bincount(line) < SOUND_LINE))[line]
    is_coded[is_code] = np.maximum(near, around)[is_code] > 0.5
    fonts = np.array(["text", STRAY, "cid"])[np.where(is_coded, 2, is_code)].tolist()
    kinds, symbols = numbered(zip(fonts, (piece for piece, _ in pieces), strict=True))
    separators = ["", *(after for _, after in pieces)]
    return CodedText([_code_of(*kind) for kind in kinds], symbols, separators)


def _code_of(font: str, piece: str) -> Code:
    if len(piece) == 1:
        return Code(font, f"U+{ord(piece):04X}", meaningful(piece), piece, ord(piece))
    return Code(font, cid := int(piece[5:-1]), None, piece, cid)


def with_lost_codes(text: CodedText, texts: Sequence[str], language: Language) -> CodedText:
    """Where codes were written as they are, number 10 became a line end, and 9 a tab.

    If the codes run in the characters' order, such a one is put back where the language asks.
    """
    raw = [(c.place, t) for c, t in zip(text.codes, texts, strict=True) if isinstance(c.code, str)]
    shifts = Counter(ord(found) - place for place, found in raw if len(found) == 1)
    shift, count = max(shifts.items(), key=lambda pair: pair[1], default=(0, 0))
    if shift <= 0 or count < SHIFTED * len(raw):
        return text
    separators, pieces = list(text.separators), [texts[at] for at in text.symbols.tolist()]
    for at, separator in enumerate(text.separators[:-1]):
        if separator in ("\t", "\n", "\f"):
            before, after = (
                "".join(pieces[max(at - CONTEXT, 0) : at]),
                "".join(pieces[at : at + CONTEXT]),
            )
            character = chr(ord(separator) + shift)
            readings = folded(before + between + after for between in (character, " "))
            as_character, as_space = log_probs(readings, language.in_fold("folded"))
            if as_character > as_space + CLEARLY:
                separators[at] = character
    return replace(text, separators=separators)
