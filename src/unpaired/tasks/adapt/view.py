"""An adapter's HTML report: images beside their adapted selves, the doubtful ones first."""

from typing import Any

from unpaired.core.arrays import Array
from unpaired.core.atomic import PathLike
from unpaired.priors.lstm import model_of
from unpaired.tasks.adapt.model import Adapter
from unpaired.ui.transformed import write_pairs


def results(model: Adapter, items: Any, lengths: Any) -> tuple[Any, Array]:
    return items, model.transform(items)


def write(path: PathLike, model: Adapter, given: Any, result: Array) -> None:
    before, after = (model_of(model.prior).scale.check(each).array for each in (given, result))
    report, template = model.report_, "tasks/adapt/view.html"
    write_pairs(path, template, report, "nats a pixel", before, after, marked=report.uncertain)
