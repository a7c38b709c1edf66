"""Cipher keys as tables that people can correct."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from unpaired.core.alphabet import DOUBT, Symbol
from unpaired.core.errors import InputError, naming
from unpaired.io import tables, text

# A blank cell says nothing, so these are spelled out. A null stands for no letter.
_NAMES = {" ": "(space)", "": "(null)"}
_NAMED = {spelling: meaning for meaning, name in _NAMES.items() for spelling in (name, name[1:-1])}
_WRITTEN = _NAMES | {DOUBT: ""}  # a letter that is not known is left blank
_SYMBOLS = re.compile(
    r"(cipher|crypto)\W*(text|symbol|letter)?|symbols?|source|from|code|glyph|group|number|key"
)
_LETTERS = re.compile(r"(plain|clear)\W*(text|letter)?|letters?|target|text")


class Entry(NamedTuple):
    symbol: Symbol
    letter: Symbol
    confidence: float
    times: int


def read_key(path: Path) -> dict[str, str]:
    """Rows of ``symbol,letter`` or ``symbol=letter``. Either side may be a run of several."""
    known: dict[str, str] = {}
    with naming(path):
        content = text.decode(text.read_bytes(path), prose=False)
        rows = list(
            tables.read_rows(re.sub(r"(?m)^\s*(\S+?) *(?:=|->|→) *(\w+) *$", _as_row, content))
        )
        headers = ((at + 1, _columns(row.cells)) for at, row in enumerate(rows[:8]))
        start, columns = next(((at, found) for at, found in headers if found), (0, [0, 1]))
        for line, row in rows[start:]:
            cells = [row[column] if column < len(row) else "" for column in columns]
            if not cells[1]:
                continue  # a title, or a symbol left for the search
            symbol, letter = (_NAMED.get(c.lower(), tables.as_typed(c)) for c in cells)
            if not symbol:
                raise InputError(f"line {line} has no symbol; write `symbol,letter`")
            if known.setdefault(symbol, letter).lower() != letter.lower():
                raise InputError(
                    f"line {line} makes {symbol!r} {letter!r}, but it is already "
                    f"{known[symbol]!r}; keep one"
                )
        if not known:
            raise InputError("it holds no symbols; write one `symbol,letter` on each line")
    return known


def write_key(path: Path, entries: Iterable[Entry], verdict: str) -> None:
    rows = [
        (
            *(_WRITTEN.get(str(cell), cell) for cell in (symbol, letter)),
            round(sure, 3),
            times,
            verdict,
        )
        for symbol, letter, sure, times in entries
    ]
    tables.write_table(path, [("symbol", "letter", "confidence", "count", "verdict"), *rows])


def _columns(cells: list[str]) -> list[int]:
    """Where a header puts the symbols and the letters. Empty for any other row."""
    symbols, letters = (
        [at for at, cell in enumerate(cells) if names.fullmatch(cell.lower())]
        for names in (_SYMBOLS, _LETTERS)
    )
    if symbols and letters:
        return [symbols[0], letters[0]]
    return [0, 1] if symbols[:1] == [0] and len(cells) > 1 else []


def _as_row(match: re.Match[str]) -> str:
    """``symbol=letter`` as a row of CSV."""
    return tables.write_rows([match.groups()], ",").rstrip("\n")
