"""The cipher benchmarks' cases, built from the folder that UNPAIRED_DATA names."""

import time
from functools import cache
from typing import NamedTuple

import numpy as np

import corpora
from unpaired.io.outputs import read_prose
from unpaired.priors.bundled import describe
from unpaired.priors.forms import in_form
from workloads import data_folder, held_out_sentences

ETHIOPIC = [chr(point) for point in range(0x1200, 0x1248)]


class Case(NamedTuple):
    """Only ``cipher`` may reach a solver."""

    cipher: str
    plain: str

    def error(self, text: str) -> float:
        """The share of letters that are wrong. Spaces are given or restored, and do not count."""
        found, truth = ("".join(each.casefold().split()) for each in (text, self.plain))
        return 1 - sum(a == b for a, b in zip(found, truth, strict=False)) / len(truth)


def on_processor_time() -> None:
    """Make a search's seconds those of a core of its own, however busy the machine is."""
    time.monotonic = time.process_time


@cache
def books(language: str, form: str) -> list[str]:
    """The held-out texts, without any word that has a letter from outside the alphabet."""
    letters = set(describe(language)["letters"]["alphabet"])
    texts = [read_prose(path) for path in corpora.books(data_folder(), language, "test")]
    spaced = (in_form(text, "spaced").split() for text in texts or [held_out_sentences(language)])
    joint = " " if form == "spaced" else ""
    return [joint.join(word for word in words if letters.issuperset(word)) for words in spaced]


def simple(
    length: int, count: int, seed: int, form: str = "letters", language: str = "en"
) -> list[Case]:
    """Passages from anywhere in the books, even the middle of a word, each under its own key."""
    rng, texts, cases = np.random.default_rng([seed, length]), books(language, form), []
    letters = describe(language)["letters"]["alphabet"]
    # Shuffled vowel signs would combine with their neighbours, so Hindi gets plain symbols.
    symbols = letters if "".join(letters).isalpha() else ETHIOPIC[: len(letters)]
    for number in range(count):
        text = texts[number % len(texts)]
        plain = text[(start := rng.integers(len(text) - length)) : start + length]
        key = str.maketrans(dict(zip(letters, rng.permutation(symbols), strict=True)))
        cases.append(Case(plain.translate(key), plain))
    return cases


def historical(name: str) -> Case:
    folder = data_folder() / "ciphers"
    return Case(*((folder / f"{name}.{side}.txt").read_text() for side in ("cipher", "plain")))


def homophonic_500() -> list[Case]:
    return list(map(Case, *(side.splitlines() for side in historical("homophonic-500"))))
