"""Texts as the paper gives them to a dual autoencoder: bags of ten symbols."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from unpaired.core.arrays import Array, Ints

BAG = 10  # as in the paper


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())


def numbered(symbols: Sequence[str], size: int, rng: np.random.Generator) -> tuple[Ints, list[str]]:
    """The text's commonest symbols, numbered at random from 0 to ``size - 1``, and that code.

    Other symbols are left out. If there are too few, the spare numbers stand for "".
    """
    common = [symbol for symbol, _ in Counter(symbols).most_common(size)]
    code = rng.permutation(common + [""] * (size - len(common))).tolist()
    numbers = {symbol: number for number, symbol in enumerate(code)}
    return np.array([numbers[symbol] for symbol in symbols if symbol in numbers]), code


def bags_of(sequence: Ints, size: int) -> Array:
    """(bags, size): how often each symbol occurs in each run of ten."""
    runs = sequence[: len(sequence) // BAG * BAG].reshape(-1, BAG)
    bags = np.zeros((len(runs), size), np.uint8)
    np.add.at(bags, (np.arange(len(runs))[:, None], runs), 1)
    return bags
