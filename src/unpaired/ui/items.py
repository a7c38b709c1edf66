"""Items on their way in, and their labels or new items on their way out."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unpaired.core.alphabet import Alphabet
from unpaired.core.errors import InputError
from unpaired.io.arrays import write_numpy
from unpaired.io.items import ItemFile, read_items
from unpaired.tasks.classify.labels import Labelling
from unpaired.ui.delivery import Delivery, view_of
from unpaired.ui.terminal import exit_by

if TYPE_CHECKING:
    from unpaired.tasks.classify.model import SequenceClassifier


def read(path: Path, delivery: Delivery) -> ItemFile:
    source = read_items(path)
    delivery.tell(f"Read {path} as {source.reading}.")
    return source


def check_for_array(delivery: Delivery, *sources: Path) -> None:
    if not delivery.output:
        raise InputError("the result is an array; say where to write it with -o FILE.npy")
    delivery.check([".npy"], sources)


def deliver_labels(
    model: "SequenceClassifier", source: ItemFile, independent: bool, delivery: Delivery
) -> None:
    items, report = source.items, model._report_on(source.items)
    posteriors, in_context = model._infer(items, independent)
    if not (independent or in_context):
        delivery.tell("The items' order contradicts the prior; each was judged alone.")
    labels = model.classes_[posteriors.argmax(axis=1)]
    text = "\n".join(map(Alphabet.of([model.classes_]).spell, items.split(labels)))
    result = Labelling(labels, posteriors.max(axis=1), source.names, text, report.verdict)
    view = view_of(model, items, posteriors)
    delivery.send(
        report, {"output": text}, f"{text}\n", write=result.write, view=view, save=model.save
    )
    exit_by(report.verdict)


def deliver_array(model: Any, given: Any, result: Any, delivery: Delivery) -> None:
    """Deliver the ``result`` of transforming the rows ``given``."""
    write, view = partial(write_numpy, array=result), view_of(model, given, result)
    delivery.send(model.report_, {}, "", write=write, view=view, save=model.save)
    exit_by(model.report_.verdict)
