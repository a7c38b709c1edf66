"""Strips of the lines that a PAGE or ALTO file marks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter1d

from unpaired.core import limits
from unpaired.core.arrays import Array, Floats
from unpaired.core.errors import InputError, naming, within_limit
from unpaired.io.markup import MarkedLine, read_markup
from unpaired.tasks.read.layout.centres import Centre, centre_of, of_one_type, strip_height
from unpaired.tasks.read.layout.cutting import HEIGHT, MARGIN, ROWS, Mesh, Scan, painted
from unpaired.tasks.read.layout.ink import Ink
from unpaired.tasks.read.strips import Strip

LEAST = 8.0  # pixels: the least length and height that a line is given
UPENDED = 3.0  # times as tall as wide: an outline around a line that runs down the page
EXTENT = -1.9, 0.9  # x-heights from a baseline that has no outline, to the top and the bottom
CONTRAST = 20  # shades between paper and the darkest ink, below which a line is blank
TURNED = 1.1  # how much better the page's shape must fit the image turned, to be refused


def marked_strips(grey: Array, xml: Path | bytes) -> list[Strip]:
    """One for each marked line, even if it is blank; none if the file marks only regions."""
    with _naming(xml):
        markup = read_markup(xml)
        if not (lines := _fitted(markup.lines, markup.size, grey)):
            return []
        guides = [_guide(line) for line in lines]
        area = sum(int(guide.columns[-1]) for guide in guides) * ROWS
        within_limit(area, limits.MARKED_PIXELS, "its lines' {:,} pixels are", "split the page")
    scan = Scan(grey)
    rough = [scan.cut(guide) for guide in guides]
    inside = [_inside(line.polygon, guide) for line, guide in zip(lines, guides, strict=True)]
    shades = [strip.pixels[own][::7] for strip, own in zip(rough, inside, strict=True)]
    if sum(own.mean() - np.median(own) for own in shades if len(own)) > 0:  # a negative
        scan, rough = Scan(255 - grey), [replace(s, pixels=255 - s.pixels) for s in rough]
    curves, centres = zip(*map(_centre, lines, rough, inside), strict=True)
    tall, strips = strip_height(centres), []
    for line, curve, centre in zip(lines, curves, of_one_type(centres)[0], strict=True):
        mesh = Mesh.along(curve, tall * centre.height, MARGIN * centre.height)
        strip = painted(scan.cut(mesh), ~_inside(line.polygon, mesh))
        strips.append(replace(strip, block=line.block, name=line.name))
    return strips


def marked_texts(xml: Path | bytes) -> list[str]:
    """The transcription of each of those strips, or "" where it has none."""
    with _naming(xml):
        return [line.text for line in read_markup(xml).lines]


@contextmanager
def _naming(xml: Path | bytes) -> Iterator[None]:
    with naming(xml.name if isinstance(xml, Path) else "its XML"):
        yield


def _fitted(
    lines: list[MarkedLine], size: tuple[float, float] | None, grey: Array
) -> list[MarkedLine]:
    """In the image's pixels and within it, each with an outline."""
    actual = np.array(grey.shape[::-1], float)
    scale = actual / (size or actual)
    if size and np.ptp(np.log(scale)) > np.ptp(np.log(actual[::-1] / size)) + np.log(TURNED):
        raise InputError("it marks the page turned by a quarter; give the image that was marked")
    unit = LEAST
    if not all(len(line.polygon) for line in lines) and (ink := Ink.of(grey)):
        unit = ink.unit * ink.step
    fitted = []
    for line in lines:
        polygon, baseline = ((p * scale).clip(0, actual) for p in (line.polygon, line.baseline))
        if not len(polygon):
            ends = baseline[[0, -1]] + np.outer([-unit, unit], _axes(baseline)[0])
            points, down = np.vstack([ends[0], baseline, ends[1]]), unit * _axes(baseline)[1]
            polygon = np.vstack([points + EXTENT[0] * down, points[::-1] + EXTENT[1] * down])
            polygon = polygon.clip(0, actual)
        is_long = len(baseline) and np.hypot(*(baseline[-1] - baseline[0])) >= LEAST
        fitted.append(line._replace(polygon=polygon, baseline=baseline[: None if is_long else 0]))
    return fitted


