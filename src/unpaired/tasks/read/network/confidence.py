"""The chance that a character is right: a logistic model, fitted by ``benchmarks/confidence.py``.

A network that trained on its own readings is too sure of them, and more so the worse they are. So
its doubts about the line, and about lines that it never trained on, weigh beside its doubt here.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import expit

from unpaired.core.arrays import Floats
from unpaired.tasks.read.network.decoder import Reading

FLOOR = 1e-3  # added to each doubt before its logarithm is taken
NEIGHBOURS = 7  # characters, about a word
WEIGHTS = {
    "constant": -2.304,
    "optical": -0.219,
    "posterior": -0.081,
    "rivals": -0.142,
    "nearby": -0.179,
    "line": -0.343,
    "gain": 0.042,
    "gain nearby": 0.276,
    "gain in line": 0.333,
    "held out": -0.005,
    "untrained": -0.17,
}


class Doubts(NamedTuple):
    """A reader's mean doubt of the characters in held-out lines, given the ink alone."""

    untrained: float
    trained: float


def doubt_of(readings: list[Reading]) -> float:
    optical = np.concatenate([[], *(reading.optical for reading in readings)])
    return float(1 - optical.mean()) if len(optical) else 1.0


def evidence(reading: Reading, gains: Floats, doubts: Doubts) -> Floats:
    """(characters, weights). ``gains`` are the nats that each one's context gives it."""
    doubt, ones = 1 - reading.optical, np.ones(len(gains))
    nearby, line = uniform_filter1d(doubt, NEIGHBOURS), doubt.sum() / max(len(doubt), 1)
    own = [doubt, 1 - reading.posteriors, reading.rivals, nearby, line * ones]
    of_reader = [doubts.trained * ones, doubts.untrained * ones]
    logs, reader_logs = (np.log(np.clip(each, 0, 1) + FLOOR) for each in (own, of_reader))
    fits = [gains, uniform_filter1d(gains, NEIGHBOURS), ones * gains.sum() / max(len(gains), 1)]
    return np.column_stack([ones, *logs, *fits, *reader_logs])


def chances(reading: Reading, gains: Floats, doubts: Doubts) -> Floats:
    return np.asarray(expit(evidence(reading, gains, doubts) @ list(WEIGHTS.values())))
