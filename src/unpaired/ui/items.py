"""Items on their way in, and new items on their way out."""

from functools import partial
from pathlib import Path
from typing import Any

from unpaired.core.errors import InputError, naming
from unpaired.io.arrays import write_numpy
from unpaired.io.items import ItemFile, read_items
from unpaired.ui.delivery import Delivery, view_of
from unpaired.ui.terminal import exit_by


def read(path: Path, delivery: Delivery) -> ItemFile:
    source = read_items(path)
    delivery.tell(f"Read {path} as {source.reading}.")
    return source


def check_for_array(delivery: Delivery, *sources: Path) -> None:
    if not delivery.output:
        raise InputError("the result is an array; say where to write it with -o FILE.npy")
    delivery.check([".npy"], sources)


def deliver_array(model: Any, given: Any, result: Any, delivery: Delivery) -> None:
    """Deliver the ``result`` of transforming the rows ``given``."""
    write, view = partial(write_numpy, array=result), view_of(model, given, result)
    delivery.send(model.report_, {}, "", write=write, view=view, save=model.save)
    exit_by(model.report_.verdict)


def apply_to_rows(model: Any, path: Path, delivery: Delivery, sources: list[Path]) -> None:
    check_for_array(delivery, *sources)
    rows = read(path, delivery).items.array
    rows = rows[:, 0] if rows.shape[1:] == (1,) else rows  # a column may be labels
    with naming(path):
        result = model.transform(rows)
    deliver_array(model, rows, result, delivery)
