"""The one rule for where a table's data starts, and what its columns' names mean."""

import math
import re
from collections.abc import Callable
from itertools import chain, takewhile
from typing import NamedTuple

import numpy as np

from unpaired.io.numerals import is_word, number_in

Rows = list[list[str]]
Expected = Callable[[list[str]], bool]
"""Whether a row has the names that a command looks for."""

SAMPLE_ROWS = 200  # enough to see what each column holds, below a logger's long preamble
_MOST_TITLES = 8  # in a single column, where a title has the shape of data
_REPEATS = 5  # how often a category recurs; a key's symbols or a lexicon's words do so less

_NUMBERED = r"([ _.-]?(id|no|nr|number))?"
ID = re.compile(r"|#|unnamed: 0|index|item|row|(.*[ _.-])?id", re.I)
TRUTH = re.compile(r"label|target|class", re.I)
SEQUENCE = re.compile(rf"(sequence|recording){_NUMBERED}", re.I)
SUBJECT = re.compile(rf"(subject|participant|patient|person|user|animal){_NUMBERED}", re.I)
TIME = re.compile(r"(t|time|time.?stamp|date|date.?time|epoch|frame|seconds)([ _(\[].*)?", re.I)


class Heading(NamedTuple):
    titles: int
    header: list[str]
    start: int
    """The first row of data, after the titles, the header and any row of units."""


def heading_of(rows: Rows, expected: Expected | None = None) -> Heading:
    """Of a table's first rows, which have no empty cells at their ends."""
    width = max(map(len, rows[len(rows) // 2 :]), default=0)
    if width > 1:
        odd = list(takewhile(lambda row: _filled(row) != width, rows[:-1]))
    else:
        odd = list(takewhile(lambda row: is_word(row[0]), rows[:-1][:_MOST_TITLES]))
    for at in reversed(range(min(len(odd) + 1, len(rows)))):  # a title may look like a header too
        row, below = rows[at], rows[at + 1 :]
        if _is_expected(row, below, expected) or _is_header(row, below, width):
            has_units = bool(below) and _are_units(below[0], below[1:])
            return Heading(at, row, at + 1 + has_units)
    data = set(chain(*rows[len(odd) :]))

    def is_title(row: list[str]) -> bool:
        words = list(filter(is_word, row))
        is_sparse = len(words) == sum(map(bool, row)) <= width // 2
        return bool(words) and data.isdisjoint(words) and (is_sparse or not any(map(is_word, data)))

    titles = len(list(takewhile(is_title, odd)))
    return Heading(titles, [], titles)


def _filled(row: list[str]) -> int:
    """The cells that hold anything. The first may be blank, as it is above the rows' names."""
    return 1 + sum(map(bool, row[1:]))


def _is_expected(row: list[str], below: Rows, expected: Expected | None) -> bool:
    """A word such as "stage" may be data, and then its row's cells come again."""
    return bool(expected and expected(row)) and 2 * len({*row} & {*chain(*below)}) <= len(row)


def _is_header(row: list[str], below: Rows, width: int) -> bool:
    names = list(filter(None, row))
    numbers = [cell for cell in names if not is_word(cell)]
    # R leaves out the first name, and the last columns may be empty. Other widths are titles'.
    if _filled(row) < max(width - 1, min(width, 2)) or (len(row) > width and numbers):
        return False
    if below and _numbers_the_columns(row, below):
        return True
    if _has_word_above_numbers(row, below):  # other names may be wavelengths, say
        values = [number_in(cell, "," in cell) or 0 for cell in numbers]
        return 2 * len(numbers) <= len(names) or bool((np.diff(values) > 0).all())
    if numbers or not set(names).isdisjoint(chain(*below)):
        return False
    columns = (_column(below, at) for at in range(len(row)))
    return sum(0 < _REPEATS * len(set(cells)) <= len(cells) for cells in columns) > 1


def _numbers_the_columns(row: list[str], below: Rows) -> bool:
    """Whether a row counts from 0 or 1 in any order, or has years or evenly spaced names."""
    digits = [cell for cell in row if re.fullmatch(r"[0-9]{1,9}", cell)]
    steps = set(np.diff(numbers := sorted(map(int, digits))).tolist())
    if len(digits) > 2 and steps == {1} and 1800 <= numbers[0] < 2100:
        return True
    if len(digits) < sum(map(bool, row)) or len(steps) > 1 or 0 in steps:
        return False
    counts = numbers[0] in (0, 1) and steps <= {1}
    if counts and (len(digits) > 2 or not row[0]):
        return 2 * sum(set(other) <= set(digits) for other in below) <= len(below)
    whole = any(all(re.fullmatch(r"-?\d*", cell) for cell in other) for other in below)
    return (counts or (len(digits) > 2 and numbers == list(map(int, digits)))) and not whole


def _are_units(row: list[str], below: Rows) -> bool:
    if len(row) > 2 and set(row) <= {"", "-"}:
        return True
    has_number = any(char.isdigit() for cell in row if not is_word(cell) for char in cell)
    recurs = not set(filter(is_word, row)).isdisjoint(chain(*below))
    return not (has_number or recurs) and _has_word_above_numbers(row, below)


def _has_word_above_numbers(row: list[str], below: Rows) -> bool:
    columns = ((cell, _column(below, at)) for at, cell in enumerate(row) if is_word(cell))
    return any(
        cell not in cells and 2 * sum(map(is_word, cells)) < len(cells) for cell, cells in columns
    )


def _column(rows: Rows, at: int) -> list[str]:
    """Its cells, without the gaps."""
    cells = (row[at] for row in rows if at < len(row))
    return [cell for cell in cells if not math.isnan(number_in(cell, False) or 0)]
