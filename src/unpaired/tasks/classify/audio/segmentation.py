"""Sounds between pauses, found by a double threshold on the level over the noise.

Times are in frames, and a sound is a row of (start, stop).
"""

import numpy as np

from unpaired.core.arrays import Floats, Ints

AUDIBLE_DB = 6  # over the noise's estimate, which is low: steady noise itself reads about 3
HYSTERESIS_DB = 4  # by which a sound must clear the threshold, so that a grazing one is none
DIP_DB = 6  # a shallower dip is a waver within one sound
LOUD_QUANTILE = 0.75  # of the audible frames; lower follows the clicks, higher the loudest class


def detect(level: Floats, threshold: float) -> Ints:
    """The runs over ``threshold``, a share of the level that the recording's sounds reach."""
    audible = level[level > AUDIBLE_DB]
    cut = max(AUDIBLE_DB, threshold * np.quantile(audible, LOUD_QUANTILE) if len(audible) else 0)
    runs = np.flatnonzero(np.diff(level > cut, prepend=False, append=False)).reshape(-1, 2)
    peaks = np.maximum.reduceat(level, runs[:, 0])
    return np.asarray(runs[peaks > cut + HYSTERESIS_DB])


def tidy(runs: Ints, min_gap: float, min_duration: float) -> Ints:
    """Join runs across shorter gaps, then drop the shorter sounds."""
    if not len(runs):
        return runs
    pauses = runs[1:, 0] - runs[:-1, 1] >= min_gap
    sounds = np.column_stack([runs[np.r_[True, pauses], 0], runs[np.r_[pauses, True], 1]])
    return np.asarray(sounds[sounds[:, 1] - sounds[:, 0] >= min_duration])


def split(sounds: Ints, level: Floats, longest: float, min_duration: float) -> Ints:
    """Part the sounds over ``longest`` at their deepest dips, as where an echo fills a pause."""
    margin, cuts = max(1, round(min_duration)), []
    pending = sounds[sounds[:, 1] - sounds[:, 0] > longest].tolist()
    while pending:
        start, stop = pending.pop()
        if stop - start <= max(longest, 2 * margin):
            continue
        part = level[start:stop]
        rims = np.minimum(np.maximum.accumulate(part), np.maximum.accumulate(part[::-1])[::-1])
        depths = (rims - part)[margin:-margin]
        if depths.max() > DIP_DB:
            cuts.append(cut := start + margin + int(depths.argmax()))
            pending += [start, cut], [cut, stop]
    return np.sort(np.r_[sounds.ravel(), cuts, cuts]).astype(int).reshape(-1, 2)
