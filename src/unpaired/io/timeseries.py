"""A table of measurements as sequences of items: its clock, its subjects and its gaps."""

import warnings
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.errors import InputError
from unpaired.core.items import Items
from unpaired.io import headers
from unpaired.io.tables import Table, as_typed

# A gap is this many times a long step, the 90th percentile, so that uneven sampling makes none.
_GAP, _LONG_STEP = 3, 0.9
_MOST_RESETS = 0.1  # of a clock's steps; a duration or a temperature goes back about as often as on
_DAY = 86_400
_DATE = r"\d{1,4}[-/.]\w{1,3}[-/.]\d{2,4}(\D.*)?"
_DAY_OR_MONTH: list[dict[str, object]] = [{"dayfirst": True}, {"dayfirst": False}]
_TIME_OF_DAY = r"\d+:\d\d(:\d\d(\.\d+)?)?"


class Series(NamedTuple):
    items: Items
    notes: list[str]
    groups: Array | None
    kept: dict[str, list[str]]


def series_of(
    table: Table,
    sequence: str | None,
    group: str | None,
    ignore: Iterable[str],
    features: Iterable[str],
) -> Series:
    """Every column of numbers is a feature, unless it says when, whose or which an item is."""
    values, is_text = table.numbers()
    values[is_text | np.isinf(values)] = np.nan
    ignored, features = set(map(table.position, ignore)), set(features)
    fitted = {at for at, name in enumerate(table.header) if name.casefold() in features}

    def free(columns: Iterable[int]) -> list[int]:
        return [at for at in columns if at not in ignored | fitted]

    sequences = [table.position(sequence)] if sequence else free(table.find(headers.SEQUENCE))
    subjects = [table.position(group)] if group else free(table.find(headers.SUBJECT))[:1]
    keys = {at: _keys(table, at) for at in sequences + subjects}
    joined = np.ones(len(values) - 1, bool)  # whether the next row goes on with a row's sequence
    for key in keys.values():
        joined &= key[1:] == key[:-1]
    notes = [f"took the column {table.name(at)} as the groups" for at in subjects]

    texts = np.flatnonzero(is_text.sum(axis=0) >= np.isfinite(values).sum(axis=0)).tolist()
    texts = [at for at in texts if at not in keys]
    dates = [
        at for at in free(texts) if _holds(table, at, _DATE) or _holds(table, at, _TIME_OF_DAY)
    ]
    timed = (at for at in free(table.find(headers.TIME)) if at not in [*texts, *keys])
    clocks = [at for at in timed if _direction(np.diff(values[:, at])[joined])]
    if dates or clocks:
        # A time of day or a counter is finer than a date beside it.
        steps = min(_steps(table, dates, values[:, clocks]), key=lambda s: (~(s > 0)).sum())
        if _direction(steps[joined]) < 1:
            notes.append("the times are not in order, and the rows were left as they are")
        elif (gaps := joined & _are_gaps(steps, joined)).any():
            joined &= ~gaps
            notes.append(f"gaps in time, each starting a new sequence: {gaps.sum():,}")
    bounds = np.array([0, *np.flatnonzero(~joined) + 1, len(values)])

    ids = {*free(table.find(headers.ID)), *dates, *clocks}
    aside = {*ids, *free(table.find(headers.TRUTH)), *texts, *ignored} - {*keys}
    if not (used := [at for at in range(table.width) if at not in aside and at not in keys]):
        raise InputError("there are no rows of numbers to classify; give one for each item")
    notes += [f"set aside the column {table.name(at)}" for at in sorted(aside)]
    values = values[:, used]
    _check_rows(table, np.isnan(values), is_text[:, used])
    notes += _fill_gaps(values, bounds)

    names = table.header or [f"column {at + 1}" for at in range(table.width)]
    kept = {
        names[at] or "index": [*map(as_typed, table.column(at))] for at in sorted({*ids, *keys})
    }
    items = Items.of(values, np.diff(bounds)).named(names[at] for at in used if table.header)
    groups = keys[subjects[0]][bounds[:-1]] if subjects else None
    return Series(items, table.notes + notes, groups, kept)


