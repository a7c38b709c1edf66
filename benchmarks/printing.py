"""Pages of known text in an invented alphabet, printed and scanned badly."""

import textwrap
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy.interpolate import make_interp_spline

HEIGHT, FINE = 22, 4  # of a small letter in pixels, and how much finer it is drawn
ROOM = 3 * HEIGHT


class Script:
    """A glyph of random curves for each character, the same wherever it comes.

    Capitals are taller and otherwise unlike their small letters, and some letters have a dot or
    an accent. Punctuation is small, but no more like ours than the letters are.
    """

    def __init__(self, seed: int) -> None:
        self.seed, self.glyphs = seed, {}

    def glyph(self, character: str) -> Image.Image:
        if character not in self.glyphs:
            self.glyphs[character] = self._invent(character)
        return self.glyphs[character]

    def _invent(self, character: str) -> Image.Image:
        rng = np.random.default_rng([self.seed, ord(character)])
        if not character.isalnum():
            top, height, width = rng.choice([0.5, 1.0, 1.5]), 0.5, rng.uniform(0.3, 0.5)
        elif character.islower():
            top, height = [(1, 1), (1, 1), (1, 1), (1.5, 1.5), (1, 1.5)][rng.integers(5)]
            width = rng.uniform(0.6, 1.2)
        else:
            top, height, width = 1.5, 1.5, rng.uniform(0.9, 1.3)
        unit, pen = HEIGHT * FINE, 3 * FINE
        image = Image.new("L", (round(width * unit) + pen, ROOM * FINE))
        draw, knots = ImageDraw.Draw(image), rng.random((6 if character.isalnum() else 4, 2))
        curve = make_interp_spline(range(len(knots)), knots, 2)(np.linspace(0, len(knots) - 1, 99))
        curve = (curve - curve.min(axis=0)) / np.ptp(curve, axis=0) * [width, height]
        points = (curve + np.array([0, 2 - top])) * unit + pen / 2
        draw.line(points.ravel().tolist(), 255, pen, "curve")
        if top == 1 and character.islower() and rng.random() < 0.2:
            x, y = image.width / 2, 0.65 * unit
            draw.ellipse((x - pen, y - pen, x + pen, y + pen), 255)
        return image.reduce(FINE)


def printed(
    text: str, script: Script, seed: int, lines: int = 32, columns: int = 56
) -> Iterator[tuple[Image.Image, str]]:
    """Each page's scan and its text: skewed, blurred, unevenly lit, grainy and specked."""
    rng, rows = np.random.default_rng(seed), textwrap.wrap(text, columns, break_on_hyphens=False)
    for first in range(0, len(rows) - lines + 1, lines):
        pitch, margin = round(2.6 * HEIGHT), 5 * HEIGHT
        page = Image.new(
            "L", (round(1.2 * HEIGHT * columns) + 2 * margin, lines * pitch + 2 * margin)
        )
        for number, row in enumerate(rows[first : first + lines]):
            x, space = float(margin), rng.uniform(0.5, 0.9) * HEIGHT
            for character in row:
                if character != " ":
                    glyph = script.glyph(character)
                    page.paste(255, (round(x), margin + number * pitch + rng.integers(2)), glyph)
                x += space if character == " " else glyph.width + rng.normal(2.2, 1)
        yield _scanned(page, rng), "\n".join(rows[first : first + lines])


def _scanned(page: Image.Image, rng: np.random.Generator) -> Image.Image:
    draw = ImageDraw.Draw(page)
    for x, y, size in rng.random((60, 3)) * [*page.size, 4]:
        draw.ellipse((x, y, x + size, y + size), 255)
    page = page.rotate(rng.uniform(-2.5, 2.5), Image.Resampling.BICUBIC)
    ink = np.asarray(page.filter(ImageFilter.GaussianBlur(rng.uniform(0.6, 1.0)))) / 255

    def smooth(cells: int, low: float, high: float) -> np.ndarray:
        coarse = Image.fromarray(rng.uniform(low, high, (cells, cells)).astype(np.float32))
        return np.asarray(coarse.resize(page.size, Image.Resampling.BICUBIC))

    grey = smooth(3, 150, 240) * (1 - ink * smooth(200, 0.65, 0.95)) + rng.normal(0, 10, ink.shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))
