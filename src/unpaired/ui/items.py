"""Items on their way in, and new items on their way out."""

from functools import partial
from pathlib import Path
from typing import Any

from unpaired.core.errors import InputError, naming
from unpaired.io.arrays import write_numpy
from unpaired.io.items import ItemFile, read_items
from unpaired.ui.delivery import Delivery, view_of
from unpaired.ui.terminal import exit_by


def read(path: Path, delivery: Delivery, **columns: Any) -> ItemFile:
    source = read_items(path, **columns)
    delivery.tell(f"Read {path} as {source.reading}.")
    return source


def check_for_array(delivery: Delivery, *sources: Path) -> None:
    if not delivery.output:
        raise InputError("the result is an array; say where to write it with -o FILE.npy")
    delivery.check([".npy"], sources)


def deliver_transform(model: Any, path: Path, given: Any, delivery: Delivery) -> None:
    """Transform the rows ``given``, which came from ``path``, and deliver the result."""
    with naming(path):
        result = model.transform(given)
    write, view = partial(write_numpy, array=result), view_of(model, given, result)
    delivery.send(model.report_, {}, "", write=write, view=view, save=model.save)
    exit_by(model.report_.verdict)
