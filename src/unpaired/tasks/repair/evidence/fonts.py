"""Evidence from what a font says of its codes, and from how it numbers them."""

import unicodedata
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.tasks.repair.coded import meaningful
from unpaired.tasks.repair.diagnosis import DISCREDITED
from unpaired.tasks.repair.evidence.scene import Reading, Scene, Vote, spelled_out
from unpaired.tasks.repair.extracted import STRAY

# Nats from each source, in the order of how seldom it is wrong once it agrees.
TABLES = 20.0
BETWEEN = 12.0  # where the glyphs on both sides give the same character
UNIT = 18.0  # for a code page's degree or currency sign, which only ever stands by a number
ACTUAL = 10.0
MAPPED = 10.0  # for a map that all else bears out; less, down to 0 for one that is discredited
COUNTED = 7.0  # for a digit's place among ten in a row
EXTRACTED = 6.0  # for the code as a character's, as readers guess it
CODE_PAGE = 4.0
BESIDE = 3.0  # where only the glyph on one side does, as a subset may skip characters
LEAST_PAIRS = 6  # of neighbouring glyphs; fewer may be in order by chance
ORDERLY = 0.7  # the share of those that must be
_UNITS = "°€£¥¢±×µ§‰"


def old_map(scene: Scene) -> Floats:
    """What the code extracts as now."""
    codes, votes = scene.text.codes, list[Vote]()
    for font, own in scene.fonts.items():
        agreement = scene.diagnosis.doubts[font].agreement
        nats = float(np.interp(agreement, [DISCREDITED, 1], [0, MAPPED]))
        votes += [(at, spelled_out(text), nats) for at in own if (text := codes[at].mapped)]
        said = {at: t for at in own.tolist() if (t := meaningful(codes[at].extracted))}
        guessed = {at: text for at, text in said.items() if not codes[at].mapped}
        if scene.agrees_with(guessed):
            votes += [(at, text, EXTRACTED) for at, text in guessed.items()]
    return scene.tally(votes)


def actual_text(scene: Scene) -> Floats:
    """What the file gives in place of one glyph."""
    single = (span for span in scene.text.spans if span.end == span.start + 1)
    return scene.tally(
        {(int(scene.text.symbols[at]), spelled_out(text), ACTUAL) for at, _, text in single}
    )


def font_tables(scene: Scene) -> Floats:
    """The embedded font's own tables and glyph names."""
    codes, votes = scene.text.codes, list[Vote]()
    for own in scene.fonts.values():
        said = {at: text for at in own.tolist() if (text := scene.text.own_text(codes[at]))}
        if scene.agrees_with(said):
            # A table that repeats a map which is in doubt is no second witness.
            votes += [
                (at, spelled_out(t), TABLES) for at, t in said.items() if t != codes[at].mapped
            ]
    return scene.tally(votes)


def code_order(scene: Scene) -> Floats:
    """The glyph's neighbours in the font, if those run as the characters' codes do."""
    places = (
        {at: scene.text.codes[at].place for at in own.tolist()} for own in scene.fonts.values()
    )
    return scene.tally(vote for font in places for vote in _in_order(font, scene.reading))


def _in_order(places: Mapping[int, int], reading: Reading) -> Iterator[Vote]:
    known = sorted(
        (place, ord(text) - place)
        for symbol, place in places.items()
        if (text := reading.texts[symbol]) and len(text) == 1
    )
    steps = [a[1] == b[1] for a, b in pairwise(known) if b[0] - a[0] == 1]
    if len(steps) < LEAST_PAIRS or np.mean(steps) < ORDERLY:
        return
    for symbol, place in places.items():
        below = [pair for pair in known if pair[0] < place][-1:]
        above = [pair for pair in known if pair[0] > place][:1]
        agree = bool(below and above and below[0][1] == above[0][1])
        for at, shift in below if agree else below + above:
            if (agree or abs(at - place) <= 3) and 32 <= place + shift < 0xD800:
                yield symbol, chr(place + shift), BETWEEN if agree else BESIDE
    digits = sorted((n, at) for at, n in places.items() if (reading.guesses[at] or "").isdecimal())
    if len(digits) >= 8 and digits[-1][0] - digits[0][0] == 9:
        yield from ((symbol, str(place - digits[0][0]), COUNTED) for place, symbol in digits)


def code_page(scene: Scene) -> Floats:
    """A code in sound extracted text is often of Windows or the Macintosh, and was not listed."""
    if scene.text.is_pdf:
        return scene.nothing()
    tokens, votes = scene.tokens, list[Vote]()
    is_digit = np.array([(guess or "").isdecimal() for guess in scene.reading.guesses])
    digits = is_digit[tokens.symbols]
    apart = np.bincount(tokens.symbols, ~np.roll(digits, 1) & ~np.roll(digits, -1), len(is_digit))
    for at in scene.fonts.get(STRAY, ()):
        if 128 <= (place := scene.text.codes[at].place) < 256:
            windows, mac = (
                bytes([place]).decode(page, "ignore") for page in ("cp1252", "mac-roman")
            )
            is_unit = bool(windows) and windows in _UNITS and not apart[at]
            votes += [(at, unicodedata.normalize("NFKC", windows), UNIT if is_unit else CODE_PAGE)]
            votes += [(at, spelled_out(mac), CODE_PAGE)]
    return scene.tally(votes)
