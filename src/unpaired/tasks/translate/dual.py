"""The dual autoencoder."""

from collections.abc import Sequence
from typing import Any, Self

import torch

from unpaired.tasks.translate.domains import Domain
from unpaired.tasks.translate.model import Loss, TwinModel
from unpaired.tasks.translate.networks import Dual
from unpaired.tasks.translate.training import Schedule


class DualAutoencoder(TwinModel):
    """Translate between two domains, from unrelated rows of each.

    It minimises E L₁(x, x′) + E L₂(y, y′) for two autoencoders that share all layers but their
    first and last (equations 8 to 10). One's encoder and the other's decoder then translate.
    This works when the domains have nearly the same statistics; read ``report_``.

    Parameters
    ----------
    widths
        The hidden layers. The matrices between them are the shared ones.
    loss
        One for both sides, or the source's and the target's. ``"bernoulli"`` is for bounded
        values, ``"categorical"`` for counts or a 1-D array of labels and ``"gaussian"`` for any
        numbers; ``"auto"`` picks among them. A function from outputs and rows, both (batch,
        features), to their mean cost gets the rows unscaled.
    activation
        ``"sigmoid"``, ``"tanh"`` or ``"relu"``.
    recipe
        ``"stable"`` starts each side's own layers at zero, and decays the weights and the rate.
        ``"paper"`` starts every layer tiny. The paper names no optimiser, so both use Adam.
    steps, batch_size, learning_rate
        By default 5,000 updates at 0.006 / √(the widest layer), or 10,000 at 0.001 in the
        paper's recipe.
    device, jobs, seed, progress
        As for ``SequenceClassifier``.

    Attributes
    ----------
    correspondence_
        For each feature of the source, flattened, its feature in the target; -1 if none is left.
    report_
        The verdict on that correspondence. Its ``uncertain`` are features of the source.
    """

    _LAYOUT = ("widths", "activation", "recipe")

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

    def fit(self, source: Any, y: None = None, *, target: Any) -> Self:
        """Learn from two arrays with an item in each row. No row need belong with any other."""
        return self._fit((source, target), pairs=None)

    def _build(self, domains: list[Domain]) -> Dual:
        features = [domain.width for domain in domains]
        return Dual(features, self.widths, self.activation, self.recipe)

    def _schedule(self) -> Schedule:
        if self.recipe == "paper":
            return self._checked(10_000, 0.001, plain=True)
        # A wider core takes larger steps at one rate, and learns sooner to tell the sides apart.
        return self._checked(5000, 0.006 / max(self.widths) ** 0.5, plain=False)
