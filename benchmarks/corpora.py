"""The text behind the bundled languages, split into what is counted and what is held out."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from unpaired.core.alphabet import as_symbols
from unpaired.core.arrays import Ints, bounds_of
from unpaired.io.outputs import read_prose
from unpaired.io.text import read_text
from unpaired.priors.forms import in_form

HELD_OUT_SHARE = 0.1
HELD_OUT_RANGE = (20_000, 60_000)  # characters: several pages, even of a thin language
QUOTATION = 30  # letters; two texts that share so long a run are taken to quote each other
FULL_STOPS = {"hi": "।", "ur": "۔"}
INVISIBLE = re.compile("[\xad\u200b\u200d-\u200f\u2060\ufeff]")  # but Persian spells with U+200C
MARKUP = re.compile(r"[{}|^=\\*_<>#]|\[\[|\]\(|https?:|www\.|(?i:gutenberg)")
# Letters from another language's keyboard, and the ones that they were typed for.
RESPELLINGS = {"fa": ("يىك", "ییک"), "ur": ("يىك", "ییک"), "uk": ("iI", "іІ")}


def books(data: Path, code: str, part: str) -> list[Path]:
    """A language's ``train`` or ``test`` books; most have none."""
    return sorted((data / "text" / code / part).glob("*.txt.gz"))


@cache
def held_out(data: Path, name: str) -> list[str]:
    """The first sentences of a shuffled file, less any that quote a book which is counted."""
    counted_books = map(read_prose, books(data, name[:2], "train"))
    return _not_quoting(_split(data, name)[0], counted_books)


def counted(data: Path, name: str) -> list[str]:
    """The other sentences, less any that quote something which is tested on."""
    held, rest = _split(data, name)
    tested = [*books(data, name[:2], "test")]
    if name.startswith("en"):
        tested += [*data.glob("ciphers/*.plain.txt"), *data.glob("scans/**/*.txt")]
    return _not_quoting(rest, [*held, *map(read_prose, tested)])


def _split(data: Path, name: str) -> tuple[list[str], list[str]]:
    text = INVISIBLE.sub("", read_text(data / "sentences" / f"{name}.txt.gz"))
    text = text.translate(str.maketrans(*RESPELLINGS.get(name, ("", ""))))
    lines = (" ".join(line.split()) for line in text.split("\n"))
    stop = FULL_STOPS.get(name, ".")
    sentences = [_as_sentence(line, stop) for line in lines if line and not MARKUP.search(line)]
    bounds = bounds_of(map(len, sentences))
    cut = np.searchsorted(bounds, np.clip(HELD_OUT_SHARE * bounds[-1], *HELD_OUT_RANGE))
    return sentences[:cut], sentences[cut:]


def _as_sentence(line: str, stop: str) -> str:
    """Many lines are fragments, with no capital or full stop."""
    is_open = in_form(line[-1], "spaced") != " " or line[-1].isdecimal()
    return line[0].title() + line[1:] + stop * is_open


def _not_quoting(sentences: list[str], texts: Iterable[str]) -> list[str]:
    quoted = np.sort(_runs(in_form(" ".join(texts), "letters")))
    if not len(quoted):
        return sentences
    letters = [in_form(sentence, "letters") for sentence in sentences]
    runs, bounds = _runs("".join(letters)), bounds_of(map(len, letters))
    starts = np.flatnonzero(quoted.take(np.searchsorted(quoted, runs), mode="clip") == runs)
    quoting = set(np.searchsorted(bounds, starts + QUOTATION // 2, side="right") - 1)
    return [sentence for at, sentence in enumerate(sentences) if at not in quoting]


def _runs(letters: str) -> Ints:
    """A hash of each run of ``QUOTATION`` letters."""
    points = as_symbols(letters).view(np.uint32)
    hashes = np.zeros(max(len(points) - QUOTATION + 1, 0), np.int64)
    for place in range(QUOTATION):
        hashes *= 1_000_003
        hashes += points[place : place + len(hashes)]
    return hashes
