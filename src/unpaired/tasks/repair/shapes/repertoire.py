"""The characters whose shapes are known, how common each is, and its script."""

import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.priors.folds import script_of
from unpaired.tasks.repair.shapes.network import HAN, OTHER_LETTER, SIGN, network

SCRIPTS = ("LATIN", "CYRILLIC", "GREEK", "ARABIC", "DEVANAGARI")
ALPHABETS = SCRIPTS[:3]
"""Those with a glyph for each letter, in the order read."""
NO_SCRIPT = -1
KEPT = 1 << 14  # texts whose answers are remembered; a folder's files may bring any number
LIKE_DIGITS = frozenset("OoОоΟοlIІΙ")

# Log-priors of a glyph's text, where the language is not known.
COMMON, USUAL, RARE, RAREST = -2.0, -3.5, -5.5, -7.0
_COMMON_MARKS = {*".,-"}
_USUAL_MARKS = {*"()/:;!?%&$'\"’“”–•@", "fi", "fl"}
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO", "FULLWIDTH", "IDEOGRAPHIC")
# Writers and fonts use any of each group for another.
_ALIKE = ("-‐‑\xad–—−_", "'’‘′`´ʼ", "^ˆ", "~˜∼", '"”“″', "•·∙⋅.", "°º˚o", "*∗", "|∣lI", "x×", "/⁄∕")


class Repertoire(NamedTuple):
    characters: list[str]
    """Ligatures too. The network's last three classes are not among them."""
    columns: dict[str, int]
    """Of the network's output, for those three too."""
    log_priors: Floats
    scripts: Ints
    """Each column's place in ``SCRIPTS``."""


@cache
def repertoire() -> Repertoire:
    classes = network().classes
    columns = {name: at for at, name in enumerate(classes)}
    log_priors = [log_prior_of(character) for character in classes[:-3]] + [USUAL] * 3
    scripts = [script_number(character) for character in classes]
    return Repertoire(classes[:-3], columns, np.array(log_priors), np.array(scripts))


def log_prior_of(text: str) -> float:
    if text.isdecimal():
        return USUAL if text.isascii() else RARE
    if len(text) == 1 and text.isalpha():
        marks = len(unicodedata.normalize("NFD", text)) - 1
        is_basic = text.isascii() or "а" <= text.lower() <= "я" or "α" <= text.lower() <= "ω"
        if is_basic or script_of(text) in ("ARABIC", "DEVANAGARI"):
            return COMMON
        return RARE if marks <= 1 and script_of(text) in SCRIPTS else RAREST
    if script_number(text) >= len(ALPHABETS):  # a vowel sign, a conjunct or a mark
        return USUAL
    if text in _COMMON_MARKS:
        return COMMON
    return USUAL if text in _USUAL_MARKS else RARE if text.isascii() else RAREST


@lru_cache(KEPT)
def script_number(text: str | None) -> int:
    """Of a letter, or of a script's own vowel sign, digit or mark."""
    name = unicodedata.name(text[0], "?").removeprefix("EXTENDED ") if text else ""
    return next((at for at, script in enumerate(SCRIPTS) if name.startswith(script)), NO_SCRIPT)


@lru_cache(KEPT)
def column_of(text: str) -> int:
    """The class that a glyph of ``text`` is of."""
    columns = repertoire().columns
    for form in text, unicodedata.normalize("NFKC", text):
        if form in columns:
            return columns[form]
    if unicodedata.name(text[0], "").startswith(_EAST_ASIAN):
        return columns[HAN]
    return columns[OTHER_LETTER if unicodedata.category(text[0])[0] in "LM" else SIGN]


def has_specimen(text: str) -> bool:
    return column_of(text) < len(repertoire().characters)


@lru_cache(KEPT)
def columns_like(text: str) -> list[int]:
    """Every class that a glyph of ``text`` may pass for in a sound font."""
    bare = unicodedata.normalize("NFKD", text).strip()[:1]
    forms = {text, text.swapcase(), *(c for group in _ALIKE if text in group for c in group)}
    forms |= {bare} if bare and not has_specimen(text) else set()
    found = set(map(column_of, forms))
    if unicodedata.name(text[0], "").startswith(_EAST_ASIAN):
        found.add(repertoire().columns[HAN])
    return sorted(found)
