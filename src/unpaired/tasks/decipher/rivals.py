"""The accounts of a cipher that are worth a search: each language, form and kind that could fit."""

from typing import NamedTuple

import numpy as np

from unpaired.core import limits
from unpaired.core.errors import InputError
from unpaired.engines.substitution.contest import Rival
from unpaired.engines.substitution.digest import Digest, without_copies
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.language import Language
from unpaired.tasks.decipher.ciphertext import Ciphertext
from unpaired.tasks.decipher.clues import Clues

KINDS = ("simple", "homophonic")

# Where a text is too short to decide, handicaps make the plainer account win.
HOMOPHONIC, ENCIPHERED_SPACE = 0.8, 0.4  # nats for each symbol of the key
# Nats for each letter of the text. The languages that have fewer books behind them than the first,
# English, are easier to please with nonsense.
LATER_LANGUAGE = 0.2
SPACE_SHARE = 0.11  # the least share of a text that its spaces take


class Account(NamedTuple):
    language: Language
    kind: str
    rival: Rival


def accounts_of(
    cipher: Ciphertext, languages: list[Language], kind: str | None, clues: Clues
) -> list[Account]:
    if len(cipher.symbols) > limits.CIPHER_SYMBOLS:
        raise InputError(
            f"{len(cipher.symbols):,} different symbols are past the limit of "
            f"{limits.CIPHER_SYMBOLS:,}; check that it is written as {cipher.notation}"
        )
    if clues.known and clues.known.keys().isdisjoint(cipher.symbols):
        raise InputError(
            "none of the known symbols is in the cipher; put the symbol first and its letter second"
        )
    breaks = cipher.notation.spaces == "words" and languages[0].in_form("spaced") is not None
    digest = Digest(without_copies(cipher.codes(breaks)), len(cipher.symbols) + breaks)
    hides_spaces = not breaks and (" " in clues.known.values() or _has_spacelike(digest))
    accounts, refusals = [], []
    for place, language in enumerate(languages):
        for rank, prior in enumerate(_forms(language, cipher, breaks, hides_spaces)):
            for name in [kind] if kind else KINDS:
                try:
                    puzzle = clues.puzzle(cipher.symbols, digest, prior, name == "simple")
                except InputError as error:
                    refusals.append(error)
                    continue
                handicap = HOMOPHONIC * (name != "simple") + ENCIPHERED_SPACE * rank
                handicap *= len(puzzle.free)
                handicap += LATER_LANGUAGE * (place > 0) * int(digest.seen.sum())
                accounts.append(Account(language, name, Rival(puzzle, handicap)))
    if not accounts:
        raise refusals[0 if kind else 1]  # that of the first language, under the looser kind
    return accounts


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


def _has_spacelike(digest: Digest) -> bool:
    """Whether some symbol is as common as a space and as seldom doubled."""
    text = digest.text
    doubled = np.bincount(text[1:][text[1:] == text[:-1]], minlength=digest.symbols)
    common = digest.counts >= max(SPACE_SHARE * len(text), 8)
    return bool((common & (doubled <= 0.005 * digest.counts)).any())
