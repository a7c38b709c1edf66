"""Opening whatever was saved."""

import inspect
from typing import Any

from unpaired.core import modelfile, registry
from unpaired.core.atomic import PathLike


def load(path: PathLike, *, network: Any = None) -> Any:
    """Open a saved model or prior. No code in the file is run.

    Parameters
    ----------
    path
        A file that ``save`` or ``--save`` wrote, in this release or an earlier one.
    network
        For a classifier that was trained on your own network, a module of the same architecture,
        since a file holds weights and no code. A copy of it gets the weights.

    Returns
    -------
    The fitted model or prior.

    Raises
    ------
    InputError
        If the file is missing, damaged or from a later release.

    Examples
    --------
    >>> up.NGramPrior(order=2).fit("abracadabra").save("magic.prior")
    >>> up.load("magic.prior")
    NGramPrior(order=2)
    """
    with modelfile.read(path) as saved:
        cls = registry.class_of(saved.kind)
        takes_network = "network" in inspect.signature(cls).parameters
        return cls._from_saved(saved, network) if takes_network else cls._from_saved(saved)
