"""What stands around a cipher on its page, and is no part of it."""

import re
import unicodedata
from collections import Counter

SAMPLE = 1 << 15  # characters that a layout is judged on, so that a book takes no longer
ALMOST_ALL = 0.95  # of a cipher keeps to its layout; the rest may be slips or a last short row

# A row of a cipher can start with "#" too, so a header must look like words.
_HEADER = re.compile(
    r"""^[ \t]*\#(
        [ \t]*([A-Za-z]{2}[\w -]*:(?!\S) | [A-Z]{3}[A-Z_ ]*: | [A-Z][a-z]{3}[a-z_ ]*: | ID:)
        | [ ][A-Za-z ]*[a-z]{4}
    ).*\n?""",
    re.M | re.X,
)
_ROW_NUMBER = re.compile(r"^[ \t]*(\d+)[.:)][ \t]+", re.M)
_PICTURE = "[\u2600-\u27bf\U0001f300-\U0001faff]"
_INVISIBLE = re.compile(
    f"(?!\u200d{_PICTURE})[\xad\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]|\x1b\\[[\\d;]*m"
)
_LINE = re.compile(r"\s*(?P<line>[^\n]{3,80})\n(?P<blank>[ \t]*\n)?")
_TITLE_LINES = 3
_LONGEST_WORD = 15  # letters; a longer run is a row of a cipher
_SHORTEST_BODY = 20  # characters, for a text to show what it is written in
_CODE_CHARACTERS = 10  # no more than the digits; words would need more


def body_of(text: str) -> str:
    """The cipher without a title, headers, row numbers, rules, invisible marks or odd blanks."""
    return title_and_body(text)[1]


def title_and_body(text: str) -> tuple[str, str]:
    text = re.sub(r"\r+\n|[\r\f\v\x85\u2028\u2029]", "\n", unicodedata.normalize("NFC", text))
    text = re.sub(r"[^\S \t\n]", " ", _HEADER.sub("", _INVISIBLE.sub("", text)))
    title, text = _without_title(text)
    rows = [int(number) for number in _ROW_NUMBER.findall(text[:SAMPLE])]
    if len(rows) >= 3 and rows == list(range(1, len(rows) + 1)):
        text = _ROW_NUMBER.sub("", text)
    if text.count("|") >= 12 and _is_ruled(text[:SAMPLE]):
        text = re.sub(r"(?m)^ | $", "", re.sub(r" *\| *", " ", text))
    return title, text.strip("\n")


def _is_ruled(sample: str) -> bool:
    """Whether bars stand between all symbols, as in a table, and not between words."""
    cells = [cell for cell in map(str.strip, re.split(r"[|\n]", sample)) if cell]
    return sum(bool(re.fullmatch(r".|\d{2,3}", cell)) for cell in cells) >= ALMOST_ALL * len(cells)


def _without_title(text: str) -> tuple[str, str]:
    """Up to a few lines of words, above a cipher that is plainly written in another way."""
    lines: list[str] = []
    end, title_end, title = 0, 0, ""
    while len(lines) < _TITLE_LINES and (found := _LINE.match(text, end)):
        lines.append(found["line"].strip())
        end = found.end()
        if not _is_words(lines[-1]):
            break
        if all(_stands_apart(line, text[end : end + SAMPLE], found["blank"]) for line in lines):
            title_end, title = end, " ".join(lines)
    return title, text[title_end:]


def _is_words(line: str) -> bool:
    words = re.findall(r"[^\W\d_]+", line)
    is_cased = all(word[1:].islower() or word.isupper() or len(word) == 1 for word in words)
    is_mostly_letters = 2 * len("".join(words)) >= len(line)
    return is_cased and is_mostly_letters and 3 <= max(map(len, words), default=0) <= _LONGEST_WORD


def _stands_apart(line: str, rest: str, blank: str | None) -> bool:
    groups, characters = rest.split(), set("".join(rest.split()))
    if len("".join(groups)) < max(_SHORTEST_BODY, len(line)):
        return False
    letters = [c for c in line if c.isalpha()]
    if 2 * sum(c not in characters for c in letters) > len(letters):
        lacks_their_case = rest == rest.upper() and (line != line.upper() or rest == rest.lower())
        if lacks_their_case or len(characters) <= _CODE_CHARACTERS:
            return True
    # Above groups of one size, or rows with no spaces, words of other sizes stand out.
    size, count = Counter(map(len, groups)).most_common(1)[0]
    is_regular = count >= max(ALMOST_ALL * len(groups) - 1, 3) or " " not in rest.strip()
    *inner, last = map(len, line.split())
    is_unlike = any(length != size for length in inner) or last > size or line.endswith(":")
    return is_regular and is_unlike and bool(blank or len(inner) > 1 or line.endswith(":"))
