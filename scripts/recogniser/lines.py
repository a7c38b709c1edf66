"""Short lines of print and handwriting, made up from fonts."""

import random
import re
import unicodedata
from collections.abc import Iterator
from itertools import product

import numpy as np
from PIL import Image, ImageFilter

from recogniser.fonts import X_HEIGHT, Face, Piece
from recogniser.wording import Wording
from unpaired.tasks.read.network.bands import ROWS, SPREAD, quartiles

COLUMNS = 256
PITCH = (8.5, 14.0)  # columns for each letter
STYLES = {"print": 0.27, "gothic": 0.19, "quill": 0.1, "secretary": 0.06, "hand": 0.38}
SHAPED = {"hand": 0.35, "secretary": 0.7}  # the share of lines that have a font's own joins
# The other shapes that a letter has in old books, with the chance of each in a line that has them.
ALLOGRAPHS = {
    "s": {"ſ": 0.75},
    "r": {"ꝛ": 0.3},
    "d": {"ꝺ": 0.4, "δ": 0.2, "∂": 0.2},
    "v": {"ỽ": 0.3},
    "z": {"ʒ": 0.6},
    "-": {"⸗": 0.4, "=": 0.2},
}
LIGATURES = re.compile("ſ[ſtil]|f[fil]|c[thk]|st|tz|.[\u0300-\u036f]?")
_HEIGHT, _BASELINE = 5 * X_HEIGHT, 3 * X_HEIGHT


