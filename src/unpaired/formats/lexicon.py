"""Tables of pairs: words that translate each other, or columns that are the same."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from unpaired.alphabet import Symbol
from unpaired.errors import InputError, naming
from unpaired.formats import tables, text

_HEADER = ("source", "target", "confidence", "alternatives", "note", "verdict")


class Link(NamedTuple):
    """What became of one word or column."""

    source: Symbol
    target: Symbol | None
    confidence: float
    alternatives: list[Symbol]
    note: str = ""
    """Why it has no target, or that it was known."""


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """The first two cells of each row that has both, after any header."""
    with naming(path):
        rows = [row.cells for row in tables.read_rows(text.read_text(path))]
        pairs = [
            (tables.as_typed(r[0]), tables.as_typed(r[1])) for r in rows if all(r[:2]) and r[1:]
        ]
        headers = (
            at for at, (a, b) in enumerate(pairs[:8]) if (a.lower(), b.lower()) == _HEADER[:2]
        )
        if not (pairs := pairs[next(headers, -1) + 1 :]):
            raise InputError("it holds no pairs; put a tab or a comma between the two on each line")
        return pairs


def read_lexicon(path: Path) -> set[tuple[str, str]]:
    return {(source.casefold(), target.casefold()) for source, target in read_pairs(path)}


def rows_of(links: Iterable[Link], verdict: str) -> list[tuple[object, ...]]:
    """The links as a table with a header."""
    return [
        _HEADER,
        *(
            (source, target, round(sure, 3), " | ".join(map(str, others)), note, verdict)
            for source, target, sure, others, note in links
        ),
    ]
