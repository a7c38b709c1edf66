"""Evidence from the glyphs' pictures."""

from collections import defaultdict

import numpy as np
from scipy.special import logsumexp

from unpaired.core.arrays import Floats
from unpaired.tasks.repair.evidence.scene import AGREES, Scene
from unpaired.tasks.repair.shapes.repertoire import NO_SCRIPT, SCRIPTS, column_of, script_number

SHAPE = 30.0  # the most nats against a text, as the network is surer than it is right
DECORATIVE = 0.5  # the weight of shapes that are not plain, once they suit the rest
UNKNOWN = -6.0  # for a text that has no specimen, as its class is of thousands
OTHER_SCRIPT = -14.0  # for a look-alike from a script that its words are not in
TWIN = 8.0
SAME_CODE = 5.0


def shape(scene: Scene) -> Floats:
    """How like each text the glyph is drawn."""
    shapes, columns = scene.shapes, [column_of(option) for option in scene.options[:-1]]
    nats = shapes.nats[scene.open]
    unknown = UNKNOWN * (np.array(columns) >= nats.shape[1] - 3)
    scores = np.column_stack([nats[:, columns] + unknown, logsumexp(nats[:, -3:], axis=1)])
    weights = scene.is_legible.astype(float)
    for own in scene.fonts.values():
        guesses = [(at, scene.reading.guesses[at]) for at in own[scene.text.is_drawn[own]].tolist()]
        suited = [shapes.suits(at, guess) for at, guess in guesses if guess]
        if sum(suited) > AGREES * len(guesses):
            rows = np.isin(scene.open, own)
            weights[rows] = np.maximum(weights[rows], DECORATIVE)
    is_drawn = scene.text.is_drawn[scene.open]
    scores = scores.clip(min=-SHAPE) * (weights * is_drawn)[:, None]
    scores[is_drawn, scene.columns[" "]] = -np.inf
    return np.asarray(scores)


def script(scene: Scene) -> Floats:
    """For the script of the glyph's words, or with no shapes to go by, of the language."""
    shares = np.ones((len(scene.open), len(SCRIPTS) + 1))  # the last is for NO_SCRIPT
    if scene.language:
        shares[:, :NO_SCRIPT] = np.equal(SCRIPTS, scene.language.script)
    if scene.is_legible.any():
        shares[scene.is_legible, :NO_SCRIPT] = scene.shapes.scripts[scene.open[scene.is_legible]]
    nats = np.log(shares + np.exp(OTHER_SCRIPT))
    return np.asarray(nats[:, list(map(script_number, scene.options))])


def twins(scene: Scene) -> Floats:
    """The text of the same picture in another font, or with no pictures, of the same code."""
    text, known = scene.text, defaultdict(set)
    keys: list[object] = [code.code for code in text.codes]
    if text.pictures is not None:
        keys = [np.packbits(picture).tobytes() for picture in text.pictures]
    for at, found in enumerate(scene.reading.texts):
        if found and (scene.text.is_drawn[at] or not text.is_pdf):
            known[keys[at]].add((text.codes[at].font, found))
    votes = {
        (at, found, TWIN if text.is_pdf else SAME_CODE)
        for at in scene.rows
        for font, found in known.get(keys[at], ())
        if font != text.codes[at].font
    }
    return scene.tally(votes)
