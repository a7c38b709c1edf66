"""The image prior of the paper's section 5."""

import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from unpaired.core import limits, modelfile
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.errors import InputError, whole_number
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.items import Items, Shape, image_shape
from unpaired.core.parallel import Shared, generator
from unpaired.core.progress import progress_bar
from unpaired.nn.devices import choose_device, limited_threads, seeded
from unpaired.nn.networks import as_images, in_layout
from unpaired.nn.weights import rebuilt, weights_of
from unpaired.priors.rows import RowModel

KIND = "lstm"
BATCH = 64
RATE = 0.02  # at 48 units; wider layers get less
LEAST_IMAGES = 20
HELD_OUT = 1000


@dataclass(frozen=True)
class Scale:
    """The training images' layout and range."""

    shape: Shape
    low: float
    high: float

    def check(self, images: Any) -> Items:
        """The user's images, once they are known to have this shape. One alone will do."""
        return Items.stacked(images, self.shape).shaped_like(self.shape, fitted="prior")

    def inward(self, batch: Floats, device: torch.device) -> Tensor:
        return (as_images(torch.from_numpy(batch).to(device)) - self.low) / (self.high - self.low)

    def outward(self, images: Tensor) -> Floats:
        return in_layout(images * (self.high - self.low) + self.low, self.shape).cpu().numpy()


@dataclass(frozen=True, eq=False)
class ImageModel(Shared):
    """A fitted prior."""

    network: RowModel
    scale: Scale
    usual: tuple[float, float]
    """The median and the 99th percentile of the cost of held-out images."""
    displaced: list[float]
    """Their ``displacement_costs``."""


