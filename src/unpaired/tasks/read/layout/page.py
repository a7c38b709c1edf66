"""The lines of a scanned page, straightened and in reading order. Lengths are in x-heights."""

from dataclasses import replace

import numpy as np
from PIL import Image

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.tasks.read.layout.centres import Centre, centre_of, of_one_type, strip_height
from unpaired.tasks.read.layout.columns import join
from unpaired.tasks.read.layout.cutting import MARGIN, Mesh, Scan, painted
from unpaired.tasks.read.layout.ink import Ink
from unpaired.tasks.read.layout.order import blocks_in_order
from unpaired.tasks.read.layout.ridges import Phrases, find_phrases
from unpaired.tasks.read.layout.sifting import is_writing, paper_of, runs_off, stands_alone
from unpaired.tasks.read.layout.sorting import Sorted, sort_ink
from unpaired.tasks.read.strips import Strip

RULE = 0.4  # of the page's x-height: a thinner band of ink is no line of writing
CAP_HEIGHT = 1.5  # that an initial is given
CLUTTER = -1  # in the map of whose each pixel is, where lines count from 1


def strips_of(grey: Array) -> list[Strip]:
    """A page that may be upside down is taken as upright; see ``upside_down``."""
    if not (ink := Ink.of(grey)):
        return []
    marks = sort_ink(ink.mask, ink.unit)
    if not (phrases := find_phrases(marks.writing, marks.titles, ink.unit)):
        return []
    grey = 255 - grey if ink.is_light else grey
    is_cut, paper = runs_off(phrases, ink, grey.shape), paper_of(phrases, ink, grey)
    if not (kept := is_writing(phrases, marks, is_cut, paper, ink.unit)).any():
        return []
    line, gutters = join(phrases, kept, is_cut, marks.rules, ink.unit)
    line = np.where(stands_alone(phrases, line, ink.unit), line, -1)
    line = np.unique(np.append(-1, line), return_inverse=True)[1][1:]
    if not line.any():
        return []
    centres = _centres(phrases, line, ink.unit)

    owners = _owners(ink, marks, phrases, line)
    scan = Scan(grey)
    tall = strip_height(centres.values())
    strips = [_cut(scan, ink, owners, number, centre, tall) for number, centre in centres.items()]
    for box in marks.initials:
        if (at := _line_after(box, list(centres.values()))) is not None:
            strips[at] = _with_initial(scan, ink, strips[at], box, tall)
    spans = np.array([(c.x[0], c.x[-1], c.y.mean()) for c in centres.values()])
    blocks = blocks_in_order(spans / ink.unit, gutters / ink.unit)
    return [replace(strips[at], block=n) for n, block in enumerate(blocks) for at in block]


def upside_down(strips: list[Strip]) -> list[Strip]:
    """The strips of the same page turned by a half, whose reading order is the reverse."""
    last = max((strip.block for strip in strips), default=0)
    return [replace(strip.upside_down(), block=last - strip.block) for strip in reversed(strips)]


def _centres(phrases: Phrases, line: Ints, unit: float) -> dict[int, Centre]:
    """By line, from 1, with the page's x-height where a line's own is no better."""
    bounds = np.searchsorted(phrases.phrase, np.arange(len(line) + 1))
    centres = []
    for number in range(1, line.max() + 1):
        own = np.flatnonzero(line == number)
        pixels = np.concatenate([np.arange(bounds[at], bounds[at + 1]) for at in own])
        size = max(float(np.average(phrases.size[own], weights=np.diff(bounds)[own])), unit)
        centres.append(centre_of(phrases.x[pixels], phrases.y[pixels], size))
    settled, usual = of_one_type(centres)
    return {at + 1: settled[at] for at, own in enumerate(centres) if own.height > RULE * usual}


def _owners(ink: Ink, marks: Sorted, phrases: Phrases, line: Ints) -> Image.Image:
    """Each pixel's line, ``CLUTTER``, or 0 for paper and for specks that may be anyone's."""
    writing = marks.writing  # rules are thickened, so that no sample falls either side of one
    owner = np.where(ink.mask | _grown(marks.clutter), np.int32(CLUTTER), np.int32(0))
    is_speck = (writing.sides.max(axis=0) < ink.unit)[writing.component]
    owner[writing.y[is_speck], writing.x[is_speck]] = 0
    own = line[phrases.phrase] > 0
    owner[phrases.y[own], phrases.x[own]] = (line[phrases.phrase] * phrases.is_sure)[own]
    return Image.fromarray(owner)


def _cut(
    scan: Scan, ink: Ink, owners: Image.Image, number: int, centre: Centre, tall: float
) -> Strip:
    height = centre.height * ink.step
    curve = ink.in_scan(np.column_stack([centre.x, centre.y]))
    strip = scan.cut(mesh := Mesh.along(curve, tall * height, MARGIN * height))
    cell = max(round(ink.step / mesh.step), 1)  # the map of owners is no finer than this
    columns, rows = -(-mesh.columns // cell), -(-mesh.rows // cell)
    coarse = Mesh(ink.from_scan(mesh.top), ink.from_scan(mesh.bottom), columns, rows)
    owner = coarse.sample(owners, Image.Resampling.NEAREST, CLUTTER)
    # The grey fringe of a stroke lies outside the stroke's mask.
    unwanted = _grown(_grown((owner != 0) & (owner != number))) & ~_grown(owner == number)
    unwanted = unwanted.repeat(cell, axis=0).repeat(cell, axis=1)
    return painted(strip, unwanted[: mesh.rows, : mesh.columns[-1]])


def _grown(mask: Array) -> Array:
    """Dilated by a pixel, many times faster than by SciPy."""
    grown = mask.copy()
    grown[1:] |= mask[:-1]
    grown[:-1] |= mask[1:]
    grown[:, 1:] |= grown[:, :-1]
    grown[:, :-1] |= grown[:, 1:]
    return grown


def _line_after(initial: Floats, centres: list[Centre]) -> int | None:
    """The highest of the lines that start beside it."""
    left, top, right, bottom = initial
    beside = [
        at
        for at, centre in enumerate(centres)
        if top < centre.y[0] < bottom and left < centre.x[0] < right + 4 * centre.height
    ]
    return min(beside, key=lambda at: centres[at].y[0], default=None)


def _with_initial(scan: Scan, ink: Ink, strip: Strip, box: Floats, tall: float) -> Strip:
    """With the initial put in front, at the size and on the baseline of the line's capitals."""
    rows = len(strip.pixels)
    x_height, height = rows / tall, round(CAP_HEIGHT * rows / tall)
    (left, right), (top, bottom) = box[::2], box[1::2]
    width = max(round((right - left) / (bottom - top) * height), 1)
    edges = [ink.in_scan(np.array([[left, y], [right, y]])) for y in (top, bottom)]
    initial = scan.cut(Mesh(edges[0], edges[1], np.array([0, width]), height))
    above, margin = round((rows + x_height) / 2) - height, round(MARGIN * x_height)
    padding = [(above, rows - height - above), (margin, 0)]
    pixels = np.pad(initial.pixels, padding, constant_values=np.median(strip.pixels))
    rest = slice(margin * 3 // 4, None)
    return Strip(
        np.hstack([pixels, strip.pixels[:, rest]]),
        np.vstack([np.pad(initial.top, [(margin, 0), (0, 0)], "edge"), strip.top[rest]]),
        np.vstack([np.pad(initial.bottom, [(margin, 0), (0, 0)], "edge"), strip.bottom[rest]]),
    )
