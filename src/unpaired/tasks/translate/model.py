"""What the dual autoencoder and the xyh model share: all but the network between the sides."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator

from unpaired.core import modelfile
from unpaired.core.arrays import Array, Ints
from unpaired.core.errors import InputError, naming, one_of, positive_number, whole_number
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.parallel import generator
from unpaired.core.progress import progress_bar
from unpaired.core.report import Report
from unpaired.nn.devices import choose_device, limited_threads, seeded
from unpaired.nn.weights import rebuilt, weights_of
from unpaired.tasks.translate import training
from unpaired.tasks.translate.domains import LOSSES, Domain, LossFunction
from unpaired.tasks.translate.networks import ACTIVATIONS, SIDES, TiedAutoencoders
from unpaired.tasks.translate.training import Schedule, Side
from unpaired.tasks.translate.verdict import judge

Loss = str | LossFunction | tuple[str | LossFunction, str | LossFunction]

NAMES = ("source", "target")
CHUNK = 1024  # rows translated at once, to bound memory


class Translator(Estimator, BaseEstimator):
    _ARCHITECTURE: ClassVar[tuple[str, ...]]
    """The settings that the network is built from."""

    def __init__(
        self,
        widths: Sequence[int] = (100, 100, 100),
        *,
        loss: Loss = "auto",
        activation: str = "sigmoid",
        recipe: str = "stable",
        steps: int | None = None,
        batch_size: int = 100,
        learning_rate: float | None = None,
        device: str | torch.device = "auto",
        jobs: int | None = None,
        seed: int | None = 0,
        progress: bool = False,
    ) -> None:
        self.widths, self.loss, self.activation, self.recipe = widths, loss, activation, recipe
        self.steps, self.batch_size, self.learning_rate = steps, batch_size, learning_rate
        self.device, self.jobs, self.seed, self.progress = device, jobs, seed, progress

    def transform(self, source: Any) -> Array:
        """Translate rows of the source.

        Parameters
        ----------
        source
            Rows like the source of ``fit``.

        Returns
        -------
        array
            The expected rows, in the target's shape and units; or the likeliest labels.

        Raises
        ------
        InputError
            If there has been no fit, or the rows have another shape or unknown labels.

        Examples
        --------
        >>> model = up.DualAutoencoder(steps=5).fit(np.eye(3), target=np.eye(4))
        >>> model.transform(np.eye(3)).shape
        (3, 4)
        """
        return self._translate(source, 0)

    def inverse_transform(self, target: Any) -> Array:
        """Translate rows of the target.

        Parameters
        ----------
        target
            Rows like the target of ``fit``.

        Returns
        -------
        array
            The expected rows, in the source's shape and units; or the likeliest labels.

        Raises
        ------
        InputError
            If there has been no fit, or the rows have another shape or unknown labels.

        Examples
        --------
        >>> model = up.DualAutoencoder(steps=5).fit(np.eye(3), target=np.eye(4))
        >>> model.inverse_transform(np.eye(4)).shape
        (4, 3)
        """
        return self._translate(target, 1)

    def _contents(self) -> Contents:
        meta = {
            "layout": self._architecture,
            "settings": modelfile.settings_of(self, "steps", "batch_size", "learning_rate", "seed"),
            "domains": [domain.to_dict() for domain in self._domains],
            "report": self.report_.to_dict(),
        }
        arrays = modelfile.nest("network", weights_of(self._network))
        arrays["correspondence"] = self.correspondence_
        return meta, arrays

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self:
        _, meta, arrays = saved
        domains = [Domain.from_dict(domain) for domain in meta["domains"]]
        loss = domains[0].loss, domains[1].loss
        model = cls(**meta["layout"], **meta["settings"], loss=loss)
        model._check_architecture()
        weights = modelfile.part("network", arrays)
        network = rebuilt(lambda: model._build([domain.width for domain in domains]), weights)
        report = Report._from_dict(meta["report"])
        return model._keep(network, domains, arrays["correspondence"], report)

    @abstractmethod
    def _build(self, features: list[int]) -> TiedAutoencoders: ...

    @abstractmethod
    def _schedule(self) -> Schedule: ...

    def _schedule_with(self, steps: int, learning_rate: float, constant: bool) -> Schedule:
        """The caller's schedule, with these defaults."""
        steps = whole_number("steps", steps if self.steps is None else self.steps, 1)
        size = whole_number("batch_size", self.batch_size, 1)
        rate = learning_rate if self.learning_rate is None else self.learning_rate
        return Schedule(steps, size, positive_number("learning_rate", rate), constant)

    def _fit(self, given: tuple[Any, Any], pairs: Any) -> Self:
        self._check_architecture()
        schedule, rng, device = self._schedule(), generator(self.seed), choose_device(self.device)
        losses = self.loss if isinstance(self.loss, list | tuple) else (self.loss,) * 2
        if len(losses) != 2:
            raise InputError("give one loss, or two: the source's and the target's")
        sides = [_side(*each, rng) for each in zip(NAMES, given, losses, strict=True)]
        kinds = {side.domain.loss for side in sides}
        if list(losses) == ["auto"] * 2 and kinds == {"bernoulli", "gaussian"}:
            # Under two losses the sides would drift apart, though only their units may differ.
            sides = [_side(*each, "gaussian", rng) for each in zip(NAMES, given, strict=True)]
        domains = [side.domain for side in sides]
        functions = [
            loss if callable(loss) else LOSSES[domain.loss]
            for loss, domain in zip(losses, domains, strict=True)
        ]
        paired = [] if pairs is None else _paired(pairs, domains)
        with (
            limited_threads(self.jobs),
            seeded(rng, device),
            progress_bar("Training", schedule.steps, self.progress) as bar,
        ):
            network = self._build([domain.width for domain in domains]).to(device, torch.float32)
            curve = training.train(network, sides, paired, functions, schedule, rng, bar.update)
            matches = training.correspondence(network, sides, rng)
            source, target = (side.covariance(rng) for side in sides)
            restored = training.explained_variance(network, sides, False, rng)
            translated = training.explained_variance(network, paired, True, rng) if paired else None
            report = replace(judge(source, target, matches, restored, translated, rng), curve=curve)
        return self._keep(network, domains, matches, report)

    def _check_architecture(self) -> None:
        one_of("activation", self.activation, ACTIVATIONS)
        one_of("recipe", self.recipe, ("stable", "paper"))
        if np.ndim(self.widths) != 1 or not len(self.widths):
            raise InputError(f"widths must list the hidden layers' sizes, not {self.widths!r}")
        for width in self.widths:
            whole_number("each width", width, 1)

    def _keep(
        self, network: TiedAutoencoders, domains: list[Domain], matches: Ints, report: Report
    ) -> Self:
        self._network, self._domains = network, domains
        self._architecture = modelfile.settings_of(self, *self._ARCHITECTURE)
        self.correspondence_, self.report_ = matches, report
        return self

    @torch.no_grad()
    def _translate(self, given: Any, side: int) -> Array:
        self._check_fitted()
        with naming(NAMES[side]):
            rows = Side(self._domains[side], self._domains[side].read(given))
        device, other, parts = choose_device(self.device), 1 - side, []
        network, indices = self._network.to(device), np.arange(len(rows.items))
        with limited_threads(self.jobs):
            for chunk in np.split(indices, indices[CHUNK::CHUNK]):
                codes = network.encode(side, rows.take(chunk, device))
                parts.append(self._domains[other].to_rows(network.decode(other, codes)))
        return np.concatenate(parts)


def source_rows(model: Translator, given: Any) -> Array:
    """What ``transform`` took, with a whole item or a label in each row."""
    source = model._domains[0]
    rows = source.read(given).array
    return source.symbols.array[rows] if source.symbols else rows


def _side(name: str, given: Any, loss: str | LossFunction, rng: np.random.Generator) -> Side:
    with naming(name):
        domain = Domain.of(given, loss, rng)
        items = domain.read(given)
        if len(items) < 2:
            raise InputError("one row shows no distribution; give thousands, one in each row")
    return Side(domain, items)


def _paired(pairs: Any, domains: list[Domain]) -> list[Side]:
    with naming("pairs"):
        if not isinstance(pairs, list | tuple) or len(pairs) != 2:
            raise InputError("give (source rows, target rows)")
        if not all(hasattr(rows, "__len__") for rows in pairs):
            raise InputError("give an array of rows for each side")
        if not any(map(len, pairs)):
            return []
        source, target = (Side(domains[s], domains[s].read(pairs[s])) for s in SIDES)
        if len(source.items) != len(target.items):
            raise InputError(
                f"there are {len(source.items):,} source rows and {len(target.items):,} target "
                "rows; give as many of each"
            )
    return [source, target]
