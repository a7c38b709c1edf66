"""The image prior of the paper's section 5."""

import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import clip_grad_norm_

from unpaired.core import limits, modelfile
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.errors import InputError, whole_number, within_limit
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.items import Items, Shape, image_shape
from unpaired.core.parallel import Shared, generator
from unpaired.core.progress import progress_bar
from unpaired.nn.devices import choose_device, limited_threads, seeded
from unpaired.nn.networks import as_images, in_layout
from unpaired.nn.weights import rebuilt, weights_of
from unpaired.priors.rows import RowModel

KIND = "lstm"
BATCH = 64  # larger batches steady each update, and make it slower
EPOCHS = 4  # by default; more passes give a better prior, later
MIN_STEPS = 500  # a small set needs more passes than that
MAX_STEPS = 3000  # and a large one must not take long
RATE = 0.02  # at the default width; a wider layer sums more inputs, so it gets less
DEFAULT_HIDDEN = 48
WARM_UP = 0.1  # of the steps, while Adam's estimates settle
MAX_GRADIENT = 1 / 8  # its norm, for each pixel; an LSTM's gradients can explode
MEAN_BATCHES = 100  # give the mean image, to spare a pass over a large set
MIN_IMAGES = 20  # so that the tenth that is held out is two or more
MAX_HELD_OUT = 1000  # enough for a 99th percentile


@dataclass(frozen=True)
class Scale:
    """The training images' layout and range."""

    shape: Shape
    low: float
    high: float

    def check(self, images: Any) -> Items:
        """The user's images, once they are known to have this shape. One alone will do."""
        return Items.stacked(images, self.shape).shaped_like(self.shape, fitted="prior")

    def normalise(self, batch: Floats, device: torch.device) -> Tensor:
        return (as_images(torch.from_numpy(batch).to(device)) - self.low) / (self.high - self.low)

    def denormalise(self, images: Tensor) -> Floats:
        return in_layout(images * (self.high - self.low) + self.low, self.shape).cpu().numpy()


