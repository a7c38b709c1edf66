"""What the dual autoencoder and the xyh model share: all but the network between the sides."""

from collections.abc import Sequence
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
from unpaired.tasks.translate import training as autoencoding
from unpaired.tasks.translate.domains import COSTS, Cost, Domain
from unpaired.tasks.translate.networks import ACTIVATIONS, SIDES, Twins
from unpaired.tasks.translate.training import Schedule, Side
from unpaired.tasks.translate.verdict import Outcome, judge

Loss = str | Cost | tuple[str | Cost, str | Cost]

NAMES = ("source", "target")
CHUNK = 1024


class TwinModel(Estimator, BaseEstimator):
    _LAYOUT: ClassVar[tuple[str, ...]]
    """The settings that the network is built from."""

    widths: Sequence[int]
    loss: Loss
    activation: str
    recipe: str
    steps: int | None
    batch_size: int
    learning_rate: float | None
    device: str | torch.device
    jobs: int | None
    seed: int | None
    progress: bool

    def transform(self, source: Any) -> Array:
        """Translate rows of the source into the target's shape and units."""
        return self._translate(source, 0)

    def inverse_transform(self, target: Any) -> Array:
        """Translate rows of the target into the source's shape and units."""
        return self._translate(target, 1)

    def _contents(self) -> Contents:
        meta = {
            "layout": self._layout,
            "settings": modelfile.settings_of(self, "steps", "batch_size", "learning_rate", "seed"),
            "domains": [domain.to_dict() for domain in self._domains],
            "report": self.report_.to_dict(),
        }
        arrays = modelfile.nest("network", weights_of(self._twins))
        arrays["correspondence"] = self.correspondence_
        return meta, arrays

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self:
        _, meta, arrays = saved
        domains = [Domain.from_dict(domain) for domain in meta["domains"]]
        loss = tuple(domain.loss for domain in domains)
        model = cls(**meta["layout"], **meta["settings"], loss=loss)
        twins = rebuilt(lambda: model._build(domains), modelfile.part("network", arrays))
        report = Report._from_dict(meta["report"])
        return model._keep(twins, domains, arrays["correspondence"], report)

    def _as_items(self, given: Any, result: Array) -> tuple[Array, Array]:
        """What ``transform`` took and gave, with a whole item in each row."""
        source = self._domains[0]
        rows = source.read(given).array
        return source.symbols.array[rows] if source.symbols else rows, result

    def _build(self, domains: list[Domain]) -> Twins:
        raise NotImplementedError

    def _schedule(self) -> Schedule:
        raise NotImplementedError

    def _checked(self, steps: int, learning_rate: float, plain: bool) -> Schedule:
        """The caller's schedule, with these defaults."""
        rate = learning_rate if self.learning_rate is None else self.learning_rate
        return Schedule(
            whole_number("steps", steps if self.steps is None else self.steps, 1),
            whole_number("batch_size", self.batch_size, 1),
            positive_number("learning_rate", rate),
            plain,
        )

    def _fit(self, given: tuple[Any, Any], pairs: Any) -> Self:
        self._check_layout()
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
        costs = [
            loss if callable(loss) else COSTS[domain.loss]
            for loss, domain in zip(losses, domains, strict=True)
        ]
        paired = [] if pairs is None else _paired(pairs, domains)
        with (
            limited_threads(self.jobs),
            seeded(rng, device),
            progress_bar("Training", schedule.steps, self.progress) as bar,
        ):
            twins = self._build(domains).to(device, torch.float32)
            curve = autoencoding.train(twins, sides, paired, costs, schedule, rng, bar.update)
            matches = autoencoding.correspondence(twins, sides, rng)
            source, target = (side.covariance(rng) for side in sides)
            restored = autoencoding.explained(twins, sides, False, rng)
            translated = autoencoding.explained(twins, paired, True, rng) if paired else None
            report = judge(Outcome(source, target, matches, restored, translated, curve), rng)
        return self._keep(twins, domains, matches, report)

    def _check_layout(self) -> None:
        one_of("activation", self.activation, ACTIVATIONS)
        one_of("recipe", self.recipe, ("stable", "paper"))
        if np.ndim(self.widths) != 1 or not len(self.widths):
            raise InputError(f"widths must list the hidden layers' sizes, not {self.widths!r}")
        for width in self.widths:
            whole_number("each width", width, 1)

    def _keep(self, twins: Twins, domains: list[Domain], matches: Ints, report: Report) -> Self:
        self._twins, self._domains = twins, domains
        self._layout = modelfile.settings_of(self, *self._LAYOUT)
        self.correspondence_, self.report_ = matches, report
        return self

    @torch.no_grad()
    def _translate(self, given: Any, side: int) -> Array:
        self._check_fitted()
        with naming(NAMES[side]):
            rows = Side(self._domains[side], self._domains[side].read(given))
        device, other, parts = choose_device(self.device), 1 - side, []
        twins, indices = self._twins.to(device), np.arange(len(rows.items))
        with limited_threads(self.jobs):
            for chunk in np.split(indices, indices[CHUNK::CHUNK]):
                codes = twins.encode(side, rows.take(chunk, device))
                parts.append(self._domains[other].give(twins.decode(other, codes)))
        return np.concatenate(parts)


def _side(name: str, given: Any, loss: str | Cost, rng: np.random.Generator) -> Side:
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
