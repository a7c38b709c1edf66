"""Learn a mapping with no paired examples, by making its outputs look like real outputs.

The public API is ``__all__``. Submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unpaired.core.cluster import on_cluster
    from unpaired.core.errors import InputError
    from unpaired.core.loading import load
    from unpaired.core.report import Report
    from unpaired.losses.adversarial import AdversarialLoss
    from unpaired.losses.likelihood import LikelihoodLoss
    from unpaired.losses.ngram import NGramLoss
    from unpaired.priors.bundled import load_prior
    from unpaired.priors.lstm import LSTMPrior
    from unpaired.priors.ngram import NGramPrior
    from unpaired.tasks.adapt.model import Adapter
    from unpaired.tasks.align.model import Aligner
    from unpaired.tasks.classify.model import SequenceClassifier
    from unpaired.tasks.decipher.model import Decipherer
    from unpaired.tasks.read.model import PageReader
    from unpaired.tasks.repair.model import Repair, repair_pdf
    from unpaired.tasks.translate.dual import DualAutoencoder
    from unpaired.tasks.translate.xyh import XYHModel
    from unpaired.ui.reports import save_report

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
    "Adapter": "tasks.adapt.model",
    "AdversarialLoss": "losses.adversarial",
    "Aligner": "tasks.align.model",
    "Decipherer": "tasks.decipher.model",
    "DualAutoencoder": "tasks.translate.dual",
    "InputError": "core.errors",
    "LSTMPrior": "priors.lstm",
    "LikelihoodLoss": "losses.likelihood",
    "NGramLoss": "losses.ngram",
    "NGramPrior": "priors.ngram",
    "PageReader": "tasks.read.model",
    "Repair": "tasks.repair.model",
    "Report": "core.report",
    "SequenceClassifier": "tasks.classify.model",
    "XYHModel": "tasks.translate.xyh",
    "load": "core.loading",
    "load_prior": "priors.bundled",
    "on_cluster": "core.cluster",
    "repair_pdf": "tasks.repair.model",
    "save_report": "ui.reports",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'unpaired' has no attribute {name!r}")
    return getattr(import_module(f"unpaired.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
