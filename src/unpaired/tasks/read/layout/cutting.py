"""Strips sampled from a scan along curves."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from PIL import Image
from scipy import ndimage

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.tasks.read.strips import Strip

ROWS = 64  # the most in a strip, which is more than a recogniser uses
HEIGHT = 3.2  # of a strip, in x-heights: room for accents above and descenders below
MARGIN = 1.0  # x-heights at each end
PAPER = 0.7  # the quantile of a column of a strip that is paper, even beside a stem


@dataclass(frozen=True, eq=False)
class Mesh:
    """A row of quadrilaterals, and the strip that they are mapped to."""

    top: Floats
    """(corners, 2): x and y."""
    bottom: Floats
    columns: Ints
    """Of each corner, in the strip."""
    rows: int

    @classmethod
    def along(cls, centre: Floats, height: float, margin: float) -> Self:
        """Around a polyline, which is lengthened by the margin at each end."""
        ends = centre[[0, -1]] + margin * _unit(centre[[0, -1]] - centre[[1, -2]])
        centre = np.concatenate([ends[:1], centre[1:-1], ends[1:]])
        down = _unit(np.gradient(centre, axis=0))[:, ::-1] * [-height / 2, height / 2]
        rows = min(max(round(height), 1), ROWS)
        lengths = np.hypot(*np.diff(centre, axis=0).T) * rows / max(height, 1)
        columns = np.append(0, np.maximum(lengths.round(), 1).astype(int).cumsum())
        return cls(centre - down, centre + down, columns, rows)

    @property
    def step(self) -> float:
        """The image's pixels for each of the strip's."""
        return float(np.hypot(*(self.bottom - self.top)[0]) / self.rows)

    def sample(self, image: Image.Image, resample: Image.Resampling, fill: int) -> Array:
        corners = np.hstack([self.top[:-1], self.bottom[:-1], self.bottom[1:], self.top[1:]])
        boxes = [(left, 0, right, self.rows) for left, right in pairwise(self.columns.tolist())]
        quads = list(zip(boxes, corners.tolist(), strict=True))
        size = int(self.columns[-1]), self.rows
        return np.asarray(image.transform(size, Image.Transform.MESH, quads, resample, 1, fill))


class Scan:
    """A page, with the reduced copies that spare large writing from aliasing."""

    def __init__(self, grey: Array) -> None:
        self._reduced = {1: Image.fromarray(grey)}

    def cut(self, mesh: Mesh) -> Strip:
        factor = 1 << int(np.log2(max(mesh.step + 0.25, 1)))
        if factor not in self._reduced:
            self._reduced[factor] = self._reduced[1].reduce(factor)
        small = replace(mesh, top=mesh.top / factor, bottom=mesh.bottom / factor)
        pixels = small.sample(self._reduced[factor], Image.Resampling.BILINEAR, 255)
        at = np.arange(mesh.columns[-1]) + 0.5
        top, bottom = (
            np.column_stack([np.interp(at, mesh.columns, values) for values in edge.T])
            for edge in (mesh.top, mesh.bottom)
        )
        return Strip(pixels, top, bottom)


def painted(strip: Strip, unwanted: Array) -> Strip:
    """With those pixels in the shade of the paper near them."""
    step = max(len(strip.pixels) // 12, 1)
    sample = np.sort(strip.pixels[::step, ::step], axis=0)
    paper = ndimage.median_filter(sample[int(PAPER * len(sample))], 2 * len(sample), mode="nearest")
    paper = paper.repeat(step)[: unwanted.shape[1]]
    return replace(strip, pixels=np.where(unwanted, paper, strip.pixels))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.hypot(*vectors.T), 1e-9)[:, None])
