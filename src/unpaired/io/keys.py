"""Cipher keys as tables that people can correct."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from unpaired.core.alphabet import DOUBT, Symbol
from unpaired.core.errors import InputError, naming
from unpaired.io import tables
from unpaired.io.known import NAMES, read_known

_WRITTEN = NAMES | {DOUBT: ""}  # a letter that is not known is left blank
_BARE = {name.strip("()"): meaning for meaning, name in NAMES.items()}  # no word is a letter


class Entry(NamedTuple):
    symbol: Symbol
    letter: Symbol
    confidence: float
    times: int


def read_key(path: Path) -> dict[str, str]:
    """Each symbol's letter. Either side may be a run of several."""
    key: dict[str, str] = {}
    with naming(path):
        for line, *pair in read_known(path, "symbol,letter", prose=False):
            symbol, letter = (_BARE.get(cell.lower(), cell) for cell in pair)
            if not symbol:
                raise InputError(f"line {line} has no symbol; write `symbol,letter`")
            if key.setdefault(symbol, letter).lower() != letter.lower():
                raise InputError(
                    f"line {line} makes {symbol!r} {letter!r}, but it is already "
                    f"{key[symbol]!r}; keep one"
                )
    return key


def write_key(path: Path, entries: Iterable[Entry], verdict: str) -> None:
    rows = []
    for symbol, letter, sure, times in entries:
        pair = (_WRITTEN.get(str(cell), cell) for cell in (symbol, letter))
        rows.append((*pair, round(sure, 3), times, verdict))
    tables.write_table(path, [("symbol", "letter", "confidence", "count", "verdict"), *rows])
