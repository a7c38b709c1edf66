"""Section 4.1: a dual autoencoder finds a permutation of MNIST's pixels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.figure import Figure

from unpaired.core.arrays import Array, Ints
from unpaired.paper.experiment import Result, Row, Setup
from unpaired.paper.pictures import COLUMNS, rows_of_digits
from unpaired.tasks.translate.dual import DualAutoencoder
from unpaired.tasks.translate.model import Translator

LIVE = 0.05 * 255  # a pixel that varies less cannot be told from its like
REPORTED = {"sigmoid": "recovered", "tanh": "much worse", "relu": "much worse"}


@dataclass(frozen=True, eq=False)
class Task:
    """Half of the training images, and the other half with their pixels permuted."""

    source: Array
    target: Array
    truth: Ints
    """Where each pixel went; for scoring."""
    live: Array
    test: Array

    @classmethod
    def of(cls, setup: Setup) -> Self:
        rng = np.random.default_rng(setup.seed)
        images, test = (setup.data.mnist(p).images.reshape(-1, 784) for p in ("train", "t10k"))
        source, other = np.array_split(rng.permutation(images)[: setup.amount(None, 2000)], 2)
        truth, live = rng.permutation(784), images.std(axis=0, dtype=np.float32) > LIVE
        return cls(source, permuted(other, truth), truth, live, test)

    def recovered(self, correspondence: Ints) -> float:
        return float((correspondence == self.truth)[self.live].mean())

    def picture(self, models: dict[str, Translator]) -> Figure:
        """The paper's figure 3: permuted digits, and what each model makes of them."""
        shown = permuted(self.test[:COLUMNS], self.truth)
        undone = {name: model.inverse_transform(shown) for name, model in models.items()}
        return rows_of_digits({"original": self.test, "permuted": shown, **undone})


def run(setup: Setup) -> Result:
    task, rows = Task.of(setup), []
    models: dict[str, Translator] = {}
    for recipe in setup.recipes:
        for activation, reported in REPORTED.items():
            model = DualAutoencoder(
                activation=activation, recipe=recipe.name, steps=setup.steps, **setup.means
            ).fit(task.source, target=task.target)
            key = "recovered" if activation == "sigmoid" else f"recovered_{activation}"
            share, verdict = task.recovered(model.correspondence_), model.report_.verdict
            label = f"live pixels recovered, {activation}"
            rows.append(recipe.mark(Row(key, label, share, reported, verdict)))
            models[activation + recipe.remark] = model
    return Result(rows, task.picture(models))


def permuted(images: Array, truth: Ints) -> Array:
    return np.ascontiguousarray(images[:, np.argsort(truth)])
