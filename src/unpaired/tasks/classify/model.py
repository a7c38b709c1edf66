"""A classifier learned from the order of unlabelled items."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import BaseEstimator
from torch import nn

from unpaired.core import limits, modelfile
from unpaired.core.arrays import Array, Floats
from unpaired.core.errors import InputError
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.items import Items, is_many
from unpaired.core.parallel import count_jobs, generator
from unpaired.core.report import Finding, Report
from unpaired.core.scaling import centre_and_spread, sample_of, sizes_of
from unpaired.nn import networks
from unpaired.nn.augment import Augment, default_augment, unchanged
from unpaired.nn.devices import choose_device, limited_threads, seeded
from unpaired.nn.training import predict_logits
from unpaired.priors import ngram
from unpaired.priors.bundled import as_prior
from unpaired.tasks.classify.blocks import Blocks
from unpaired.tasks.classify.decoding import Decoder, DensePrior
from unpaired.tasks.classify.known import encode_known
from unpaired.tasks.classify.methods import Method, Training
from unpaired.tasks.classify.state import State
from unpaired.tasks.classify.verdict import DECISIVE_NATS, Outcome, judge

JUDGE_ITEMS = 50_000  # more would cost time and change no verdict
OTHER_UNITS = 3  # the factor by which most items must lie outside the training items' sizes


class SequenceClassifier(Estimator, BaseEstimator):
    """Learn to label items from nothing but their order and a prior over label sequences.

    It maximises Σ_y P(y) Π_t P(x_t | y_t), with P(y) the prior. Clusters of items are named by
    EM on their bigram counts. A network then takes over the emissions: it is trained on the
    posteriors, which its outputs sharpen in turn. Read ``report_`` before trusting the result.

    Parameters
    ----------
    prior
        A fitted ``NGramPrior`` or a language code. Its symbols are the classes.
    method
        The objective. ``"likelihood"`` is the above, and the most accurate. ``"ngram"`` and
        ``"adversarial"`` descend on ``NGramLoss`` and ``AdversarialLoss``.
    start
        ``"clusters"`` first teaches the network the named clusters. ``"random"`` leaves all to
        the method's loss, as the paper does: four runs race, and the prior picks one.
    network
        A module from a float32 batch of items, shaped and scaled as given, to (batch, classes)
        logits. A copy is trained. By default a small CNN for images, else an MLP.
    augment
        ``True`` jitters images and adds noise to vectors, ``False`` does neither, and a function
        from a batch to a batch replaces both.
    steps
        Updates. By default set by the method and the number of items.
    learning_rate
        The optimiser's highest. By default 0.004 on labels and 0.001 on a loss.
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

    Examples
    --------
    >>> up.SequenceClassifier("en", seed=1)
    SequenceClassifier(prior='en', seed=1)
    """

    def __init__(
        self,
        prior: ngram.NGramPrior | str,
        *,
        method: str = "likelihood",
        start: str = "clusters",
        network: nn.Module | None = None,
        augment: bool | Augment = True,
        steps: int | None = None,
        learning_rate: float | None = None,
        device: str | torch.device = "auto",
        jobs: int | None = None,
        seed: int | None = 0,
        progress: bool = False,
    ) -> None:
        self.prior = prior
        self.method = method
        self.start = start
        self.network = network
        self.augment = augment
        self.steps = steps
        self.learning_rate = learning_rate
        self.device = device
        self.jobs = jobs
        self.seed = seed
        self.progress = progress

    def fit(self, items: Any, y: None = None, *, lengths: Any = None, labels: Any = None) -> Self:
        """Learn from ``items``, in their order.

        Parameters
        ----------
        items
            An array with an item in each row: a vector, a grey image (height, width) or a colour
            image with its channels first or last. A list of such arrays is so many sequences.
        y
            Ignored; it is for pipelines.
        lengths
            The lengths of several sequences that lie end to end in one array.
        labels
            Any that are known: ``{position: label}``, or one for each item with -1 or ``None``
            for the rest. Positions count through all sequences.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If the items are not finite numbers of a shape that it can take.

        Examples
        --------
        >>> labels = np.tile([0, 1, 0, 2, 2], 100)
        >>> model = up.SequenceClassifier(up.NGramPrior(3).fit(labels), steps=40)
        >>> model.fit(np.eye(3)[labels]).classes_
        array([0, 1, 2])
        """
        whole = as_prior(self.prior)
        prior = ngram.truncated(whole, ngram.table_of(whole).dense_order)
        table, data = ngram.table_of(prior), Items.of(items, lengths)
        _check_size(data, len(table.alphabet))
        data.check_precision()
        known = encode_known(labels, len(data), table.alphabet)
        jobs, device = count_jobs(self.jobs), choose_device(self.device)
        method = Method(self.method, self.start, self.steps, self.learning_rate)
        rng, dense = generator(self.seed), DensePrior.of(table)
        architecture = networks.default_architecture(data.shape) if self.network is None else None

        blocks = Blocks.shuffled(data.bounds, np.clip(len(data) // 100, 10, 500), rng)
        held, rest = blocks.split(min(3000, len(data) * 15 // 100))
        with limited_threads(self.jobs), seeded(rng, device):
            network, augment = self._untrained(data, architecture, rng, device)
            network, labellings, agreement, curve, adapted = Training(
                prior, dense, data, rest, known, augment, rng, device, jobs, self.progress
            ).run(network, method)
            judged = blocks.first(JUDGE_ITEMS)
            logits = predict_logits(network, data, device, judged.indices)
        decoder = Decoder.fit(dense, logits, held.bounds, jobs)
        outcome = Outcome(
            labellings, agreement, curve, decoder, judged, held, logits, known[judged.indices]
        )
        report = judge(outcome, table, rng, jobs)
        decoder = decoder.for_answers(adapted, logits, held.bounds, jobs)
        low, high = np.quantile(sizes_of(data), [0.01, 0.99]).tolist()
        layout = data.shape, data.features, (low, high)
        return self._keep(State(prior, network, architecture, *layout, decoder, report))

    def predict_proba(self, items: Any, *, lengths: Any = None, independent: bool = False) -> Any:
        """(items, classes) probabilities; a list of them for a list of sequences.

        Each item's neighbours count as evidence, unless ``independent`` says that the items are
        not a sequence, or their order decisively contradicts the prior.

        Parameters
        ----------
        items, lengths
            As for ``fit``.
        independent
            The items are not a sequence: judge each alone.

        Returns
        -------
        ndarray

        Raises
        ------
        InputError
            If the items are not finite numbers of a shape that it can take.

        Examples
        --------
        >>> labels = np.tile([0, 1, 0, 2, 2], 100)
        >>> model = up.SequenceClassifier(up.NGramPrior(3).fit(labels), steps=40)
        >>> model.fit(np.eye(3)[labels]).predict_proba(np.eye(3)).shape
        (3, 3)
        """
        data = self._warned(Items.of(items, lengths))
        return _as_given(self._infer(data, independent)[0], items, data)

    def predict(self, items: Any, *, lengths: Any = None, independent: bool = False) -> Any:
        """The most probable label of each item, as ``predict_proba`` judges.

        Parameters
        ----------
        items, lengths
            As for ``fit``.
        independent
            The items are not a sequence: judge each alone.

        Returns
        -------
        ndarray

        Raises
        ------
        InputError
            If the items are not finite numbers of a shape that it can take.

        Examples
        --------
        >>> labels = np.tile([0, 1, 0, 2, 2], 100)
        >>> model = up.SequenceClassifier(up.NGramPrior(3).fit(labels), steps=40)
        >>> model.fit(np.eye(3)[labels]).predict(np.eye(3), independent=True)
        array([0, 1, 2])
        """
        data = self._warned(Items.of(items, lengths))
        best = self._infer(data, independent)[0].argmax(axis=1)
        return _as_given(self.classes_[best], items, data)

    def _contents(self) -> Contents:
        settings = modelfile.settings_of(self, "method", "start", "steps", "learning_rate", "seed")
        settings["augment"] = self.augment is not False
        return self._state.contents(settings)

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved, own: nn.Module | None = None) -> Self:
        state = State.from_saved(saved, own)
        return cls(state.prior, network=own, **saved.meta["settings"])._keep(state)

    def _keep(self, state: State) -> Self:
        """Become fitted, all at once, so that a failed fit leaves the last one whole."""
        self._state, self.classes_, self.item_shape_ = state, state.prior.symbols_, state.item_shape
        self.network_, self.report_ = state.network.eval(), state.report
        return self

    def _untrained(
        self, data: Items, architecture: str | None, rng: np.random.Generator, device: torch.device
    ) -> tuple[nn.Module, Augment]:
        sample, classes = (
            sample_of(data, np.arange(len(data)), rng),
            len(as_prior(self.prior).symbols_),
        )
        centre, spread = centre_and_spread(sample)
        if architecture:
            network = networks.build(architecture, data.shape, classes, centre, spread).to(device)
        else:
            network = networks.checked_copy(self.network, sample[:2], classes, device)
        if callable(self.augment):
            return network, self.augment
        return network, default_augment(sample, spread) if self.augment else unchanged

    def _as_fitted(self, data: Items) -> Items:
        self._check_fitted()
        return data.ordered_like(self._state.features).shaped_like(self.item_shape_)

    def _report_on(self, data: Items) -> Report:
        """The report of the fit, which holds only for items in the units of its own."""
        size, (low, high) = np.median(sizes_of(self._as_fitted(data))), self._state.sizes
        if low / OTHER_UNITS <= size <= high * OTHER_UNITS:
            return self.report_
        text = (
            f"These items' values are about {size:.2g} in size, but those in training were "
            f"{low:.2g} to {high:.2g}. Give them in the same units."
        )
        evidence = [Finding("not_identified", text), *self.report_.evidence]
        return replace(self.report_, evidence=evidence)

    def _warned(self, data: Items) -> Items:
        if (report := self._report_on(data)) is not self.report_:
            warnings.warn(report.evidence[0].text, stacklevel=3)
        return data

    def _infer(self, data: Items, independent: bool) -> tuple[Floats, bool]:
        """The probabilities, and whether context went into them."""
        jobs, device = count_jobs(self.jobs), choose_device(self.device)
        with limited_threads(self.jobs):
            logits = predict_logits(self.network_.to(device), self._as_fitted(data), device)
        if not independent:
            posteriors, gains = self._state.decoder.decode(logits, data.bounds, jobs)
            if gains.sum() > -DECISIVE_NATS:
                return posteriors, True
        return softmax(logits, axis=1), False


def _check_size(data: Items, classes: int) -> None:
    if classes > limits.CLASSES:
        raise InputError(
            f"the prior has {classes:,} symbols, past the limit of {limits.CLASSES} classes; "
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