class LSTMPrior(Estimator):
    """A distribution over images: an LSTM predicts each row from the rows above it.

    It is trained by binary cross-entropy, with the pixels scaled from their range to 0 to 1.

    Parameters
    ----------
    hidden, layers
        The LSTM's size. Adapting an image runs it at every step, so small is fast.
    steps
        Updates of 64 images. By default about four passes, and from 500 to 3,000.
    device, jobs, seed, progress
        As for ``SequenceClassifier``.
    """

    _model: ImageModel

    def __init__(
        self,
        hidden: int = 48,
        layers: int = 3,
        *,
        steps: int | None = None,
        device: str | torch.device = "auto",
        jobs: int | None = None,
        seed: int | None = 0,
        progress: bool = False,
    ) -> None:
        self.hidden, self.layers, self.steps = hidden, layers, steps
        self.device, self.jobs, self.seed, self.progress = device, jobs, seed, progress

    def fit(self, images: Any, y: None = None) -> Self:
        """Learn from an array of equally sized images: grey, or with channels first or last."""
        items = Items.stacked(images)
        scale, rng, device = _scale_of(items), generator(self.seed), choose_device(self.device)
        size = whole_number("hidden", self.hidden, 1), whole_number("layers", self.layers, 1)
        usual = int(np.clip(4 * len(items) // BATCH, 500, 3000))
        steps = whole_number("steps", usual if self.steps is None else self.steps, 1)
        held, rest = np.split(rng.permutation(len(items)), [min(HELD_OUT, len(items) // 10)])
        with limited_threads(self.jobs), seeded(rng, device):
            network = _network(scale, *size).to(device, torch.float32)
            self._train(network, items, scale, rng.choice(rest, (steps, BATCH)))
            median, high = np.quantile(_costs(network, scale, items, held), [0.5, 0.99]).tolist()
            displaced = network.displacement_costs(scale.inward(next(items.chunks(held)), device))
        network.cpu().requires_grad_(False)
        self._model = ImageModel(network, scale, (median, high), displaced)
        return self

    def log_prob(self, images: Any) -> Floats:
        """Minus each image's cross-entropy in nats. Pixels are clipped to the training range."""
        model = model_of(self)
        return -_costs(model.network, model.scale, model.scale.check(images))

    def _contents(self) -> Contents:
        return to_saved(self)[1:]

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Any:
        return from_saved(saved)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    @torch.enable_grad()
    def _train(self, network: RowModel, items: Items, scale: Scale, batches: Ints) -> None:
        device, first = network.mean.device, np.unique(batches[:100])
        network.mean += sum(scale.inward(c, device).sum(0) for c in items.chunks(first)) / len(
            first
        )
        network.head.bias.data.copy_(network.mean.mean().logit(eps=0.01))
        optimiser = torch.optim.Adam(network.parameters())
        rate = RATE * min(1, 48 / self.hidden)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, rate, total_steps=max(len(batches), 20), pct_start=0.1
        )
        with progress_bar("Training the prior", len(batches), self.progress) as bar:
            for batch in batches:
                optimiser.zero_grad()
                network(scale.inward(items.take(batch), device)).mean().backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), network.mean.numel() / 8)
                optimiser.step()
                schedule.step()
                bar.update()

    def __sklearn_clone__(self) -> Self:
        # To the estimator that holds it a prior is data, so a clone keeps its weights.
        return copy.copy(self)

    def __repr__(self) -> str:
        return f"LSTMPrior(hidden={self.hidden}, layers={self.layers})"


def model_of(prior: object) -> ImageModel:
    if not isinstance(prior, LSTMPrior):
        raise InputError(
            f"the prior must be an LSTMPrior, not {type(prior).__name__}; use "
            "LSTMPrior().fit(images) or `unpaired prior build --kind lstm`"
        )
    prior._check_fitted()
    return prior._model


def facts_of(prior: LSTMPrior) -> dict[str, Any]:
    meta = to_saved(prior).meta
    return {"kind": KIND, **meta["settings"], **meta["scale"], "median_cost": meta["usual"][0]}


def to_saved(prior: LSTMPrior) -> modelfile.Saved:
    model = model_of(prior)
    size = {"hidden": model.network.lstm.hidden_size, "layers": model.network.lstm.num_layers}
    meta = {
        "settings": size | modelfile.settings_of(prior, "steps", "seed"),
        "scale": {"shape": model.scale.shape, "low": model.scale.low, "high": model.scale.high},
        "usual": model.usual,
        "displaced": model.displaced,
    }
    return modelfile.Saved(KIND, meta, weights_of(model.network))


def from_saved(saved: modelfile.Saved) -> LSTMPrior:
    _, meta, arrays = saved
    prior, (median, high) = LSTMPrior(**meta["settings"]), map(float, meta["usual"])
    shape, *ends = (meta["scale"][name] for name in ("shape", "low", "high"))
    scale = Scale(tuple(shape), *map(float, ends))
    network = rebuilt(lambda: _network(scale, prior.hidden, prior.layers), arrays)
    prior._model = ImageModel(
        network.requires_grad_(False), scale, (median, high), list(map(float, meta["displaced"]))
    )
    return prior


def _network(scale: Scale, hidden: int, layers: int) -> RowModel:
    image = image_shape(scale.shape)
    assert image is not None
    if layers > limits.LAYERS:
        raise InputError(f"{layers:,} layers are past the limit of {limits.LAYERS}; use fewer")
    return RowModel(image, hidden, layers)


def _scale_of(items: Items) -> Scale:
    if image_shape(items.shape) is None:
        raise InputError(
            f"each item has shape {items.shape}, which is no image; give (count, height, width), "
            "with up to 4 channels before or after, and at least 5 pixels a side"
        )
    if len(items) < LEAST_IMAGES:
        raise InputError(
            f"{len(items)} images are too few for a prior; give at least {LEAST_IMAGES}, "
            "and thousands for a good one"
        )
    low, high = float(items.array.min()), float(items.array.max())
    if low == high:
        raise InputError("every pixel has the same value; give examples of real images")
    return Scale(items.shape, low, high)


@torch.no_grad()
def _costs(network: RowModel, scale: Scale, items: Items, indices: Ints | None = None) -> Array:
    batches = (scale.inward(chunk, network.mean.device) for chunk in items.chunks(indices))
    return np.concatenate([network(batch.clamp(0, 1)).cpu().numpy() for batch in batches])