def _keys(table: Table, at: int) -> Array:
    """A column that names sequences or subjects. A blank cell repeats the one above it."""
    cells = np.array(table.column(at))
    cells = cells[np.maximum.accumulate(np.arange(len(cells)) * (cells != ""))]
    if 2 * (cells[1:] != cells[:-1]).sum() > len(cells) > 2 * len(set(cells)):
        raise InputError(
            f"the column {table.name(at)} changes on most lines; sort the rows by it and then by "
            "time, or leave it out with --ignore"
        )
    return np.asarray(cells)


def _holds(table: Table, at: int, pattern: str) -> bool:
    return bool(table.cells.iloc[at :: table.width].str.fullmatch(pattern).mean() > 0.5)


def _steps(table: Table, dates: list[int], clocks: Floats) -> list[Floats]:
    """From each row to the next, by every way of telling the time. NaN where it is unknown."""
    import pandas as pd

    found = list(np.diff(clocks, axis=0).T)
    days = [pd.Series(table.column(at)) for at in dates if _holds(table, at, _DATE)]
    hours = [pd.Series(table.column(at)) for at in dates if _holds(table, at, _TIME_OF_DAY)]
    if days:
        stamps = days[0] + " " + hours[0] if hours else days[0]
        ways = [{"format": "ISO8601"}] if stamps.str.match(r"\d{4}-").any() else _DAY_OR_MONTH
        with warnings.catch_warnings(action="ignore"):  # pandas warns of the order that fails
            times = [pd.to_datetime(stamps, errors="coerce", utc=True, **way) for way in ways]
        # 01/02 is read in whichever order leaves no date unread and the rows closest together.
        steps = [time.diff().dt.total_seconds().to_numpy()[1:] for time in times]
        found.append(min(steps, key=lambda s: (np.isnan(s).sum(), np.nansum(abs(s)))))
    elif hours:
        full = hours[0].str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
        seconds = np.diff(pd.to_timedelta(full, errors="coerce").dt.total_seconds())
        found.append(np.where(seconds < -_DAY / 2, seconds + _DAY, seconds))  # past midnight
    return found


def _direction(steps: Floats) -> int:
    """1 for a clock, -1 for one that runs backwards, and 0 for anything else."""
    on, back = (steps > 0).sum(), (steps < 0).sum()
    return 1 if back <= _MOST_RESETS * on else -1 if on <= _MOST_RESETS * back else 0


def _are_gaps(steps: Floats, joined: Array) -> Array:
    """Where the clock jumps, ahead or back to its start."""
    forward = steps[joined & (steps > 0)]
    long = np.quantile(forward, _LONG_STEP, method="lower") if len(forward) else np.inf
    return np.asarray(abs(steps) > _GAP * long)


def _check_rows(table: Table, is_missing: Array, is_text: Array) -> None:
    """Refuse what filling in would hide: a line of remarks, or one with a cell too many."""
    if (remarks := is_missing.all(axis=1) & is_text.any(axis=1)).any():
        raise InputError(
            f"line {table.lines[remarks.argmax()]} holds text but no number; remove it"
        )
    if not table.header and is_missing[:, -1].mean() > 0.5:
        raise InputError(
            f"line {table.lines[is_missing[:, -1].argmin()]} has more values than most; "
            "correct it, or add a header if the last column is so sparse"
        )


def _fill_gaps(values: Floats, bounds: Ints) -> list[str]:
    """Interpolate in place. A sequence that lacks a column altogether gets the column's median."""
    is_missing, borrowed = np.isnan(values), 0
    for at in np.flatnonzero(is_missing.any(axis=0)):
        median = np.nanmedian(values[:, at])
        for start, end in pairwise(bounds):
            part, gaps = values[start:end, at], is_missing[start:end, at]
            if gaps.all():
                part[:], borrowed = median, borrowed + len(part)
            elif gaps.any():
                part[gaps] = np.interp(np.flatnonzero(gaps), np.flatnonzero(~gaps), part[~gaps])
    counts = {
        "cells with no number, interpolated within their sequence": is_missing.sum() - borrowed,
        "cells given their column's median, as their sequence has no value for it": borrowed,
    }
    return [f"{what}: {count:,}" for what, count in counts.items() if count]
