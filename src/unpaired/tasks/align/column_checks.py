"""How sure a match of columns is, judged without the truth."""

from collections.abc import Iterable

import numpy as np

from unpaired.core.arrays import Array, Floats
from unpaired.tasks.align.assignment import NONE, pairs_of
from unpaired.tasks.align.column_costs import Comparison
from unpaired.tasks.align.column_search import Matching

CHANCE = 2.0  # standard deviations of a lead that are put down to chance
TIE = 1.0  # and those within which two whole matches are as good
OWN_FREEDOM = 3.0  # what the columns' own distributions add to the variance of a lead
MISFIT, ODD = 6.0, 4.0  # a pair is none if it is so far out, and so much further than most


def rival_odds(tables: Comparison, best: Matching, others: Iterable[Matching]) -> Floats:
    """(source, target): the odds of each pair against the one that was chosen for its source.

    A pair's rivals are the trades of two partners, and the ``others``: whole matches that no
    single trade reaches, such as the mirror image of a symmetric table. Odds of 1 mean that
    nothing tells the two apart.
    """
    rows, columns = pairs_of(best.match)
    chosen = best.costs[rows, columns]
    extra = best.costs[rows] - chosen[:, None]
    leads = np.zeros_like(best.costs)
    leads[:, columns] = best.costs[:, columns] - chosen  # a spare source takes a partner away
    leads[rows] = extra
    leads[np.ix_(rows, columns)] += extra[:, columns].T
    # Between columns that are alike a lead is all noise, with this variance.
    variance = OWN_FREEDOM + (len(rows) - 1) * tables.reliability[:, None] ** 2
    for other in others:
        moved = np.flatnonzero((other.match != best.match) & (other.match != NONE))
        moved = moved[best.match[moved] != NONE]
        pairs = moved, other.match[moved]
        lead = 2 * (other.costs[pairs] - best.costs[moved, best.match[moved]])
        # The whole may be clear where no single column's share is, or a tie though some share is.
        whole = (other.cost - best.cost) / np.sqrt(len(moved) + 1)
        is_tie = whole < TIE * np.sqrt(variance[moved, 0])
        leads[pairs] = np.minimum(leads[pairs], np.where(is_tie, whole, np.maximum(lead, whole)))
    real = (leads - CHANCE * np.sqrt(variance)).clip(min=0)
    odds = np.exp(-(2 * real * leads / (variance + 2 * real)).clip(max=60))
    odds[rows, columns] = 0
    odds[np.ix_(best.match == NONE, ~np.isin(np.arange(odds.shape[1]), columns))] = 0
    return np.asarray(odds)


def are_strays(misfit: Floats) -> Array:
    """Which pairs join two columns that the other table lacks."""
    return np.asarray(misfit > max(MISFIT, ODD * float(np.median(misfit))))
