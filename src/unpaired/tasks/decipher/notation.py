"""How a ciphertext is typed: what a symbol is, and what its spaces mean."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from unpaired.core.errors import InputError, one_of
from unpaired.tasks.decipher.body import ALMOST_ALL, SAMPLE

SPLITS = {
    "letters": "letters, whatever their case and punctuation",
    "characters": "single characters",
    "tokens": "numbers or names",
    "pairs": "pairs of characters",
    "fives": "fives of characters",
}
GROUPS = {"pairs": 2, "fives": 5}  # characters in a symbol
SPACES = {
    "words": "with word breaks",
    "ignore": "without word breaks",
    "symbol": "with the space as one more symbol",
}

# Emoji of several code points: a flag, or a picture with a skin tone or with others joined to it.
_EMOJI = re.compile("[\U0001f1e6-\U0001f1ff]{2}|.(?:[\U0001f3fb-\U0001f3ff]|\u200d.)+")
_CID = r"\(cid:\d+\)|\S"
_MORSE = "[-.·•–—−_]"
_BITS = r"[^\s/|,]+"
_BYTE = 8  # bits; a longer run holds several letters
_NAME = r"[^\s,;|\"]+"
_GRID = r"\s*(?:[^\s\d|/](?: |\t| *\n\s*|$))+"  # single characters, evenly spaced
_PUNCTUATION = set(".,;:!?'\"-‘’“”«»—–…")
_STOPS = set(".,;:!?")
_FEWEST_BREAKS = 0.07  # of the gaps between symbols: words of 14 letters on average
_MOST_BREAKS = 0.45  # and of little more than one
_MOST = 0.9  # of a text keeps to a habit of writing
_LONGEST_MEAN_WORD = 16  # symbols; runs that are longer on average are rows, not words


@dataclass(frozen=True)
class Notation:
    split: str
    spaces: str
    punctuated: bool = False
    """Whether punctuation is only that, though the symbols are not letters."""

    def __post_init__(self) -> None:
        one_of("split", self.split, SPLITS)
        one_of("spaces", self.spaces, SPACES)

    @classmethod
    def detect(cls, body: str, split: str | None = None, spaces: str | None = None) -> Self:
        """The likeliest notation that agrees with what is given."""
        sample, overruled = body[:SAMPLE], split == "characters"
        if split is None and _is_bits(sample):
            is_grouped = max(map(len, re.findall(_BITS, sample))) <= _BYTE
            split = "tokens" if is_grouped else "fives"
        elif split is None and _is_digit_stream(sample):
            split = "pairs"
        elif split is None and spaces is None and re.fullmatch(_GRID, sample):
            spaces = "ignore"
        elif split is None and spaces != "symbol" and _has_tokens(sample):
            split = "tokens"
        if split == "tokens":
            spaces = spaces or ("words" if " " in _tokens(sample) else "ignore")
        else:
            spaces = spaces or _meaning_of_spaces(_with_bars_as_spaces(sample), split)
            split = split or ("letters" if _is_prose(sample, spaces) else "characters")
        if spaces == "symbol" and split in ("tokens", *GROUPS):
            raise InputError(f"spaces cannot be symbols among {split}; split it into characters")
        plain = cls(split, spaces)
        could_be = spaces == "words" and split in ("characters", "tokens") and not overruled
        return replace(plain, punctuated=could_be and _is_punctuated(plain.cut(sample)))

    def cut(self, body: str) -> str | list[str]:
        """The text piece by piece, with " " for a space that means something and line ends kept."""
        if self.split == "tokens":
            return [piece for piece in _tokens(body) if piece != " " or self.spaces == "words"]
        if self.spaces != "symbol":
            body = _with_bars_as_spaces(body)
        if self.spaces == "ignore":
            body = body.replace(" ", "").replace("\t", "")
        return _groups(body, GROUPS[self.split]) if self.split in GROUPS else _characters(body)

    def symbols_in(self, text: str) -> list[str]:
        """The symbols of a few that the user names."""
        if self.split in ("tokens", *GROUPS):
            pattern = _CID if "(cid:" in text else _NAME
            names = [text] if len(text) == 1 else re.findall(pattern, text)
            if self.split == "tokens":
                return names
            # A spreadsheet drops the zero of "07".
            size = GROUPS[self.split]
            whole = (name.zfill(size) if name.isdigit() else name for name in names)
            return [symbol for name in whole for symbol in _groups(name, size)]
        return [self.fold(c) for c in _characters(text) if self.spaces == "symbol" or c.strip()]

    def fold(self, piece: str) -> str:
        return piece.lower() if self.split == "letters" else piece

    def is_symbol(self, piece: str) -> bool:
        if piece.isspace():
            return piece == " " and self.spaces == "symbol"
        if self.split == "letters":
            return _is_letter(piece)
        return not (self.punctuated and piece in _PUNCTUATION)

    def __str__(self) -> str:
        return f"{SPLITS[self.split]}, {SPACES[self.spaces]}{' and punctuation' * self.punctuated}"


def _is_punctuated(pieces: Sequence[str]) -> bool:
    """Whether stops and commas all end words, as they would not if they were symbols."""
    after = [then for piece, then in pairwise([*pieces, " "]) if piece in _STOPS]
    final = sum(then.isspace() or then in _PUNCTUATION for then in after)
    return 0 < _MOST * len(after) <= final


def _is_letter(character: str) -> bool:
    return unicodedata.category(character[0])[0] in "LM"


def _is_bits(sample: str) -> bool:
    """Whether two characters, such as 0 and 1 or Bacon's A and B, come in runs of five or more."""
    runs = re.findall(_BITS, sample)
    marks = set("".join(runs))
    return marks in ({"0", "1"}, {"a", "b"}, {"A", "B"}) and min(map(len, runs[:-1] or runs)) >= 5


