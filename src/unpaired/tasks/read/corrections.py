"""The user's corrected text, matched to the lines that it transcribes."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz

from unpaired.core import limits
from unpaired.core.errors import InputError, naming
from unpaired.io.scans import Page
from unpaired.io.text import read_text
from unpaired.priors.forms import in_form
from unpaired.tasks.read.layout.markup import marked_texts
from unpaired.tasks.read.transcripts import HYPHENS

SUFFIXES = ".gt.txt", ".txt", ".page.xml", ".alto.xml", ".xml"  # the first that exists is taken
ALIKE = 55  # per cent, between a first reading and its text; unrelated lines reach about 45
SHORTEST = 12  # characters; a shorter reading resembles something by chance
NEAR = 0.3  # of a reading's length: how far its ends move, to those of a typed line


def files_of(folder: Path, pages: list[Page]) -> dict[str, Path]:
    """By page."""
    if not folder.is_dir():
        raise InputError(f"{folder}: it is no folder; put each transcript in one, as NAME.txt")
    names = {path.name for path in folder.iterdir()}
    found = {
        page.name: folder / (page.name + suffix)
        for suffix in reversed(SUFFIXES)
        for page in pages
        if page.name + suffix in names
    }
    if not found:
        raise InputError(
            f"{folder}: no file there is named for an image; name them as in {pages[0].name}.txt"
        )
    return found


def corrections_of(given: Any, pages: list[Page]) -> dict[str, str]:
    """Each page's text, by name, from a folder, a mapping, or a text or ``None`` for each page."""
    if isinstance(given, str | os.PathLike):
        texts = {name: _read(path) for name, path in files_of(Path(given), pages).items()}
    elif isinstance(given, Mapping):
        names = {page.name for page in pages}
        texts = {
            pages[key].name
            if key in range(len(pages))
            else key
            if key in names
            else Path(str(key)).stem: text
            for key, text in given.items()
        }
        if strays := texts.keys() - names:
            raise InputError(f"no page is named {min(strays)!r}; use names like {pages[0].name!r}")
    elif hasattr(given, "__len__") and len(given) == len(pages):
        texts = {
            page.name: text for page, text in zip(pages, given, strict=True) if text is not None
        }
    else:
        raise InputError("transcripts must be a folder, a mapping, or a text or None for each page")
    for name, text in texts.items():
        if not isinstance(text, str) or len(text) > limits.TRANSCRIPT:
            raise InputError(
                f"{name}: its transcript must be that page's text, of at most "
                f"{limits.TRANSCRIPT:,} characters; split it"
            )
    return {name: rows for name, text in texts.items() if (rows := _tidied(text))}


def texts_for(readings: list[str], transcript: str, are_given: bool) -> list[str | None]:
    """What a page's ``transcript`` has for each of its lines, which were read so."""
    if are_given and len(readings) == 1:
        return [transcript.replace("\n", " ")]
    if are_given and len(rows := transcript.split("\n")) == len(readings):
        return list(rows)
    return [_text_for(reading, transcript) for reading in readings]


def _text_for(reading: str, transcript: str) -> str | None:
    """The part of a page's ``transcript`` that a line with this ``reading`` holds, if any.

    A transcript may leave out lines, run them together, or join the words that hyphens broke.
    """
    if len(reading) < SHORTEST:
        return None
    flat = transcript.replace("\n", " ")
    found = fuzz.partial_ratio_alignment(reading, flat, score_cutoff=ALIKE)
    if not found:
        return None
    rows = [0, *(at.end() for at in re.finditer("\n", transcript + "\n"))]
    reach = NEAR * len(reading)

    def places(near: int) -> set[int]:
        return {at for at in rows if abs(at - near) < reach} | {*range(max(near - 2, 0), near + 3)}

    def cut(start: int, end: int) -> str:
        is_broken = reading[-1] in HYPHENS and flat[end - 1 : end + 1].isalpha()
        return flat[start:end].strip() + reading[-1] * is_broken

    def merit(span: tuple[int, int]) -> float:
        typed = sum(6 * (at in rows) + 2 * (" " in flat[at - 1 : at + 1]) for at in span)
        return fuzz.ratio(reading, cut(*span)) + typed

    spans = [(a, b) for a in places(found.dest_start) for b in places(found.dest_end) if a < b]
    text = cut(*max(sorted(spans), key=merit))
    return text if fuzz.ratio(reading, text) >= ALIKE else None


def _read(path: Path) -> str:
    if path.suffix == ".xml":
        return "\n".join(marked_texts(path))
    with naming(path):
        return read_text(path) if path.stat().st_size else ""


def _tidied(text: str) -> str:
    return "\n".join(filter(None, (in_form(row, "text").strip() for row in text.splitlines())))
