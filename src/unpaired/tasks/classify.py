"""A classifier learned from the order of unlabelled items."""

from numbers import Real
from typing import Any, Self

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from torch import nn

from unpaired import modelfile
from unpaired.arrays import Array, Floats, Ints
from unpaired.atomic import PathLike
from unpaired.errors import InputError, whole_number
from unpaired.items import Items, is_many
from unpaired.maps import clusters, networks
from unpaired.maps.augment import Augment, default_augment, unchanged
from unpaired.maps.scaling import centre_and_spread, sample_of
from unpaired.priors import ngram
from unpaired.progress import progress_bar
from unpaired.restarts import count_jobs
from unpaired.solvers import naming
from unpaired.solvers.blocks import Blocks
from unpaired.solvers.context import Decoder, Expectation
from unpaired.solvers.devices import choose_device, limited_threads, seeded
from unpaired.solvers.gradient import Trainer, predict_logits
from unpaired.solvers.selftraining import self_train
from unpaired.tasks.classify_state import State
from unpaired.tasks.classify_verdict import DECISIVE_NATS, Outcome, judge
from unpaired.tasks.known import encode_known

MAX_CLASSES = 256
SEARCH_ITEMS = 100_000  # more would not sharpen the names
JUDGE_ITEMS = 50_000


