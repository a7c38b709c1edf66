"""The page reader on early print and handwriting, beside Tesseract.

    python benchmarks/lines.py [sets] [kant] [peer] [transcripts] [picture]
                               [--seeds N...] [--models DIR]

A model that is already in DIR is not fitted again. It needs Debian's `tesseract-ocr`, with the
languages fra, frm and frk.
"""

import argparse
import re
import sys
import tempfile
import time
import unicodedata
import zipfile
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
from matplotlib.figure import Figure
from rapidfuzz.distance import Levenshtein

import unpaired as up
from processes import tesseract
from unpaired.io.scans import pages_of
from unpaired.tasks.read.model import Transcription
from unpaired.tasks.read.network import self_training
from unpaired.tasks.read.transcripts import box_of, spelled
from workloads import data_folder

SETS = {
    "print-1663-french": "fra",
    "print-1498-blackletter": "frm",
    "hand-1430-french": "frm",
    "hand-modern-french": "fra",
}
ALONE_PASSES = 80
DOCS = Path(__file__).parents[1] / "docs"
_UNPACKED = tempfile.TemporaryDirectory()
_ONE_SHAPE = str.maketrans({"ſ": "s", "¬": "-", "⸗": "-", "’": "'", "‘": "'", "“": '"', "”": '"'})


def letters(text: str) -> str:
    """After NFKD, a to z alone, with u for v and i for j."""
    bare = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", text).lower())
    return bare.replace("v", "u").replace("j", "i")


def everything(text: str) -> str:
    """With case, accents, digits, punctuation and spaces, but one s, hyphen and style of quote."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_ONE_SHAPE).split())


def error(texts: list[str], truths: list[str], form=letters) -> float:
    pairs = [(form(text), form(truth)) for text, truth in zip(texts, truths, strict=True)]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(b) for _, b in pairs)


def errors(texts: list[str], truths: list[str]) -> str:
    return f"{error(texts, truths):.2%} letters, {error(texts, truths, everything):.2%} all"


@cache
def line_set(name: str) -> tuple[list[Path], list[str]]:
    with zipfile.ZipFile(data_folder() / "lines" / f"{name}.zip") as archive:
        archive.extractall(folder := Path(_UNPACKED.name, name))
    images = sorted(folder.rglob("*.png"))
    return images, [image.with_suffix(".txt").read_text().strip() for image in images]


def kant_pages() -> tuple[list[Path], list[Path], list[str]]:
    """All the pages, those with a transcription, and that."""
    pages = sorted((data_folder() / "scans/kant-1784").glob("*.jpg"))
    scored = [page for page in pages if page.with_suffix(".txt").exists()]
    return pages, scored, [page.with_suffix(".txt").read_text() for page in scored]


def fitted(path: Path, prior: str, seed: int, pages: list, method="auto", **given) -> up.PageReader:
    if not path.exists():
        start = time.process_time()
        up.PageReader(prior, method=method, seed=seed, jobs=1).fit(pages, **given).save(path)
        print(f"    ({path.stem} took {time.process_time() - start:.0f} s on one core)")
    return up.load(path).set_params(jobs=1)


def read(model: up.PageReader, pages: list) -> tuple[list[str], str]:
    """The texts, and the verdict on them."""
    transcription = Transcription(model, pages_of(pages))
    texts, report = [result.transcript.text for result in transcription], transcription.report
    estimate = report.figures.get("estimated_accuracy")
    return texts, report.verdict + (f", estimated {1 - estimate:.1%}" if estimate else "")


def sets(seeds: list[int], models: Path) -> None:
    for name in SETS:
        images, truths = line_set(name)
        for seed in seeds:
            model = fitted(models / f"{name}.{seed}.model", "fr", seed, images, lines=True)
            texts, verdict = read(model, images)
            print(f"{name}, seed {seed}: {errors(texts, truths)}, {verdict}", flush=True)


def peer(seeds: list[int], models: Path) -> None:
    """On every tenth line, as it starts afresh for each."""
    for name, language in SETS.items():
        images, truths = (side[::10] for side in line_set(name))
        print(f"{name}: Tesseract {errors(tesseract(images, language, '--psm', '7')[0], truths)}")
    _, scored, truths = kant_pages()
    print(f"kant-1784: Tesseract {errors(tesseract(scored, 'frk')[0], truths)}", flush=True)


def kant(seeds: list[int], models: Path) -> None:
    pages, scored, truths = kant_pages()
    for seed in seeds:
        texts, verdict = read(fitted(models / f"kant-1784.{seed}.model", "de", seed, pages), scored)
        print(f"kant-1784, seed {seed}: {errors(texts, truths)}, {verdict}", flush=True)


def transcripts(seeds: list[int], models: Path) -> None:
    """The first lines are corrected, as a user would do it, and those after the 200th scored."""
    images, truths = line_set(name := "print-1498-blackletter")
    figure, counts = Figure(figsize=(5, 3), layout="constrained"), [0, 10, 50, 200]
    axes = figure.subplots()
    for label, is_alone in ("with self-training", False), ("on those lines alone", True):
        rates = []
        for count in counts:
            stem = name + f"+{count}" * bool(count) + "-alone" * is_alone
            pages, passes = images, self_training.MAX_PASSES
            if is_alone:  # a few lines are passed over more often, and with none it is untrained
                pages, passes = images[: count or 24], ALONE_PASSES * bool(count)
            with mock.patch.object(self_training, "MAX_PASSES", passes):
                path, typed = models / f"{stem}.{seeds[0]}.model", dict(enumerate(truths[:count]))
                model = fitted(path, "fr", seeds[0], pages, lines=True, transcripts=typed)
            rates.append(100 * error(model.predict(images[200:]), truths[200:]))
            print(f"{count} lines, {label}: {rates[-1]:.2f}%", flush=True)
        axes.plot(list(map(str, counts)), rates, marker="o", label=label)
    axes.set(title=name, xlabel="corrected lines", ylabel="letter error, %", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(DOCS / "transcripts.png", dpi=120)


def picture(seeds: list[int], models: Path) -> None:
    """The README's: the three lines in the middle of a manuscript, each above what was read."""
    images, _ = line_set(name := "hand-1430-french")
    model = fitted(models / f"{name}.{seeds[0]}.model", "fr", seeds[0], images, lines=True)
    results = list(Transcription(model, pages_of(images[len(images) // 2 :][:3])))
    figure = Figure(figsize=(6.4, 3), layout="constrained")
    for axes, result in zip(figure.subplots(len(results), sharex=True), results, strict=True):
        axes.imshow(grey := np.asarray(result.page.grey()), "gray", interpolation="lanczos")
        for word in result.transcript.lines[0].words:
            place = np.mean(box_of(word)[::2]), len(grey) + 2
            axes.text(*place, spelled(word), ha="center", va="top", size=13, color="#17703a")
        axes.axis("off")
    figure.savefig(DOCS / "reading.png", dpi=120)


def main(module: str, parts: list[str]) -> None:
    parser = argparse.ArgumentParser(description=sys.modules[module].__doc__)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--models", type=Path, default=Path(_UNPACKED.name))
    arguments = parser.parse_args()
    arguments.models.mkdir(exist_ok=True)
    for part in arguments.parts:
        getattr(sys.modules[module], part)(arguments.seeds, arguments.models)


if __name__ == "__main__":
    main(__name__, ["sets", "kant", "peer", "transcripts", "picture"])
