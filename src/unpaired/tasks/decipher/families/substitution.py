"""Simple and homophonic substitution, in which any symbol may stand for any letter."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from math import lgamma
from string import ascii_lowercase

import numpy as np

from unpaired.core.arrays import Ints
from unpaired.core.errors import InputError
from unpaired.engines.substitution.screening import SURE_FIT, screen
from unpaired.engines.substitution.search import Hypothesis, RestartSearch
from unpaired.priors.folds import script_of
from unpaired.priors.language import Language
from unpaired.tasks.decipher import nulls
from unpaired.tasks.decipher.contest import Contest, Turns
from unpaired.tasks.decipher.cryptogram import USUAL_LETTERS, Cryptogram
from unpaired.tasks.decipher.hypotheses import hypotheses_of
from unpaired.tasks.decipher.solution import CLEAR_FIT, Reading, Solution

LONG = 200  # letters, from which a round or two of restarts solve a simple cipher
HEAD_START = 3  # rounds in a shorter text's first turn, as this is the commonest family
PATIENCE = 4  # rounds for a view of the cipher, such as its reverse, unless it begins to read
PERIODIC = 20.0  # nats of evidence for a period, past which this family can only guess
BEST_CASE = 1.2  # nats a letter: the least that a text can cost, even with a key to contrive it
NEAR_KEYS = 0.15  # nats for each symbol, as rare ones may change letters at little cost


def search(source: Cryptogram, contest: Contest, kind: str | None = None) -> Turns:
    """On the cipher as it is written."""
    if _is_outclassed(source, contest):
        return
    is_a_guess = kind is None and source.periodicity > PERIODIC
    if is_a_guess:
        source = replace(source, languages=source.languages[:1])
    if found := (yield from _opened(source, contest, kind)):
        rounds = turns(found, contest, partial(solution_of, source), 1 if is_a_guess else np.inf)
        for done, _ in enumerate(rounds, 1):
            if done >= HEAD_START or len(source.letters) >= LONG or found.has_agreed:
                yield


def search_with_nulls(source: Cryptogram, contest: Contest) -> Turns:
    """Again, with symbols that may stand for nothing, in each language that takes the lead."""
    tried = set()
    for turn in range(nulls.WAITS):
        plain = contest.offered_for(source)
        # With no more symbols than letters, another language is the likelier cause, and goes first.
        is_due = turn > 1 or len(source.cipher.symbols) > USUAL_LETTERS
        if plain and plain.search and is_due:
            if not nulls.could_be_told(source, plain.search.leader):
                return
            half_reads = plain.lead > 0  # in which case the search is worth all the time there is
            if (plain.reading.language, half_reads) not in tried:
                tried.add((plain.reading.language, half_reads))
                patience = np.inf if half_reads else PATIENCE if turn > 1 else 1
                yield from _with_nulls(replace(source), plain.search.leader, contest, patience)
        yield


def _with_nulls(source: Cryptogram, plain: Hypothesis, contest: Contest, patience: float) -> Turns:
    """``source`` is a copy, so that these solutions replace no others."""
    with contest.clock.paused():
        found = RestartSearch([*nulls.hypotheses_of(source, plain), plain])

    def solution(found: RestartSearch) -> Solution:
        nulls.try_as_letters(found.leader, plain, contest.rng)
        return solution_of(source, found)

    for _ in turns(found, contest, solution, patience):
        leads = found.has_key and contest.leader is contest.offered_for(source)
        if not (leads and found.leader.best.fit >= nulls.HOPEFUL_FIT):
            yield


def search_view(source: Cryptogram, contest: Contest) -> Turns:
    """For a simple cipher under some other disguise."""
    if _is_outclassed(source, contest) or source.period > 1:
        return
    if found := (yield from _opened(source, contest, "simple")):
        yield from turns(found, contest, partial(solution_of, source), PATIENCE)


def search_reversed(whole: Cryptogram, by_word: Cryptogram, contest: Contest) -> Turns:
    """Words read in either order, so once one of these views reads, the other is tried at once."""
    for _ in search_view(whole, contest):
        if (found := contest.offered_for(whole)) and found.is_promising and found.is_settled:
            deque(search_view(by_word, contest), maxlen=0)
            return
        yield


def _opened(
    source: Cryptogram, contest: Contest, kind: str | None
) -> Generator[None, None, RestartSearch | None]:
    """Try a long text in the first language, and let others have a turn before trying them all."""
    begun: Sequence[Hypothesis] = []
    if len(source.languages) > 1 and len(source.letters) >= LONG:
        found = prepared(replace(source, languages=source.languages[:1]), contest, kind)
        if isinstance(found, RestartSearch):
            next(turns(found, contest, partial(solution_of, source)))
            best, begun = found.leader.best, found.hypotheses
            if found.has_key and best.is_clear and best.fit >= SURE_FIT:
                return found
            yield
    if isinstance(found := prepared(source, contest, kind), InputError):
        if not source.steps:
            contest.refusal = found
        return None
    return RestartSearch([*begun, *found.hypotheses[len(begun) :]])


def prepared(
    source: Cryptogram, contest: Contest, kind: str | None, columns: Sequence[int] = ()
) -> RestartSearch | InputError:
    """A search in the likeliest languages, or why the cipher and its clues leave no key."""

    def hypotheses(languages: list[Language]) -> list[Hypothesis]:
        with contest.clock.paused():
            return hypotheses_of(source.cipher, languages, kind, source.clues, columns)

    try:
        likely = screen(source.languages, hypotheses, contest.clock.left, contest.rng, contest.jobs)
        found = RestartSearch(hypotheses(likely))
    except InputError as error:
        return error
    with contest.clock.paused():
        found.prepare()
    return found


def turns(
    found: RestartSearch,
    contest: Contest,
    solution: Callable[[RestartSearch], Solution],
    patience: float = np.inf,
) -> Turns:
    """A round of restarts in each. Past its ``patience``, a search goes on only while it leads."""
    rounds = found.rounds(contest.clock, contest.rng, contest.jobs)
    for done in count(1):
        try:
            next(rounds, None)
        finally:  # there is a best key so far after an interrupt, too
            if found.has_key:
                contest.offer(latest := solution(found))
        yield
        leads = found.has_key and latest is contest.leader and latest.lead > 0
        if found.has_agreed or contest.clock() or (done >= patience and not leads):
            return


def conclude(contest: Contest, seconds: float) -> None:
    """If the winner's key is one of these, polish it and test it against chance."""
    while (leader := contest.leader) and leader.search and leader.search.ending == "interrupted":
        _keep_to_script(leader.search, leader.source)
        leader.search.conclude(seconds, contest.rng, contest.jobs)
        contest.offer(solution_of(leader.source, leader.search))


