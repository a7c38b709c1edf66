"""The dual autoencoder."""

from typing import Any, Self

from unpaired.tasks.translate.model import Translator
from unpaired.tasks.translate.networks import DualNetwork
from unpaired.tasks.translate.training import Schedule

STEPS = 5000  # more place the rarer features better, at a cost in time
RATE = 0.006  # over √width: a wider core takes larger steps, and sooner tells the sides apart
PAPER_STEPS = 10_000  # its tiny start stalls the shared layers for thousands of updates
PAPER_RATE = 0.001  # Adam's default, as the paper names none


class DualAutoencoder(Translator):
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

    Examples
    --------
    >>> rows = np.random.default_rng(0).normal([0, 5, 9], size=(400, 3))
    >>> model = up.DualAutoencoder((8,), steps=100).fit(rows[:200], target=rows[200:, ::-1])
    >>> model.correspondence_
    array([2, 1, 0])
    """

    _ARCHITECTURE = ("widths", "activation", "recipe")

    def fit(self, source: Any, y: None = None, *, target: Any) -> Self:
        """Learn from unrelated rows of each side.

        Parameters
        ----------
        source, target
            Arrays with an item of any shape in each row, or 1-D arrays of labels.
        y
            Ignored; it is for pipelines.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a side does not suit its loss or has too many features, or training diverges.

        Examples
        --------
        >>> up.DualAutoencoder(steps=5).fit(np.eye(3), target=np.eye(4))
        DualAutoencoder(steps=5)
        """
        return self._fit((source, target), pairs=None)

    def _build(self, features: list[int]) -> DualNetwork:
        return DualNetwork(features, self.widths, self.activation, self.recipe)

    def _schedule(self) -> Schedule:
        if self.recipe == "paper":
            return self._schedule_with(PAPER_STEPS, PAPER_RATE, constant=True)
        return self._schedule_with(STEPS, RATE / max(self.widths) ** 0.5, constant=False)
