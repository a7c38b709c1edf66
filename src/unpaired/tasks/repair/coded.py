"""Text as codes in fonts, some of which may not say what their codes mean."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from unpaired.core import limits
from unpaired.core.arrays import Array, Ints
from unpaired.core.errors import InputError
from unpaired.engines.substitution.infill import LINE_END, NOTHING, SPACE, Tokens
from unpaired.tasks.repair.direction import as_read

MOST_BLANKS = 3  # kinds of space in a font; more blank glyphs failed to be drawn
_JUNK = {"Cc", "Co", "Cs", "Cn"}

Key = TypeVar("Key", bound=Hashable)


class Code(NamedTuple):
    font: str
    code: int | str
    mapped: str | None
    """The text that the file gives it, if that is any."""
    extracted: str | None
    """What readers give now, be it a private character or a guess from the code."""
    place: int
    """Its glyph's number in the font."""
    has_width: bool = True

    @property
    def label(self) -> str:
        return f"{self.font}:{self.code}"

    @property
    def is_private(self) -> bool:
        """Whether it extracts as a private character: no text, but of use if the font is known."""
        return "\ue000" <= (self.extracted or "")[:1] <= "\uf8ff"

    def is_number_of(self, text: str | None) -> bool:
        """Whether the code is that which Unicode gives the text."""
        return text is not None and len(text) == 1 and ord(text) == self.code


class Traits(NamedTuple):
    """Of a font."""

    is_substituted: bool = False
    """Whether it is not in the file, so that a viewer draws one of its own."""
    has_own_scale: bool = False
    """Whether the size of its pictures is only a guess."""
    is_composite: bool = False
    """Whether its codes are its glyphs' numbers, as a rule, and not characters'."""
    takes_map: bool = True


class Span(NamedTuple):
    """Symbols that readers extract as ``text``, whatever their fonts say: a PDF's ActualText."""

    start: int
    end: int
    text: str

    @property
    def is_junk(self) -> bool:
        ink = "".join(self.text.split())
        return 2 * sum(not meaningful(character) for character in ink) > len(ink)


@dataclass(frozen=True, eq=False)
class CodedText:
    codes: list[Code]
    symbols: Ints
    """The text, as places in ``codes``."""
    separators: list[str]
    """What no glyph stands for, mostly white space: before the first symbol, and after each."""
    pictures: Array | None = None
    """(codes, CELL, CELL) of booleans."""
    spans: Sequence[Span] = ()
    own_text: Callable[[Code], str | None] = lambda code: None
    """What a font's own tables or glyph names say. They are slow to read, so only on demand."""
    traits: Mapping[str, Traits] = field(default_factory=lambda: defaultdict(Traits))

    @property
    def is_pdf(self) -> bool:
        return self.pictures is not None

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.symbols, minlength=len(self.codes))

    @cached_property
    def shown_counts(self) -> Ints:
        """Without the places where readers give a sound ActualText, or nothing."""
        is_shown = np.ones(len(self.symbols), bool)
        for span in self.spans:
            is_shown[span.start : span.end] = span.is_junk
        return np.bincount(self.symbols[is_shown], minlength=len(self.codes))

    @cached_property
    def is_drawn(self) -> Array:
        if self.pictures is None:
            return np.zeros(len(self.codes), bool)
        return np.asarray(self.pictures.any(axis=(1, 2)))

    @cached_property
    def is_blank(self) -> Array:
        """Whether a glyph is drawn as a space. In an invisible font, as under a scan, none is."""
        is_blank = np.zeros(len(self.codes), bool)
        for font, own in self.fonts.items():
            blanks, inked = own[~self.is_drawn[own]], self.is_drawn[own].sum()
            if self.is_pdf and not self.traits[font].is_substituted:
                is_blank[blanks] = len(blanks) <= np.clip(inked, 1, MOST_BLANKS)
        return is_blank

    @cached_property
    def words(self) -> Ints:
        """The number of each symbol's word, before any is read. A space is a word of its own."""
        is_mapped_so = np.array([code.mapped == " " for code in self.codes]) & ~self.is_drawn
        is_space = (self.is_blank | is_mapped_so)[self.symbols]
        return np.cumsum(np.roll((self.tokens.after != NOTHING) | is_space, 1) | is_space)

    @cached_property
    def font_numbers(self) -> Ints:
        """Of each code."""
        return np.unique([code.font for code in self.codes], return_inverse=True)[1]

    @cached_property
    def run_lengths(self) -> Ints:
        """For each code, the longest run of its font's glyphs within a word that it is in."""
        font = self.font_numbers[self.symbols]
        run = self.words + np.cumsum(np.roll(font, 1) != font)
        longest = np.zeros(len(self.codes), np.int64)
        np.maximum.at(longest, self.symbols, np.bincount(run)[run])
        return longest

    @cached_property
    def fonts(self) -> dict[str, Ints]:
        """Each font's places in ``codes``."""
        found: dict[str, list[int]] = {}
        for at, code in enumerate(self.codes):
            found.setdefault(code.font, []).append(at)
        return {font: np.array(own) for font, own in found.items()}

    @cached_property
    def tokens(self) -> Tokens:
        kinds = {s: LINE_END if "\n" in s else SPACE for s in set(self.separators)} | {"": NOTHING}
        return Tokens(self.symbols, np.array([kinds[s] for s in self.separators[1:]], np.int64))

    def spelled(self, texts: Sequence[str], spans: Iterable[Span] = ()) -> str:
        pieces, after = [texts[symbol] for symbol in self.symbols.tolist()], self.separators[1:]
        for start, end, text in spans:
            if start < end:
                pieces[start:end] = [text] + [""] * (end - start - 1)
                after[start : end - 1] = [
                    "\f" * each.count("\f") for each in after[start : end - 1]
                ]
        pieces = [self.separators[0], *chain.from_iterable(zip(pieces, after, strict=True))]
        if not self.is_pdf:
            return "".join(pieces)
        # A space that is both drawn and left as a gap is one space.
        return re.sub(r" +([ \n\f])", r"\1", as_read(pieces))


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
