"""Evidence from the language: how common each text is, and how well it fills a glyph's places."""

from functools import lru_cache

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.substitution.infill import LINE_END, NOTHING, InfillScorer, Labels, log_probs
from unpaired.priors.folds import DIGIT, folded
from unpaired.priors.forms import in_form
from unpaired.priors.language import Language
from unpaired.tasks.repair.direction import in_reading_order
from unpaired.tasks.repair.evidence.scene import Scene
from unpaired.tasks.repair.fit import SOME_FIT
from unpaired.tasks.repair.shapes.repertoire import RARE, RAREST, log_prior_of, script_number

NO_TEXT = -5.0  # the log-prior of none of the options, so that a glyph without evidence is marked
# The most nats that the language may weigh against a shape. It knows little of brackets, numbers
# and signs, and nothing of a text that fits it badly, which is in some other language.
LETTER_SAY = 11.0
OTHER_SAY = 5.0
LEAST_SAY = 2.0
FITS = 0, SOME_FIT, 0.8  # at which it has each of those, from the least
LETTER_GAIN = 1.3  # nats a place, past which the language is asking for a letter
MARK_WEIGHT = 0.25  # of the language where it alone tells marks apart, as authors differ in those
SPACE = 100.0  # for a space that is so common as to be taken out of the text


def frequency(scene: Scene) -> Floats:
    """The log-prior of each text."""
    is_known = scene.fit >= SOME_FIT or not scene.is_legible.all()
    return scene.nothing() + _log_priors(scene.options, scene.language if is_known else None)


@lru_cache(16)
def _log_priors(options: tuple[str, ...], language: Language | None) -> Floats:
    priors = np.array([*map(log_prior_of, options[:-1]), NO_TEXT])
    if language:
        cased, script = language.in_fold("cased"), script_number(language.commonest_letter)
        alphabet = set(cased.alphabet.symbols)
        # Halved, since a font has a glyph for a rare letter as much as for a common one.
        halves = log_probs(options[:-1], cased) / 2
        for at, option in enumerate(options[:-1]):
            is_native = script_number(option) == script and len(option) == 1
            if option.isdecimal():
                is_persian = option >= "\u06f0"  # most of those are drawn as the Arabic ones are
                if language.script == "ARABIC" and not option.isascii():
                    priors[at] += RAREST * (is_persian == (language.code == "ar"))
            elif len(option) == 1 and option in alphabet:
                priors[at] = max(halves[at], RARE if option.isalpha() else priors[at])
            elif is_native and not (option.isascii() or option.lower() in alphabet):
                priors[at] = RAREST
    return priors


def context(scene: Scene) -> Floats:
    """The log-likelihood ratio of each text in the glyph's places, against anywhere."""
    if not scene.language:
        return scene.nothing()
    cased, _ = _in_places(scene, scene.language, "cased")
    caseless, places = _in_places(scene, scene.language, "folded")
    scores = (cased + caseless) / 2
    scores[_is_bullet(scene)] = 0
    hyphen, dashes = scene.columns["-"], [scene.columns[dash] for dash in "-–—"]
    scores[:, hyphen] = scores[:, dashes].max(axis=1)  # many writers set one for a dash
    scores[:, scene.columns["−"]] = scores[:, dashes].min(axis=1)  # which the language lacks
    best, are_letters = scores.max(axis=1, keepdims=True), np.char.isalpha(scene.options)
    is_letter = are_letters[scores.argmax(axis=1), None]
    letter_say = float(np.interp(scene.fit, FITS, [LEAST_SAY, OTHER_SAY, LETTER_SAY]))
    other_say = min(letter_say, OTHER_SAY)
    says = np.where(are_letters, letter_say, (letter_say + other_say) / 2)
    say = np.where(is_letter & (best > LETTER_GAIN * places[:, None]), says, other_say)
    unseen = np.where(is_letter, scores, MARK_WEIGHT * scores)
    scores = np.where(scene.is_legible[:, None], say * np.expm1((scores - best) / say), unseen)
    is_space = np.array([scene.reading.guesses[at] == " " for at in scene.rows])
    scores[is_space & (places == 0), scene.columns[" "]] = SPACE
    return scores


def _in_places(scene: Scene, language: Language, fold: str) -> tuple[Floats, Ints]:
    """The evidence, and the number of places behind it."""
    tokens = in_reading_order(scene.tokens, language)
    scorer = InfillScorer(tokens, _spelled(scene.reading.guesses, fold), language.in_fold(fold))
    tried, columns, is_exact = _forms(scene.options, language, fold)
    sites = scorer.sites[np.isin(tokens.symbols[scorer.sites], scene.open)]
    evidence = np.pad(scorer.evidence(sites, tried)[scene.open], [(0, 0), (0, 1)])[:, columns]
    weakened = np.minimum(evidence / 2, evidence)
    return np.where(is_exact, evidence, weakened), scorer.contexts[scene.open]


@lru_cache(16)
def _forms(
    options: tuple[str, ...], language: Language, fold: str
) -> tuple[list[str], Ints, Array]:
    """The texts to try, each option's place among them or -1, and whether that is the option.

    A letter that the language lacks fits somewhat where its bare form does.
    """
    alphabet = set(language.in_fold(fold).alphabet.symbols)
    forms = [form or "" for form in _spelled(options, fold)]
    near = [form if set(form) <= alphabet else in_form(form, "letters") for form in forms]
    tried = sorted({form for form in near if form and set(form) <= alphabet})
    places = {form: at for at, form in enumerate(tried)}
    return tried, np.array([places.get(form, -1) for form in near]), np.equal(near, forms)


def _spelled(texts: Labels, fold: str) -> list[str | None]:
    plain = [DIGIT if text and text.isdecimal() else text for text in texts]
    return folded(plain) if fold == "folded" else plain


def _is_bullet(scene: Scene) -> Array:
    """Whether a symbol only ever stands alone at the start of a line, where "a" fits too."""
    tokens = scene.text.tokens
    in_text = (tokens.after == NOTHING) | (np.roll(tokens.after, 1) != LINE_END)
    return np.asarray(np.bincount(tokens.symbols, in_text)[scene.open] == 0)
