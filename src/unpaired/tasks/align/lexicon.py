"""Tables of pairs: words that translate each other, or columns that are the same."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from unpaired.core.alphabet import Symbol
from unpaired.core.errors import naming
from unpaired.io.known import read_known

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
    with naming(path):
        return [(a, b) for _, a, b in read_known(path, "source,target") if a]


def read_lexicon(path: Path) -> set[tuple[str, str]]:
    return {(source.casefold(), target.casefold()) for source, target in read_pairs(path)}


def rows_of(links: Iterable[Link], verdict: str) -> list[tuple[object, ...]]:
    """The links as a table with a header."""
    rows: list[tuple[object, ...]] = [_HEADER]
    for source, target, sure, others, note in links:
        rows.append((source, target, round(sure, 3), " | ".join(map(str, others)), note, verdict))
    return rows
