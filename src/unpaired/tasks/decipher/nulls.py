"""Nulls that nobody has named: a prior with one more letter, which its n-grams do not see."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from unpaired.core.alphabet import Alphabet
from unpaired.core.arrays import Floats
from unpaired.engines.substitution.search import Hypothesis
from unpaired.kernels.annealing import rows_of
from unpaired.kernels.automaton import ARC, WORD, Automaton
from unpaired.priors.compiled import LOG_PROB_FLOOR, ORDER_WEIGHTS, CompiledPrior
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.fluency import log_probs_of

NULL = "\N{EMPTY SET}"
NULL_SHARE = 0.12  # of a text that has nulls; the search is not sensitive to it
FEWEST_USES = 4  # of a symbol on average; with fewer, any key reads better for leaving some out
FEWEST_SYMBOLS = 20  # a cipher with fewer has hardly enough for the letters
MOST_LETTERS = 36  # whose 4-grams make a table that stays in the cache
FEWEST_TIMES = 3  # that a null occurs; a rarer symbol is more likely a rare letter
WAITS = 30  # turns in which the search without nulls may still change its language
HOPEFUL_FIT = 0.4  # from which a search with nulls that is in the lead keeps its turn


def could_be_told(source: Cryptogram, plain: Hypothesis) -> bool:
    symbols, alphabet = len(source.cipher.symbols), plain.problem.prior.alphabet
    is_letters = alphabet.unit == "characters" and len(alphabet) <= MOST_LETTERS
    return is_letters and FEWEST_SYMBOLS <= symbols <= len(source.letters) / FEWEST_USES


def hypotheses_of(source: Cryptogram, plain: Hypothesis) -> list[Hypothesis]:
    """Nulls may come anywhere, or stand between words, where they are as good as spaces."""
    language, problem = plain.language, plain.problem
    priors = [with_null(problem.prior)]
    spaced = language.in_form("spaced")
    if problem.prior.space is None and spaced is not None:
        priors.append(spaced)
    clues, symbols = replace(source.clues, cribs=[]), source.cipher.symbols
    problems = [clues.problem(symbols, problem.cipher, prior, simple=False) for prior in priors]
    problems[0].allowed[problem.cipher.unigrams < FEWEST_TIMES, -1] = False
    return [Hypothesis(each, language) for each in problems]


def try_as_letters(leader: Hypothesis, plain: Hypothesis, rng: np.random.Generator) -> None:
    """Hand the plain search a key with nulls, which may lead only for having been found first."""
    best, size = leader.best, len(plain.problem.prior.alphabet)
    if NULL in leader.problem.prior.alphabet.symbols and best.is_clear and not plain.problem.cribs:
        key = np.where(best.key < size, best.key, plain.best.key)
        plain.record(plain.problem.quench(key, best.draws[:, :size].copy(), best.sweeps, rng))


@lru_cache(2)
def with_null(prior: CompiledPrior) -> CompiledPrior:
    size, order = len(prior.alphabet) + 1, len(prior.rows)
    frequencies = np.append((1 - NULL_SHARE) * prior.frequencies, NULL_SHARE)
    entropies = (1 - NULL_SHARE) * prior.entropies
    automaton = _with_loops(prior.automaton, size - 1)
    alphabet = Alphabet((*prior.alphabet.symbols, NULL))
    made = CompiledPrior(alphabet, prior.rows, automaton, frequencies, entropies)

    def conditional(length: int) -> Floats:
        ngrams = np.indices((size,) * length, np.uint8).reshape(length, -1).T.copy()
        return log_probs_of(made, ngrams)[:, -1].reshape((size,) * length)

    blend = sum(share * conditional(max(order - i, 1)) for i, share in enumerate(ORDER_WEIGHTS))
    return replace(made, rows=rows_of(np.maximum(blend, LOG_PROB_FLOOR)))


def _with_loops(automaton: Automaton, null: int) -> Automaton:
    """With an arc from each state to itself, for a letter after all the others."""
    states, arcs = automaton
    last = np.ascontiguousarray(states["seen"][:, -1:]).view(np.uint8)
    ends = states["first"][:, -1] + np.unpackbits(last, axis=1).sum(axis=1, dtype=int)
    loops = np.empty(len(states), ARC)
    loops["to"], loops["log_prob"] = np.arange(len(states)), np.log(NULL_SHARE / (1 - NULL_SHARE))
    arcs = np.insert(arcs, ends, loops)
    arcs["log_prob"] += np.log(1 - NULL_SHARE)

    states = states.copy()
    if null % WORD == 0:  # it starts a bit set of its own
        states = np.hstack([states, states[:, -1:]])
        states["seen"][:, -1], states["first"][:, -1] = 0, ends
    states["seen"][:, -1] |= 1 << null % WORD
    states["first"] += np.arange(len(states), dtype=np.uint32)[:, None]
    return Automaton(states, arcs)
