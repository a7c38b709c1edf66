"""Dates and times of day, as spreadsheets and people write them."""

import warnings
from typing import Any

import numpy as np

from unpaired.core.arrays import Floats

MOSTLY = 0.9  # of a column's cells; the rest are gaps
_CLOCK = r"(?i)^(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?$"
_DATE = r"(?i)\d[-/.]\d\d?[-/.]\d|\d{4}-\d\d$|\d[- ][a-z]{3,9}[- ]\d|^[a-z]{3,9}\.? \d\d?, \d"
_SHORT_YEARS = [f"{order}%y".replace("/", mark) for order in ("%m/%d/", "%d/%m/") for mark in "/.-"]


def clock_seconds(cells: Any) -> Floats | None:
    """Since midnight, if a series of strings is of times such as ``14:05`` or ``2:05 pm``."""
    if not _mostly(cells, _CLOCK):
        return None
    parts = cells.astype(object).str.extract(_CLOCK)
    hours, minutes, seconds = (parts[at].to_numpy(float) for at in range(3))
    hours = np.where(parts[3].isna(), hours, hours % 12 + 12 * parts[3].isin(["p", "P"]))
    return np.asarray(3600 * hours + 60 * minutes + np.nan_to_num(seconds))


def date_seconds(cells: Any) -> Floats | None:
    """Since 1970, if a series of strings is of dates.

    The day or the month comes first as reads more of them, or else brings them closer together.
    """
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    if not _mostly(cells, _DATE):
        return None
    cells = cells.astype(object)
    with warnings.catch_warnings(action="ignore"):  # that a date does not have its day first
        guesses = [guess_datetime_format(c, first) for c in cells[:20] for first in (False, True)]
    readings = []
    for layout in dict.fromkeys(filter(None, ["ISO8601", *guesses, *_SHORT_YEARS, "%d-%b-%y"])):
        if pd.to_datetime(cells[:20], format=layout, errors="coerce", utc=True).notna().any():
            dates = pd.to_datetime(cells, format=layout, errors="coerce", utc=True)
            readings.append((dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy())
    readings = [seconds for seconds in readings if np.isfinite(seconds).mean() >= MOSTLY]
    return min(readings, key=lambda s: (np.isnan(s).sum(), np.nanstd(s)), default=None)


def _mostly(cells: Any, pattern: str) -> bool:
    return bool(cells[:200].astype(object).str.count(pattern).astype(bool).mean() >= MOSTLY)
