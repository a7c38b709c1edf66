"""A classifier learned from the order of unlabelled items."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator
from torch import nn

from unpaired.core import limits, modelfile
from unpaired.core.arrays import Array, Floats
from unpaired.core.errors import InputError
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.items import Items, is_many
from unpaired.core.parallel import count_jobs, generator
from unpaired.core.scaling import centre_and_spread, sample_of, sizes_of
from unpaired.nn import networks
from unpaired.nn.augment import Augment, default_augment, unchanged
from unpaired.nn.devices import choose_device, limited_threads, seeded
from unpaired.priors import ngram
from unpaired.priors.bundled import as_prior
from unpaired.tasks.classify import inference, known, methods, novelty, verdict
from unpaired.tasks.classify.fitting import Fitting, Method
from unpaired.tasks.classify.groups import encode_groups
from unpaired.tasks.classify.inference import Inference
from unpaired.tasks.classify.state import State


class SequenceClassifier(Estimator, BaseEstimator):
    """Learn to label items from nothing but their order and a prior over label sequences.

    It maximises Σ_y P(y) Π_t P(x_t | y_t), with P(y) the prior. Clusters of items are named by
    EM on their bigram counts. A network then takes over the emissions: it is trained on the
    posteriors, which its outputs sharpen in turn. Where the prior's labels come in runs, P(y) is a
    semi-Markov model of their order and lengths. Read ``report_`` before trusting the result.

    Parameters
    ----------
    prior
        A fitted ``NGramPrior`` or a language code. Its symbols are the classes.
    unknown
        If some items are of kinds that the prior lacks, add a class for them at the end of
        ``classes_``: -1 among integers, ``"unknown"`` among words and U+FFFD among characters.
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
        unknown: bool = False,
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
        self.unknown = unknown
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

    def fit(
        self,
        items: Any,
        y: None = None,
        *,
        lengths: Any = None,
        labels: Any = None,
        groups: Any = None,
        initial: Any = None,
    ) -> Self:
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
            for the rest. Positions count through all sequences. A third are kept back as a check.
        groups
            The person, day or device of each sequence. Differences between groups are removed
            where that helps. For labels in runs, each sequence is by default its own group.
        initial
            Another model's probabilities, to start from and improve: a row for each item, and a
            column for each of the prior's ``symbols_``.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If the items are not finite numbers of a shape that it can take, or another argument
            does not match them.

        Examples
        --------
        >>> labels = np.tile([0, 1, 0, 2, 2], 100)
        >>> model = up.SequenceClassifier(up.NGramPrior(3).fit(labels), steps=40)
        >>> model.fit(np.eye(3)[labels]).classes_
        array([0, 1, 2])
        """
        whole, data = as_prior(self.prior), Items.of(items, lengths)
        table = ngram.table_of(whole)
        _check_size(data, len(alphabet := table.alphabet))
        prior = ngram.truncated(ngram.with_sampled_runs(whole), table.dense_order)
        data.check_precision()
        every_label = known.encode_known(labels, len(data), alphabet)
        taught, held = known.hold_out(every_label)
        if self.unknown and self.network is not None:
            raise InputError("`unknown` may add a class, which your network cannot; drop either")
        rng, device = generator(self.seed), choose_device(self.device)
        architecture = networks.default_architecture(data.shape) if self.network is None else None
        given = Fitting(
            prior,
            data,
            encode_groups(groups, data),
            taught,
            known.checked_initial(initial, len(data), alphabet),
            Method(self.method, self.start, self.steps, self.learning_rate),
            partial(self._untrained, architecture=architecture, rng=rng, device=device),
            rng,
            device,
            count_jobs(self.jobs),
            self.progress,
        )
        with limited_threads(self.jobs), seeded(rng, device):
            if self.network is not None:  # one that does not fit is refused before the search
                given.untrained(data, len(alphabet))
            given, fitted = methods.fit(given, bool(self.unknown), by_group=groups is not None)
        seen = fitted.scaling(data, given.groups) if fitted.scaling else data
        low, high = np.quantile(sizes_of(data), [0.01, 0.99]).tolist()
        layout = architecture, data.shape, data.features, (low, high)
        prototypes = novelty.Prototypes.fit(seen, rng)
        self._keep(State(given.prior, given.has_unknown, *fitted, *layout, prototypes))
        if not len(held):
            return self
        guesses = infer(self, data, groups).posteriors[held].argmax(axis=1)
        check = verdict.given_labels(guesses == every_label[held])
        return self._keep(replace(self._state, report=verdict.with_doubts(self.report_, [check])))

    def predict_proba(
        self,
        items: Any,
        *,
        lengths: Any = None,
        groups: Any = None,
        initial: Any = None,
        independent: bool = False,
    ) -> Any:
        """(items, classes) probabilities; a list of them for a list of sequences.

        Each item's neighbours count as evidence, unless ``independent`` says that the items are
        not a sequence, or their order decisively contradicts the prior.

        Parameters
        ----------
        items, lengths, groups
            As for ``fit``.
        initial
            Another model's probabilities for these items, to count beside this model's.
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
        data = Items.of(items, lengths)
        return _as_given(_warned(infer(self, data, groups, initial, independent)), items, data)

    def predict(
        self,
        items: Any,
        *,
        lengths: Any = None,
        groups: Any = None,
        initial: Any = None,
        independent: bool = False,
    ) -> Any:
        """The most probable label of each item, as ``predict_proba`` judges.

        Parameters
        ----------
        items, lengths, groups
            As for ``fit``.
        initial
            Another model's probabilities for these items, to count beside this model's.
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
        data = Items.of(items, lengths)
        best = _warned(infer(self, data, groups, initial, independent)).argmax(axis=1)
        return _as_given(self.classes_[best], items, data)

    def _contents(self) -> Contents:
        settings = modelfile.settings_of(self, "method", "start", "steps", "learning_rate", "seed")
        settings |= {"augment": self.augment is not False, "unknown": bool(self.unknown)}
        return self._state.contents(settings)

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved, own: nn.Module | None = None) -> Self:
        state = State.from_saved(saved, own)
        model = cls(state.prior, network=own, **saved.meta["settings"])
        return model._keep(state)

    def _keep(self, state: State) -> Self:
        """Become fitted, all at once, so that a failed fit leaves the last one whole."""
        self._state, self.classes_, self.item_shape_ = state, state.prior.symbols_, state.item_shape
        self.network_, self.report_ = state.network.eval(), state.report
        return self

    def _untrained(
        self,
        data: Items,
        classes: int,
        architecture: str | None,
        rng: np.random.Generator,
        device: torch.device,
    ) -> tuple[nn.Module, Augment]:
        sample = sample_of(data, np.arange(len(data)), rng)
        centre, spread = centre_and_spread(sample)
        if architecture:
            network = networks.build(architecture, data.shape, classes, centre, spread).to(device)
        else:
            network = networks.checked_copy(self.network, sample[:2], classes, device)
        if callable(self.augment):
            return network, self.augment
        return network, default_augment(sample, spread) if self.augment else unchanged


def state_of(model: SequenceClassifier) -> State:
    model._check_fitted()
    return model._state


def remember_audio(model: SequenceClassifier, analysis: dict[str, Any]) -> None:
    """Have the model saved with how its items were cut from recordings."""
    model._keep(replace(state_of(model), audio=analysis))


def infer(
    model: SequenceClassifier,
    items: Items,
    groups: Any = None,
    initial: Any = None,
    independent: bool = False,
) -> Inference:
    """Label items, and judge whether the fit's verdict holds for them."""
    state, device = state_of(model), choose_device(model.device)
    return inference.infer(state, items, groups, initial, independent, model.jobs, device)


def _warned(result: Inference) -> Floats:
    if result.warning:
        warnings.warn(result.warning, stacklevel=3)
    return result.posteriors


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
