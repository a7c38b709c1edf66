"""What a user already knows, in the one grammar of every command."""

import re
from pathlib import Path

from unpaired.core.errors import InputError
from unpaired.io import tables

NAMES = {" ": "(space)", "": "(null)"}  # a blank cell says nothing; a null stands for no letter

_MEANINGS = {name: meaning for meaning, name in NAMES.items()}
_EQUATION = re.compile(r"(\S+?) *(?:=|->|→) *(\w[\w ]*|\(\w+\)|)")
_GIVEN = re.compile(r"(cipher|crypto)\W*(text|symbol|letter)?|symbols?|glyph|item", re.I)
_LEFT = re.compile(rf"{_GIVEN.pattern}|source|from|code|group|number|key", re.I)
_RIGHT = re.compile(r"(plain|clear)\W*(text|letter)?|letters?|target|text|label|to", re.I)


def read_known(path: Path, form: str, prose: bool = True) -> list[tuple[int, str, str]]:
    """The line and both sides of each ``a,b``, ``a = b`` or ``a -> b``.

    A header may say which columns those are. A row with nothing on the right is passed over.
    ``form`` shows a row in a message.
    """
    table = tables.read_table(path, _names_both_sides, prose)
    rows, (left, right) = list(table.rows()), (0, 1)
    if table.find(_LEFT) and table.find(_RIGHT):
        left, right = table.find(_LEFT)[0], table.find(_RIGHT)[0]
    elif any(len(name) == 1 for name in table.header[:2]):  # a symbol, and no column's name
        rows.insert(0, (int(table.lines[0]) - 1, table.header))
    pairs = []
    for line, row in rows:
        a, b = ("".join(row[at : at + 1]) for at in (left, right))
        is_unsplit = len(row) == 1 or table.delimiter == " "
        if is_unsplit and (equation := _EQUATION.fullmatch(" ".join(row))):
            a, b = equation.groups()
        if b:
            a, b = (_MEANINGS.get(cell.lower(), tables.as_typed(cell)) for cell in (a, b))
            pairs.append((line, a, b))
    if not any(a for _, a, _ in pairs):
        raise InputError(f"it holds no pairs; write one `{form}` on each line")
    return pairs


def _names_both_sides(cells: list[str]) -> bool:
    """One name alone may be a word of a lexicon, unless only a header would have it."""
    has_both = any(map(_LEFT.fullmatch, cells)) and any(map(_RIGHT.fullmatch, cells))
    return has_both or (len(cells) > 1 and bool(_GIVEN.fullmatch(cells[0])))
