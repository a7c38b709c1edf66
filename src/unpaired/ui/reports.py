"""The HTML report of any model."""

from typing import Any

from unpaired.core.atomic import PathLike
from unpaired.core.items import Items
from unpaired.io.scans import pages_of
from unpaired.tasks.align.model import Aligner
from unpaired.tasks.align.view import write_aligned
from unpaired.tasks.classify.view import write_classes
from unpaired.tasks.decipher.model import Decipherer
from unpaired.tasks.decipher.view import write_deciphered
from unpaired.tasks.read.model import PageReader
from unpaired.tasks.read.verdict import Tally
from unpaired.tasks.read.view import Gallery, write_pages
from unpaired.tasks.repair.model import Repair
from unpaired.tasks.repair.view import write_repaired
from unpaired.ui.transformed import write_transformed

_WRITERS: dict[type, Any] = {
    Aligner: write_aligned,
    Decipherer: write_deciphered,
    PageReader: write_pages,
    Repair: write_repaired,
}


def save_report(model: Any, items: Any, path: PathLike, *, lengths: Any = None) -> None:
    """Write a model's HTML report, with its results on ``items`` as the examples.

    An aligner and a ``Repair`` need no items: give ``None``.
    """
    if isinstance(model, Aligner | Repair):
        write_report(path, model)
    elif isinstance(model, Decipherer):
        write_report(path, model, model._apply(items))
    elif isinstance(model, PageReader):
        gallery, tally = Gallery(), Tally()
        for result in model._results(pages_of(items), {}):
            gallery.add(result)
            tally.add(result)
        write_report(path, model, gallery, model._report_on(tally))
    elif hasattr(model, "predict_proba"):
        write_report(path, model, data := Items.of(items, lengths), model.predict_proba(data))
    else:
        write_report(path, model, items, model.transform(items))


def write_report(path: PathLike, model: Any, *results: Any) -> None:
    """From results that are already at hand."""
    # The other models are told by their methods, since importing them would load torch.
    other = write_classes if hasattr(model, "predict_proba") else write_transformed
    writer = next((write for kind, write in _WRITERS.items() if isinstance(model, kind)), other)
    writer(path, model, *results)
