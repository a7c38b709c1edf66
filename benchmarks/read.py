"""The page reader on printed books and invented alphabets, beside Tesseract.

    python benchmarks/read.py [books] [invented] [speed] [--seeds N...] [--models DIR]

A model that is already in DIR is not fitted again. It needs Debian's `tesseract-ocr`.
"""

import re
import tempfile
from itertools import islice
from pathlib import Path

from rapidfuzz.distance import Levenshtein

import unpaired as up
from lines import fitted, line_set, main, read
from printing import Script, printed
from processes import measured, tesseract
from unpaired.priors.forms import in_form
from workloads import data_folder, held_out_prose


def error(texts: list[str], truths: list[str], form: str) -> float:
    """Edits for each true character: of letters with ``spaced``, of everything with ``text``."""
    pairs = [[in_form(t, form).strip() for t in pair] for pair in zip(texts, truths, strict=True)]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(b) for _, b in pairs)


def errors(texts: list[str], truths: list[str]) -> str:
    return f"{error(texts, truths, 'spaced'):.2%} letters, {error(texts, truths, 'text'):.2%} all"


def digits_right(texts: list[str], truths: list[str]) -> str:
    right = total = 0
    for text, truth in zip(texts, truths, strict=True):
        text, truth = in_form(text, "text"), in_form(truth, "text")
        blocks = Levenshtein.editops(truth, text).as_matching_blocks()
        right += len(re.findall(r"\d", "".join(truth[b.a : b.a + b.size] for b in blocks)))
        total += len(re.findall(r"\d", truth))
    return f"{right} of {total} digits"


def scanned_books() -> dict[str, tuple[list[Path], list[str]]]:
    found = {}
    for folder in sorted((data_folder() / "scans").iterdir()):
        if pages := sorted(folder.glob("*.png")):
            found[folder.name] = pages, [page.with_suffix(".txt").read_text() for page in pages]
    return found


def books(seeds: list[int], models: Path) -> None:
    for name, (pages, truths) in scanned_books().items():
        texts = tesseract(pages)[0]
        print(f"{name}: Tesseract {errors(texts, truths)}, {digits_right(texts, truths)}")
        for seed in seeds:
            texts, verdict = read(fitted(models / f"{name}.{seed}.model", "en", seed, pages), pages)
            found = f"{errors(texts, truths)}, {digits_right(texts, truths)}, {verdict}"
            print(f"    seed {seed}: {found}", flush=True)


def speed(seeds: list[int], models: Path) -> None:
    """Of whole processes, with every core open to both."""
    with tempfile.TemporaryDirectory() as out:
        for name, (pages, _) in scanned_books().items():
            fitted(model := models / f"{name}.{seeds[0]}.model", "en", seeds[0], pages)
            run, theirs = measured("apply", model, pages[0].parent, "-o", out), tesseract(pages)[1]
            print(
                f"{name}: {theirs / run.seconds:.2f}x as fast, {run.gigabytes:.1f} GB", flush=True
            )
        images = line_set(name := "print-1498-blackletter")[0]
        run = measured("read", *images, "--lines", "--prior=fr", "-o", out)
        print(f"{name}, {len(images)} lines: {run.seconds:.0f} s, {run.gigabytes:.1f} GB")


def invented(seeds: list[int], models: Path) -> None:
    for code, language in ("en", "eng"), ("de", "deu"), ("ru", "rus"):
        for seed in seeds:
            text = " ".join(held_out_prose(code)[20_000 * (seed + 1) :][:30_000].split())
            images, truths = map(
                list, zip(*islice(printed(text, Script(seed), seed), 10), strict=True)
            )
            model = up.PageReader(code, seed=seed).fit(images)
            found = f"{errors(model.predict(images), truths)}, {model.report_.verdict}"
            with tempfile.TemporaryDirectory() as folder:
                images[0].save(first := Path(folder, "0.png"))
                theirs = error(tesseract([first], language)[0], truths[:1], "spaced")
            print(f"{code}, seed {seed}: {found}; Tesseract, first page, {theirs:.0%}", flush=True)


if __name__ == "__main__":
    main(__name__, ["books", "invented", "speed"])
