"""The decipherer on each family of ciphers, with no flags: neither kind nor language is given.

    python benchmarks/cipher_families.py [ROW | GROUP]... [--seeds 0 1 2] [--count N] [--peers]

A cipher is solved if 95% of its letters are right and in place. Times are of one core, with the
caches warm. `--peers` needs `pip install szyfrow vigenere-solver-ng subbreaker`; a peer is told the
language and the kind, and for a transposition the route and the width.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

import ciphers
import enciphering as e
import unpaired as up
from ciphers import Case, on_processor_time

SOLVED = 0.95
PERIODIC = [e.vigenere, e.beaufort, e.variant, "gronsfeld", e.autokey]


class Trial(NamedTuple):
    case: Case
    told: tuple = ()
    """What a peer is given."""


def passage(length: int, rng, language: str = "en") -> str:
    books = ciphers.books(language, "letters")
    book = books[rng.integers(len(books))]
    return book[(start := rng.integers(len(book) - length)) : start + length]


def of(length: int, encipher: Callable, language: str = "en") -> Callable:
    def trial(number: int, rng) -> Trial:
        plain = passage(length, rng, language)
        return Trial(Case(encipher(plain, rng), plain))

    return trial


def word(length: int, rng, letters: int = 26) -> str:
    """Letters at random, which are not all the same."""
    while len(set(key := e.spelled(rng.integers(letters, size=length)))) == 1:
        pass
    return key


def order(width: int, rng) -> list[int]:
    while (key := rng.permutation(width).tolist()) == sorted(key):
        pass
    return key


def periodic(periods: range, rows: int, systems: list) -> Callable:
    def trial(number: int, rng) -> Trial:
        period, system = periods[number % len(periods)], systems[rng.integers(len(systems))]
        key = word(period, rng, 10 if system == "gronsfeld" else 26)
        system, plain = e.vigenere if system == "gronsfeld" else system, passage(rows * period, rng)
        return Trial(Case(system(plain, key), plain), (system,))

    return trial


def transposed(widths: range, length: int, substitute: bool = False) -> Callable:
    def trial(number: int, rng) -> Trial:
        width, route = widths[number // 2 % len(widths)], [e.columnar, e.blocks][number % 2]
        plain = passage(length, rng)
        text = e.substituted(plain, e.scrambled(rng)) if substitute else plain
        return Trial(Case(route(text, order(width, rng)), plain), (route, width))

    return trial


def incomplete(number: int, rng) -> Trial:
    """A last row that is never full, as 300 and 600 letters fill it for most widths."""
    width = 4 + number % 12
    plain = passage(300 // width * width + rng.integers(1, width), rng)
    return Trial(Case(e.columnar(plain, order(width, rng)), plain))


def quagmire(rows: int, types: tuple[int, int]) -> Callable:
    def trial(number: int, rng) -> Trial:
        first, second, period = e.scrambled(rng), e.scrambled(rng), 3 + number // 2 % 8
        alphabets = [(first, e.ALPHABET), (e.ALPHABET, first), (first, first), (first, second)]
        plain, key = passage(rows * period, rng), word(period, rng)
        return Trial(Case(e.quagmire(plain, key, *alphabets[types[number % 2] - 1]), plain))

    return trial


def foreign(number: int, rng) -> Trial:
    language = ["es", "de", "fr", "it", "la", "nl", "pt", "sv", "pl", "fi", "tr"][number % 11]
    plain, way = passage(300, rng, language), rng.integers(3)
    cipher = [
        e.affine(plain, 1, rng.integers(1, 26)),
        e.vigenere(plain, word(rng.integers(3, 13), rng)),
        e.columnar(plain, order(rng.integers(4, 13), rng)),
    ]
    return Trial(Case(cipher[way], plain))


def with_nulls(number: int, rng) -> Trial:
    """50 symbols for the letters, and 3 to 8 nulls that make up 5 to 20% of the text."""
    plain = passage(600, rng)
    owners = [*e.ALPHABET, *rng.choice(list(plain), 24)]
    symbols = [rng.choice(np.flatnonzero(np.array(owners) == letter)) for letter in plain]
    share = rng.uniform(0.05, 0.2)
    places = rng.integers(len(plain), size=int(len(plain) * share / (1 - share)))
    symbols = np.insert(symbols, places, 50 + rng.integers(rng.integers(3, 9), size=len(places)))
    return Trial(Case(" ".join(map(str, 10 + rng.permutation(60)[symbols])), plain))


def unsolvable(encipher: Callable) -> Callable:
    def trial(number: int, rng) -> Trial:
        return of([20, 40, 80, 150, 300, 1000][number % 6], encipher)(number, rng)

    return trial


def any_order(rng) -> list[int]:
    return order(rng.integers(4, 11), rng)


def rows_and_columns(text: str, rng) -> str:
    key = any_order(rng)
    rows = [text[at : at + len(key)] for at in range(0, len(text) - len(key) + 1, len(key))]
    return e.columnar("".join(rng.permutation(rows)), key)


def simple(text: str, rng) -> str:
    return e.substituted(text, e.scrambled(rng))


# Each row's trial, and how many there are for each seed.
GROUPS = {
    "targets": {
        "caesar": (of(15, lambda text, rng: e.affine(text, 1, rng.integers(1, 26))), 200),
        "periodic": (periodic(range(2, 21), 15, PERIODIC), 114),
        "transposition": (transposed(range(4, 16), 300), 72),
        "reversed-substitution": (of(600, lambda text, rng: simple(text, rng)[::-1]), 12),
        "transposed-substitution": (transposed(range(2, 9), 600, substitute=True), 28),
    },
    "more": {
        "affine": (of(20, lambda t, r: e.affine(t, r.choice([3, 5, 7, 25]), r.integers(26))), 20),
        "long-periods": (periodic(range(21, 41), 15, [*PERIODIC, e.porta]), 20),
        "few-rows": (periodic(range(2, 21), 8, PERIODIC), 19),
        "incomplete-columnar": (incomplete, 24),
        "wide-transposition": (transposed(range(16, 26), 700), 10),
        "rail-fence": (of(80, lambda t, r: e.rail_fence(t, r.integers(2, 11), r.integers(2))), 10),
        "downwards": (of(300, lambda text, rng: e.downwards(text, any_order(rng))), 10),
        "quagmire-1-2": (quagmire(50, (1, 2)), 16),
        "quagmire-3-4": (quagmire(150, (3, 4)), 8),
        "foreign": (foreign, 22),
        "nulls": (with_nulls, 6),
    },
    "simple": {f"simple-{length}": (of(length, simple), 30) for length in (64, 128, 256)},
    "refusals": {
        "playfair": (unsolvable(lambda text, rng: e.playfair(text, e.scrambled(rng))), 6),
        "hill": (unsolvable(lambda text, rng: e.hill(text, rng.integers(2, 4), rng)), 6),
        "one-time-pad": (unsolvable(lambda text, rng: e.vigenere(text, word(len(text), rng))), 6),
        "random": (unsolvable(lambda text, rng: word(len(text), rng)), 6),
        "shuffled": (unsolvable(lambda text, rng: "".join(rng.permutation(list(text)))), 6),
    },
    "near-misses": {
        "twice": (
            unsolvable(lambda t, r: e.columnar(e.columnar(t, any_order(r)), any_order(r))),
            6,
        ),
        "rows-and-columns": (unsolvable(rows_and_columns), 6),
    },
}
ROWS = {name: row for group in GROUPS.values() for name, row in group.items()}


def szyfrow_caesar(cipher: str) -> str:
    from szyfrow.caesar import caesar_break, caesar_decipher
    from szyfrow.support.language_models import Ptrigrams

    return caesar_decipher(cipher, caesar_break(cipher, Ptrigrams)[0])


def vigenere_solver_ng(cipher: str, system: Callable) -> str:
    """It knows only Vigenère. Atbash turns a Beaufort cipher into one; an autokey it fails."""
    from vigenere import solve_auto

    return solve_auto(
        e.affine(cipher, 25, 25).upper() if system is e.beaufort else cipher.upper()
    ).plaintext


def szyfrow_transposition(cipher: str, route: Callable, width: int) -> str:
    """It tries the orders that the words of its dictionary give."""
    from szyfrow.column_transposition import column_transposition_break_worker as scored
    from szyfrow.column_transposition import column_transposition_decipher
    from szyfrow.support.language_models import Pbigrams

    how = {"fillcolumnwise": False, "emptycolumnwise": route is e.columnar}
    best = max(
        dictionary_orders(width), key=lambda o: scored(cipher, o, **how, fitness=Pbigrams)[1]
    )
    return column_transposition_decipher(cipher, best, **how)


@cache
def dictionary_orders(width: int) -> list[tuple]:
    from szyfrow.support.language_models import transpositions_of

    words = (files("szyfrow") / "language_model_files/words.txt").read_text().split()
    return sorted({o for o in map(transpositions_of, words) if len(o) == width}) or [range(width)]


def subbreaker(cipher: str) -> str:
    from subbreaker.breaker import Breaker

    with (files("subbreaker") / "quadgram/EN.json").open() as quadgrams:
        return Breaker(quadgrams).break_cipher(cipher[::-1]).plaintext


PEERS = {
    "caesar": szyfrow_caesar,
    "periodic": vigenere_solver_ng,
    "transposition": szyfrow_transposition,
    "reversed-substitution": subbreaker,
}


def timed(work: Callable, *given):
    start = time.process_time()
    return work(*given), time.process_time() - start


def measure(
    name: str, seed: int, count: int | None, limit: float, peers: bool, verbose: bool
) -> None:
    make, usual = ROWS[name]
    rng = np.random.default_rng([seed, *name.encode()])
    trials = [make(number, rng) for number in range(count or usual)]
    errors, seconds, verdicts, wrong = [], [], Counter(), 0
    up.Decipherer(jobs=1, time=limit).fit(make(0, rng).case.cipher)  # which warms the caches
    for number, (case, _) in enumerate(trials):
        model, taken = timed(up.Decipherer(jobs=1, time=limit, seed=seed).fit, case.cipher)
        error, verdict = case.error(model.plaintext_), model.report_.verdict
        errors.append(error)
        seconds.append(taken)
        verdicts[verdict] += 1
        wrong += verdict == "identified" and 1 - error < SOLVED
        if verbose and (1 - error < SOLVED or verdict != "identified"):
            print(f"  {number}: {error:.0%} wrong, {verdict}, {taken:.2f} s, {model.written_key_}")
            print(f"    {case.plain[:70]}\n    {model.plaintext_[:80]}")
    print(
        f"{name}, seed {seed}: {(1 - np.array(errors) >= SOLVED).sum()} of {len(trials)} solved; "
        f"error {np.mean(errors):.2%}; median "
        f"{np.median(seconds):.4f} s, mean {np.mean(seconds):.3f} s; {dict(verdicts)}; "
        f"{wrong} identified but not solved",
        flush=True,
    )
    if peers and (peer := PEERS.get(name)):
        peer(trials[0].case.cipher, *trials[0].told)
        texts, taken = zip(*(timed(peer, case.cipher, *told) for case, told in trials), strict=True)
        right = sum(1 - t.case.error(text) >= SOLVED for t, text in zip(trials, texts, strict=True))
        ratio = np.median(taken) / np.median(seconds)
        print(f"  {peer.__name__}: {right} solved; {ratio:.2f} times our median", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(GROUPS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--count", type=int, help="of ciphers in each row, for each seed")
    parser.add_argument("--time", type=float, default=up.Decipherer().time)
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="show each that is not identified")
    arguments = parser.parse_args()
    on_processor_time()
    for row in (row for name in arguments.rows for row in GROUPS.get(name, [name])):
        for seed in arguments.seeds:
            measure(row, seed, arguments.count, arguments.time, arguments.peers, arguments.verbose)
