"""Opening whatever was saved."""

from typing import Any

from unpaired import modelfile
from unpaired.atomic import PathLike
from unpaired.errors import InputError
from unpaired.priors import ngram


def load(path: PathLike, *, network: Any = None) -> Any:
    """Open a saved model or prior. No code in the file is run.

    A file holds weights and no code, so a classifier that was trained on your own network needs
    ``network``: a module of the same architecture. A copy of it gets the weights.
    """
    with modelfile.read(path) as saved:
        if saved.kind == ngram.KIND:
            return ngram.from_saved(saved)
        from unpaired.tasks import classify, classify_state  # torch, which a prior does not need

        if saved.kind == classify_state.KIND:
            return classify.SequenceClassifier._from_saved(saved, network)
        raise InputError(f"this release knows no model of kind {saved.kind!r}; upgrade unpaired")
