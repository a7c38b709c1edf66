"""The decipherer's speed, each figure beside a peer or a baseline from the same run.

    python benchmarks/decipher_speed.py [peer] [annealer] [threads] [start] [length]

`peer` needs `pip install subbreaker`.
"""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np

import annealer
import ciphers
import unpaired as up
from decipher import errors_of, solve_lines
from unpaired.core.parallel import count_jobs, restart_stream
from unpaired.engines.substitution.counts import CipherCounts
from unpaired.engines.substitution.problem import SubstitutionProblem
from unpaired.engines.substitution.search import Hypothesis, RestartSearch
from unpaired.priors.cache import compile_language
from unpaired.priors.language import Language
from unpaired.tasks.decipher.ciphertext import Ciphertext
from unpaired.tasks.decipher.clues import read_with_clues
from unpaired.tasks.decipher.hypotheses import hypotheses_of
from unpaired.tasks.decipher.key import cut

SOLVED = 0.9
# The baseline's best of several lengths and temperatures for each cipher. Ours is not tuned so.
BASELINE = {
    "z408": (200_000, (0.52, 0.42)),
    "z340_untransposed": (400_000, (0.6, 0.45)),
    "beale2": (1_000_000, (0.7, 0.55)),
}
ONE_KERNEL = "import numba\n@numba.njit(cache=True)\ndef f(x):\n    return x + 1\nf(1)\n"


def _subbreaker(texts: list[str]) -> list[dict]:
    from subbreaker.breaker import Breaker

    with (files("subbreaker") / "quadgram/EN.json").open() as quadgrams:
        breaker = Breaker(quadgrams)
    return [{"output": breaker.break_cipher(text).plaintext} for text in texts]


def peer() -> None:
    """Both get every core and the language. Only our time includes starting Python."""
    for length in (128, 256):
        cases, cores = ciphers.simple(length, 100, seed=0), count_jobs(None)
        shares = [[case.cipher for case in cases[at : at + 5]] for at in range(0, len(cases), 5)]
        start = time.perf_counter()
        with ProcessPoolExecutor(cores) as pool:
            theirs = [result for share in pool.map(_subbreaker, shares) for result in share]
        slow = time.perf_counter() - start
        ours, fast = solve_lines(cases, "--prior", "en")
        print(
            f"{length} letters: subbreaker {slow:.1f} s, {errors_of(cases, theirs).mean():.3%}; "
            f"ours {fast:.1f} s, {errors_of(cases, ours).mean():.3%}; {slow / fast:.1f}x",
            flush=True,
        )


def _problem(name: str) -> tuple[SubstitutionProblem, np.ndarray]:
    case = ciphers.historical(name)
    cipher = Ciphertext.of(*cut(case.cipher, None, None))
    counts = CipherCounts(cipher.codes(breaks=False), len(cipher.symbols))
    truth = np.array([ord(letter) - ord("A") for letter in "".join(case.plain.split())])
    allowed = np.ones((counts.symbols, 26), bool)
    return SubstitutionProblem(counts, compile_language("en", "letters"), allowed, False), truth[
        : cipher.count
    ]


def annealer_() -> None:
    """Mean seconds on one thread until a restart is 90% right. The truth only stops the clock."""
    table, rng = annealer.five_grams(), np.random.default_rng(0)
    for name, settings in BASELINE.items():
        problem, truth = _problem(name)
        text = problem.cipher.text.astype(np.int64)
        searches = {
            "baseline": lambda _, text=text, settings=settings: annealer.restart(
                table, text, *settings, rng.integers(1 << 31)
            ),
            "ours": lambda hypothesis: (
                hypothesis.problem.restart(hypothesis.plan(), rng, lambda: False).key
            ),
        }
        seconds: dict[str, list[float]] = {who: [] for who in searches}
        for _ in range(21):  # the first compiles
            for who, search in searches.items():
                hypothesis, start = Hypothesis(problem, Language.of("en")), time.perf_counter()
                while (search(hypothesis)[text] == truth).mean() < SOLVED:
                    pass
                seconds[who].append(time.perf_counter() - start)
        slow, fast = (np.mean(taken[1:]) for taken in seconds.values())
        print(f"{name}: baseline {slow:.3f} s, ours {fast:.3f} s; {slow / fast:.1f}x", flush=True)


def threads() -> None:
    """The same restarts on Zodiac-340, on one thread and on two."""
    problem, _ = _problem("z340_untransposed")
    ratios = []
    for _ in range(9):
        seconds = []
        for jobs in (1, 2):
            hypothesis, start = Hypothesis(problem, Language.of("en")), time.perf_counter()
            with restart_stream(np.random.default_rng(0), jobs) as run:
                for _ in range(4):
                    lengths = [hypothesis.plan() for _ in range(16)]
                    list(run([partial(problem.restart, n, stop=lambda: False) for n in lengths]))
            seconds.append(time.perf_counter() - start)
        ratios.append(seconds[0] / seconds[1])
    print(
        f"two threads: median {np.median(ratios):.2f}x, from {min(ratios):.2f} to {max(ratios):.2f}"
    )


def start() -> None:
    """Whole processes, taken in turn. The first of each fills its caches and is not counted."""
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "one_kernel.py")).write_text(ONE_KERNEL)
        (cipher := Path(folder, "cipher.txt")).write_text(ciphers.simple(256, 1, 0)[0].cipher)
        ours = ["-m", "unpaired", "decipher", cipher]
        commands = {"baseline": [script], "detected": ours, "en given": [*ours, "--prior", "en"]}
        seconds: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(12):
            for name, command in commands.items():
                began = time.perf_counter()
                subprocess.run([sys.executable, *command], check=True, capture_output=True)
                seconds[name].append(time.perf_counter() - began)
    base = np.median(seconds["baseline"][1:])
    for name, taken in seconds.items():
        print(f"{name}: {np.median(taken[1:]):.2f} s, {np.median(taken[1:]) / base:.2f}x")


def length() -> None:
    """The search alone, and the whole fit with its reading, counting and spacing."""
    book = "".join(ciphers.books("en", "letters"))
    key = str.maketrans("abcdefghijklmnopqrstuvwxyz", "qwertyuiopasdfghjklzxcvbnm")
    up.Decipherer("en").fit(book[:1000])
    for size in (100_000, 10_000_000):
        plain, began = (book * (1 + size // len(book)))[:size], time.perf_counter()
        model = up.Decipherer("en").fit(plain.translate(key))
        whole = time.perf_counter() - began
        cipher, clues = read_with_clues(plain.translate(key), *[None] * 5)
        hypotheses = hypotheses_of(cipher, [Language.of("en")], None, clues)
        seconds = []
        for rng in map(np.random.default_rng, range(12)):  # the first counts the text
            fresh = [Hypothesis(h.problem, h.language, h.complexity_penalty) for h in hypotheses]
            began = time.perf_counter()
            RestartSearch(fresh).run(5, rng, count_jobs(None))
            seconds.append(time.perf_counter() - began)
        search = np.median(seconds[1:])
        error = ciphers.Case("", plain).error(model.plaintext_)
        print(f"{size:,} letters: search {search:.3f} s, fit {whole:.2f} s, error {error:.3%}")


if __name__ == "__main__":
    parts = {part.__name__.strip("_"): part for part in (peer, annealer_, threads, start, length)}
    for part in sys.argv[1:] or parts:
        parts[part]()
