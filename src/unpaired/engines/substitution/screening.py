"""Which few languages a cipher may be in, told by short searches under their trigrams alone."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from unpaired.core.parallel import restart_stream, warm_up
from unpaired.engines.substitution.problem import CLEAR_FIT, RestartResult
from unpaired.engines.substitution.search import Deadline, Hypothesis
from unpaired.priors.language import Language
from unpaired.priors.shortlist import MARGIN, SHORTLIST

TIME_SHARE = 0.25  # of the search's seconds, at most; an ordinary cipher needs a fiftieth
FIRST_TRIES = 4  # under the whole of the first language, which most ciphers are in
# Trigrams cannot fix a key with fewer letters for each symbol. Each one more earns a round.
FEWEST_LETTERS = 3
MOST_ROUNDS = 10  # a restart succeeds about every second time, but in Czech or Turkish every fifth
SURE_FIT = 0.7  # a cipher fits less well in a language that is not its own or a close neighbour's
SURE_NATS = 2.5  # for each free symbol: more than trigrams can contrive
ESTABLISHED = 7  # the first languages, which have books behind them and most of the old ciphers
HOPEFULS = 2  # others that join those, if no language has read the cipher


def screen(
    languages: Sequence[Language],
    hypotheses_of: Callable[[list[Language]], Sequence[Hypothesis]],
    seconds: float,
    rng: np.random.Generator,
    jobs: int,
) -> list[Language]:
    """The languages that are worth a search of ``seconds``. The first stays, and stays first.

    ``hypotheses_of`` is given sketches of them. A single language is returned at no cost.
    """
    if len(languages) == 1:
        return list(languages)
    first = languages[0]
    originals = {first: first} | {language.sketch: language for language in languages}
    # Annealing is the same for every kind of key, so one is enough: the last, which is loosest.
    loosest = {(h.language, h.problem.prior): h for h in hypotheses_of(list(originals))}
    whole = [each for each in loosest.values() if each.language == first]
    sketched = [each for each in loosest.values() if each.language != first]
    problems = [each.problem for each in loosest.values()]
    warm_up(lambda: problems[0].prepare())
    late, letters = Deadline(TIME_SHARE * seconds), problems[0].cipher.scored
    count = np.clip(letters // max(len(problems[0].free), 1) - FEWEST_LETTERS, 1, MOST_ROUNDS)
    # A language in another script has few neighbours to find its key for it, so it goes twice.
    apart = [each for each in sketched if each.language.script != first.script]
    rounds = [whole * FIRST_TRIES, *[sketched + apart] * count]

    with closing(_advances(rounds, late, rng, jobs)) as advances:
        for entrant in advances:
            if entrant.language == first:
                if entrant.best.is_clear and entrant.best.fit >= SURE_FIT:
                    return [first]
            elif entrant is _ranked(sketched)[0] and _is_beyond_luck(entrant.best):
                _share_key(entrant, sketched, rng)
                if _ranked(sketched)[0].best.fit >= SURE_FIT:
                    break
    leader, *_ = ranked = _ranked(sketched)
    if leader.results and leader.best.fit >= CLEAR_FIT and _is_beyond_luck(leader.best):
        least = leader.penalised_score - MARGIN * letters
        close = (originals[h.language] for h in ranked[:SHORTLIST] if h.penalised_score >= least)
        return list(dict.fromkeys([first, *close]))
    others = dict.fromkeys(originals[each.language] for each in ranked)
    hopefuls = [language for language in others if language not in languages[:ESTABLISHED]]
    return [*languages[:ESTABLISHED], *hopefuls[:HOPEFULS]]


def _ranked(entrants: Sequence[Hypothesis]) -> list[Hypothesis]:
    return sorted(entrants, key=lambda each: -each.penalised_score)


def _is_beyond_luck(result: RestartResult) -> bool:
    return result.log_likelihood_ratio >= SURE_NATS * len(result.problem.free)


def _advances(
    rounds: Sequence[Sequence[Hypothesis]], late: Deadline, rng: np.random.Generator, jobs: int
) -> Generator[Hypothesis, None, None]:
    """Give each a restart, and yield those that find a better key than they had."""
    with restart_stream(rng, jobs) as run:
        try:
            for turns in rounds:
                restarts = [partial(h.problem.restart, h.plan(), stop=late) for h in turns]
                for entrant, result in zip(turns, run(restarts), strict=True):
                    entrant.record(result)
                    if entrant.best is result:
                        yield entrant
                    if late():
                        return
        finally:
            late.end()


def _share_key(
    finder: Hypothesis, entrants: Sequence[Hypothesis], rng: np.random.Generator
) -> None:
    """Let each language of the same script start from the key, which may be nearly its own."""
    letters = finder.problem.prior.alphabet.array[finder.best.key]
    for entrant in entrants:
        if entrant is not finder and entrant.language.script == finder.language.script:
            problem = entrant.problem
            is_same = letters[:, None] == problem.prior.alphabet.array
            key = (problem.allowed * (1 + is_same)).argmax(axis=1).astype(np.uint8)
            draws = np.zeros(problem.allowed.shape, np.float32)
            entrant.record(problem.quench(key, draws, finder.best.sweeps, rng))
