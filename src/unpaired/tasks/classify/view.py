"""The HTML report of a classifier: what it put in each class."""

from typing import Any, Protocol

import numpy as np

from unpaired.core.alphabet import Alphabet
from unpaired.core.arrays import Array, Floats
from unpaired.core.atomic import PathLike
from unpaired.core.items import Items, image_shape
from unpaired.core.report import Report
from unpaired.ui.html import write_page
from unpaired.ui.thumbnails import thumbnails

TYPICAL, DOUBTFUL = 12, 4
EXCERPT = 600
SURE = 0.9


class Classifier(Protocol):
    classes_: Array

    def _report_on(self, data: Items) -> Report: ...


def results(model: Any, items: Any, lengths: Any) -> tuple[Items, Floats]:
    data = Items.of(items, lengths)
    return data, model.predict_proba(data)


def write(path: PathLike, model: Classifier, items: Items, posteriors: Floats) -> None:
    labels, confidence = posteriors.argmax(axis=1), posteriors.max(axis=1)
    alphabet, rng = Alphabet(tuple(model.classes_.tolist())), np.random.default_rng(0)
    draw = thumbnails(items, rng)
    classes = []
    for number, symbol in enumerate(alphabet.symbols):
        members = rng.permutation(np.flatnonzero(labels == number))
        doubtful = members[np.argsort(confidence[members])[:DOUBTFUL]]
        groups = [
            [{"index": i, "confidence": confidence[i], "picture": draw(i)} for i in group]
            for group in (members[:TYPICAL], doubtful)
        ]
        classes.append({"symbol": symbol, "count": len(members), "groups": groups})
    excerpt = [
        {"symbol": alphabet.symbols[label], "confidence": sure}
        for label, sure in zip(labels[:EXCERPT], confidence[:EXCERPT], strict=True)
    ]
    write_page(
        path,
        "tasks/classify/view.html",
        model._report_on(items),
        items=items,
        are_images=image_shape(items.shape) is not None,
        classes=classes,
        excerpt=excerpt,
        separator="" if alphabet.unit == "characters" else " ",
        sure=SURE,
    )
