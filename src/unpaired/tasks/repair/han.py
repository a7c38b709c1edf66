"""Whether a map to Chinese characters is garbage, which their rarity and their strokes can tell."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from unpaired.core.arrays import Array

LEAST = 3  # characters; fewer may be a rare name
COMMON = 2 / 3  # of the glyphs of any sound font are different, common characters
# National standards put the characters of daily use first: each codec, and where those end.
_FIRST_LEVELS = {"gb2312": 0xD800, "big5": 0xC680, "euc_jp": 0xD000}
# Big5 sorts its own by their strokes. This line, fitted to sound fonts, gives a glyph's edges
# from the root of its place among them, to within 0.25.
_BIG5_START, _SLOPE, _INTERCEPT = 0xA440, 2.34, 1.69
WRONG_STROKES = 0.8  # the median error past which the glyphs are of other characters
MANY = 16  # glyphs, which are enough to ask for a correlation between the two
RELATED = 0.4  # sound fonts have about 0.9


def is_garbage(texts: Sequence[str | None], pictures: Array) -> bool:
    """``texts`` has one for each of a font's ``pictures``."""
    pairs = zip(texts, pictures, strict=True)
    han = [(text, picture) for text, picture in pairs if text and _is_han(text)]
    common = {text for text, _ in han if any(_place(text, codec) for codec in _FIRST_LEVELS)}
    if len(han) >= LEAST and len(common) < COMMON * len(han):
        return True
    sorted_ones = [(place, p) for text, p in han if (place := _place(text, "big5")) >= _BIG5_START]
    if len(sorted_ones) < LEAST:
        return False
    places = np.array([place for place, _ in sorted_ones]) - _BIG5_START
    expected = _INTERCEPT + _SLOPE * np.sqrt(places / (_FIRST_LEVELS["big5"] - _BIG5_START))
    edges = np.array([_edges(picture) for _, picture in sorted_ones])
    is_unrelated = len(edges) >= MANY and np.corrcoef(edges, expected)[0, 1] < RELATED
    return bool(is_unrelated or np.median(np.abs(edges - expected)) > WRONG_STROKES)


def _is_han(text: str) -> bool:
    return len(text) == 1 and unicodedata.name(text, "").startswith("CJK UNIFIED")


def _place(text: str, codec: str) -> int:
    """In the codec's first level, or 0."""
    place = int.from_bytes(text.encode(codec, "ignore"))
    return place if place < _FIRST_LEVELS[codec] else 0


def _edges(picture: Array) -> float:
    """How many strokes a row or a column of the glyph crosses, on average."""
    starts = (picture[1:] & ~picture[:-1]).sum() + (picture[:, 1:] & ~picture[:, :-1]).sum()
    rows, columns = np.nonzero(picture)
    return float(starts / (np.ptp(rows) + np.ptp(columns) + 2))
