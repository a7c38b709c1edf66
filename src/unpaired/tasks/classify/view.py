"""The HTML report of a classifier: what it put in each class."""

from typing import Any

import numpy as np

from unpaired.core.alphabet import Alphabet
from unpaired.core.atomic import PathLike
from unpaired.core.items import Items, image_shape
from unpaired.tasks.classify import charts
from unpaired.tasks.classify.inference import Inference
from unpaired.tasks.classify.model import SequenceClassifier, infer, state_of
from unpaired.ui.html import write_page
from unpaired.ui.thumbnails import thumbnails

TYPICAL = 12  # items shown of each class, to fill a row
DOUBTFUL = 4
EXCERPT = 600  # labels: a paragraph
SURE = 0.9  # less confident labels are marked


def results(model: SequenceClassifier, items: Any, lengths: Any) -> tuple[Inference]:
    return (infer(model, Items.of(items, lengths)),)


def write(path: PathLike, model: SequenceClassifier, inference: Inference) -> None:
    items, posteriors, state = inference.items, inference.posteriors, state_of(model)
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
    in_runs = "surrogate_score" in inference.report.figures
    write_page(
        path,
        "tasks/classify/view.html",
        inference.report,
        *(("best score so far", "trial") if in_runs else ("nats an item", "checkpoint")),
        in_runs=in_runs,
        timeline=charts.timeline(labels, confidence, items.bounds, alphabet),
        sequences=min(len(items.bounds) - 1, charts.SEQUENCES),
        run_lengths=charts.run_lengths(labels, items.bounds, state.prior),
        items=items,
        are_images=image_shape(items.shape) is not None,
        classes=classes,
        excerpt=excerpt,
        separator="" if alphabet.unit == "characters" else " ",
        sure=SURE,
    )
