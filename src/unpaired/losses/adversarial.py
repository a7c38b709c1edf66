"""The paper's section 3.3: the ODM cost as a critic estimates it."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unpaired.core.alphabet import as_sequences
from unpaired.core.arrays import Ints, bounds_of
from unpaired.core.errors import InputError, naming, one_of, whole_number
from unpaired.core.parallel import generator
from unpaired.kernels import trie
from unpaired.losses.critic import Critic
from unpaired.losses.padding import LEAST_LOG, Lengths, shared_windows, unpad, window_starts
from unpaired.losses.ranks import Ranks
from unpaired.nn.devices import seeded
from unpaired.nn.weights import initialise
from unpaired.priors.bundled import as_prior
from unpaired.priors.ngram import NGramPrior, table_of
from unpaired.priors.table import CountTable

RECIPES = ("stable", "paper")
SAMPLED = 500_000  # symbols drawn from the prior, too many for the critic to learn by heart
ENTROPY = 0.01  # without this reward for doubt, wrong answers saturate and stay
DRAWS = 8  # siblings that are compared; each costs a pass of the critic
PAPER_WINDOW = 20
PAPER_KERNEL = 7


class _Real(NamedTuple):
    symbols: Ints
    starts: Ints


class _Batch(NamedTuple):
    rows: Tensor
    windows: Tensor
    """(windows, order): places in ``rows``."""
    place: slice
    """Of these windows among the ``total`` of all ranks, for each of which chance is drawn."""
    total: int
    ranks: Ranks


class AdversarialLoss(nn.Module):
    """How unreal the predicted windows look to a critic that learns to tell them from real ones.

    The loss trains its own critic, by one update a call, so it drops into a loop like any other
    and its parameters need no optimiser of yours. Nothing is updated after ``eval()`` or under
    ``torch.no_grad()``. The value says how the contest stands, not how good the network is:
    compare runs by ``LikelihoodLoss``.

    Parameters
    ----------
    prior
        A fitted ``NGramPrior`` or a language code. Class i is ``prior.symbols_[i]``.
    order
        The window's length. By default 4, or the prior's order if that is lower, since a critic
        that saw further than the prior would take real structure for error. The paper's is 20.
    recipe
        ``"stable"`` shows the critic labels drawn from the softmax, so that it cannot win by
        spotting soft outputs, and the loss is −log E[D / (1 − D)] over those draws (a
        boundary-seeking GAN; Hjelm and others 2018). ``"paper"`` shows it the raw outputs, in
        windows that do not overlap, and the loss is −log D. That critic has the paper's sizes
        and starting weights, and learns by plain SGD.
    examples
        Real label sequences to take windows from. By default they are drawn from the prior.
    seed
        For the critic's weights and all that is drawn.
    across_ranks
        As for ``NGramLoss``. The ranks then train one critic between them.

    Examples
    --------
    >>> import torch
    >>> loss = up.AdversarialLoss("en")
    >>> logits = torch.zeros(8, 100, 26, requires_grad=True)  # from your network
    >>> loss(logits).backward()
    """

    def __init__(
        self,
        prior: NGramPrior | str,
        order: int | None = None,
        *,
        recipe: str = "stable",
        examples: Any = None,
        seed: int | None = 0,
        across_ranks: Any = True,
    ) -> None:
        super().__init__()
        table, self.recipe = table_of(as_prior(prior)), one_of("recipe", recipe, RECIPES)
        self._classes, self._rng = len(table.alphabet), generator(seed)
        with seeded(self._rng, torch.device("cpu")):
            if recipe == "paper":
                order = PAPER_WINDOW if order is None else order
                self.order = whole_number("order", order, 2 * PAPER_KERNEL - 1)
                self.critic = initialise(Critic(self._classes, (PAPER_KERNEL,) * 2, 200), 1.0)
                self._optimiser: torch.optim.Optimizer = torch.optim.SGD(self.parameters(), 0.005)
            else:
                order = min(4, table.order) if order is None else order
                self.order = whole_number("order", order, 1)
                width = min(max(64, 6 * self._classes), 256)
                self.critic = Critic(self._classes, (self.order, 1), width)
                self._optimiser = torch.optim.Adam(self.parameters(), 3e-3, betas=(0.5, 0.98))
        self.across_ranks, self._is_shared = across_ranks, False
        self._place: tuple[torch.device, torch.dtype] | None = None
        self._real = _real_windows(table, examples, self.order, self._rng)

    def forward(self, logits: Tensor, lengths: Lengths = None) -> Tensor:
        """The loss of a batch.

        Parameters
        ----------
        logits
            (batch, time, classes), or (time, classes) for one sequence.
        lengths
            How many items of each sequence are real; by default all.

        Returns
        -------
        Tensor
            A number that falls as the critic is fooled.

        Raises
        ------
        InputError
            If the shapes do not suit the prior, or no sequence fills a window.

        Examples
        --------
        >>> import torch
        >>> up.AdversarialLoss("en")(torch.zeros(2, 50, 26), [50, 30]).shape
        torch.Size([])
        """
        rows, bounds = unpad(logits, lengths, self._classes)
        self._follow(rows)
        ranks, is_paper = Ranks.of(self, self.across_ranks), self.recipe == "paper"
        if ranks.group is not None and not self._is_shared:
            self._is_shared = True
            ranks.copy_first(self.critic)
        stride = self.order if is_paper else 1
        starts, place, count = shared_windows(bounds, self.order, stride, ranks, rows.device)
        batch = _Batch(rows, starts[:, None] + torch.arange(self.order), place, count, ranks)
        with torch.autocast(rows.device.type, enabled=False):
            return self._on_outputs(batch) if is_paper else self._on_draws(batch)

    def _follow(self, rows: Tensor) -> None:
        """Bring the critic and its optimiser to the device and type of ``rows``."""
        if self._place != (rows.device, rows.dtype):
            self._place = rows.device, rows.dtype
            with torch.inference_mode(False):
                self.critic.to(*self._place)
                self._optimiser.load_state_dict(self._optimiser.state_dict())  # which moves it

    def _on_outputs(self, batch: _Batch) -> Tensor:
        windows = batch.rows[batch.windows]
        self._teach_critic(windows.detach(), batch)
        # Copies, so that the caller's backward pass neither trains the critic nor minds that a
        # later call has.
        frozen = {name: p.detach().clone() for name, p in self.critic.named_parameters()}
        odds = torch.func.functional_call(self.critic, frozen, windows)
        return batch.ranks.mean(functional.softplus(-odds))

    def _on_draws(self, batch: _Batch) -> Tensor:
        rows, windows, _, _, ranks = batch
        logs = rows.log_softmax(dim=1).clamp(min=LEAST_LOG)
        place, count = ranks.place(len(rows), rows.device)
        chances = torch.from_numpy(self._rng.random((DRAWS, count, 1))[:, place]).to(rows)
        labels = (logs.exp().cumsum(dim=1)[:, :-1] < chances).sum(dim=2)
        drawn = functional.one_hot(labels, self._classes).to(rows)
        self._teach_critic(drawn[0][windows], batch)
        with torch.no_grad():
            odds = torch.stack([self.critic(draw[windows]) for draw in drawn])
        # The critic's odds are importance weights: each draw is made likelier by as much as it
        # is more real than its siblings. This term is zero and has that gradient.
        log_chances = logs.T.gather(0, labels)[:, windows].sum(dim=2)
        slope = (odds.softmax(dim=0) - 1 / DRAWS) * (log_chances - log_chances.detach())
        cost = math.log(DRAWS) - odds.logsumexp(dim=0) - slope.sum(dim=0)
        return ranks.mean(cost) + ENTROPY * ranks.mean((logs.exp() * logs).sum(dim=1))

    def _teach_critic(self, fake: Tensor, batch: _Batch) -> None:
        learns = self.training and all(p.requires_grad for p in self.parameters())
        if not (learns and torch.is_grad_enabled() and batch.ranks.sum(fake.sum()).isfinite()):
            return
        starts = self._rng.choice(self._real.starts, (batch.total, 1))[batch.place]
        labels = torch.from_numpy(self._real.symbols[starts + np.arange(self.order)])
        real = functional.one_hot(labels, self._classes).to(fake)
        on_real, on_fake = self.critic(torch.cat([real, fake])).view(2, len(fake))
        costs = functional.softplus(-on_real) + functional.softplus(on_fake)
        (costs.sum() / batch.total).backward()
        for parameter in self.parameters():
            assert parameter.grad is not None
            parameter.grad = batch.ranks.sum(parameter.grad)
        self._optimiser.step()
        self._optimiser.zero_grad()


def _real_windows(table: CountTable, examples: Any, order: int, rng: np.random.Generator) -> _Real:
    with naming("examples"):
        if examples is None:
            source = table.truncated(order)
            sequences = [trie.sample(source.trie, source.smoothing, rng.random(SAMPLED))]
        else:
            sequences = list(map(table.alphabet.encode, as_sequences(examples)))
        if not sequences:
            raise InputError("there are none; give at least one sequence")
        if not len(starts := window_starts(bounds_of(map(len, sequences)), order)):
            raise InputError(f"no sequence has {order} items; lower the order")
    return _Real(np.concatenate(sequences).astype(np.int64), starts)
