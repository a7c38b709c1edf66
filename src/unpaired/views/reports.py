"""The HTML report of any model."""

from typing import Any

from unpaired.atomic import PathLike
from unpaired.items import Items
from unpaired.tasks.align import Aligner
from unpaired.tasks.decipher import Decipherer
from unpaired.views.aligned import write_aligned
from unpaired.views.classes import write_classes
from unpaired.views.deciphered import write_deciphered
from unpaired.views.transformed import write_transformed


def save_report(model: Any, items: Any, path: PathLike, *, lengths: Any = None) -> None:
    """Write a model's HTML report, with its results on ``items`` as the examples."""
    if isinstance(model, Decipherer):
        write_deciphered(path, model, model._apply(items))
    elif isinstance(model, Aligner):
        write_aligned(path, model)
    elif hasattr(model, "predict_proba"):
        data = Items.of(items, lengths)
        write_classes(path, model, data, model.predict_proba(data))
    else:
        write_transformed(path, model, items, model.transform(items))
