"""The page reader beside Tesseract.

    python benchmarks/read.py [books] [invented] [pages] [picture] [--seeds N]

It needs Debian's `tesseract-ocr`. Times are of whole processes, with every core open to both.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from rapidfuzz.distance import Levenshtein

import unpaired as up
from printing import Script, printed
from processes import measured
from unpaired.io.scans import pages_of
from unpaired.priors.forms import in_form
from unpaired.tasks.read.model import Transcription
from unpaired.tasks.read.transcripts import box_of, spelled
from workloads import data_folder, held_out_prose


def error(texts: list[str], truths: list[str], form: str) -> float:
    """Edits for each true character: of letters with ``spaced``, of everything with ``text``."""
    pairs = [[in_form(t, form).strip() for t in pair] for pair in zip(texts, truths, strict=True)]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(b) for _, b in pairs)


def errors(texts: list[str], truths: list[str]) -> str:
    return f"{error(texts, truths, 'spaced'):.2%} letters, {error(texts, truths, 'text'):.2%} all"


def tesseract(pages: list[Path], language: str = "eng") -> tuple[list[str], float]:
    """One process a core, on one thread each, which is how it is fastest."""

    def one(page: Path) -> str:
        command = ["tesseract", str(page), "-", "-l", language]
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        return subprocess.run(command, capture_output=True, text=True, env=environment).stdout

    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        texts = [text.replace("-\n", "") for text in pool.map(one, pages)]
    return texts, time.perf_counter() - start


def scanned_books() -> dict[str, tuple[list[Path], list[str]]]:
    found = {}
    for folder in sorted((data_folder() / "scans").iterdir()):
        pages = sorted(folder.glob("*.png"))
        found[folder.name] = pages, [page.with_suffix(".txt").read_text() for page in pages]
    return found


def books(seeds: range) -> None:
    for name, (pages, truths) in scanned_books().items():
        texts, theirs = tesseract(pages)
        print(f"{name}, {len(pages)} pages: Tesseract {errors(texts, truths)}, {theirs:.0f} s")
        for seed in seeds:
            with tempfile.TemporaryDirectory() as out:
                model, folder = Path(out, "m.model"), pages[0].parent
                run = measured(
                    "read", folder, "--prior=en", f"--seed={seed}", "-o", out, "--save", model
                )
                files = [Path(out, f"{page.stem}.txt") for page in pages]
                texts = [file.read_text() if file.exists() else "" for file in files]
                again = measured("apply", model, folder, "-o", out)
            print(
                f"    seed {seed}: {errors(texts, truths)}, {run.verdict}; "
                f"{run.seconds / theirs:.2f}x its time, {again.seconds / theirs:.2f}x when saved",
                flush=True,
            )


def invented(seeds: range) -> None:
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


def pages(seeds: range) -> None:
    """Learn from so many pages in the middle of a book, and read those."""
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, (files, truths) in scanned_books().items():
        counts, rates = [1, 3, 10, len(files)], []
        for count in counts:
            some = slice((len(files) - count) // 2, (len(files) + count) // 2)
            model = up.PageReader("en", seed=seeds[0]).fit(files[some])
            rates.append(100 * error(model.predict(files[some]), truths[some], "spaced"))
            print(f"{name}, {count} pages: {rates[-1]:.2f}%, {model.report_.verdict}", flush=True)
        axes.semilogx(counts, rates, marker="o", label=name)
    axes.set(xlabel="pages given", ylabel="letter error, %", ylim=(0, None))
    axes.set_xticks([1, 3, 10, 30], ["1", "3", "10", "30"])
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize=8)
    figure.savefig(Path(__file__).parents[1] / "docs/pages.png", dpi=110)


def picture(seeds: range) -> None:
    """The README's: lines in an invented alphabet, each above what was read."""
    text = " ".join(held_out_prose("en")[20_000:50_000].split())
    images = [image for image, _ in islice(printed(text, Script(seeds[0]), seeds[0]), 10)]
    model = up.PageReader("en", seed=seeds[0]).fit(images)
    lines = next(iter(Transcription(model, pages_of(images[0])))).transcript.lines[:3]
    figure = Figure(figsize=(8, 2.6), layout="constrained")
    for axes, line in zip(figure.subplots(len(lines), sharex=True), lines, strict=True):
        _, top, _, bottom = box_of(line.glyphs)
        axes.imshow(np.asarray(images[0])[top - 4 : bottom + 4], "gray", vmin=0, vmax=210)
        for word in line.words:
            left, _, right, _ = box_of(word)
            place = (left + right) / 2, bottom - top + 16
            axes.text(*place, spelled(word), ha="center", va="top", size=12, color="#17703a")
        axes.set_xlim(90, max(box_of(each.glyphs)[2] for each in lines) + 20)
        axes.axis("off")
    figure.savefig(Path(__file__).parents[1] / "docs/reading.png", dpi=120)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["books", "invented", "pages", "picture"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for part in arguments.parts:
        getattr(sys.modules[__name__], part)(range(arguments.seeds))