class SequenceClassifier(BaseEstimator):
    """Learn to label items from nothing but their order and a prior over label sequences.

    It maximises Σ_y P(y) Π_t P(x_t | y_t), with P(y) the prior. Clusters of items are named by
    EM on their bigram counts. A network then takes over the emissions: it is trained on the
    posteriors, which its outputs sharpen in turn. Read ``report_`` before trusting the result.

    Parameters
    ----------
    prior
        A fitted ``NGramPrior``. Its symbols are the classes.
    network
        A module from a float32 batch of items, shaped and scaled as given, to (batch, classes)
        logits. A copy is trained. By default a small CNN for images, else an MLP.
    augment
        ``True`` jitters images and adds noise to vectors, ``False`` does neither, and a function
        from a batch to a batch replaces both.
    steps
        Updates of 128 items. By default from 600 to 3,200, by the number of items.
    learning_rate
        The peak of AdamW's one cycle.
    device
        ``"auto"`` is CUDA if there is one, else the CPU.
    jobs
        Threads; by default one a core.
    seed
        The same seed, machine and ``jobs`` give the same result.
    progress
        Show progress bars on a terminal.

    Attributes
    ----------
    classes_
        The label of each column of ``predict_proba`` and of the network's logits.
    item_shape_
        The shape of one item.
    network_
        The trained network, in evaluation mode.
    report_
        The verdict and its evidence.
    """

    def __init__(
        self,
        prior: ngram.NGramPrior,
        *,
        network: nn.Module | None = None,
        augment: bool | Augment = True,
        steps: int | None = None,
        learning_rate: float = 0.004,
        device: str | torch.device = "auto",
        jobs: int | None = None,
        seed: int | None = 0,
        progress: bool = False,
    ) -> None:
        self.prior = prior
        self.network = network
        self.augment = augment
        self.steps = steps
        self.learning_rate = learning_rate
        self.device = device
        self.jobs = jobs
        self.seed = seed
        self.progress = progress

    def fit(self, items: Any, *, lengths: Any = None, labels: Any = None) -> Self:
        """Learn from ``items``, in their order.

        Parameters
        ----------
        items
            An array with an item in each row: a vector, a grey image (height, width) or a colour
            image with its channels first or last. A list of such arrays is so many sequences.
        lengths
            The lengths of several sequences that lie end to end in one array.
        labels
            Any that are known: ``{position: label}``, or one for each item with -1 or ``None``
            for the rest. Positions count through all sequences.
        """
        prior = ngram.truncated(self.prior, ngram.table_of(self.prior).dense_order)
        table, data = ngram.table_of(prior), Items.of(items, lengths)
        _check_size(data, len(table.alphabet))
        data.check_precision()
        known = encode_known(labels, len(data), table.alphabet)
        jobs, device = count_jobs(self.jobs), choose_device(self.device)
        seed = None if self.seed is None else whole_number("seed", self.seed, 0)
        rng, expectation = np.random.default_rng(seed), Expectation.of(table)

        blocks = Blocks.shuffled(data.bounds, np.clip(len(data) // 100, 10, 500), rng)
        held, training = blocks.split(min(3000, len(data) * 15 // 100))
        with limited_threads(self.jobs and jobs), seeded(int(rng.integers(1 << 62)), device):
            trainer = self._trainer(data, rng, device)
            namings = self._name(data, training.first(SEARCH_ITEMS), known, expectation, rng)
            start, agreement = naming.pool(namings)
            with progress_bar("Training", trainer.steps, self.progress) as bar:
                curve, adapted = self_train(
                    trainer, training, start, known, expectation, rng, jobs, bar.update
                )
            judged = blocks.first(JUDGE_ITEMS)
            logits = predict_logits(trainer.network, data, device, judged.indices)
        decoder = Decoder.fit(expectation, logits, held.bounds, jobs)
        outcome = Outcome(
            namings, agreement, curve, decoder, judged, held, logits, known[judged.indices]
        )
        report = judge(outcome, table, rng, jobs)
        architecture = networks.default_architecture(data.shape) if self.network is None else None
        decoder = decoder.for_answers(adapted, logits, held.bounds, jobs)
        return self._keep(State(prior, trainer.network, architecture, data.shape, decoder, report))

    def predict_proba(self, items: Any, *, lengths: Any = None, independent: bool = False) -> Any:
        """(items, classes) probabilities; a list of them for a list of sequences.

        Each item's neighbours count as evidence, unless ``independent`` says that the items are
        not a sequence, or their order decisively contradicts the prior.
        """
        data = Items.of(items, lengths)
        return _as_given(self._infer(data, independent)[0], items, data)

    def predict(self, items: Any, *, lengths: Any = None, independent: bool = False) -> Any:
        """The most probable label of each item, as ``predict_proba`` judges."""
        data = Items.of(items, lengths)
        best = self._infer(data, independent)[0].argmax(axis=1)
        return _as_given(self.classes_[best], items, data)

    def save(self, path: PathLike) -> None:
        """Write the model for ``unpaired.load`` and ``unpaired apply``."""
        check_is_fitted(self)
        settings = {
            "augment": self.augment is not False,
            "steps": None if self.steps is None else int(self.steps),
            "learning_rate": float(self.learning_rate),
            "seed": None if self.seed is None else int(self.seed),
        }
        modelfile.write(path, self._state.to_saved(settings))

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved, own: nn.Module | None) -> Self:
        state = State.from_saved(saved, own)
        return cls(state.prior, network=own, **saved.meta["settings"])._keep(state)

    def _keep(self, state: State) -> Self:
        """Become fitted, all at once, so that a failed fit leaves the last one whole."""
        self._state, self.classes_, self.item_shape_ = state, state.prior.symbols_, state.item_shape
        self.network_, self.report_ = state.network.eval(), state.report
        return self

    def _trainer(self, data: Items, rng: np.random.Generator, device: torch.device) -> Trainer:
        """The untrained network with its optimiser and budget."""
        usual = int(np.clip(len(data) // 12, 600, 3200))
        steps = usual if self.steps is None else whole_number("steps", self.steps, 1)
        if not (isinstance(self.learning_rate, Real) and self.learning_rate > 0):
            raise InputError(f"learning_rate must be above 0, not {self.learning_rate!r}")
        sample, classes = sample_of(data, np.arange(len(data)), rng), len(self.prior.symbols_)
        centre, spread = centre_and_spread(sample)
        if self.network is None:
            architecture = networks.default_architecture(data.shape)
            network = networks.build(architecture, data.shape, classes, centre, spread).to(device)
        else:
            network = networks.checked_copy(self.network, sample[:2], classes, device)
        if callable(self.augment):
            augment = self.augment
        else:
            augment = default_augment(sample, spread) if self.augment else unchanged
        return Trainer(network, data, augment, steps, self.learning_rate, device)

    def _name(
        self,
        data: Items,
        blocks: Blocks,
        known: Ints,
        expectation: Expectation,
        rng: np.random.Generator,
    ) -> list[naming.Naming]:
        """Cluster the items in several ways, and name each clustering."""
        classes, jobs = len(expectation.frequencies), count_jobs(self.jobs)
        count = max(2 * classes, min(8 * classes, len(blocks) // 40, 256))
        views, namings = clusters.views(clusters.embed(data, blocks.indices, rng)), []
        with progress_bar("Naming clusters", len(views), self.progress) as bar:
            for view in views:
                groups = clusters.cluster(view, count, rng)
                given = known[blocks.indices]
                namings.append(
                    naming.name_clusters(groups, blocks.bounds, given, expectation, rng, jobs)
                )
                bar.update()
        return namings

    def _infer(self, data: Items, independent: bool) -> tuple[Floats, bool]:
        """The probabilities, and whether context went into them."""
        check_is_fitted(self)
        jobs, device = count_jobs(self.jobs), choose_device(self.device)
        with limited_threads(self.jobs and jobs):
            logits = predict_logits(
                self.network_.to(device), data.shaped_like(self.item_shape_), device
            )
        if not independent:
            posteriors, gains = self._state.decoder.decode(logits, data.bounds, jobs)
            if gains.sum() > -DECISIVE_NATS:
                return posteriors, True
        return softmax(logits, axis=1), False


def _check_size(data: Items, classes: int) -> None:
    if classes > MAX_CLASSES:
        raise InputError(
            f"the prior has {classes:,} symbols, past the limit of {MAX_CLASSES} classes; "
            "merge or drop the rare ones"
        )
    if len(data) < (least := max(50, 10 * classes)):
        raise InputError(
            f"{len(data):,} items are too few to learn {classes} classes; give at least {least:,}, "
            "and thousands for a good result"
        )
    if 2 * np.count_nonzero(np.diff(data.bounds)) > len(data):
        raise InputError(
            "the sequences average under two items, so there is no order to learn from; "
            "give longer ones"
        )


def _as_given(rows: Array, items: Any, data: Items) -> Array | list[Array]:
    return data.split(rows) if is_many(items) else rows
