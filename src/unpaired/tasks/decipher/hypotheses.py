"""The hypotheses that are worth a search: each language, form and kind of key that could fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unpaired.core import limits
from unpaired.core.errors import InputError, within_limit
from unpaired.engines.substitution.counts import CipherCounts, deduplicated
from unpaired.engines.substitution.problem import NO_AFFINITY
from unpaired.engines.substitution.search import Hypothesis
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.language import Language
from unpaired.tasks.decipher.ciphertext import Ciphertext
from unpaired.tasks.decipher.clues import Clues
from unpaired.tasks.decipher.rotation import affinity_of

# Where a text is too short to decide, these penalties make the plainer hypothesis win.
HOMOPHONIC_PENALTY = 0.8  # nats for each symbol of the key
ENCIPHERED_SPACE_PENALTY = 0.4  # likewise
# Nats for each letter of the text. The languages that have fewer books behind them than the first,
# English, are easier to please with nonsense.
LATER_LANGUAGE_PENALTY = 0.2
MOST_LETTERS = 36  # of a usual alphabet; a cipher with more symbols has homophones
MIN_SPACE_SHARE = 0.11  # of a text: a space is at least as common as the commonest letter
MAX_DOUBLED_SPACES = 0.005  # the share of them; writers seldom type two, but letters are doubled


def hypotheses_of(
    cipher: Ciphertext,
    languages: list[Language],
    kind: str | None,
    clues: Clues,
    columns: Sequence[int] = (),
) -> list[Hypothesis]:
    fix = f"check that it is written as {cipher.notation}"
    within_limit(len(cipher.symbols), limits.CIPHER_SYMBOLS, "{:,} different symbols are", fix)
    if clues.known and clues.known.keys().isdisjoint(cipher.symbols):
        raise InputError(
            "none of the known symbols is in the cipher; put the symbol first and its letter second"
        )
    breaks = cipher.notation.spaces == "words" and languages[0].in_form("spaced") is not None
    counts = CipherCounts(deduplicated(cipher.codes(breaks)), len(cipher.symbols) + breaks, columns)
    hides_spaces = not breaks and (" " in clues.known.values() or _has_spacelike(counts))
    has_homophones = len(cipher.symbols) > MOST_LETTERS and not (breaks or columns)
    affinity = affinity_of(counts.text, counts.symbols) if has_homophones else NO_AFFINITY
    hypotheses, refusals = [], []
    for place, language in enumerate(languages):
        for rank, prior in enumerate(_forms(language, cipher, breaks, hides_spaces)):
            for name in [kind] if kind else ["simple", "homophonic"]:
                try:
                    problem = clues.problem(cipher.symbols, counts, prior, name == "simple")
                except InputError as error:
                    refusals.append(error)
                    continue
                problem = replace(problem, affinity=affinity)
                each = HOMOPHONIC_PENALTY * (name != "simple") + ENCIPHERED_SPACE_PENALTY * rank
                later = LATER_LANGUAGE_PENALTY * (place > 0) * counts.scored
                hypotheses.append(Hypothesis(problem, language, each * len(problem.free) + later))
    if not hypotheses:
        raise refusals[0 if kind else 1]  # that of the first language, under the looser kind
    return hypotheses


def _forms(
    language: Language, cipher: Ciphertext, breaks: bool, hides_spaces: bool
) -> list[CompiledPrior]:
    if language.form == "text" and cipher.notation.split != "letters":
        return [language.as_given()]
    if breaks or cipher.notation.spaces == "symbol":
        forms = ["spaced"]
    else:
        forms = ["letters", "spaced"] if hides_spaces or language.form == "spaced" else ["letters"]
    return [prior for form in forms if (prior := language.in_form(form))] or [language.as_given()]


def _has_spacelike(counts: CipherCounts) -> bool:
    """Whether some symbol is as common as a space and as seldom doubled."""
    text = counts.text
    doubled = np.bincount(text[1:][text[1:] == text[:-1]], minlength=counts.symbols)
    common = counts.unigrams >= max(MIN_SPACE_SHARE * len(text), 8)
    return bool((common & (doubled <= MAX_DOUBLED_SPACES * counts.unigrams)).any())
