"""Opening whatever was saved."""

from collections.abc import Callable
from typing import Any

from unpaired.core import modelfile
from unpaired.core.atomic import PathLike
from unpaired.core.errors import InputError
from unpaired.priors import ngram
from unpaired.tasks.decipher import model as decipher


def load(path: PathLike, *, network: Any = None) -> Any:
    """Open a saved model or prior. No code in the file is run.

    A file holds weights and no code, so a classifier that was trained on your own network needs
    ``network``: a module of the same architecture. A copy of it gets the weights.
    """
    with modelfile.read(path) as saved:
        if saved.kind == ngram.KIND:
            return ngram.from_saved(saved)
        if saved.kind == decipher.KIND:
            return decipher.Decipherer._from_saved(saved)
        from unpaired.tasks.align import model as align  # SciPy would slow a cipher's start
        from unpaired.tasks.read import model as read  # SciPy would slow a cipher's start

        if saved.kind == align.KIND:
            return align.Aligner._from_saved(saved)
        if saved.kind == read.KIND:
            return read.PageReader._from_saved(saved)
        # These load torch, which those above do not need.
        from unpaired.priors import lstm
        from unpaired.tasks.adapt import model as adapt
        from unpaired.tasks.classify import model as classify
        from unpaired.tasks.classify import state as classify_state
        from unpaired.tasks.translate import dual, xyh

        if saved.kind == classify_state.KIND:
            return classify.SequenceClassifier._from_saved(saved, network)
        openers: dict[str, Callable[[modelfile.Saved], Any]] = {
            lstm.KIND: lstm.from_saved,
            adapt.KIND: adapt.Adapter._from_saved,
            **{model._KIND: model._from_saved for model in (dual.DualAutoencoder, xyh.XYHModel)},
        }
        if saved.kind not in openers:
            raise InputError(
                f"this release knows no model of kind {saved.kind!r}; upgrade unpaired"
            )
        return openers[saved.kind](saved)
