"""Learn a mapping with no paired examples, by making its outputs look like real outputs.

The public API is ``__all__``. Submodules are internal.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from unpaired.core import registry

if TYPE_CHECKING:
    from unpaired.core.errors import InputError as InputError
    from unpaired.core.loading import load as load
    from unpaired.core.parallel import on_cluster as on_cluster
    from unpaired.core.report import Report as Report
    from unpaired.losses.adversarial import AdversarialLoss as AdversarialLoss
    from unpaired.losses.likelihood import LikelihoodLoss as LikelihoodLoss
    from unpaired.losses.ngram import NGramLoss as NGramLoss
    from unpaired.priors.bundled import load_prior as load_prior
    from unpaired.priors.lstm import LSTMPrior as LSTMPrior
    from unpaired.priors.ngram import NGramPrior as NGramPrior
    from unpaired.tasks.adapt.model import Adapter as Adapter
    from unpaired.tasks.align.model import Aligner as Aligner
    from unpaired.tasks.classify.model import SequenceClassifier as SequenceClassifier
    from unpaired.tasks.decipher.model import Decipherer as Decipherer
    from unpaired.tasks.read.model import PageReader as PageReader
    from unpaired.tasks.repair.model import Repair as Repair
    from unpaired.tasks.repair.model import repair_pdf as repair_pdf
    from unpaired.tasks.translate.dual import DualAutoencoder as DualAutoencoder
    from unpaired.tasks.translate.xyh import XYHModel as XYHModel
    from unpaired.ui.reports import save_report as save_report

__version__ = "0.2.0"
# Each name is imported on first use, so that work without a network never pays for torch.
_PATHS = [
    *(task.model_path for task in registry.TASKS),
    *registry.PRIORS.values(),
    "unpaired.core.errors:InputError",
    "unpaired.core.loading:load",
    "unpaired.core.parallel:on_cluster",
    "unpaired.core.report:Report",
    "unpaired.losses.adversarial:AdversarialLoss",
    "unpaired.losses.likelihood:LikelihoodLoss",
    "unpaired.losses.ngram:NGramLoss",
    "unpaired.priors.bundled:load_prior",
    "unpaired.tasks.repair.model:repair_pdf",
    "unpaired.ui.reports:save_report",
]
_HOMES = {path.partition(":")[2]: path for path in _PATHS}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'unpaired' has no attribute {name!r}")
    return resolve_name(_HOMES[name])


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
