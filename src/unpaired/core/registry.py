"""The table of tasks. ``load``, ``apply``, ``save_report`` and the command group all read it.

It holds only strings, so that nothing pays for importing a task that it does not use.
"""

import pkgutil
from typing import Any, NamedTuple

from unpaired.core.errors import InputError


class Task(NamedTuple):
    """A folder of ``unpaired.tasks``, with a ``command.py`` and a ``view.py``."""

    folder: str
    model: str
    """Its public class, as ``module:Class`` within the folder."""
    kind: str | None
    """The model's name in saved files, which never changes. ``None`` if it is not saved."""
    command: str | None
    """The name of its command, on the command line and in ``command.py``."""

    @property
    def model_path(self) -> str:
        return f"unpaired.tasks.{self.folder}.{self.model}"

    def module(self, name: str) -> Any:
        return pkgutil.resolve_name(f"unpaired.tasks.{self.folder}.{name}:")


TASKS = [
    Task("adapt", "model:Adapter", "adapter", "adapt"),
    Task("align", "model:Aligner", "aligner", "align"),
    Task("classify", "model:SequenceClassifier", "classifier", "classify"),
    Task("decipher", "model:Decipherer", "decipherer", "decipher"),
    Task("read", "model:PageReader", "page reader", "read"),
    Task("repair", "model:Repair", None, "repair"),
    Task("translate", "dual:DualAutoencoder", "dual autoencoder", None),
    Task("translate", "xyh:XYHModel", "xyh model", None),
]
PRIORS = {"ngram": "unpaired.priors.ngram:NGramPrior", "lstm": "unpaired.priors.lstm:LSTMPrior"}


def task_of(model: object) -> Task:
    for task in TASKS:
        if task.model_path in _lineage(model):
            return task
    raise InputError(f"{type(model).__name__} is not a model; give one that has a report")


def kind_of(model: object) -> str:
    """The name under which a model or prior is saved."""
    return next(kind for kind, path in _saved_classes().items() if path in _lineage(model))


def class_of(kind: str) -> Any:
    """The class that opens a saved file of this kind."""
    if kind not in (classes := _saved_classes()):
        raise InputError(f"this release knows no model of kind {kind!r}; upgrade unpaired")
    return pkgutil.resolve_name(classes[kind])


def _saved_classes() -> dict[str, str]:
    return PRIORS | {task.kind: task.model_path for task in TASKS if task.kind}


def _lineage(model: object) -> list[str]:
    return [f"{cls.__module__}:{cls.__name__}" for cls in type(model).__mro__]
