"""The HTML report of a model that turns items into other items: each beside its result."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from unpaired.core.arrays import Array
from unpaired.core.atomic import PathLike
from unpaired.core.items import Items
from unpaired.core.report import Report
from unpaired.ui.html import write_page
from unpaired.ui.thumbnails import thumbnails

SHOWN = 48  # pairs; each picture is embedded in the page


def write_pairs(
    path: PathLike,
    template: str,
    report: Report,
    measure: str,
    before: Array,
    after: Array,
    marked: Sequence[Any] = (),
) -> None:
    """Show the first pairs. Up to half of the places go to the ``marked`` positions."""
    places = dict.fromkeys([*marked[: SHOWN // 2], *range(min(SHOWN, len(after)))])
    shown = sorted([*places][:SHOWN])
    pairs = list(zip(shown, _cells(before[shown]), _cells(after[shown]), strict=True))
    write_page(path, template, report, measure, count=len(after), pairs=pairs, marked=marked)


def _cells(rows: Array) -> list[dict[str, Any]]:
    if rows[0].size == 1:
        return [{"text": value} for value in rows.ravel().tolist()]
    draw = thumbnails(Items.of(rows), np.random.default_rng(0))
    return [{"picture": draw(index)} for index in range(len(rows))]
