"""Tables of pairs: words that translate each other, or columns that are the same."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from unpaired.core.alphabet import Symbol
from unpaired.core.errors import InputError, naming
from unpaired.io import tables, text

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
    """Each row's source and target: the first two cells, or those that a header so names."""
    with naming(path):
        rows = [row.cells for row in tables.read_rows(text.read_text(path))]
        start, a, b = 0, 0, 1
        for at, cells in enumerate(rows[:8]):
            if {"source", "target"} <= set(names := [cell.lower() for cell in cells]):
                start, a, b = at + 1, names.index("source"), names.index("target")
        # A row without both is a title, or a source that was left undecided.
        filled = (row for row in rows[start:] if len(row) > max(a, b) and row[a] and row[b])
        if not (pairs := [(tables.as_typed(row[a]), tables.as_typed(row[b])) for row in filled]):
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
