"""Pairs of words that translate each other."""

from pathlib import Path

from unpaired.errors import InputError, naming
from unpaired.formats import tables, text


def read_lexicon(path: Path) -> set[tuple[str, str]]:
    """The first two cells of each row, in lower case."""
    with naming(path):
        rows = tables.read_rows(text.read_text(path).casefold())
        pairs = {(row.cells[0], row.cells[1]) for row in rows if len(row.cells) > 1}
        if not pairs:
            raise InputError("it holds no pairs; put a tab between the words on each line")
        return pairs