def _is_digit_stream(sample: str) -> bool:
    """Ten digits are too few for an alphabet, so digits that run on must go in pairs."""
    groups = sample.split()
    if not (groups and "".join(groups).isdecimal()):
        return False
    return 2 * sum(len(group) > 4 for group in groups) > len(groups) and not _recur(groups)


def _recur(tokens: list[str]) -> bool:
    """Whether there are few kinds of token, as of symbols and unlike words."""
    counts = Counter(tokens)
    once = sum(count == 1 for count in counts.values())
    return once < 0.2 * len(tokens) and len(counts) <= 0.6 * len(tokens) and len(counts) <= 300


def _token_pattern(sample: str) -> str:
    if "(cid:" in sample:
        return _CID
    if re.fullmatch(f"(?:{_MORSE}|[\\s/|])+", sample):
        return f"{_MORSE}+"
    if _is_bits(sample):
        return _BITS
    if re.fullmatch(r"[\d\s,;|/.:\"\[\]-]+", sample) and re.search(r"\d", sample):
        return r"\d+"
    groups = sample.split()
    singles = sum(len(group) == 1 for group in groups) >= ALMOST_ALL * len(groups)
    return r"\S+" if singles and 4 * sample.count(",") < len(groups) else _NAME


def _has_tokens(sample: str) -> bool:
    pattern = _token_pattern(sample)
    tokens = re.findall(pattern, sample)
    if pattern == f"{_MORSE}+":
        return len(tokens) >= 2
    if pattern != _NAME or len(tokens) < 4:
        return len(tokens) >= 4
    listed = sample.count(",") + sample.count(";") >= 0.6 * len(tokens)
    listed &= len(set(tokens)) <= 0.85 * len(tokens) or max(map(len, tokens)) <= 3
    numbered = sum(bool(re.fullmatch(r"\D*\d+\D?", token)) for token in tokens)
    is_regular = max(numbered, sum(len(token) == 2 for token in tokens)) >= _MOST * len(tokens)
    return listed or is_regular or (_recur(tokens) and not _repeats_itself(tokens))


def _repeats_itself(tokens: list[str]) -> bool:
    """Whether tokens recur only because whole passages do, as in a refrain."""
    runs = set(zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False))
    return 2 * len(runs) <= len(tokens)


def _tokens(body: str) -> list[str]:
    """Tokens, line ends, and " " wherever the gap between two tokens marks a word break."""
    parts = re.split(f"({_token_pattern(body[:SAMPLE])})", body)
    tokens, gaps = parts[1::2], parts[2::2]
    marks = {mark for mark in "|/" if _could_be_breaks([token == mark for token in tokens])}
    aligned = _fill_columns(tokens, gaps) or _fill_columns(tokens[1:], gaps)

    def kind(gap: str) -> str:
        return gap.strip() or ("  " if len(gap) > 1 and not aligned else gap[:1])

    kinds = Counter(kind(gap) for gap in gaps[:-1] if "\n" not in gap)
    usual = max(kinds, key=kinds.__getitem__, default="")
    barred = {gap for gap in set(gaps) if "|" in gap or "/" in gap}
    # A bar between all the tokens, as in Morse, is no word break; two bars or a space then are.
    parts_tokens = kinds[usual] > _MOST_BREAKS * len(gaps) and usual in ("/", "|")
    breaks = set() if parts_tokens else barred
    if not (breaks or marks) and kinds.total() - kinds[usual] >= _FEWEST_BREAKS * kinds.total():
        breaks = {gap for gap in set(gaps) if "\n" not in gap and kind(gap) != usual}
    pieces = []
    for token, gap in zip(tokens, gaps, strict=True):
        pieces.append(" " if token in marks else token)
        if gap in breaks:
            pieces.append(" ")
        if "\n" in gap:
            pieces += "\n" * gap.count("\n")
    return pieces


