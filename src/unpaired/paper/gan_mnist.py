"""Section 4.2: an MLP learns MNIST from a text spelled in digits, against a critic."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from unpaired.core.arrays import Array, Ints
from unpaired.core.items import Items
from unpaired.core.progress import progress_bar
from unpaired.core.report import Verdict
from unpaired.losses.adversarial import PAPER_WINDOW, AdversarialLoss
from unpaired.nn.devices import choose_device, limited_threads, seeded
from unpaired.nn.networks import Standardise
from unpaired.nn.training import predict_logits
from unpaired.nn.weights import initialise
from unpaired.paper.data import Digits
from unpaired.paper.downloads import ORIGIN
from unpaired.paper.experiment import LITERAL, OURS, Result, Row, Setup
from unpaired.paper.spelling import alternating_blocks, letter_numbers, letters_to_digits, spell
from unpaired.priors.ngram import NGramPrior
from unpaired.tasks.classify.model import SequenceClassifier

REPORTED = {4: "4.7%", 2: "72%", 0: "not accurate"}
BLOCK = 5000
WINDOWS = 200
RATES, UPDATES_A_RATE, SUPERVISED_RATE = (0.1, 0.03, 0.01), 2000, 0.005


@dataclass(frozen=True, eq=False)
class Task:
    """The images spell one half of the book, and the label file is the other half."""

    images: Array
    label_file: Ints
    prior: NGramPrior
    given: list[tuple[int, int]]
    """The position and label of four images, each of another class."""
    test: Digits

    @classmethod
    def of(cls, setup: Setup) -> Self:
        rng, train = np.random.default_rng(setup.seed), setup.data.mnist("train")
        text = letters_to_digits(rng)[letter_numbers(setup.data.book(ORIGIN))]
        labels, label_file = alternating_blocks(text, BLOCK)
        labels = labels[: setup.amount(len(labels), 5000)]
        images = train.images[spell(labels, train.labels, rng)]
        digits = rng.permutation(10)[: max(REPORTED)].tolist()
        given = [(int(rng.choice(np.flatnonzero(labels == digit))), digit) for digit in digits]
        prior = NGramPrior(order=4, alphabet=range(10)).fit(label_file)
        return cls(images, label_file, prior, given, setup.data.mnist("t10k"))

    def error(self, network: nn.Module) -> float:
        device = next(network.parameters()).device
        guesses = predict_logits(network, Items.of(self.test.images), device).argmax(axis=1)
        return float((guesses != self.test.labels).mean())


def run(setup: Setup) -> Result:
    task, rows = Task.of(setup), []
    if OURS in setup.recipes:
        rows += [stable(task, labels, setup) for labels in REPORTED]
        rows.append(labels_alone(task, setup))
    if LITERAL in setup.recipes:
        rows += [literal(task, labels, setup) for labels in REPORTED]
    return Result(rows)


def stable(task: Task, labels: int, setup: Setup) -> Row:
    """No clusters, no augmentation and no decoding: the critic and the labels do all the work."""
    with seeded(np.random.default_rng(setup.seed), torch.device("cpu")):
        network = _mlp(task.images[:10_000].mean(axis=0), nn.BatchNorm1d)
    model = SequenceClassifier(
        task.prior,
        method="adversarial",
        start="random",
        network=network,
        augment=False,
        steps=setup.steps,
        **setup.means,
    ).fit(task.images, labels=dict(task.given[:labels]))
    return _row(labels, task.error(model.network_), model.report_.verdict)


def labels_alone(task: Task, setup: Setup) -> Row:
    places, digits = map(list, zip(*task.given, strict=True))
    images = torch.from_numpy(task.images[places]).float()
    with seeded(np.random.default_rng(setup.seed), images.device), limited_threads(setup.jobs):
        network = _mlp(task.images[:10_000].mean(axis=0), nn.Identity)
        optimiser = torch.optim.Adam(network.parameters())
        for _ in range(setup.amount(200, 4)):
            optimiser.zero_grad()
            functional.cross_entropy(network(images), torch.tensor(digits)).backward()
            optimiser.step()
        return Row("test_error_no_odm", "test error, 4 labels and no ODM", task.error(network))


def literal(task: Task, labels: int, setup: Setup) -> Row:
    """The paper's settings, with plain SGD for the optimiser that it does not name.

    It divides each rate by the batch size, so each cost is a mean over its own batch.
    """
    rng, device = np.random.default_rng(setup.seed), choose_device(setup.device)
    given = np.array(task.given[:labels], int).reshape(-1, 2)
    wanted = torch.eye(10)[given[:, 1]].to(device)
    rates = np.repeat(RATES, setup.amount(UPDATES_A_RATE, 1)).tolist()
    adversary = AdversarialLoss(
        task.prior, recipe="paper", examples=task.label_file, seed=setup.seed
    )
    bar = progress_bar("Training", len(rates), setup.progress)
    with seeded(rng, device), limited_threads(setup.jobs), bar:
        network = initialise(_mlp(np.zeros((28, 28)), nn.Identity), 1.4).to(device)
        optimiser = torch.optim.SGD(network.parameters(), 1)  # the rates are in the cost
        for rate in rates:
            starts = rng.integers(len(task.images) - PAPER_WINDOW, size=(WINDOWS, 1))
            places = np.append(starts + np.arange(PAPER_WINDOW), given[:, 0])
            outputs = network(torch.from_numpy(task.images[places]).to(device).float())
            windows, labelled = outputs.split([WINDOWS * PAPER_WINDOW, labels])
            cost = rate * adversary(windows.view(WINDOWS, PAPER_WINDOW, -1))
            cost += SUPERVISED_RATE * (labelled - wanted).square().sum() / max(labels, 1)
            optimiser.zero_grad()
            cost.backward()
            optimiser.step()
            bar.update()
        return LITERAL.mark(_row(labels, task.error(network)))


def _row(labels: int, error: float, verdict: Verdict | None = None) -> Row:
    key = "test_error" if labels == max(REPORTED) else f"test_error_{labels}_labels"
    return Row(key, f"test error, {labels} labels", error, REPORTED[labels], verdict)


def _mlp(centre: Array, normalise: type[nn.Module]) -> nn.Module:
    """784-300-300-10, on pixels from 0 to 255."""
    scale = Standardise(centre.astype(np.float32), np.array(255, np.float32))
    first = nn.Linear(784, 300), normalise(300), nn.ReLU()
    second = nn.Linear(300, 300), normalise(300), nn.ReLU()
    return nn.Sequential(scale, nn.Flatten(), *first, *second, nn.Linear(300, 10))
