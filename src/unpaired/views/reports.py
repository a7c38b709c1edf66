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
from unpaired.views.pages import Gallery
from unpaired.views.repaired import write_repaired
from unpaired.views.transformed import write_transformed


def save_report(model: Any, items: Any, path: PathLike, *, lengths: Any = None) -> None:
    """Write a model's HTML report, with its results on ``items`` as the examples.

    An aligner and a ``Repair`` need no items: give ``None``.
    """
    if isinstance(model, Decipherer):
        write_deciphered(path, model, model._apply(items))
    elif isinstance(model, Aligner):
        write_aligned(path, model)
    elif isinstance(model, Repair):
        write_repaired(path, model)
    elif isinstance(model, PageReader):
        gallery, tally = Gallery(), Tally()
        for result in model._results(pages_of(items), {}):
            gallery.add(result)
            tally.add(result)
        gallery.write(path, model, model._report_on(tally))
    elif hasattr(model, "predict_proba"):
        data = Items.of(items, lengths)
        write_classes(path, model, data, model.predict_proba(data))
    else:
        write_transformed(path, model, items, model.transform(items))
