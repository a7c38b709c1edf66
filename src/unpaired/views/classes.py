"""The HTML report of a classifier: what it put in each class."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from PIL import Image

from unpaired.alphabet import Alphabet
from unpaired.arrays import Array, Floats, Ints
from unpaired.atomic import PathLike
from unpaired.items import Items, channels_last, image_shape
from unpaired.report import Report
from unpaired.views.html import picture, write_page

TYPICAL, DOUBTFUL = 12, 4
EXCERPT = 600
THUMBNAIL = 80
SURE = 0.9


class Classifier(Protocol):
    classes_: Array
    report_: Report

    def predict_proba(self, items: Any) -> Any: ...


def save_report(model: Classifier, items: Any, path: PathLike, *, lengths: Any = None) -> None:
    """Write a fitted classifier's HTML report, with examples of each class from ``items``."""
    data = Items.of(items, lengths)
    write_classes(path, model, data, model.predict_proba(data))


def write_classes(path: PathLike, model: Classifier, items: Items, posteriors: Floats) -> None:
    labels, confidence = posteriors.argmax(axis=1), posteriors.max(axis=1)
    alphabet, rng = Alphabet(tuple(model.classes_.tolist())), np.random.default_rng(0)
    draw = _thumbnails(items, rng)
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
        model.report_,
        items=items,
        are_images=image_shape(items.shape) is not None,
        classes=classes,
        excerpt=excerpt,
        separator="" if alphabet.unit == "characters" else " ",
        sure=SURE,
    )


def _thumbnails(items: Items, rng: np.random.Generator) -> Callable[[int], str]:
    """A function that draws an item, on a grey scale that all items share."""
    is_image = image_shape(items.shape) is not None
    sample = items.take(rng.integers(len(items), size=64))
    axis = None if is_image else 0  # each feature of a vector has its own units
    low, span = sample.min(axis), np.ptp(sample, axis)

    def draw(index: int) -> str:
        scaled = (items.array[index] - low) / np.where(span > 0, span, 1)
        pixels = (255 * scaled.clip(0, 1)).astype(np.uint8)
        image = Image.fromarray(_grey_or_rgb(pixels) if is_image else _folded(pixels.ravel()))
        image.thumbnail((THUMBNAIL, THUMBNAIL))
        return picture(np.asarray(image))

    return draw


def _grey_or_rgb(pixels: Ints) -> Ints:
    if pixels.ndim == 2:
        return pixels
    pixels = pixels if channels_last(pixels.shape) else np.moveaxis(pixels, 0, -1)
    return pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]


def _folded(values: Ints) -> Ints:
    """A vector in rows, as nearly square as it goes; a flattened square image is itself again."""
    side = int(np.ceil(np.sqrt(len(values))))
    return np.pad(values, (0, -len(values) % side)).reshape(-1, side)
