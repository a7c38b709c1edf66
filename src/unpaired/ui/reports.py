"""The HTML report of any model."""

from typing import Any

from unpaired.core import registry
from unpaired.core.atomic import PathLike


def save_report(model: Any, items: Any, path: PathLike, *, lengths: Any = None) -> None:
    """Write a model's verdict, evidence and results as one self-contained HTML page.

    Parameters
    ----------
    model
        A fitted model, or a ``Repair``.
    items
        Input of the kind that the model takes; its results on them are the page's examples. An
        aligner and a ``Repair`` need none: give ``None``.
    path
        The file to write.
    lengths
        For a classifier, the lengths of the sequences that lie end to end in ``items``.

    Raises
    ------
    InputError
        If the model is not fitted, or cannot take ``items``.

    Examples
    --------
    >>> cipher = "Zrrg zr ng gur byq zvyy nsgre qnex, naq oevat gur yrggref jvgu lbh."
    >>> up.save_report(up.Decipherer("en").fit(cipher), cipher, "report.html")
    """
    view = registry.task_of(model).module("view")
    view.write(path, model, *view.results(model, items, lengths))
