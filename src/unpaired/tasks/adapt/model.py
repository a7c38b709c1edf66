"""One-shot domain adaptation."""

import copy
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, TransformerMixin

from unpaired.core import modelfile
from unpaired.core.arrays import Array, Floats
from unpaired.core.errors import InputError, one_of, whole_number
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.items import Items
from unpaired.core.parallel import CLUSTER, generator
from unpaired.core.progress import progress_bar
from unpaired.core.report import Report
from unpaired.nn.devices import choose_device, limited_threads
from unpaired.priors import lstm
from unpaired.tasks.adapt.search import RECIPES, Adapted, Search, adapt
from unpaired.tasks.adapt.verdict import judge

BATCH_VALUES = {"cpu": 1 << 17, "cuda": 1 << 22}  # a CPU is fastest on what its cache holds
CONTROLS = 4  # images that are searched again with their pixels shuffled


class Adapter(Estimator, TransformerMixin, BaseEstimator):
    """Turn images from an unknown shift back into the kind that a prior knows.

    For each image y, alone and from scratch, it maximises Pθ(y | x) P(x) over an image x and a
    small convolutional channel θ (equation 12), and returns x. Give that to any classifier that
    was trained on the prior's images. The shift must be local, such as a change of tone, a blur
    or an edge filter.

    Parameters
    ----------
    prior
        A fitted ``LSTMPrior``.
    recipe
        ``"stable"``, or ``"paper"`` for its cross-entropy, plain L2 and Adagrad.
    steps, restarts
        By default 50 and 2; the paper's are 10,000 and 5.
    device, jobs, seed, progress
        As for ``SequenceClassifier``.

    Attributes
    ----------
    report_
        The verdict on the last ``transform``. Its ``uncertain`` are positions of images.
    """

    def __init__(
        self,
        prior: lstm.LSTMPrior,
        *,
        recipe: str = "stable",
        steps: int | None = None,
        restarts: int | None = None,
        device: str | torch.device = "auto",
        jobs: int | None = None,
        seed: int | None = 0,
        progress: bool = False,
    ) -> None:
        self.prior, self.recipe, self.steps, self.restarts = prior, recipe, steps, restarts
        self.device, self.jobs, self.seed, self.progress = device, jobs, seed, progress

    def fit(self, images: Any = None, y: Any = None) -> Self:
        """Do nothing, since nothing carries over from one image to the next. For pipelines."""
        lstm.model_of(self.prior)
        return self

    def transform(self, images: Any) -> Floats:
        """The adapted images, as float32, in the shape given and on the prior's scale."""
        model, rng = lstm.model_of(self.prior), generator(self.seed)
        items, seed = model.scale.check(images), int(rng.integers(1 << 62))
        controls = items.take(np.arange(min(CONTROLS, len(items))))
        shuffled = rng.permuted(controls.reshape(len(controls), -1), axis=1).reshape(controls.shape)
        _, steps, restarts = self._plan()
        total = (len(items) + len(controls)) * steps
        with (
            torch.inference_mode(False),
            limited_threads(self.jobs),
            progress_bar("Adapting", total, self.progress) as bar,
        ):
            found, control = (self._search(each, seed, bar) for each in (items, Items.of(shuffled)))
            self.report_ = judge(found, control, model, restarts)
        shape = getattr(images, "shape", items.array.shape)
        return model.scale.outward(found.images).reshape(shape)

    def _contents(self) -> Contents:
        prior = lstm.to_saved(self.prior)
        meta = {
            "settings": modelfile.settings_of(self, "recipe", "steps", "restarts", "seed"),
            "prior": prior.meta,
            "report": self.report_.to_dict() if hasattr(self, "report_") else None,
        }
        return meta, modelfile.nest("prior", prior.arrays)

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self:
        _, meta, arrays = saved
        prior = modelfile.Saved(lstm.KIND, meta["prior"], modelfile.part("prior", arrays))
        adapter = cls(lstm.from_saved(prior), **meta["settings"])
        if meta["report"]:
            adapter.report_ = Report._from_dict(meta["report"])
        return adapter

    def _as_items(self, given: Any, result: Floats) -> tuple[Array, Array]:
        """What ``transform`` took and gave, with a whole image in each row."""
        scale = lstm.model_of(self.prior).scale
        return scale.check(given).array, scale.check(result).array

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def _plan(self) -> tuple[type[Search], int, int]:
        recipe = RECIPES[one_of("recipe", self.recipe, RECIPES)]
        steps = recipe.STEPS if self.steps is None else self.steps
        restarts = recipe.RESTARTS if self.restarts is None else self.restarts
        return recipe, whole_number("steps", steps, 1), whole_number("restarts", restarts, 1)

    def _search(self, items: Items, seed: int, bar: Any) -> Adapted:
        (recipe, steps, restarts), model = self._plan(), lstm.model_of(self.prior)
        cluster, name = CLUSTER.get(), self.device
        kind = str(name if cluster else choose_device(name)).partition(":")[0]
        values = BATCH_VALUES.get(kind, BATCH_VALUES["cpu"])
        chunks = items.chunks(most=values // (restarts * model.network.mean.numel()))

        def search(chunk: Floats, tick: Callable[[int], object] = int) -> Adapted:
            prior = copy.deepcopy(model.network).to(device := choose_device(name))
            unknowns = recipe(model.scale.inward(chunk, device), prior.mean, restarts, seed)
            return adapt(unknowns, prior, steps, restarts, lambda: tick(len(chunk)))

        if not cluster:  # torch has its own threads
            return _joined(search(chunk, bar.update) for chunk in chunks)
        parts = []
        for part in cluster.map(search, chunks):
            parts.append(part)
            bar.update(steps * len(part.cost))
        return _joined(parts)


def _joined(parts: Iterable[Adapted]) -> Adapted:
    whole = Adapted(*map(torch.cat, zip(*parts, strict=True)))
    if not whole.cost.isfinite().all():
        raise InputError("the search diverged; bring the images near the scale of the prior's")
    return whole
