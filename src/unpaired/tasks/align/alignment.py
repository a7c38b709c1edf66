"""What aligning two tables or two texts comes to."""

from dataclasses import dataclass

import numpy as np

from unpaired.core.alphabet import Symbol
from unpaired.core.arrays import Floats, Ints
from unpaired.core.report import Report
from unpaired.tasks.align.lexicon import Link

ALTERNATIVES = 3  # for each source; as many as a reader of the table will weigh


@dataclass(frozen=True, eq=False)
class Alignment:
    links: list[Link]
    """One for each of the source's columns or words."""
    targets: list[Symbol]
    match: Ints
    """Each link's place among the targets, or -1. It has a guess where a link is undecidable."""
    matrices: Floats
    """(3, n, n) from -1 to 1: the source's statistics, and the target's as matched and as given."""
    figures: Floats
    """(links, 2, figures): a few numbers on each link's source and on its match."""
    report: Report


def side_by_side(source: Floats, target: Floats, rows: Ints, columns: Ints) -> Floats:
    """``Alignment.matrices`` for these pairs."""
    orders = (source, rows), (target, columns), (target, np.sort(columns))
    return np.array([matrix[np.ix_(order, order)] for matrix, order in orders], np.float16)
