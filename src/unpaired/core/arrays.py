"""Array types, and sequences laid end to end."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


def bounds_of(lengths: Iterable[int]) -> Ints:
    """Where sequences of these lengths lie: sequence i is ``bounds[i]:bounds[i + 1]``."""
    return np.cumsum([0, *lengths], dtype=np.int64)
