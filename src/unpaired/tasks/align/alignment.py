"""What aligning two tables or two texts comes to, and how that is saved."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from unpaired.core import modelfile
from unpaired.core.alphabet import Symbol
from unpaired.core.arrays import Floats, Ints
from unpaired.core.report import Report
from unpaired.tasks.align.lexicon import Link

SURE = 0.9
ALTERNATIVES = 3
SHOWN = 200  # the most columns or words whose statistics are kept for the report
_ARRAYS = ("match", "matrices", "figures")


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

    def saved(self) -> modelfile.Saved:
        meta = {"links": self.links, "targets": self.targets, "report": self.report.to_dict()}
        return modelfile.Saved("", meta, {name: getattr(self, name) for name in _ARRAYS})

    @classmethod
    def from_saved(cls, saved: modelfile.Saved) -> Self:
        match, matrices, figures = (saved.arrays[name] for name in _ARRAYS)
        links, targets = [Link(*link) for link in saved.meta["links"]], saved.meta["targets"]
        if len(match) != len(links) or not -1 <= match.min() <= match.max() < len(targets):
            raise ValueError("its match does not fit its columns")
        report = Report._from_dict(saved.meta["report"])
        return cls(links, targets, match, matrices, figures, report)


def side_by_side(source: Floats, target: Floats, rows: Ints, columns: Ints) -> Floats:
    """``Alignment.matrices`` for these pairs."""
    orders = (source, rows), (target, columns), (target, np.sort(columns))
    return np.array([matrix[np.ix_(order, order)] for matrix, order in orders], np.float16)
