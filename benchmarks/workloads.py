"""The benchmarks' tasks, built from the folder that UNPAIRED_DATA names."""

import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import corpora
import unpaired as up
from unpaired.core.arrays import Array, Ints
from unpaired.io.arrays import parse_idx
from unpaired.io.outputs import read_prose
from unpaired.io.text import read_bytes
from unpaired.paper.spelling import letter_numbers, letters_to_digits, spell

RUNS = Path(__file__).parent / "results/runs.jsonl"
FRESH = 20_000  # the length of a second sequence, spelled with the test items


@dataclass(frozen=True)
class Workload:
    """Only ``items`` and ``prior`` may reach a fit. Labels are class numbers, for scoring."""

    prior: up.NGramPrior
    items: Array
    labels: Ints
    test_items: Array
    test_labels: Ints
    fresh_items: Array
    fresh_labels: Ints


def data_folder() -> Path:
    if not os.environ.get("UNPAIRED_DATA"):
        sys.exit("Set UNPAIRED_DATA to the data folder; see docs/results/README.md#data.")
    return Path(os.environ["UNPAIRED_DATA"])


def held_out_prose(language: str) -> str:
    """Text that no bundled prior has seen: the language's last test book, or else sentences."""
    books = corpora.books(data_folder(), language, "test")
    return read_prose(books[-1]) if books else held_out_sentences(language)


def held_out_sentences(name: str) -> str:
    """20,000 to 60,000 characters of a file in ``sentences/`` that no bundled prior has seen."""
    return " ".join(corpora.held_out(data_folder(), name))


@cache
def book(name: str) -> Ints:
    return letter_numbers(read_prose(data_folder() / "text/en/test" / f"{name}.txt.gz"))


def mnist(seed: int, length: int = 60_000, other_book: bool = False) -> Workload:
    """The paper's task. The prior is from the end of the same book, or from another."""
    train, test = (
        [
            parse_idx(read_bytes(data_folder() / "mnist" / f"{part}-{kind}-ubyte.gz"))
            for kind in ("images-idx3", "labels-idx1")
        ]
        for part in ("train", "t10k")
    )
    return _as_digits(seed, length, train, test, other_book)


def other_book(seed: int, length: int = 60_000) -> Workload:
    return mnist(seed, length, other_book=True)


def speech(seed: int, length: int = 20_000) -> Workload:
    data = np.load(data_folder() / "speech/spoken-digits.npz")
    train, test = ([data["features"][m], data["labels"][m]] for m in _split(data["take"] < 5))
    return _as_digits(seed, length, train, test, other_book=False)


def letters(seed: int, length: int = 47_000) -> Workload:
    """Each seed spells another passage; the prior is the bundled English."""
    data, rng = np.load(data_folder() / "letters/letters.npz"), np.random.default_rng(seed)
    train, test = ([data["images"][m], data["labels"][m]] for m in _split(data["fold"] == 0))
    text = book("sherlock-holmes")
    start = rng.integers(len(text) - length - FRESH)
    return _spelled(up.load_prior("en"), text[start : start + length + FRESH], train, test, rng)


def _split(is_test: Array) -> tuple[Array, Array]:
    return ~is_test, is_test


def _as_digits(seed: int, length: int, train: list, test: list, other_book: bool) -> Workload:
    rng = np.random.default_rng(seed)
    code = letters_to_digits(rng)
    text = code[book("origin-of-species")]
    end = length + FRESH
    examples = code[book("sherlock-holmes")] if other_book else text[max(end, len(text) // 2) :]
    prior = up.NGramPrior(order=4, alphabet=range(10)).fit(examples)
    return _spelled(prior, text[:end], train, test, rng)


def _spelled(
    prior: up.NGramPrior, text: Ints, train: list, test: list, rng: np.random.Generator
) -> Workload:
    labels, fresh = text[:-FRESH], text[-FRESH:]
    items, fresh_items = train[0][spell(labels, train[1], rng)], test[0][spell(fresh, test[1], rng)]
    return Workload(prior, items, labels, test[0], test[1], fresh_items, fresh)


def error(
    model: up.SequenceClassifier, items: Array, labels: Ints, independent: bool = True
) -> float:
    guesses = model.predict_proba(items, independent=independent).argmax(axis=1)
    return float((guesses != labels).mean())
