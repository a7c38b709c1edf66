"""A classifier's labels on their way out, for ``classify`` and ``apply``."""

from typing import TYPE_CHECKING

from unpaired.core.alphabet import Alphabet
from unpaired.io.items import ItemFile
from unpaired.tasks.classify.labels import Labelling
from unpaired.ui.delivery import Delivery, view_of
from unpaired.ui.terminal import exit_by

if TYPE_CHECKING:
    from unpaired.tasks.classify.model import SequenceClassifier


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