class Typesetter:
    def __init__(self, faces: list[Face], wording: Wording, rng: random.Random) -> None:
        self.wording, self.rng = wording, rng
        self.faces = {
            (style, script): [f for f in faces if f.style == style and script in f.scripts]
            for style, script in product(STYLES, wording.letters)
        }
        self.neighbour = np.zeros((ROWS, COLUMNS), np.uint8)

    def line(self, script: str) -> tuple[np.ndarray, list[str]]:
        """(ROWS, COLUMNS) of bytes, and the characters there."""
        rng = self.rng
        shares = [share * bool(self.faces[s, script]) for s, share in STYLES.items()]
        if script == "GREEK":  # few faces but print have it
            shares = [len(self.faces[style, script]) for style in STYLES]
        style = rng.choices(list(STYLES), shares)[0]
        letters = int(COLUMNS / rng.uniform(*PITCH))
        ink, text = self._set(style, script, letters)
        band = self._scaled(self._inked(ink, style), style, min(len(text) / letters, 1))
        crowded = band.copy()
        for side in (-1, 1):  # the lines above and below reach in
            if rng.random() < 0.3:
                shift = rng.randint(19, 28)
                rows = slice(shift, None, 1), slice(None, -shift, 1)
                here, there = rows[::side]
                np.maximum(crowded[here], self.neighbour[there, ::side], out=crowded[here])
        if rng.random() < 0.2:  # the other side of the leaf shows through
            crowded = np.maximum(crowded, self.neighbour[:, ::-1] // rng.randint(4, 9))
        self.neighbour = band
        return crowded, text

    def _set(self, style: str, script: str, letters: int) -> tuple[np.ndarray, list[str]]:
        rng, pen, text = self.rng, float(X_HEIGHT), list[str]()
        is_old = rng.random() < {"print": 0.4, "hand": 0.15}.get(style, 0.9)
        face, canvas = rng.choice(self.faces[style, script]), np.zeros((_HEIGHT, 1400), np.uint8)
        is_shaped = rng.random() < SHAPED.get(style, 0.03)
        # A scribe's alphabet is no one font's.
        kin = [style] if style in ("print", "hand") else ["gothic", "quill", "secretary", "hand"]
        donors = [rng.choice(self.faces[rng.choice(kin), script] or [face]) for _ in range(3)]
        mixing = rng.choice([0, 0, 0.3, 0.6])
        hands = {c: rng.choice(donors) for c in "abcdefghilmnopqrstuvxyz" if rng.random() < mixing}
        tracking = rng.choice([rng.uniform(-2.5, 1), 0, rng.uniform(-1, 3)])
        tracking += 8 * (style == "print" and rng.random() < 0.04)
        space = max(tracking, 0) + X_HEIGHT * rng.uniform(0.3, 2.0 if style == "hand" else 1.2)
        unsteady = rng.uniform(0, 0.5 if style == "print" else 1.2)
        for word in self.wording.words(script, is_old, rng):
            word = [c for c in word if self._having(c, face, script)][: letters - len(text) - 1]
            if not word:
                continue
            written = "".join(self._allograph(c) if is_old and not is_shaped else c for c in word)
            for piece in self._pieces(written, face, hands, script, is_old, is_shaped):
                top = _BASELINE + piece.top + round(rng.gauss(0, unsteady))
                _paste(canvas, piece.ink, top, round(pen + piece.left))
                pen += piece.advance + tracking + rng.gauss(0, unsteady)
            pen, text = pen + space * rng.uniform(0.8, 1.4), [*text, *word, " "]
            if len(text) >= letters - 2:
                break
        return canvas[:, : int(pen + X_HEIGHT / 2)], text[:-1]

    def _allograph(self, character: str) -> str:
        shapes = ALLOGRAPHS.get(character, {}).items()
        return next((shape for shape, chance in shapes if self.rng.random() < chance), character)

    def _pieces(
        self,
        word: str,
        face: Face,
        hands: dict[str, Face],
        script: str,
        is_old: bool,
        is_shaped: bool,
    ) -> Iterator[Piece]:
        if is_shaped and set(word) <= face.characters:
            yield face.word(word, is_old=False)
            return
        for glyph in LIGATURES.findall(word):
            if owner := self._having(glyph, hands.get(glyph, face), script):
                yield owner.glyph(glyph, is_old and (len(glyph) > 1 or glyph.isdigit()))

    def _having(self, glyph: str, face: Face, script: str) -> Face | None:
        """That face if it can set the glyph, or else another, of its style if there is one."""
        if (needed := set(glyph)) <= face.characters:
            return face
        if len(unicodedata.normalize("NFD", glyph)) > 1 and face.style == "hand":
            return None
        for style in face.style, "print" if face.style == "print" else "quill", "print":
            if able := [f for f in self.faces[style, script] if needed <= f.characters]:
                return self.rng.choice(able)
        return None

    def _inked(self, ink: np.ndarray, style: str) -> np.ndarray:
        """As a broad nib, a fine pen or worn type would leave it."""
        rng = self.rng
        if rng.random() < {"print": 0.05, "hand": 0.25}.get(style, 0.35):
            stroke, (down, along) = ink, rng.choice([(-1, 1), (-1, 1), (0, 1)])
            for step in range(1, rng.randint(2, 4)):
                ink = np.maximum(ink, np.roll(stroke, (down * step, along * step), (0, 1)))
        if rng.random() < 0.6:
            blur = ImageFilter.BoxBlur(rng.uniform(0.6, 1.5))
            soft = Image.fromarray(ink).filter(blur)
            inked = np.asarray(soft)[_BASELINE - X_HEIGHT : _BASELINE : 3]
            darkest = np.percentile(inked, 97) + 1
            edge, gain = rng.uniform(0.25, 0.75) * darkest, rng.uniform(1.5, 4) * 255 / darkest
            ink = np.asarray(soft.point(((np.arange(256) - edge) * gain + 128).clip(0, 255) // 1))
        return ink

    def _scaled(self, ink: np.ndarray, style: str, filled: float) -> np.ndarray:
        rng = self.rng
        low, middle, high = quartiles(np.arange(_HEIGHT) + 0.5, ink.sum(axis=1) + 1e-3)
        half = np.clip((high - low) * ROWS / SPREAD / 2, 10, min(middle, _HEIGHT - middle))
        width = max(int(COLUMNS * filled) - 8, 8)
        box = 0, max(middle - half, 0), ink.shape[1], min(middle + half, _HEIGHT)
        small = np.asarray(Image.fromarray(ink).resize((width, ROWS), Image.BILINEAR, box))
        small = (small * (255 / max(np.percentile(small, 98.5), 32))).clip(0, 255)
        band, left = np.zeros((ROWS, COLUMNS), np.uint8), rng.randint(0, COLUMNS - width)
        band[:, left : left + width] = small
        return band


def _paste(canvas: np.ndarray, ink: np.ndarray, top: int, left: int) -> None:
    ink = ink[max(-top, 0) :, max(-left, 0) :]
    place = canvas[max(top, 0) :, max(left, 0) :][: len(ink), : ink.shape[1]]
    np.maximum(place, ink[: len(place), : place.shape[1]], out=place)
