"""A translator's HTML report: rows of the source beside their translations."""

from typing import Any

from unpaired.core.arrays import Array
from unpaired.core.atomic import PathLike
from unpaired.tasks.translate.model import Translator, source_rows
from unpaired.ui.transformed import write_pairs


def results(model: Translator, items: Any, lengths: Any) -> tuple[Any, Array]:
    return items, model.transform(items)


def write(path: PathLike, model: Translator, given: Any, result: Array) -> None:
    before = source_rows(model, given)
    write_pairs(path, "tasks/translate/view.html", model.report_, "nats a row", before, result)