def solution_of(source: Cryptogram, found: RestartSearch) -> Solution:
    """The best key so far."""
    leader, symbols = found.leader, source.cipher.symbols
    prior, key = leader.problem.prior, leader.best.key
    letters = [prior.alphabet.symbols[number] for number in key[: len(symbols)]]
    counts = np.bincount(source.letters, minlength=len(symbols))
    cost = key_cost(counts, key[: len(symbols)], len(prior.alphabet))
    reading = Reading(leader.language, prior, key[source.codes])
    family = "simple" if leader.problem.one_to_one else "homophonic"
    alphabet = family == "simple" and alphabet_of(symbols, list(map(str, letters)))
    names = (f"A to Z as {alphabet}",) if alphabet else ()
    table = dict(zip(symbols, letters, strict=True))
    return Solution(source, reading, family, cost, None, table, names, found, found.has_agreed)


def key_cost(counts: Ints, key: Ints, size: int) -> float:
    """The nats to give a letter to each symbol, and to say which of a letter's symbols is used."""
    counts, key = counts[counts > 0], key[counts > 0]
    near = NEAR_KEYS * len(key)
    if len(set(key.tolist())) == len(key):
        return lgamma(size + 1) - lgamma(size - len(key) + 1) - near
    return float(len(key) * np.log(size) - counts @ np.log(counts / np.bincount(key, counts)[key]))


def alphabet_of(symbols: Sequence[str], letters: Sequence[str]) -> str:
    """What a to z are written as, if they are single characters; ``?`` for one that is absent."""
    written = dict(zip(letters, symbols, strict=True))
    is_latin = 2 * len(written.keys() & set(ascii_lowercase)) > len(written)
    if not is_latin or any(len(symbol) != 1 or symbol in "? " for symbol in symbols):
        return ""
    spelled = "".join(written.get(letter, "?") for letter in ascii_lowercase)
    return spelled.upper() if spelled.islower() else spelled


def _is_outclassed(source: Cryptogram, contest: Contest) -> bool:
    """Whether a text is so short that no key of this size could overtake the leader's."""
    symbols = np.arange(len(source.cipher.symbols))
    cost = key_cost(np.ones_like(symbols), symbols, source.alphabet_size) + source.cost
    return contest.lead > -BEST_CASE * len(source.letters) - cost - source.letters_by_chance


def _keep_to_script(found: RestartSearch, source: Cryptogram) -> None:
    """A mere guess is not shown in a script that neither the cipher nor the first language has."""
    if len(source.languages) > 1 and found.leader.best.fit < CLEAR_FIT:
        scripts = {source.languages[0].script, *(script_of(s[0]) for s in source.cipher.symbols)}
        kept = [h for h in found.hypotheses if h.results and h.language.script in scripts]
        found.hypotheses = kept or found.hypotheses
