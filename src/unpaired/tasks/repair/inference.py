"""Inferring the text of each open code. All the evidence is combined here."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.substitution.infill import Labels, characters_of
from unpaired.priors.language import Language
from unpaired.tasks.repair.diagnosis import Diagnosis
from unpaired.tasks.repair.evidence import SOURCES
from unpaired.tasks.repair.evidence.scene import Reading, Scene, loosely, spelled_out
from unpaired.tasks.repair.shapes.repertoire import SCRIPTS, repertoire, script_number

MOST_ROUNDS = 6  # bounds the time, as two readings may alternate
FIRST_ROUNDS = 2  # before the language is known: by shape, and then with neighbours
SURE = 0.9  # the confidence below which a code is marked and not named
VERY_SURE = 0.99  # the same where no reader would notice an error
# Nats against a text that another glyph of the font has. Where there are shapes it is less, as
# those show small capitals and other second forms for what they are.
TAKEN = 14.0
TAKEN_IF_LEGIBLE = 6.0
MESSAGES = 12  # rounds of belief propagation
# One of a group for another is no wrong reading.
_EQUIVALENT = ('"“”', "'‘’", "-–—−", "•·", "ĐÐ", "șş", "ȘŞ", "țţ", "ȚŢ", "°º")
_GROUP = {text: group for group in _EQUIVALENT for text in group}


def infer(
    diagnosis: Diagnosis, codes: Ints, start: Labels, language: Language | None, fit: float = 0
) -> Reading:
    """Name these ``codes``. ``start`` has the texts of the others, and a first guess at these."""
    sure = list(start)
    for at in codes.tolist():
        sure[at] = None
    reading = Reading(sure, list(start), np.ones(len(start)))
    if not len(codes):
        return reading
    scene = Scene(diagnosis, codes, _options(diagnosis, codes, language), language, fit, reading)
    for _ in range(MOST_ROUNDS if language else FIRST_ROUNDS):
        scores = sum((source(scene) for source in SOURCES.values()), scene.nothing())
        before, scene = scene.reading, replace(scene, reading=_decided(scene, scores))
        if scene.reading.guesses == before.guesses:
            is_whole = all(scene.reading.texts[at] for at in scene.rows)
            if is_whole or scene.reading.texts == before.texts:
                break
    return _without_strangers(scene)


def _options(diagnosis: Diagnosis, codes: Ints, language: Language | None) -> tuple[str, ...]:
    text = diagnosis.text
    said = (each for at in codes for each in (text.own_text(text.codes[at]), text.codes[at].mapped))
    spoken = characters_of(language.in_fold("cased")) if language else []
    known = [*repertoire().characters, " ", *map(spelled_out, [*spoken, *filter(None, said)])]
    return *dict.fromkeys(known), ""


def _decided(scene: Scene, scores: Floats) -> Reading:
    texts, guesses = list(scene.reading.texts), list(scene.reading.guesses)
    confidence = scene.reading.confidence.copy()
    options = np.array(scene.options)
    groups = np.array([_GROUP.get(option, option) for option in scene.options])
    kinds = np.array(list(map(loosely, scene.options)))
    # Arabic has up to four glyphs for a letter.
    is_shared = np.array([script_number(o) == SCRIPTS.index("ARABIC") for o in scene.options])
    is_shared[[scene.columns[" "], -1]] = True
    for own in scene.fonts.values():
        rows = np.flatnonzero(np.isin(scene.open, own))
        held = {spelled_out(texts[at] or "") for at in own.tolist() if at not in scene.rows}
        taken = TAKEN_IF_LEGIBLE if scene.is_legible[rows[0]] else TAKEN
        is_held = np.array([option in held for option in scene.options])
        chances = matching_marginals(scores[rows], is_held, np.where(is_shared, 0, taken))
        for code, row in zip(scene.open[rows].tolist(), chances, strict=True):
            option = str(options[best := row[:-1].argmax()])
            confidence[code] = row[groups == groups[best]].sum()
            texts[code] = option if confidence[code] >= _needed(scene, code, option) else None
            guesses[code] = option if row[kinds == kinds[best]].sum() > 0.5 else None
    return Reading(texts, guesses, confidence)


def _needed(scene: Scene, code: int, text: str) -> float:
    """No reader would notice a wrong digit, nor a wrong sign that is seen once or twice."""
    is_rare_sign = scene.text.counts[code] <= 2 and not (text.isascii() or text.isalpha())
    is_vague = is_rare_sign and not scene.shapes.is_plain[code]
    return VERY_SURE if text.isdecimal() or is_vague else SURE


def matching_marginals(scores: Floats, held: Array, taken: Floats) -> Floats:
    """Each row's chances, if a second glyph for a text costs ``taken`` (belief propagation)."""
    weights = softmax(scores, axis=1) + 1e-300
    messages = np.ones_like(weights)
    for _ in range(MESSAGES):
        mine = weights * messages
        odds = (weights / (mine.sum(axis=1, keepdims=True) - mine + 1e-12)).clip(max=1e9)
        others_odds = (odds.sum(axis=0) - odds).clip(min=0) + 1e9 * held
        messages = np.sqrt(messages * np.maximum(1 / (1 + others_odds), np.exp(-taken)))
    return np.asarray(weights * messages / (weights * messages).sum(axis=1, keepdims=True))


def _without_strangers(scene: Scene) -> Reading:
    """A glyph that is only seen among unknown ones is of another script, unless it is plain."""
    reading = scene.reading
    is_ink = np.array([guess != " " for guess in reading.guesses])
    tokens = scene.text.tokens.only(is_ink) if is_ink.any() else scene.text.tokens
    word, pairs = tokens.words, zip(reading.texts, reading.guesses, strict=True)
    is_unknown = np.array([not t and (not g or g.isalpha()) for t, g in pairs])[tokens.symbols]
    is_read = 3 * np.bincount(word, is_unknown)[word] < np.bincount(word)[word]
    never = np.bincount(tokens.symbols, is_read, len(reading.texts)) == 0
    is_vague = ~(scene.is_legible & scene.shapes.is_plain[scene.open])
    strangers = set(scene.open[(never & is_ink)[scene.open] & is_vague].tolist())
    texts = [None if at in strangers else text for at, text in enumerate(reading.texts)]
    return reading._replace(texts=texts)
