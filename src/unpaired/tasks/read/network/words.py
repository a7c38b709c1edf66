"""A line's reading as words, each with its place on the page."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.tasks.read.network.bands import ROWS, SPREAD, Band
from unpaired.tasks.read.network.decoder import Reading
from unpaired.tasks.read.network.orthography import Orthography
from unpaired.tasks.read.network.recogniser import STRIDE
from unpaired.tasks.read.strips import Strip
from unpaired.tasks.read.transcripts import HYPHENS, Glyph, Line, Point, spelled

INKED = 96  # of 255, for a pixel to count in a box
OVERHANG = 14  # columns that a word's first or last letter may reach from its frame
GULF = 24  # blank columns: a space, though it is wider than the network can see across
BASELINE = 0.85 * SPREAD  # rows below the middle
KNOT = 96  # columns between the corners of a line's outline
COMPOUND = 1.5  # nats by which a line ends more readily at a word's own hyphen than elsewhere


def line_of(strip: Strip, band: Band, reading: Reading, texts: Array, chances: Floats) -> Line:
    """``texts`` and ``chances`` are of the reading's characters."""
    pixels = band.pixels

    def in_scan(columns: Array, rows: Array) -> Floats:
        return strip.in_scan(*band.in_strip(columns, rows))

    def points(columns: Array, row: float) -> list[Point]:
        return [(x, y) for x, y in in_scan(columns, 0 * columns + row).round().astype(int).tolist()]

    boxes = _boxes(pixels > INKED, STRIDE * reading.frames + STRIDE // 2, texts == " ")
    corners = in_scan(boxes[:, [0, 2, 2, 0]], boxes[:, [1, 1, 3, 3]])
    placed = np.hstack([corners.min(axis=1) // 1, np.ceil(corners.max(axis=1))]).astype(int)
    glyphs = map(Glyph, texts.tolist(), reading.classes.tolist(), placed.tolist(), chances.tolist())
    words: list[list[Glyph]] = []
    is_apart = np.append(True, (boxes[1:, 0] - boxes[:-1, 2] > GULF) | (texts[:-1] == " "))
    for glyph, starts_word in zip(glyphs, is_apart, strict=False):
        if starts_word:
            words.append([])
        if glyph.text != " ":
            words[-1].append(glyph)
    words = list(filter(None, words))
    left, right = (boxes[0, 0], boxes[-1, 2]) if words else (0, pixels.shape[1])
    knots = np.linspace(left, right, 2 + (right - left) // KNOT)
    outline = points(knots, 0) + points(knots[::-1], ROWS)
    return Line(words, False, strip.block, outline, points(knots, ROWS / 2 + BASELINE), strip.name)


def with_joins(lines: Sequence[Line], orthography: Orthography) -> list[Line]:
    """Marks the hyphens that only break a word, by whether the language prefers it without."""
    marked = list(lines)
    for at, (line, below) in enumerate(pairwise(lines)):
        if line.words and below.words and spelled(line.words[-1])[-1] in HYPHENS:
            *head, hyphen = (glyph.group for glyph in line.words[-1])
            tail = [glyph.group for glyph in below.words[0]]
            space = orthography.channel.space
            whole, compound = (
                orthography.log_prob(np.array([space, *head, *between, *tail, space]))
                for between in ([], [hyphen])
            )
            marked[at] = line._replace(is_joined=whole > compound + COMPOUND)
    return marked


def _boxes(is_ink: Array, centres: Ints, is_space: Array) -> Ints:
    """(characters, 4), round the ink that is nearer to each than to any other."""
    boxes, letters = np.column_stack([centres, 0 * centres] * 2), centres[~is_space]
    if not len(letters):
        return boxes
    cuts = (letters[1:] + letters[:-1]) // 2
    lefts = np.maximum(np.append(0, cuts), letters - OVERHANG)
    rights = np.minimum(np.append(cuts, is_ink.shape[1] - 1), letters + OVERHANG)
    is_ink = np.pad(is_ink, [(0, 0), (0, STRIDE)])
    rows, columns, has_ink = (
        np.arange(ROWS)[:, None],
        np.arange(is_ink.shape[1]),
        is_ink.any(axis=0),
    )
    spans, far = np.column_stack([lefts, rights]).ravel(), is_ink.size
    sides = [
        np.minimum.reduceat(np.where(has_ink, columns, far), spans)[::2],
        np.minimum.reduceat(np.where(is_ink, rows, far).min(axis=0), spans)[::2],
        np.maximum.reduceat(np.where(has_ink, columns + 1, 0), spans)[::2],
        np.maximum.reduceat(np.where(is_ink, rows + 1, 0).max(axis=0), spans)[::2],
    ]
    faint = [lefts, 0 * lefts + ROWS // 4, rights, 0 * lefts + ROWS * 3 // 4]
    boxes[~is_space] = np.where(sides[0] < far, sides, faint).T
    return boxes
