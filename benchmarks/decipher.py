"""The decipherer's accuracy, through the command line's own entry points.

    python benchmarks/decipher.py [simple] [languages] [historical] [batch] [short] [--seed N]

Neither the kind of cipher nor, unless a row says so, its language is given.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import ciphers
import unpaired as up
from ciphers import Case
from unpaired.engines.substitution.screening import ESTABLISHED
from unpaired.priors.bundled import LANGUAGES

PLOT = Path(__file__).parents[1] / "docs/homophonic.png"
COUNT = 100


def solve_lines(cases: list[Case], *flags: str) -> tuple[list[dict], float]:
    """The results of `unpaired decipher --lines`, and the seconds that the whole process took."""
    command = [sys.executable, "-m", "unpaired", "decipher", "--lines", "--json", "--quiet", *flags]
    lines, start = "\n".join(case.cipher for case in cases), time.perf_counter()
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    return list(map(json.loads, done.stdout.splitlines())), time.perf_counter() - start


def errors_of(cases: list[Case], results: list[dict]) -> np.ndarray:
    return np.array([case.error(r["output"]) for case, r in zip(cases, results, strict=True)])


def report(name: str, cases: list[Case], *flags: str) -> list[dict]:
    results, seconds = solve_lines(cases, *flags)
    errors = errors_of(cases, results)
    trusted = np.array([result["verdict"] == "identified" for result in results])
    print(
        f"{name}: letter error {errors.mean():.3%}, {seconds:.0f} s; {trusted.sum()} of "
        f"{len(cases)} identified, {(trusted & (errors > 0.2)).sum()} of them over 20% wrong; "
        f"{(~trusted & (errors <= 0.05)).sum()} not identified though 95% right; "
        f"languages {dict(Counter(result['language'] for result in results))}",
        flush=True,
    )
    return results


def simple(seed: int) -> None:
    for form, lengths in {"letters": (32, 64, 128, 256), "spaced": (32, 64)}.items():
        for length in lengths:
            cases = ciphers.simple(length, COUNT, seed, form)
            report(f"{form} {length}, en given", cases, "--prior", "en", "--time", "2")


def languages(seed: int) -> None:
    for code in list(LANGUAGES)[:ESTABLISHED]:  # languages.py has them all
        report(f"{code} 256", ciphers.simple(256, COUNT, seed, language=code))


def historical(seed: int) -> None:
    for name, seconds, runs, needed in [
        ("z408", 1, 100, 0.97),
        ("z340_untransposed", 10, 10, 0.9),
        ("beale2", 10, 10, 0.9),
    ]:
        case, right, taken = ciphers.historical(name), [], []
        up.Decipherer(time=0.01).fit(case.cipher)
        for run in range(seed * runs, (seed + 1) * runs):
            start = time.perf_counter()
            model = up.Decipherer(time=seconds, seed=run).fit(case.cipher)
            taken.append(time.perf_counter() - start)
            right.append(1 - case.error(model.plaintext_))
        print(
            f"{name}: {sum(share >= needed for share in right)} of {runs} reach {needed:.0%}; "
            f"{min(right):.1%} to {max(right):.1%} right; median {np.median(taken):.2f} s, "
            f"longest {max(taken):.2f} s",
            flush=True,
        )


def batch(seed: int) -> None:
    """Each cipher gets two seconds of one core. The last fifth to be run was tuned on."""
    ciphers.on_processor_time()
    cases, right, verdicts = ciphers.homophonic_500(), np.full(500, np.nan), np.zeros(500, object)
    for first in 0, 1, 2, 4, 3:
        for at in range(first, len(cases), 5):
            model = up.Decipherer("en", time=2, jobs=1, seed=seed).fit(cases[at].cipher)
            right[at] = 100 * (1 - cases[at].error(model.plaintext_))
            verdicts[at] = model.report_.verdict
        trusted = verdicts == "identified"
        print(
            f"homophonic-500, en given, {np.isfinite(right).sum()} done: {np.nanmean(right):.1f}% "
            f"right; {trusted.sum()} identified, {(right[trusted] < 80).sum()} over 20% wrong",
            flush=True,
        )
    ratio = np.array([len(set(case.cipher.split())) / len(case.cipher.split()) for case in cases])
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    colours = {"identified": "#17703a", "partial": "#e69f00", "not_identified": "#8a8f98"}
    for verdict, colour in colours.items():
        chosen = verdicts == verdict
        axes.scatter(ratio[chosen], right[chosen], s=12, c=colour, label=verdict, linewidths=0)
    axes.set(xlabel="different symbols per letter of text", ylabel="letters right, %")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower left")
    figure.savefig(PLOT, dpi=130)


def short(seed: int) -> None:
    """Simple ciphers that are too short for a key to be told."""
    for length in (12, 20):
        results, _ = solve_lines(ciphers.simple(length, COUNT, seed), "--time", "0.3")
        refused = sum(result["verdict"] == "not_identified" for result in results)
        print(f"{length} letters: {refused} of {COUNT} not identified", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (simple, languages, historical, batch, short)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.seed)
