"""The three forms that a language's text can take."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from unpaired.core.errors import one_of

FORMS = ("letters", "spaced", "text")

# Letters that Unicode does not decompose, but that are spelled with plain ones in a bare text.
_PLAIN = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
# Marks that writers of Cyrillic and Arabic are free to leave off.
_PLAIN |= str.maketrans(dict(zip("ёѝأإٱ", "еиااا", strict=True)))
_TATWEEL = "\N{ARABIC TATWEEL}"  # a stroke that only lengthens a word


def in_form(text: str, form: str, kept: Iterable[object] = ()) -> str:
    """Rewrite ``text`` in a form.

    ``text`` keeps everything, with each run of white space as one space. ``spaced`` is lower-case
    letters without accents, with each run of anything else as one space. ``letters`` drops those.
    Characters that are ``kept`` stay as they are.
    """
    one_of("form", form, FORMS)
    text = unicodedata.normalize("NFC", text).replace("\N{SOFT HYPHEN}", "")
    if form != "text":
        text = text.translate({ord(c): _bare(c) for c in set(text).difference(kept)})
    return re.sub(r"\s+", "" if form == "letters" else " ", text)


def with_final_sigma(text: str) -> str:
    """Bare Greek has one sigma; this gives it its other shape at the end of a word."""
    return re.sub(r"(?<=\w)σ\b", "ς", text)


@cache
def _bare(character: str) -> str:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if name.startswith("COMBINING"):
        return ""
    if category[0] not in "LM" or character in "ºª":
        return " "
    # Elsewhere, as in Cyrillic й or an Indic vowel sign, a mark makes a different letter.
    if name.startswith(("LATIN", "GREEK")):
        character = "".join(filter(str.isalpha, unicodedata.normalize("NFKD", character)))
    elif name.startswith("ARABIC"):  # one letter for all its joined shapes, and no short vowels
        joined = unicodedata.normalize("NFKC", character).replace(_TATWEEL, "")
        character = "".join(filter(str.isalpha, joined))
    return character.casefold().translate(_PLAIN)
