"""Numbers as spreadsheets and people write them."""

import math
import re
import zlib
from typing import Any

import numpy as np

from unpaired.core.arrays import Array, Floats
from unpaired.core.errors import InputError

STRINGS = "string[pyarrow]"  # a Python object for each cell would take several times the memory
PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
UNITS = re.compile(r"\s*[%$€£¥₹]\s*")

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "?", "-", ".", "—"}
_SPELLED = dict.fromkeys(_MISSING, math.nan) | {"true": 1.0, "false": 0.0}
_ASCII = str.maketrans("−－．，", "--.,")
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def number_in(cell: str, comma: bool) -> float | None:
    """The cell's number, NaN for a gap or None for text. ``comma`` is a decimal comma."""
    if cell.lower() in _SPELLED or "_" in cell:  # Python would read 1_2 as 12
        return _SPELLED.get(cell.lower())
    plain = UNITS.sub("", cell.translate(_ASCII), count=1)
    plain = re.sub(r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2", plain)  # as accountants write -1
    grouping = r"[.'’\s]" if comma else r"[,'’\s]"
    if re.match(rf"[-+]?[1-9]\d{{0,2}}{grouping}\d{{3}}\b", plain):
        plain = re.sub(grouping, "", plain)
    try:
        return float(plain.replace(",", ".") if comma and "." not in plain else plain)
    except ValueError:
        return None


def is_word(cell: str) -> bool:
    return number_in(cell, False) is None and number_in(cell, True) is None


def parse(cells: Any, comma: bool) -> tuple[Floats, Array]:
    """The numbers in a series of strings, and which cells are text and so got a code instead."""
    plain = cells.str.fullmatch("-?[0-9]+" if comma else PLAIN).to_numpy(bool)
    values, is_text = np.empty(len(cells)), np.zeros(len(cells), bool)
    values[plain] = cells[plain].astype("float64[pyarrow]")
    which, spellings = cells[~plain].factorize()
    found = {cell: number_in(cell, comma) for cell in spellings.tolist()}
    values[~plain] = np.array([_code(c) if n is None else n for c, n in found.items()])[which]
    is_text[~plain] = np.array([number is None for number in found.values()])[which]
    return values, is_text


def has_decimal_commas(cells: Any, likely: bool) -> bool:
    """Whether a comma in a number is its decimal mark, or else groups thousands."""
    doubtful = []
    for cell in cells[cells.str.contains(",", regex=False)].unique():
        if _GROUPED.fullmatch(bare := UNITS.sub("", cell)):
            doubtful.append(bare)
        elif not is_word(cell):
            return True
    if not doubtful or any(cell.count(",") > 1 or "." in cell for cell in doubtful):
        return False
    if not all(map(is_word, cells[cells.str.contains(r"\d\.\d")].unique())):
        return False
    if not likely:
        raise InputError(
            f"the comma in {doubtful[0]!r} may be a decimal mark or group thousands; "
            "save the file with decimal points and no grouping"
        )
    return True


def _code(text: str) -> float:
    """The text's length plus a hash below 1.

    So a category is the same number in every table, and names that never recur are at least of
    the same size.
    """
    return len(lower := text.lower()) + zlib.crc32(lower.encode(errors="replace")) / 2**32
