"""What a caller may know already: a few labels, or another model's probabilities."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from unpaired.core.alphabet import Alphabet, as_symbols
from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import InputError, naming
from unpaired.core.items import as_array, is_many

UNLABELLED = -1
HELD_OUT = 3  # one in so many of each class's labels is kept back, to check the fit with
LEAST_PROBABILITY = 1e-4  # another model may be wrong where it is certain


def encode_known(labels: Any, count: int, alphabet: Alphabet) -> Ints:
    """A class or ``UNLABELLED`` for each item, from ``{position: label}`` or a label for each."""
    known = np.full(count, UNLABELLED)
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


def hold_out(known: Ints) -> tuple[Ints, Ints]:
    """The labels to train on, and the positions of those that are kept back."""
    parts = [np.flatnonzero(known == c)[HELD_OUT - 1 :: HELD_OUT] for c in range(known.max() + 1)]
    held, trained = np.concatenate([np.empty(0, int), *parts]), known.copy()
    trained[held] = UNLABELLED
    return trained, held


def clamp_labels(emissions: Floats, known: Ints) -> None:
    """Rule out, in place, every class but the known one."""
    rows = np.flatnonzero(known != UNLABELLED)
    emissions[rows] = 0
    emissions[rows, known[rows]] = 1


def checked_initial(initial: Any, count: int, alphabet: Alphabet) -> Floats | None:
    """Another model's probabilities, as (items, classes) with rows that sum to 1."""
    if initial is None:
        return None
    with naming("initial"):
        named = [str(column) for column in getattr(initial, "columns", ())]
        rows = np.concatenate([*map(as_array, initial)]) if is_many(initial) else as_array(initial)
        if rows.shape != (count, len(alphabet)) or rows.dtype.kind not in "biuf":
            raise InputError(
                f"it has shape {rows.shape}; give a row of probabilities for each of the {count:,} "
                f"items, with a column for each of the {len(alphabet)} classes "
                f"({alphabet.listing()})"
            )
        if set(named) == set(wanted := list(map(str, alphabet.symbols))):
            rows = rows[:, list(map(named.index, wanted))]
        sums = rows.sum(axis=1, dtype=float)
        if not (valid := (rows >= 0).all(axis=1) & np.isclose(sums, 1, atol=0.05)).all():
            raise InputError(
                f"row {valid.argmin()} (counting from 0) is not probabilities that sum to 1; "
                "if these are logits, take their softmax"
            )
    return np.asarray(rows / sums[:, None])


def log_likelihood_ratios(initial: Floats, shares: Floats) -> Floats:
    """log P(item | class) / P(item), by another model. It has no view on an unknown class."""
    ratios, classes = np.zeros((len(initial), len(shares))), initial.shape[1]
    ratios[:, :classes] = np.log((initial + LEAST_PROBABILITY) / shares[:classes])
    return ratios
