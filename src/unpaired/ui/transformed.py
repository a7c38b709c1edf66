"""The HTML report of a model that turns items into other items: each beside its result."""

from typing import Any

import numpy as np

from unpaired.core.arrays import Array
from unpaired.core.atomic import PathLike
from unpaired.core.items import Items
from unpaired.ui.html import write_page
from unpaired.ui.thumbnails import thumbnails

SHOWN = 48


def results(model: Any, items: Any, lengths: Any) -> tuple[Any, Array]:
    return items, model.transform(items)


def write(path: PathLike, model: Any, given: Any, result: Array) -> None:
    """``model`` is an adapter, which judges each image, or else it judges features."""
    translates, report = hasattr(model, "correspondence_"), model.report_
    given, result = model._as_items(given, result)
    doubtful = [] if translates else report.uncertain[: SHOWN // 2]
    shown = sorted([*dict.fromkeys([*doubtful, *range(min(SHOWN, len(result)))])][:SHOWN])
    before, after = (_cells(rows[shown]) for rows in (given, result))
    write_page(
        path,
        "ui/transformed.html",
        report,
        measure="nats a row" if translates else "nats a pixel",
        translates=translates,
        count=len(result),
        pairs=list(zip(shown, before, after, strict=True)),
    )


def _cells(rows: Array) -> list[dict[str, Any]]:
    if rows[0].size == 1:
        return [{"text": value} for value in rows.ravel().tolist()]
    draw = thumbnails(Items.of(rows), np.random.default_rng(0))
    return [{"picture": draw(index)} for index in range(len(rows))]
