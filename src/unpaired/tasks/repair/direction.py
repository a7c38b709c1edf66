"""A page draws every line from the left, though Arabic and Hebrew are read from the right."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from unpaired.engines.substitution.infill import Tokens
from unpaired.priors.language import Language


def in_reading_order(tokens: Tokens, language: Language) -> Tokens:
    """For scoring, in which the order of the lines and of a number's digits matters little."""
    if language.script != "ARABIC":
        return tokens
    return Tokens(tokens.symbols[::-1].copy(), np.roll(tokens.after[::-1], -1))


def as_read(pieces: Sequence[str]) -> str:
    """From the texts of glyphs, spaces and line ends, in the order drawn."""
    directions = {piece: _direction(piece) for piece in set(pieces)}
    if "R" not in directions.values():
        return "".join(pieces)
    lines = groupby(pieces, lambda piece: "\n" in piece or "\f" in piece)
    return "".join(_line_as_read(list(line), directions) for _, line in lines)


def _direction(piece: str) -> str:
    """``R``, ``L`` (which digits are too), or nothing."""
    kind = unicodedata.bidirectional(piece[0]) if piece else ""
    return {"R": "R", "AL": "R", "L": "L", "EN": "L", "AN": "L"}.get(kind, "")


def _line_as_read(pieces: list[str], directions: dict[str, str]) -> str:
    own = [directions[piece] for piece in pieces]
    main, other = ("R", "L") if own.count("R") > own.count("L") else ("L", "R")
    # A stretch against the line's direction takes in the spaces and marks inside it.
    strong = [at for at, direction in enumerate(own) if direction]
    for direction, run in groupby(strong, own.__getitem__):
        if direction == other:
            places = list(run)
            stretch = slice(places[0], places[-1] + 1)
            pieces[stretch] = pieces[stretch][::-1]
    return "".join(pieces[::-1] if main == "R" else pieces)