def _fill_columns(tokens: list[str], gaps: list[str]) -> bool:
    """Whether the gaps pad the tokens to one width."""
    padded = zip(tokens, gaps, strict=False)
    widths = Counter(len(token + gap) for token, gap in padded if gap and "\n" not in gap)
    return max(widths.values(), default=0) >= ALMOST_ALL * widths.total()


def _could_be_breaks(marked: list[bool]) -> bool:
    doubled = sum(map(all, pairwise(marked)))
    share = sum(marked) / max(len(marked), 1)
    return _FEWEST_BREAKS <= share <= _MOST_BREAKS and doubled <= 0.03 * sum(marked)


def _with_bars_as_spaces(body: str) -> str:
    """A bar is a word break if it is as common as one. Otherwise it is a symbol, as in Zodiac."""
    if "|" in body and _could_be_breaks([c == "|" for c in "".join(body[:SAMPLE].split())]):
        return re.sub(r"[ \t]", "", body).replace("|", " ")
    return body


def _characters(body: str) -> str | list[str]:
    """As a reader counts them."""
    if body.isascii() or not _EMOJI.search(body[:SAMPLE]):
        return body
    return re.findall(f"(?s){_EMOJI.pattern}|.", body)


def _groups(body: str, size: int) -> list[str]:
    """Characters so many at a time. A line may end in the middle of a group."""
    pieces: list[str] = []
    for group, lone in re.findall(rf"(\S(?:\s*\S){{0,{size - 1}}})|(\s)", body):
        pieces += [lone] if lone else ["".join(group.split()), *"\n" * group.count("\n")]
    return pieces


def _meaning_of_spaces(sample: str, split: str | None) -> str:
    joints = len(re.findall(r"[^\W\d_][_{][^\W_]", sample))
    if split == "letters" and joints > _FEWEST_BREAKS * len(sample):  # as in words_joined_so
        return "words"
    lines = [line.split() for line in sample.split("\n") if line.strip()]
    groups = [len(group) for line in lines for group in line]
    if len(groups) - len(lines) < 0.5 * len(lines) or not groups:
        return "ignore"
    inner = groups[:-1]  # groups of one size, as of five, are not words
    if len(inner) >= 3 and Counter(inner).most_common(1)[0][1] >= 0.85 * len(inner):
        return "ignore"
    if split not in GROUPS and len(sample) >= 100 and len(groups) > len(lines) + 2:
        # If a commoner symbol is spread as word breaks are, the space is enciphered.
        commonest, count = Counter("".join(sample.split())).most_common(1)[0]
        common = count > max(1.3 * len(groups), 0.14 * len(sample))
        if common and _could_be_breaks([c == commonest for c in sample]):
            return "symbol"
    longest = _LONGEST_MEAN_WORD * GROUPS.get(split or "", 1)
    return "words" if sum(groups) <= longest * len(groups) else "ignore"


def _is_prose(sample: str, spaces: str) -> bool:
    """Whether capitals and punctuation are where writing puts them, and so are not symbols."""
    shapes = {ord(c): _shape(c) for c in set(sample)}
    shaped = _with_bars_as_spaces(sample).translate(shapes)
    letters = shaped.count("a") + shaped.count("A")
    if spaces == "words":
        word = re.compile(r"[.#]*((A?a+|A+|[0#]+a{0,2})([.#]+|$))*")
        words = [word[:40] for word in shaped.split()]
        regular = sum(bool(word.fullmatch(each)) for each in words if each.count("#") < 3)
        strange = shaped.count("#") + shaped.count("0")
        has_few_signs = strange <= 0.1 * letters and shaped.count(".") <= 0.4 * letters
        return has_few_signs and regular >= _MOST * len(words)
    if 0 < shaped.count("a") < shaped.count("A"):  # no writer scatters small letters in capitals
        return False
    stray = min(shaped.count("a"), shaped.count("A")) + shaped.count(".")
    return "#" not in shaped and "0" not in shaped and stray <= 0.1 * letters


def _shape(character: str) -> str:
    if _is_letter(character):
        return "A" if character.isupper() else "a"
    if character.isspace():
        return " "
    if character.isdigit():
        return "0"
    return "." if character in _PUNCTUATION or character in "()[]_" else "#"
