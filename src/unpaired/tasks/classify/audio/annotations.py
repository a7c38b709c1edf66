"""Annotation files: written for a spreadsheet, Audacity, Raven or Praat, and read for times."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unpaired.core.alphabet import Symbol
from unpaired.core.arrays import Floats
from unpaired.core.errors import InputError
from unpaired.io import numerals, tables, text

DIGITS = 6  # of a time in seconds, as Audacity writes; a sample at 250 kHz is 4 in the last

_ONSET = re.compile(r"(onset|start|begin)([ _]?time)?(_s| \(s\))?", re.I)
_OFFSET = re.compile(r"(offset|stop|end)([ _]?time)?(_s| \(s\))?", re.I)
_AUDACITY = re.compile(r"^(\d+[.,]\d+)\t(\d+[.,]\d+)\t", re.M)


class Sound(NamedTuple):
    onset: float
    offset: float
    label: Symbol
    confidence: float


class Annotation(NamedTuple):
    """One recording's sounds in order, its length, and the frequencies that were looked at."""

    sounds: list[Sound]
    seconds: float
    low: float
    high: float


def as_csv(annotation: Annotation) -> str:
    rows = ((*_times(sound), sound.label, sound.confidence) for sound in annotation.sounds)
    return tables.write_rows([("onset_s", "offset_s", "label", "confidence"), *rows], ",")


def as_audacity(annotation: Annotation) -> str:
    """A label track, which has no header and no place for the confidence."""
    return "".join(_tabbed(*_times(sound), sound.label) for sound in annotation.sounds)


def as_raven(annotation: Annotation) -> str:
    """A selection table: Raven's seven columns, then two of annotations."""
    header = _tabbed(
        "Selection", "View", "Channel", "Begin Time (s)", "End Time (s)",
        "Low Freq (Hz)", "High Freq (Hz)", "Annotation", "Confidence",
    )  # fmt: skip
    band = f"{annotation.low:.1f}", f"{annotation.high:.1f}"
    return header + "".join(
        _tabbed(number, "Spectrogram 1", 1, *_times(sound), *band, sound.label, sound.confidence)
        for number, sound in enumerate(annotation.sounds, 1)
    )


def as_textgrid(annotation: Annotation) -> str:
    """Praat's long text format, with an interval tier of labels and one of confidence."""
    extent = ["xmin = 0", f"xmax = {annotation.seconds:.{DIGITS}f}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    lines += ["tiers? <exists>", "size = 2", "item []:"]
    for tier, name in enumerate(["label", "confidence"], 1):
        intervals = list(_intervals(annotation, name))
        about = ['class = "IntervalTier"', f'name = "{name}"', *extent]
        lines += [f"    item [{tier}]:", *(f"        {line}" for line in about)]
        lines += [f"        intervals: size = {len(intervals)}"]
        for number, (start, stop, mark) in enumerate(intervals, 1):
            lines += [
                f"        intervals [{number}]:",
                f"            xmin = {start:.{DIGITS}f}",
                f"            xmax = {stop:.{DIGITS}f}",
                '            text = "{}"'.format(mark.replace('"', '""')),
            ]
    return "\n".join(lines) + "\n"


class Format(NamedTuple):
    suffix: str
    render: Callable[[Annotation], str]


FORMATS = {
    "csv": Format(".csv", as_csv),
    "audacity": Format(".txt", as_audacity),
    "raven": Format(".selections.txt", as_raven),
    "textgrid": Format(".TextGrid", as_textgrid),
}


def read_durations(path: Path) -> Floats:
    """The durations of the sounds in a prior's annotation files. Other priors have none."""
    times: list[tuple[str, str]] = []
    for file in filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() else [path]):
        if file.suffix.lower() in (*tables.READ_SUFFIXES, ".txt"):
            with suppress(InputError):  # whatever is wrong with a prior is said when it is built
                times += _read_times(file)
    seconds = [[numerals.number_in(cell, "," in cell) for cell in pair] for pair in times]
    durations = np.diff(np.array(seconds, float).reshape(-1, 2)).ravel()
    return durations[np.isfinite(durations) & (durations > 0)]


def _read_times(file: Path) -> list[tuple[str, str]]:
    if file.suffix.lower() == ".txt":
        content = text.read_text(file)
        if not content.startswith("Selection\t"):
            return _AUDACITY.findall(content)
    table = tables.read_table(file, lambda cells: any(map(_ONSET.fullmatch, cells)))
    columns = table.find(_ONSET)[:1] + table.find(_OFFSET)[:1]
    return list(zip(*map(table.column, columns), strict=True)) if len(columns) == 2 else []


def _times(sound: Sound) -> tuple[str, str]:
    return f"{sound.onset:.{DIGITS}f}", f"{sound.offset:.{DIGITS}f}"


def _tabbed(*cells: object) -> str:
    """A line for a program that knows no quoting, so that a tab or break in a cell is a space."""
    return "\t".join(re.sub(r"[\t\r\n]", " ", str(cell)) for cell in cells) + "\n"


def _intervals(annotation: Annotation, field: str) -> Iterator[tuple[float, float, str]]:
    """The sounds and the pauses, since a tier must cover its recording without a hole."""
    reached = 0.0
    for sound in annotation.sounds:
        if round(sound.onset, DIGITS) > round(reached, DIGITS):
            yield reached, sound.onset, ""
        yield sound.onset, sound.offset, str(getattr(sound, field))
        reached = sound.offset
    if round(annotation.seconds, DIGITS) > round(reached, DIGITS):
        yield reached, annotation.seconds, ""
