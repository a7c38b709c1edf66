"""Learn a mapping with no paired examples, by making its outputs look like real outputs.

The public API is ``__all__``. Submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unpaired.errors import InputError
    from unpaired.objectives.likelihood import LikelihoodLoss
    from unpaired.objectives.ngram_match import NGramLoss
    from unpaired.priors.bundled import load_prior
    from unpaired.priors.ngram import NGramPrior
    from unpaired.report import Report
    from unpaired.tasks.classify import SequenceClassifier
    from unpaired.tasks.loading import load
    from unpaired.views.classes import save_report

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "LikelihoodLoss",
    "NGramLoss",
    "NGramPrior",
    "Report",
    "SequenceClassifier",
    "load",
    "load_prior",
    "save_report",
]

# Each name is imported on first use, so that work without a network never pays for torch.
_HOMES = {
    "InputError": "errors",
    "LikelihoodLoss": "objectives.likelihood",
    "NGramLoss": "objectives.ngram_match",
    "NGramPrior": "priors.ngram",
    "Report": "report",
    "SequenceClassifier": "tasks.classify",
    "load": "tasks.loading",
    "load_prior": "priors.bundled",
    "save_report": "views.classes",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'unpaired' has no attribute {name!r}")
    return getattr(import_module(f"unpaired.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
