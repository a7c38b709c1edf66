"""Which phrases are writing, and which are specks or scraps of pictures and borders.

Lengths are in x-heights.
"""

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.tasks.read.layout.ink import Ink
from unpaired.tasks.read.layout.marks import weighted_median
from unpaired.tasks.read.layout.ridges import Phrases
from unpaired.tasks.read.layout.sorting import LETTER, Sorted

LONG = 10.0  # of a ridge: with this much ink along it, and paper beside it, it is surely writing
CLEAR = 0.55  # the most density beside that ridge, over the density on it
NEAR = 1.5  # any other phrase as close as this to a picture or border is a scrap of it
MARGIN = 2.0  # beyond the long lines, where a mark needs the shape of a word to be kept
WORD = 4.0  # the least length of the phrases that show where those lines begin and end
ENGULFED = 0.3  # the share of its surroundings that is picture, past which no phrase is writing
PROBES = 48  # points at which the paper around a phrase is measured
DIM = 0.65, 0.8  # of the text's paper: a photograph, or in the margin the edge of the book
SHORTEST = 0.75  # the least height of a line's tallest phrase: small print without ascenders
LEAST_INK = 0.1  # square x-heights, which the digit 1 has
THINNEST = 0.4  # the least ink in a word's length, over the page's usual; a rule has less


def runs_off(phrases: Phrases, ink: Ink, shape: tuple[int, ...]) -> Array:
    """Which phrases end at the edge of the scan."""
    reach = np.array([-1, 1]) * ink.unit / 2
    x, y = np.broadcast_arrays(phrases.boxes[:, ::2] + reach, phrases.middle[:, None])
    ends = ink.in_scan(np.stack([x, y], axis=-1))
    return np.asarray(((ends < 0) | (ends > shape[::-1])).any(axis=(1, 2)))


def paper_of(phrases: Phrases, ink: Ink, grey: Array) -> Floats:
    """The shade of the paper around each phrase."""
    shares = np.random.default_rng(0).random((PROBES, 2))
    low, high = phrases.boxes[:, None, :2] - ink.unit / 2, phrases.boxes[:, None, 2:] + ink.unit / 2
    x, y = ink.in_scan(low + shares * (high - low)).astype(int).T
    return np.median(grey[y.clip(0, len(grey) - 1), x.clip(0, grey.shape[1] - 1)], axis=0)


def is_writing(phrases: Phrases, marks: Sorted, is_cut: Array, paper: Floats, unit: float) -> Array:
    """``is_cut`` is from ``runs_off``, and ``paper`` from ``paper_of``."""
    left, top, right, bottom = phrases.boxes.T / unit
    width, height = right - left, bottom - top
    is_long = (np.bincount(phrases.ridge, width)[phrases.ridge] > LONG) & (phrases.valley < CLEAR)
    is_inside = np.ones(len(width), bool)
    if len(np.unique(phrases.ridge[is_long])) >= 3:
        words = is_long & (width >= min(WORD, np.median(width[is_long])))
        is_inside = (left > left[words].min() - MARGIN) & (right < right[words].max() + MARGIN)
    is_sure = is_long & is_inside

    pictures = marks.blots.copy()
    level = phrases.middle / unit
    for box in marks.tangles:
        x, y, x_end, y_end = box / unit
        crossing = (left < x_end) & (right > x) & (level > y) & (level < y_end)
        if width[crossing & is_sure].sum() < width[crossing].sum() / 2:
            pictures[int(box[1]) : int(box[3]), int(box[0]) : int(box[2])] = True
            is_sure &= ~(crossing & (left > x - NEAR) & (right < x_end + NEAR))

    is_shaped = (width > height / 2) & (height > LETTER) & ~is_cut
    shade = paper / max(weighted_median(paper, width * (is_sure + 1e-3)), 1)
    kept = is_sure | (is_inside & (shade > DIM[0])) | (is_shaped & (shade > DIM[1]))
    around = (phrases.boxes + np.array([-1, -1, 1, 1]) * NEAR * unit).clip(0).astype(int)
    for at in np.flatnonzero(kept):
        x, y, x_end, y_end = around[at]
        near = np.s_[y:y_end, x:x_end]
        covered = np.count_nonzero(pictures[near]) / pictures[near].size
        kept[at] = covered <= ENGULFED * is_sure[at] and (
            is_inside[at] or not marks.clutter[near].any()
        )
    return np.asarray(kept)


def stands_alone(phrases: Phrases, line: Ints, unit: float) -> Array:
    """Which phrases are in a line that has something as tall and as full as a letter."""
    width, height = (phrases.boxes[:, 2:] - phrases.boxes[:, :2]).T / unit
    ink = np.bincount(phrases.phrase) / unit**2
    usual = weighted_median(ink / width, width * (line >= 0))
    is_letter = (height > SHORTEST) & (ink > np.maximum(LEAST_INK, THINNEST * usual * width))
    return np.isin(line, line[is_letter])