@dataclass(frozen=True, eq=False)
class ImageModel(Shared):
    """A fitted prior."""

    network: RowModel
    scale: Scale
    median_cost: float
    """Of held-out images, as are the 99th percentile and the ``displacement_costs``."""
    high_cost: float
    displacement_costs: list[float]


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

    Examples
    --------
    >>> up.Adapter(up.LSTMPrior(hidden=96))
    Adapter(prior=LSTMPrior(hidden=96, layers=3))
    """

    _model: ImageModel

    def __init__(
        self,
        hidden: int = DEFAULT_HIDDEN,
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
        """Learn from examples of clean images.

        Parameters
        ----------
        images
            An array of equally sized images: grey, or with channels first or last.
        y
            Ignored; it is for pipelines.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If they are not images, are fewer than 20, or have one value throughout.

        Examples
        --------
        >>> up.LSTMPrior(8, 1, steps=5).fit(np.tile(np.eye(6), (20, 1, 1)))
        LSTMPrior(hidden=8, layers=1)
        """
        items = Items.stacked(images)
        scale, rng, device = _scale_of(items), generator(self.seed), choose_device(self.device)
        default = int(np.clip(EPOCHS * len(items) // BATCH, MIN_STEPS, MAX_STEPS))
        steps = whole_number("steps", default if self.steps is None else self.steps, 1)
        held, rest = np.split(rng.permutation(len(items)), [min(MAX_HELD_OUT, len(items) // 10)])
        with limited_threads(self.jobs), seeded(rng, device):
            network = self._build(scale).to(device, torch.float32)
            self._train(network, items, scale, rng.choice(rest, (steps, BATCH)))
            median, high = np.quantile(_costs(network, scale, items, held), [0.5, 0.99]).tolist()
            examples = scale.normalise(next(items.chunks(held)), device)
            displaced = network.displacement_costs(examples)
        network.cpu().requires_grad_(False)
        self._model = ImageModel(network, scale, median, high, displaced)
        return self

    def log_prob(self, images: Any) -> Floats:
        """Score images.

        Parameters
        ----------
        images
            Of the training images' shape. Pixels are clipped to the training range.

        Returns
        -------
        array
            Minus each image's cross-entropy, in nats.

        Raises
        ------
        InputError
            If there has been no fit, or the shape is another.

        Examples
        --------
        >>> prior = up.LSTMPrior(8, 1, steps=40).fit(np.tile(np.eye(6), (20, 1, 1)))
        >>> prior.log_prob(np.eye(6)) > prior.log_prob(1 - np.eye(6))
        array([ True])
        """
        model = model_of(self)
        return -_costs(model.network, model.scale, model.scale.check(images))

    def _contents(self) -> Contents:
        model = model_of(self)
        size = {"hidden": model.network.lstm.hidden_size, "layers": model.network.lstm.num_layers}
        meta = {
            "settings": size | modelfile.settings_of(self, "steps", "seed"),
            "scale": {"shape": model.scale.shape, "low": model.scale.low, "high": model.scale.high},
            "usual": [model.median_cost, model.high_cost],
            "displaced": model.displacement_costs,
        }
        return meta, weights_of(model.network)

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self:
        _, meta, arrays = saved
        prior, (median, high) = cls(**meta["settings"]), meta["usual"]
        scale = Scale(tuple(meta["scale"]["shape"]), meta["scale"]["low"], meta["scale"]["high"])
        network = rebuilt(lambda: prior._build(scale), arrays).requires_grad_(False)
        prior._model = ImageModel(network, scale, median, high, meta["displaced"])
        return prior

    def _build(self, scale: Scale) -> RowModel:
        hidden = whole_number("hidden", self.hidden, 1)
        layers = whole_number("layers", self.layers, 1)
        within_limit(layers, limits.LAYERS, "{:,} layers are", "use fewer")
        return RowModel(_as_image(scale.shape), hidden, layers)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    @torch.enable_grad()
    def _train(self, network: RowModel, items: Items, scale: Scale, batches: Ints) -> None:
        device, first = network.mean.device, np.unique(batches[:MEAN_BATCHES])
        total = sum(scale.normalise(chunk, device).sum(0) for chunk in items.chunks(first))
        network.mean += total / len(first)
        network.head.bias.data.copy_(network.mean.mean().logit(eps=0.01))
        optimiser = torch.optim.Adam(network.parameters())
        rate = RATE * min(1, DEFAULT_HIDDEN / self.hidden)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, rate, total_steps=max(len(batches), 20), pct_start=WARM_UP
        )
        with progress_bar("Training the prior", len(batches), self.progress) as bar:
            for batch in batches:
                optimiser.zero_grad()
                network(scale.normalise(items.take(batch), device)).mean().backward()
                clip_grad_norm_(network.parameters(), network.mean.numel() * MAX_GRADIENT)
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
    meta, _ = prior._contents()
    return {"kind": KIND, **meta["settings"], **meta["scale"], "median_cost": meta["usual"][0]}


def _as_image(shape: Shape) -> tuple[int, int, int]:
    if (image := image_shape(shape)) is None:
        raise InputError(
            f"each item has shape {shape}, which is no image; give (count, height, width), "
            "with up to 4 channels before or after, and at least 5 pixels a side"
        )
    return image


def _scale_of(items: Items) -> Scale:
    _as_image(items.shape)
    if len(items) < MIN_IMAGES:
        raise InputError(
            f"{len(items)} images are too few for a prior; give at least {MIN_IMAGES}, "
            "and thousands for a good one"
        )
    low, high = float(items.array.min()), float(items.array.max())
    if low == high:
        raise InputError("every pixel has the same value; give examples of real images")
    return Scale(items.shape, low, high)


@torch.no_grad()
def _costs(network: RowModel, scale: Scale, items: Items, indices: Ints | None = None) -> Array:
    batches = (scale.normalise(chunk, network.mean.device) for chunk in items.chunks(indices))
    return np.concatenate([network(batch.clamp(0, 1)).cpu().numpy() for batch in batches])
