"""The winning solution as a key that people can read, correct and use again."""

import numpy as np

from unpaired.core.alphabet import Symbol
from unpaired.io.keys import Entry
from unpaired.tasks.decipher.consensus import consensus
from unpaired.tasks.decipher.digraphs import digraphs_of
from unpaired.tasks.decipher.key import Key
from unpaired.tasks.decipher.nulls import NULL
from unpaired.tasks.decipher.solution import CLEAR_LEAD, Solution


def key_of(solution: Solution, integers: bool) -> Key:
    """With each symbol named as it was given: in capitals, or as one of the ``integers``."""
    cipher, notation = solution.source.cipher, solution.source.written.notation
    table, sure = _table_of(solution)
    table |= dict.fromkeys(sorted(solution.source.clues.nulls), "")
    times = dict(zip(cipher.symbols, np.bincount(cipher.codes(breaks=False)).tolist(), strict=True))

    def name(symbol: str) -> Symbol:
        if integers and symbol.lstrip("-").isdecimal():
            return int(symbol)
        return symbol.upper() if cipher.in_capitals and len(symbol.upper()) == 1 else symbol

    entries = [Entry(name(s), n, sure.get(s, 1.0), times.get(s, 0)) for s, n in table.items()]
    is_literal = not solution.search and (notation.split == "letters" or not solution.table)
    language = solution.reading.language
    return Key(entries, language, notation, solution.steps, solution.name, is_literal)


def _table_of(solution: Solution) -> tuple[dict[str, Symbol], dict[str, float]]:
    """Each symbol's letter, and the chance that it is right."""
    if not solution.search:
        return dict(solution.table), dict.fromkeys(solution.table, 1 - solution.reading.doubt)
    source, prior = solution.source, solution.search.leader.problem.prior
    symbols, (key, confidence) = source.cipher.symbols, consensus(solution.search.leader)
    numbers = dict(zip(symbols, key, strict=False))  # the key goes on to the word break
    numbers |= source.clues.letters_in(prior.alphabet)
    letters = ["" if letter == NULL else letter for letter in prior.alphabet.symbols]
    table = {symbol: letters[number] for symbol, number in numbers.items()}
    if prior.alphabet.unit == "characters":
        if solution.family == "homophonic" and solution.lead >= CLEAR_LEAD:
            found = digraphs_of(source.codes, key, prior).items()
            free = solution.search.leader.problem.free
            table |= {symbols[at]: pair for at, pair in found if at in free and table[symbols[at]]}
        table |= source.clues.digraphs
    return table, dict(zip(symbols, confidence.tolist(), strict=False))
