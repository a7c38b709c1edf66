"""Plain text as words and the punctuation between them."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from unpaired.core.alphabet import Symbol
from unpaired.core.errors import InputError

MARKS = ".,;:?!"


def tokens_of(text: Any) -> list[Symbol]:
    """The words in lower case, and the ``MARKS``. Integers are words already."""
    if isinstance(text, str):
        text = unicodedata.normalize("NFC", text).replace("\N{SOFT HYPHEN}", "").lower()
        return re.findall(f"{_word(text)}|[{MARKS}]", text)
    if isinstance(text, list | tuple) and all(isinstance(part, str) for part in text):
        return tokens_of("\n".join(text))
    array = np.asarray(text)
    if array.ndim != 1 or array.dtype.kind not in "iuU":
        raise InputError("this is not a text; give a string, or a 1-D array of words or integers")
    return tokens_of(array.tolist()) if array.dtype.kind == "U" else list(array.tolist())


def is_mark(token: Symbol) -> bool:
    return isinstance(token, str) and token in MARKS


def reworded(text: str, translate: Callable[[str], Symbol | None]) -> str:
    """The text with each word translated in its own case, or else put in brackets."""

    def replace(match: re.Match[str]) -> str:
        if (found := translate((word := match[0]).lower())) is None:
            return f"[{word}]"
        if word.isupper() and len(word) > 1:
            return str(found).upper()
        return str(found).capitalize() if word[0].isupper() else str(found)

    text = unicodedata.normalize("NFC", text).replace("\N{SOFT HYPHEN}", "")
    return re.sub(_word(text), replace, text)


def _word(text: str) -> str:
    """A pattern for the text's words. ``\\w`` alone would cut them at an Indic vowel sign."""
    signs = "".join(c for c in set(text) if unicodedata.category(c)[0] == "M")
    return rf"(?:[^\W_]|[{signs}])+" if signs else r"[^\W_]+"
