"""Fits the line reader's confidence, and tests it and the verdict on a document that it never saw.

    python benchmarks/confidence.py [--seeds N...] [--models DIR]

It prints ``WEIGHTS`` for ``tasks/read/network/confidence.py``. Beside each whole document it reads
what goes wrong more often: a few lines, the wrong language, and another document's model.
"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import unpaired as up
from lines import SETS, error, everything, fitted, kant_pages, letters, line_set, main
from read import scanned_books
from unpaired.io.scans import pages_of
from unpaired.tasks.read.network import confidence, verdict
from unpaired.tasks.read.network.reader import NetworkReader
from unpaired.tasks.read.pages import PageResult
from unpaired.tasks.read.transcripts import Glyph, confidence_of

FEW = 12, 40  # lines
WRONG = {"de": 40}  # a language for the French sets, and how many lines it is given
SCORED = 150  # lines of a set
BINS = [0, 0.2, 0.5, 0.8, 0.95, 0.99, 1]


class Run(NamedTuple):
    document: str
    condition: str
    reader: NetworkReader
    results: list[PageResult]
    error: float
    # For each character that was read:
    texts: np.ndarray
    lines: np.ndarray
    evidence: np.ndarray
    is_right: np.ndarray


def are_right(characters: list[str], truth: str, form) -> np.ndarray:
    """What was left out counts against the character after it."""
    forms = [form(f"x{character}x")[1:-1] for character in characters]
    owners = np.repeat(np.arange(len(forms)), list(map(len, forms)))
    places = [edit.src_pos for edit in Levenshtein.editops("".join(forms), form(truth))]
    wrong = owners[np.minimum(places, len(owners) - 1).astype(int)] if len(owners) else []
    return ~np.isin(np.arange(len(forms)), wrong)


def scored(document: str, condition: str, model: up.PageReader, files: list, truths: list) -> Run:
    reader, results, rows = model._reader, [], []
    for page, truth in zip(pages_of(files), truths, strict=True):
        cut, found = reader.transcribe_page(page, document in SETS)
        results.append(reader.result_of(cut, found))
        own = [
            (reader.orthography.characters[each.reading.classes[at]], id(each), row)
            for each in found
            for at, row in enumerate(confidence.evidence(each.reading, each.gains, reader.doubts))
        ]
        texts = [text for text, _, _ in own]
        by_letter, by_all = (are_right(texts, truth, form) for form in (letters, everything))
        is_right = np.where([bool(letters(text)) for text in texts], by_letter, by_all)
        ids = {line: len(rows) + at for at, (_, line, _) in enumerate(own)}
        rows += [(t, ids[n], row, ok) for (t, n, row), ok in zip(own, is_right, strict=True)]
    wrong = error([result.transcript.text for result in results], truths)
    columns = map(np.array, zip(*rows, strict=True))
    return Run(document, condition, reader, results, wrong, *columns)


def runs(seeds: list[int], models: Path) -> Iterator[Run]:
    for name in SETS:
        images, truths = line_set(name)
        some = slice(None, None, len(images) // SCORED)
        for seed in seeds:
            model = fitted(models / f"{name}.{seed}.model", "fr", seed, images, lines=True)
            yield scored(name, f"seed {seed}", model, images[some], truths[some])
        for other in sorted(SETS.keys() - {name}):
            yield scored(other, f"{name}'s model", model, *(s[300:340] for s in line_set(other)))
        for code, count in [*(("fr", count) for count in FEW), *WRONG.items()]:
            path, some = models / f"{name}-{count}-{code}.{seeds[0]}.model", slice(200, 200 + count)
            model = fitted(path, code, seeds[0], images[some], "network", lines=True)
            yield scored(name, f"{count} lines, {code}", model, images[some], truths[some])
    pages, transcribed, truths = kant_pages()
    for seed in seeds:
        model = fitted(models / f"kant-1784.{seed}.model", "de", seed, pages)
        yield scored("kant-1784", f"seed {seed}", model, transcribed, truths)
    for name, (pages, truths) in scanned_books().items():
        model = fitted(models / f"{name}.{seeds[0]}.model", "en", seeds[0], pages)
        yield scored(name, f"seed {seeds[0]}", model, pages[5::8], truths[5::8])


def weights_from(some: list[Run]) -> np.ndarray:
    """Each run counts about alike, whatever its length."""
    counts = np.array([len(run.texts) for run in some])
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky").fit(
        np.vstack([run.evidence for run in some]),
        np.concatenate([run.is_right for run in some]),
        np.repeat(counts.mean() / (counts + 2000), counts),
    )
    return regression.coef_[0]


def words_of(run: Run, chances: np.ndarray) -> Iterator[tuple[float, bool]]:
    for (_, is_word), own in groupby(
        range(len(chances)), lambda at: (run.lines[at], run.texts[at] != " ")
    ):
        if is_word and (word := list(own)):
            glyphs = [Glyph("", 0, [], chance) for chance in chances[word]]
            yield confidence_of(glyphs), run.is_right[word].all()


def lines_of(run: Run, chances: np.ndarray) -> Iterator[tuple[float, float]]:
    for line in np.unique(run.lines[run.texts != " "]):
        own = (run.lines == line) & (run.texts != " ")
        yield chances[own].mean(), run.is_right[own].mean()


def calibrate(seeds: list[int], models: Path) -> None:
    every, pairs = list(runs(seeds, models)), {words_of: [], lines_of: []}
    print(dict(zip(confidence.WEIGHTS, weights_from(every).round(3).tolist(), strict=True)))
    for document in dict.fromkeys(run.document for run in every):
        weights = weights_from([run for run in every if run.document != document])
        for run in (run for run in every if run.document == document):
            chances = expit(run.evidence @ weights)
            doubt = 1 - chances[np.char.isalpha(run.texts)].mean()
            pages = [page._replace(doubts=doubt * page.glyphs) for page in run.results]
            report = verdict.judge(pages, run.reader.language, [])
            low, high = (report.figures.get(f"estimated_accuracy_{end}") for end in ("low", "high"))
            held = "" if low is None else ", within" if low <= 1 - run.error <= high else ", MISSED"
            print(
                f"{document}, {run.condition}: {run.error:.1%} wrong, expected {doubt:.1%}, "
                f"fit {report.figures['fit']:.2f}, {report.verdict}{held}"
            )
            for units, found in pairs.items():
                found += units(run, chances)
    for units, found in pairs.items():
        said, was = np.array(found).T
        bins = np.digitize(said, BINS[1:-1])
        for own in (bins == at for at in np.unique(bins)):
            print(
                f"{own.sum():,} {units.__name__[:-3]} at {said[own].mean():.1%}: "
                f"{was[own].mean():.1%} right"
            )


if __name__ == "__main__":
    main(__name__, ["calibrate"])
