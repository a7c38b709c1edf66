"""Text as codes in fonts, some of which may not say what their codes mean."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np

from unpaired.core import limits
from unpaired.core.arrays import Array, Ints
from unpaired.core.errors import InputError

SOUND_LINE = 12  # characters with no code among them
EM = 48  # pixels, in a glyph's picture
CELL = 2 * EM  # its side, with room for wide glyphs
BASELINE = 66  # from its top, with room for accents above and descenders below
INDENT = 16  # from its left, for a glyph that overhangs
_PIECE = re.compile(r"(\(cid:\d{1,6}\)|[^ \xa0\t\n\f])([ \xa0\t\n\f]*)")
_JUNK = {"Cc", "Co", "Cs", "Cn"}

Key = TypeVar("Key", bound=Hashable)


class Code(NamedTuple):
    font: str
    code: int | str
    mapped: str | None
    """What it extracts as now."""
    own: str | None = None
    """What the font's own tables or glyph names say."""
    place: int | None = None
    """Its glyph's number in the font."""

    @property
    def label(self) -> str:
        return f"{self.font}:{self.code}"


@dataclass(frozen=True, eq=False)
class CodedText:
    codes: list[Code]
    symbols: Ints
    """The text, as places in ``codes``."""
    separators: list[str]
    """The white space after each symbol that no glyph stands for."""
    pictures: Array | None = None
    """(codes, CELL, CELL) of booleans."""

    @classmethod
    def from_extracted(cls, text: str) -> Self:
        """From text with ``(cid:N)`` in it, which does not say what font a code is of.

        Passages that are mostly codes are taken as one font, with any plain characters in them:
        extractors give those for codes that happen to be ASCII. Codes in sound text are another.
        Text with no codes at all may be all wrong.
        """
        if not (pieces := _PIECE.findall(text)):
            raise InputError("there is no text in it; check that it was written in full")
        is_code = np.array([len(piece) > 1 for piece, _ in pieces])
        near, around = (
            np.convolve(is_code, np.ones(2 * n + 1))[n:-n] / (2 * n + 1) for n in (3, 20)
        )
        # Such characters are a font's rare glyphs, and may come in a run, as in a year.
        is_small_letter = [piece.islower() for piece, _ in pieces] & ~is_code
        is_coded = np.where(is_small_letter, near > 0.5, around > 0.4)
        line = np.cumsum([0, *("\n" in after for _, after in pieces[:-1])])
        is_coded &= ((np.bincount(line, is_code) > 0) | (np.bincount(line) < SOUND_LINE))[line]
        is_coded[is_code] = np.maximum(near, around)[is_code] > 0.5
        fonts = np.array(["text", "stray", "cid"])[np.where(is_coded, 2, is_code)].tolist()
        kinds, symbols = numbered(zip(fonts, (piece for piece, _ in pieces), strict=True))
        return cls([_code_of(*kind) for kind in kinds], symbols, [after for _, after in pieces])

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.symbols, minlength=len(self.codes))

    @cached_property
    def fonts(self) -> dict[str, Ints]:
        """Each font's places in ``codes``."""
        found: dict[str, list[int]] = {}
        for at, code in enumerate(self.codes):
            found.setdefault(code.font, []).append(at)
        return {font: np.array(own) for font, own in found.items()}

    def spelled(self, texts: Sequence[str]) -> str:
        parts = zip(self.symbols.tolist(), self.separators, strict=True)
        # A space that is both drawn and left as a gap is one space.
        is_drawn = self.pictures is not None
        text = "".join(texts[symbol] + after for symbol, after in parts)
        return re.sub(r" +([ \n\f])", r"\1", text) if is_drawn else text


def _code_of(font: str, piece: str) -> Code:
    if len(piece) == 1:
        return Code(font, f"U+{ord(piece):04X}", meaningful(piece), place=ord(piece))
    return Code(font, cid := int(piece[5:-1]), None, place=cid)


def numbered(keys: Iterable[Key]) -> tuple[list[Key], Ints]:
    """The different keys in the order of their first use, and the text as places among those."""
    places: dict[Key, int] = {}
    symbols = np.array([places.setdefault(key, len(places)) for key in keys], np.int64)
    if len(places) > limits.PDF_GLYPHS:
        raise InputError(
            f"it has more than {limits.PDF_GLYPHS:,} different glyphs, the limit; split it"
        )
    return list(places), symbols


def meaningful(text: str | None) -> str | None:
    """``text``, unless it is what a broken map gives: nothing, a control code or a private one."""
    if not text or "\ufffd" in text or any(unicodedata.category(c) in _JUNK for c in text):
        return None
    return text
