"""The xyh model."""

from collections.abc import Sequence
from typing import Any, Self

import torch

from unpaired.core.errors import whole_number
from unpaired.tasks.translate.model import Loss, Translator
from unpaired.tasks.translate.networks import XYHNetwork
from unpaired.tasks.translate.training import Schedule

STEPS = 2500  # more place the rarer features better, at a cost in time
RATE = 0.001  # AdamW's default


class XYHModel(Translator):
    """Explain two domains by one hidden cause h, and translate through it.

    It minimises the variational bound on −E log ∫P(x | h) P(h) dh − E log ∫P(y | h) P(h) dh
    (equations 5 to 7), and on −log P(x, y) for any pairs.

    Parameters
    ----------
    widths
        The hidden layers of the encoders. The decoders mirror them.
    latent
        The size of the Gaussian code.
    loss
        The likelihood of both sides or of each, continuous or discrete, as for
        ``DualAutoencoder``.
    recipe
        ``"paper"`` gives each side networks of its own, so that only the prior of the code ties
        them, and they align only as far as pairs make them. ``"stable"`` shares all layers but
        the first and last, which start at zero: P(h) is then learned, and P(x | h) is as limited
        as the paper says it must be.
    steps, batch_size, learning_rate
        By default 2,500 updates of AdamW at 0.001.
    activation, device, jobs, seed, progress
        As for ``DualAutoencoder``.

    Attributes
    ----------
    correspondence_, report_
        As for ``DualAutoencoder``.

    Examples
    --------
    >>> rows = np.random.default_rng(0).normal([0, 5, 9], size=(400, 3))
    >>> up.XYHModel((8,), steps=100).fit(rows[:200], target=rows[200:, ::-1]).correspondence_
    array([2, 1, 0])
    """

    _ARCHITECTURE = ("widths", "latent", "activation", "recipe")

    def __init__(
        self,
        widths: Sequence[int] = (100, 100),
        *,
        latent: int = 20,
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
        self.widths, self.latent, self.activation, self.recipe = widths, latent, activation, recipe
        self.loss = loss
        self.steps, self.batch_size, self.learning_rate = steps, batch_size, learning_rate
        self.device, self.jobs, self.seed, self.progress = device, jobs, seed, progress

    def fit(self, source: Any, y: None = None, *, target: Any, pairs: Any = None) -> Self:
        """Learn from unrelated rows of each side.

        Parameters
        ----------
        source, y, target
            As for ``DualAutoencoder.fit``.
        pairs
            Any rows that are known to belong together: (source rows, target rows).

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a side does not suit its loss or has too many features, or training diverges.

        Examples
        --------
        >>> up.XYHModel(steps=5).fit(np.eye(3), target=list("abc"), pairs=([[1, 0, 0]], ["a"]))
        XYHModel(steps=5)
        """
        return self._fit((source, target), pairs)

    def _build(self, features: list[int]) -> XYHNetwork:
        latent = whole_number("latent", self.latent, 1)
        return XYHNetwork(features, self.widths, self.activation, self.recipe, latent)

    def _schedule(self) -> Schedule:
        return self._schedule_with(STEPS, RATE, constant=False)
