"""Section 5: an inverted digit is turned back, with nothing but itself and a prior to go on."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.items import Items
from unpaired.nn import networks
from unpaired.nn.augment import unchanged
from unpaired.nn.devices import choose_device, limited_threads, seeded
from unpaired.nn.training import BATCH, Trainer, predict_logits
from unpaired.paper.data import Digits
from unpaired.paper.experiment import LITERAL, OURS, Result, Row, Setup
from unpaired.paper.pictures import rows_of_digits
from unpaired.paper.shifts import SHIFTS, rescaled
from unpaired.priors.lstm import LSTMPrior
from unpaired.tasks.adapt.model import Adapter

DIGITS = {"inverted": 1000, "clean": 1000}  # the headline and its baseline get the most
OTHER_DIGITS = 250  # fewer, to save time
LITERAL_DIGITS = 20  # each takes 50,000 passes through the prior
REPORTED = "about 5%"

Pictures = dict[str, Array]


@dataclass(frozen=True, eq=False)
class Task:
    """A prior and an ordinary classifier, both from clean training images, and test digits."""

    prior: LSTMPrior
    classify: Callable[[Floats], Ints]
    test: Digits
    """In random order, from 0 to 1."""

    @classmethod
    def of(cls, setup: Setup) -> Self:
        rng = np.random.default_rng(setup.seed)
        train, test = setup.data.mnist("train"), setup.data.mnist("t10k")
        images = train.images[: setup.amount(None, 1000)] / np.float32(255)
        prior = LSTMPrior(steps=setup.steps, **setup.means).fit(images)
        classify = _supervised(Digits(images, train.labels), setup, rng)
        order = rng.permutation(len(test.labels))
        return cls(prior, classify, Digits(test.images[order] / 255, test.labels[order]))

    def error(self, images: Floats) -> float:
        """On the first test digits, whatever has been done to them."""
        return float((self.classify(images) != self.test.labels[: len(images)]).mean())


def run(setup: Setup) -> Result:
    task, rows = Task.of(setup), []
    pictures: Pictures = {}
    if OURS in setup.recipes:
        rows += [row for shift in SHIFTS for row in _ours(task, shift, setup, pictures)]
    if LITERAL in setup.recipes:
        rows += _literal(task, setup, pictures)
    return Result(rows, rows_of_digits({name: 255 * each for name, each in pictures.items()}))


def _ours(task: Task, shift: str, setup: Setup, pictures: Pictures) -> list[Row]:
    count = setup.amount(DIGITS.get(shift, OTHER_DIGITS), 4)
    shifted = SHIFTS[shift](task.test.images[:count], np.random.default_rng(setup.seed))
    adapter = Adapter(task.prior, steps=setup.steps, **setup.means)
    adapted = adapter.transform(shifted)
    pictures |= {shift: shifted, f"{shift}, adapted": adapted}
    key, reported = ("test_error", REPORTED) if shift == "inverted" else (f"{shift}_error", "")
    label, verdict = f"error on {count:,} {shift} digits", adapter.report_.verdict
    return [
        Row(key, f"{label}, adapted", task.error(adapted), reported, verdict),
        Row(f"{shift}_error_unadapted", f"{label}, as they are", task.error(shifted)),
        Row(f"{shift}_error_rescaled", f"{label}, rescaled", task.error(rescaled(shifted))),
    ]


def _literal(task: Task, setup: Setup, pictures: Pictures) -> list[Row]:
    """The paper's schedule, and ours on the same digits to compare the time."""
    inverted, seconds = 1 - task.test.images[: setup.amount(LITERAL_DIGITS, 2)], {}
    for recipe in (OURS, LITERAL):
        adapter = Adapter(task.prior, recipe=recipe.name, steps=setup.steps, **setup.means)
        start = time.perf_counter()
        adapted = adapter.transform(inverted)
        seconds[recipe] = time.perf_counter() - start
    pictures.setdefault("inverted", inverted)
    pictures[f"inverted, adapted{LITERAL.remark}"] = adapted
    label, ratio = f"error on {len(inverted)} inverted digits", seconds[OURS] / seconds[LITERAL]
    error, verdict = task.error(adapted), adapter.report_.verdict
    return [
        LITERAL.mark(Row("test_error", f"{label}, adapted", error, REPORTED, verdict)),
        Row("time_ratio", "our time as a share of the paper's schedule", ratio, layout="{:.2%}"),
    ]


def _supervised(train: Digits, setup: Setup, rng: np.random.Generator) -> Callable[[Floats], Ints]:
    """A small CNN, trained with labels and no augmentation. It knows nothing of the adapter."""
    device, steps = choose_device(setup.device), setup.amount(600, 4)
    scale = np.zeros((1, 1), np.float32), np.ones((1, 1), np.float32)
    with seeded(rng, device), limited_threads(setup.jobs):
        network = networks.build("cnn", (28, 28), 10, *scale).to(device)
        trainer = Trainer(network, Items.of(train.images), unchanged, steps, 0.004, device)
        for batch in rng.integers(len(train.images), size=(steps, BATCH)):
            trainer.step(batch, np.eye(10)[train.labels[batch]])
    return lambda images: predict_logits(network, Items.of(images), device).argmax(axis=1)
