"""The bundled languages: how well each predicts and is found, and what finding it costs.

    python benchmarks/languages.py [prediction] [english] [ciphers] [--seed N] [--count N]
    python benchmarks/languages.py speed --baseline FOLDER

FOLDER is the `src` of a checkout with the seven languages alone, which tries every one in full.
`speed` needs the fonts that benchmarks/repair.py does.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import ciphers
import unpaired as up
from repair import fonts_of, manuscript
from typesetting import Flaws, typeset
from unpaired.engines.substitution.screening import ESTABLISHED
from unpaired.priors import bundled, ngram
from unpaired.priors.forms import in_form
from workloads import held_out_prose, held_out_sentences

SOURCE = Path(up.__file__).parents[1]
FONTS = "NotoSerif-Regular NotoSans-Bold NotoSerif-Italic"
REPEATS = 3


def prediction(_: argparse.Namespace) -> None:
    """Bits a character of held-out text in the form `spaced`, with and without the sentences."""
    for code in bundled.LANGUAGES:
        has_both = len(bundled.layers_of(code)) > 1
        texts = [held_out_prose(code), *([held_out_sentences(code)] if has_both else [])]
        row = []
        for variant in ["full", "books"] if has_both else ["full"]:
            prior = ngram.from_tables(bundled.Tables(code, variant), "spaced")
            row.append(f"{variant} " + " and ".join(f"{bits(prior, t):.2f}" for t in texts))
        print(f"{code}, order {prior.order}: {'; '.join(row)}", flush=True)


def bits(prior: up.NGramPrior, text: str) -> float:
    letters = set(prior.symbols_)
    known = " ".join(filter(letters.issuperset, in_form(text[-60_000:], "spaced").split()))
    return -prior.log_prob(known) / len(known) / np.log(2)


def english(given: argparse.Namespace) -> None:
    """Whether the modern text costs the hardest English ciphers anything."""
    sets = {
        "32 letters": ciphers.simple(32, 10 * given.count, given.seed),
        "64 letters": ciphers.simple(64, 10 * given.count, given.seed),
        "32 with spaces": ciphers.simple(32, 10 * given.count, given.seed, "spaced"),
        "homophonic-500": ciphers.homophonic_500()[given.seed :: max(50 // given.count, 1)],
    }
    for variant in "books", "full":
        prior = ngram.from_tables(bundled.Tables("en", variant), "letters")
        prior = ngram.from_saved(ngram.to_saved(prior))  # as a prior of one's own
        for name, cases in sets.items():
            models = (up.Decipherer(prior, time=0.2, jobs=1).fit(case.cipher) for case in cases)
            errors = [case.error(m.plaintext_) for case, m in zip(cases, models, strict=True)]
            print(f"{name}, {variant}: letter error {np.mean(errors):.1%}", flush=True)


def solved(given: argparse.Namespace) -> None:
    """Simple ciphers of 256 letters, with no language given."""
    for code in bundled.LANGUAGES:
        cases = ciphers.simple(256, given.count, given.seed, language=code)
        models = [up.Decipherer(jobs=1).fit(case.cipher) for case in cases]
        errors = np.array([c.error(m.plaintext_) for c, m in zip(cases, models, strict=True)])
        trusted = np.array([model.report_.verdict == "identified" for model in models])
        print(
            f"{code}: found for {sum(m.language_ == code for m in models)} of {len(cases)}, "
            f"letter error {errors.mean():.2%}; {trusted.sum()} identified, "
            f"{(trusted & (errors > 0.2)).sum()} of them over 20% wrong",
            flush=True,
        )


def broken_pdf(code: str, seed: int, path: Path) -> None:
    """Three pages in fonts that have no maps or names."""
    lines = manuscript(code, 3, np.random.default_rng(seed))
    path.write_bytes(typeset(lines, fonts_of(FONTS), "cid", [Flaws()] * 3, seed))


def cpu_seconds(source: Path, cache: Path, *arguments: object) -> float:
    """Of a whole command, on one thread."""
    environment = os.environ | {"PYTHONPATH": str(source), "XDG_CACHE_HOME": str(cache)}
    command = [sys.executable, "-m", "unpaired", *map(str, arguments), "--jobs=1", "--quiet"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def commands(folder: Path, seed: int) -> dict[str, list[object]]:
    """Work in the languages that the baseline has too, with none given."""
    seven = list(bundled.LANGUAGES)[:ESTABLISHED]
    mixed = [case for code in seven for case in ciphers.simple(256, 5, seed, language=code)]
    texts = {
        "a Russian cipher": ciphers.simple(256, 1, seed, language="ru"),
        "an English cipher": ciphers.simple(256, 1, seed),
        "35 ciphers, five in each": mixed,
        "5 English ciphers of 64 letters": ciphers.simple(64, 5, seed),
        "Zodiac-408": [ciphers.historical("z408")],
    }
    found: dict[str, list[object]] = {}
    for name, cases in texts.items():
        (path := folder / f"{name}.txt").write_text("\n".join(case.cipher for case in cases))
        found[name] = ["decipher", path, *["--lines"] * (len(cases) > 1)]
    for code in "en", "ru":
        broken_pdf(code, seed, path := folder / f"{code}.pdf")
        found[f"a PDF in {code}"] = ["repair", path, "-o", folder / "repaired.txt"]
    return found


def speed(given: argparse.Namespace) -> None:
    """The least CPU time of a few runs, after a first that also compiles what it needs."""
    with tempfile.TemporaryDirectory() as folder:
        sides = [(SOURCE, Path(folder, "ours")), (given.baseline, Path(folder, "theirs"))]
        for name, arguments in commands(Path(folder), given.seed).items():
            runs = [[cpu_seconds(*side, *arguments) for side in sides] for _ in range(REPEATS)]
            first, (ours, theirs) = runs[0], np.min(runs[1:], axis=0)
            print(
                f"{name}: {ours / theirs:.2f}x the baseline's {theirs:.2f} s; "
                f"at first {first[0] / first[1]:.2f}x its {first[1]:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    parts = {"prediction": prediction, "english": english, "ciphers": solved}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=5, help="ciphers in each language")
    parser.add_argument("--baseline", type=Path)
    arguments = parser.parse_args()
    if "speed" in arguments.parts and not arguments.baseline:
        parser.error("speed needs --baseline")
    for name in arguments.parts:
        (parts | {"speed": speed})[name](arguments)
