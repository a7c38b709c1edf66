"""The HTML report of any model."""

from typing import Any

from unpaired.atomic import PathLike
from unpaired.formats.scans import pages_of
from unpaired.items import Items
from unpaired.tasks.align import Aligner
from unpaired.tasks.decipher import Decipherer
from unpaired.tasks.read import PageReader
from unpaired.tasks.read_verdict import Tally
from unpaired.tasks.repair import Repair
from unpaired.views.aligned import write_aligned
from unpaired.views.classes import write_classes
from unpaired.views.deciphered import write_deciphered
from unpaired.views.pages import Gallery, write_pages
from unpaired.views.repaired import write_repaired
from unpaired.views.transformed import write_transformed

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