def _axes(points: Floats) -> Floats:
    """Unit vectors along a polyline and down from it."""
    angle = np.arctan2(*(points[-1] - points[0])[::-1])
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _guide(line: MarkedLine) -> Mesh:
    """A mesh that covers the outline, along the baseline or else the outline's own axis."""
    baseline = line.baseline if len(line.baseline) else _axis(line.polygon)
    axes = _axes(baseline)
    (along, down), (x, y) = axes @ line.polygon.T, axes @ baseline.T
    x, y = np.sort(x), y[np.argsort(x)]
    down = down - np.interp(along, x, y)
    height, length = max(np.ptp(down), LEAST), max(np.ptp(along), LEAST)
    knots = along.min() + np.linspace(0, length, 2 + int(2 * length / height))
    # Baselines are drawn by hand or in whole pixels, and their corners would show.
    curve = np.interp(knots, x, y)
    straight = np.linspace(curve[0], curve[-1], len(knots))
    curve = straight + gaussian_filter1d(curve - straight, 1, mode="constant")
    return Mesh.along(np.column_stack([knots, curve + down.min() + height / 2]) @ axes, height, 0)


def _axis(polygon: Floats) -> Floats:
    """Two points on the direction in which the outline is thinnest, near level or upright."""
    width, height = np.ptp(polygon, axis=0)
    angles = np.radians(np.arange(-20, 21)) + np.pi / 2 * (height > UPENDED * width > 0)
    thickness = np.ptp(polygon @ [-np.sin(angles), np.cos(angles)], axis=0)
    angle = angles[np.argmin(thickness * (1 + np.abs(angles - angles.mean())))]
    return np.array([[0, 0], [np.cos(angle), np.sin(angle)]])


def _inside(polygon: Floats, mesh: Mesh) -> Array:
    """Which pixels of the mesh's strip lie in the polygon."""
    step = max(mesh.step, 1)
    origin = polygon.min(axis=0) - step
    points = (polygon - origin) / step
    mask = Image.new("L", (int(points[:, 0].max()) + 2, int(points[:, 1].max()) + 2))
    ImageDraw.Draw(mask).polygon(points.ravel().tolist(), 1, 1)
    moved = replace(mesh, top=(mesh.top - origin) / step, bottom=(mesh.bottom - origin) / step)
    return np.asarray(moved.sample(mask, Image.Resampling.NEAREST, 0) > 0)


def _centre(line: MarkedLine, rough: Strip, inside: Array) -> tuple[Floats, Centre]:
    """The middle of the x-height band, in the scan, and its measures in the scan's pixels."""
    rows, columns = rough.pixels.shape
    black, white = np.percentile(rough.pixels[inside], [2, 70]) if inside.any() else (0, 0)
    y, x = np.nonzero(inside & (rough.pixels < (black + white) / 2))
    size = inside.sum() / columns / 2
    if white - black < CONTRAST or len(x) < LEAST:
        centre = Centre(np.array([0.0, columns]), np.full(2, rows / 2), rows / HEIGHT, 0, 1)
    else:
        centre = centre_of(x, y, max(size, 1), is_level=len(line.baseline) > 0)
    knots = np.linspace(0, columns - 1, 2 + 2 * columns // rows)
    curve = rough.in_scan(knots, np.interp(knots, centre.x, centre.y))
    step = np.hypot(*(rough.bottom - rough.top)[0]) / rows
    height = max(centre.height, rows / 8) * step  # not that of an underline
    return curve, centre._replace(x=centre.x * step, height=height, reach=centre.reach * step)
