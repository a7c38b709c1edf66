"""One-shot domain adaptation."""

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, TransformerMixin

from unpaired.core import modelfile
from unpaired.core.arrays import Floats
from unpaired.core.errors import InputError, one_of, whole_number
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.items import Items
from unpaired.core.parallel import CLUSTER, generator
from unpaired.core.progress import progress_bar
from unpaired.core.report import Report
from unpaired.nn.devices import choose_device, limited_threads
from unpaired.priors import lstm
from unpaired.tasks.adapt.search import RECIPES, Adapted, Search, map_estimate
from unpaired.tasks.adapt.verdict import judge

BATCH_VALUES = {"cpu": 1 << 17, "cuda": 1 << 22}  # a CPU is fastest on what its cache holds
CONTROLS = 4  # images searched again with their pixels shuffled; each costs as much as an input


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

    Examples
    --------
    >>> up.Adapter(up.LSTMPrior(), recipe="paper")
    Adapter(prior=LSTMPrior(hidden=48, layers=3), recipe='paper')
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
        """Do nothing, since nothing carries over from one image to the next.

        Parameters
        ----------
        images, y
            Ignored; they are for pipelines.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If the prior is not a fitted ``LSTMPrior``.

        Examples
        --------
        >>> up.Adapter(up.LSTMPrior(8, 1, steps=5).fit(np.tile(np.eye(6), (20, 1, 1)))).fit()
        Adapter(prior=LSTMPrior(hidden=8, layers=1))
        """
        lstm.model_of(self.prior)
        return self

    def transform(self, images: Any) -> Floats:
        """Adapt each image alone, and set ``report_``.

        Parameters
        ----------
        images
            One image or many, of the prior's shape and on any scale.

        Returns
        -------
        array
            The adapted images, as float32, in the shape given and on the prior's scale.

        Raises
        ------
        InputError
            If the prior is not a fitted ``LSTMPrior`` of this shape, or the search diverges.

        Examples
        --------
        >>> prior = up.LSTMPrior(8, 1, steps=40).fit(np.tile(np.eye(6), (20, 1, 1)))
        >>> up.Adapter(prior).transform(1 - np.eye(6)).argmax(axis=1)
        array([0, 1, 2, 3, 4, 5])
        """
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
        return model.scale.denormalise(found.images).reshape(shape)

    def _contents(self) -> Contents:
        lstm.model_of(self.prior)
        prior, weights = self.prior._contents()
        meta = {
            "settings": modelfile.settings_of(self, "recipe", "steps", "restarts", "seed"),
            "prior": prior,
            "report": self.report_.to_dict() if hasattr(self, "report_") else None,
        }
        return meta, modelfile.nest("prior", weights)

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self:
        _, meta, arrays = saved
        prior = modelfile.Saved(lstm.KIND, meta["prior"], modelfile.part("prior", arrays))
        adapter = cls(lstm.LSTMPrior._from_saved(prior), **meta["settings"])
        if meta["report"]:
            adapter.report_ = Report._from_dict(meta["report"])
        return adapter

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
            unknowns = recipe(model.scale.normalise(chunk, device), prior.mean, restarts, seed)
            return map_estimate(unknowns, prior, steps, restarts, lambda: tick(len(chunk)))

        parts = []
        if cluster:
            for part in cluster.map(search, chunks):
                parts.append(part)
                bar.update(steps * len(part.cost))
        else:  # torch has its own threads
            parts = [search(chunk, bar.update) for chunk in chunks]
        whole = Adapted(*map(torch.cat, zip(*parts, strict=True)))
        if not whole.cost.isfinite().all():
            raise InputError("the search diverged; bring the images near the scale of the prior's")
        return whole
