"""Which few languages a text may be in, told by its script and trigrams before any is loaded."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from unpaired.kernels.automaton import GAP
from unpaired.kernels.decoding import letter_log_probs
from unpaired.priors.folds import script_of
from unpaired.priors.forms import in_form
from unpaired.priors.language import Language

SHORTLIST = 3  # the largest family of close languages: Russian, Bulgarian and Ukrainian
EXCERPTS = 20  # spread over a long text, as its first page may be an abstract in another language
EXCERPT = 100  # characters
SCRIPT_SHARE = 0.2  # of the commonest script's letters; a script with fewer is a quotation's
HEAD_START = 5.0  # nats for the first language, so that a word or two do not unseat it
MARGIN = 0.2  # nats a letter behind the best, which longer n-grams would not make up


def shortlist(languages: Sequence[Language], *readings: str) -> list[Language]:
    """The likeliest few of ``languages``, best first, for a text that is mostly right.

    Give several ``readings`` if its script is in doubt: each language is judged on the one that
    suits it. A text in the script of none gets the first language.
    """
    if len(languages) == 1:
        return list(languages)
    gains, letters = np.full(len(languages), -np.inf), 0
    for reading in readings:
        text = in_form(_excerpts(reading), "spaced")
        scripts, letters = _main_scripts(text), max(letters, len(text))
        for at, language in enumerate(languages):
            if language.script in scripts:
                gains[at] = max(gains[at], _gain(text, language))
    if np.isinf(gains).all():
        return [languages[0]]
    gains[0] += HEAD_START
    least = gains.max() - HEAD_START - MARGIN * letters
    return [languages[at] for at in np.argsort(-gains)[:SHORTLIST] if gains[at] >= least]


def _excerpts(text: str) -> str:
    step = max(len(text) // EXCERPTS, EXCERPT)
    joint = " " * (step > EXCERPT)
    return joint.join(text[start : start + EXCERPT] for start in range(0, len(text), step))


def _main_scripts(text: str) -> set[str]:
    counts = Counter[str]()
    for character, count in Counter(filter(str.isalpha, text)).items():
        counts[script_of(character)] += count
    least = SCRIPT_SHARE * max(counts.values(), default=0)
    return {script for script, count in counts.items() if count >= least}


def _gain(text: str, language: Language) -> float:
    """The nats that the language's trigrams gain over a uniform guess, on the letters it has."""
    prior = language.sketch.in_form("spaced") or language.as_given()
    numbers = {symbol: number for number, symbol in enumerate(prior.alphabet.symbols)}
    codes = np.array([numbers.get(character, GAP) for character in text], np.int64)
    # A space counts only after a letter, or words in another script would gain too.
    counted = (codes != GAP) & (np.roll(codes, 1) != GAP)
    gains = letter_log_probs(prior.automaton, codes)[counted] + np.log(len(numbers))
    return float(gains.sum())
