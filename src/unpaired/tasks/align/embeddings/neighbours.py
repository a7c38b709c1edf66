"""A lexicon from named vectors: each mapped source's nearest targets, and how sure it is."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from unpaired.core.arrays import Floats, Ints
from unpaired.tasks.align.alignment import ALTERNATIVES
from unpaired.tasks.align.word_search import CSLS_NEIGHBOURS

ROWS_AT_ONCE = 512
# A logistic regression for whether a pair is right, from `benchmarks/embeddings.py calibrate`.
WEIGHTS = {"intercept": -6.69, "score": 11.75, "lead": 3.09, "mutual": 4.25, "agreement": 6.68}


class Neighbours(NamedTuple):
    places: Ints
    """(sources, choices) among the targets, the best first."""
    evidence: Floats
    """(sources, weights)."""

    @property
    def confidences(self) -> Floats:
        return np.asarray(expit(self.evidence @ list(WEIGHTS.values())))


def nearest(source: Floats, target: Floats, agreement: float) -> Neighbours:
    """Of unit vectors by CSLS, which marks down hubs, and never with all the cosines at once."""
    hubs = _best(target, source, CSLS_NEIGHBOURS)[1].mean(axis=1)
    choices, scores = _best(source, target, CSLS_NEIGHBOURS, hubs / 2)
    own = (scores + hubs[choices] / 2).mean(axis=1)
    back = _best(target[choices[:, 0]], source, 1, own / 2)[0][:, 0]
    # Distances are in units of that to the other near targets, so that any two spaces compare.
    unit = (1 - own).clip(min=1e-3)
    score = (scores[:, 0] - own / 2) / unit
    lead = np.sqrt((scores[:, 0] - scores[:, 1]) / unit)
    ones = np.ones(len(source))
    evidence = ones, score, lead, back == np.arange(len(source)), ones * np.log(agreement + 0.01)
    return Neighbours(choices[:, : ALTERNATIVES + 1], np.column_stack(evidence))


def _best(
    queries: Floats, points: Floats, count: int, penalties: Floats | float = 0
) -> tuple[Ints, Floats]:
    """The places and scores of each query's best points, in order."""
    places, scores = [], []
    for at in range(0, len(queries), ROWS_AT_ONCE):
        cosines = queries[at : at + ROWS_AT_ONCE] @ points.T
        cosines -= penalties
        rows, found = np.arange(len(cosines)), []
        for _ in range(min(count, len(points))):  # for so few, faster than a partition
            found.append((best := cosines.argmax(axis=1), cosines[rows, best]))
            cosines[rows, best] = -np.inf
        places.append(np.column_stack([best for best, _ in found]))
        scores.append(np.column_stack([score for _, score in found]))
    return np.vstack(places), np.vstack(scores)
