"""The HTML report of a classifier: what it put in each class."""

from typing import Protocol

import numpy as np

from unpaired.alphabet import Alphabet
from unpaired.arrays import Array, Floats
from unpaired.atomic import PathLike
from unpaired.items import Items, image_shape
from unpaired.report import Report
from unpaired.views.html import write_page
from unpaired.views.thumbnails import thumbnails

TYPICAL, DOUBTFUL = 12, 4
EXCERPT = 600
SURE = 0.9


class Classifier(Protocol):
    classes_: Array

    def _report_on(self, data: Items) -> Report: ...


def write_classes(path: PathLike, model: Classifier, items: Items, posteriors: Floats) -> None:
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
        "classes.html",
        model._report_on(items),
        items=items,
        are_images=image_shape(items.shape) is not None,
        classes=classes,
        excerpt=excerpt,
        separator="" if alphabet.unit == "characters" else " ",
        sure=SURE,
    )
