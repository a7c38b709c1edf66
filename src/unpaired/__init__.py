"""Learn a mapping with no paired examples, by making its outputs look like real outputs.

The public API is ``__all__``. Submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unpaired.cluster import on_cluster
    from unpaired.errors import InputError
    from unpaired.objectives.adversarial import AdversarialLoss
    from unpaired.objectives.likelihood import LikelihoodLoss
    from unpaired.objectives.ngram_match import NGramLoss
    from unpaired.priors.bundled import load_prior
    from unpaired.priors.lstm import LSTMPrior
    from unpaired.priors.ngram import NGramPrior
    from unpaired.report import Report
    from unpaired.tasks.adapt import Adapter
    from unpaired.tasks.align import Aligner
    from unpaired.tasks.classify import SequenceClassifier
    from unpaired.tasks.decipher import Decipherer
    from unpaired.tasks.dual import DualAutoencoder
    from unpaired.tasks.loading import load
    from unpaired.tasks.read import PageReader
    from unpaired.tasks.repair import Repair, repair_pdf
    from unpaired.tasks.xyh import XYHModel
    from unpaired.views.reports import save_report

__version__ = "0.1.0"
__all__ = [
    "Adapter",
    "AdversarialLoss",
    "Aligner",
    "Decipherer",
    "DualAutoencoder",
    "InputError",
    "LSTMPrior",
    "LikelihoodLoss",
    "NGramLoss",
    "NGramPrior",
    "PageReader",
    "Repair",
    "Report",
    "SequenceClassifier",
    "XYHModel",
    "load",
    "load_prior",
    "on_cluster",
    "repair_pdf",
    "save_report",
]

# Each name is imported on first use, so that work without a network never pays for torch.
_HOMES = {
    "Adapter": "tasks.adapt",
    "AdversarialLoss": "objectives.adversarial",
    "Aligner": "tasks.align",
    "Decipherer": "tasks.decipher",
    "DualAutoencoder": "tasks.dual",
    "InputError": "errors",
    "LSTMPrior": "priors.lstm",
    "LikelihoodLoss": "objectives.likelihood",
    "NGramLoss": "objectives.ngram_match",
    "NGramPrior": "priors.ngram",
    "PageReader": "tasks.read",
    "Repair": "tasks.repair",
    "Report": "report",
    "SequenceClassifier": "tasks.classify",
    "XYHModel": "tasks.xyh",
    "load": "tasks.loading",
    "load_prior": "priors.bundled",
    "on_cluster": "cluster",
    "repair_pdf": "tasks.repair",
    "save_report": "views.reports",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'unpaired' has no attribute {name!r}")
    return getattr(import_module(f"unpaired.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
