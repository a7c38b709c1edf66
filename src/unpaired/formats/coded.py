"""Text as codes in fonts, some of which may not say what their codes mean."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np

from unpaired.arrays import Array, Ints
from unpaired.errors import InputError

MAX_CODES = 20_000  # different ones, in all the fonts together
CELL, EM, BASELINE, INDENT = 96, 48, 66, 16  # pixels, of a glyph's picture
_PIECE = re.compile(r"(\(cid:\d{1,6}\)|[^ \t\n\f])([ \t\n\f]*)")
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

        Lines that are mostly codes are taken as one font, with any plain characters among them:
        extractors give those for codes that happen to be ASCII. Codes in sound lines are another.
        """
        pieces: list[tuple[tuple[str, str], str]] = []
        for line in text.lstrip(" \t\n\f").splitlines(keepends=True) if "(cid:" in text else [text]:
            found = _PIECE.findall(line)
            if not found and pieces:
                pieces[-1] = pieces[-1][0], pieces[-1][1] + line
            is_coded = 2 * sum(len(piece) > 1 for piece, _ in found) >= len(found)
            pieces += [
                (("cid" if is_coded else "stray" if piece[1:] else "text", piece), after)
                for piece, after in found
            ]
        if not pieces:
            raise InputError("there is no text in it; check that it was written in full")
        kinds, symbols = numbered(key for key, _ in pieces)
        codes = [
            Code(font, int(piece[5:-1]), None, None, int(piece[5:-1]))
            if piece[1:]
            else Code(font, f"U+{ord(piece):04X}", meaningful(piece), None, ord(piece))
            for font, piece in kinds
        ]
        return cls(codes, symbols, [after for _, after in pieces])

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


def numbered(keys: Iterable[Key]) -> tuple[list[Key], Ints]:
    """The different keys in the order of their first use, and the text as places among those."""
    places: dict[Key, int] = {}
    symbols = np.array([places.setdefault(key, len(places)) for key in keys], np.int64)
    if len(places) > MAX_CODES:
        raise InputError(f"it has more than {MAX_CODES:,} different glyphs, the limit; split it")
    return list(places), symbols


def meaningful(text: str | None) -> str | None:
    """``text``, unless it is what a broken map gives: nothing, a control code or a private one."""
    if not text or "\ufffd" in text or any(unicodedata.category(c) in _JUNK for c in text):
        return None
    return text
