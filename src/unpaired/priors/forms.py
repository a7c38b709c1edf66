"""The three forms that a language's text can take."""

import re
import unicodedata
from functools import cache

from unpaired.core.errors import one_of

FORMS = ("letters", "spaced", "text")

# Letters that Unicode does not decompose, but that are spelled with plain ones in a bare text.
_PLAIN = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ё": "е"})


def in_form(text: str, form: str) -> str:
    """Rewrite ``text`` in a form.

    ``text`` keeps everything, with each run of white space as one space. ``spaced`` is lower-case
    letters without accents, with each run of anything else as one space. ``letters`` drops those.
    """
    one_of("form", form, FORMS)
    text = unicodedata.normalize("NFC", text).replace("\N{SOFT HYPHEN}", "")
    if form != "text":
        text = text.translate({ord(character): _bare(character) for character in set(text)})
    return re.sub(r"\s+", "" if form == "letters" else " ", text)


@cache
def _bare(character: str) -> str:
    category = unicodedata.category(character)
    if unicodedata.name(character, "").startswith("COMBINING"):
        return ""
    if category[0] not in "LM" or character in "ºª":
        return " "
    # Elsewhere, as in Cyrillic й or an Indic vowel sign, a mark makes a different letter.
    if unicodedata.name(character, "").startswith(("LATIN", "GREEK")):
        character = "".join(filter(str.isalpha, unicodedata.normalize("NFKD", character)))
    return character.casefold().translate(_PLAIN)
