"""The few labels that a caller may give."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from unpaired.core.alphabet import Alphabet, as_symbols
from unpaired.core.arrays import Ints
from unpaired.core.errors import InputError, naming
from unpaired.tasks.classify.decoding import UNKNOWN


def encode_known(labels: Any, count: int, alphabet: Alphabet) -> Ints:
    """A class or ``UNKNOWN`` for each item, from ``{position: label}`` or a label for each."""
    known = np.full(count, UNKNOWN)
    if labels is None:
        return known
    with naming("labels"):
        if not isinstance(labels, Mapping):
            labels = _without_blanks(labels, count, alphabet)
        for place in labels:
            if not isinstance(place, Integral) or not 0 <= int(place) < count:
                raise InputError(f"there is no item {place!r}; use positions from 0 to {count - 1}")
        known[list(labels)] = alphabet.encode(as_symbols(list(labels.values())))
    return known


def _without_blanks(labels: Any, count: int, alphabet: Alphabet) -> dict[int, Any]:
    every = np.array(list(labels) if isinstance(labels, str) else labels, dtype=object)
    if every.shape != (count,):
        raise InputError(
            f"give {{position: label}}, or {count:,} labels with -1 or None for the unknown ones"
        )
    blanks = {None, -1, "-1", ""} - set(alphabet.symbols)
    return {i: label for i, label in enumerate(every) if label == label and label not in blanks}
