"""The paper's equation 4, summed exactly over all label sequences."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels import lattice
from unpaired.losses.padding import LEAST_LOG, Lengths, checked_order, unpad
from unpaired.losses.ranks import Ranks
from unpaired.priors.bundled import as_prior
from unpaired.priors.ngram import NGramPrior, table_of


class LikelihoodLoss(nn.Module):
    """−log Σ_y P(y) Π_t P(x_t | y_t), an item: the items' likelihood with the labels hidden.

    A classifier gives q(y | x), so by Bayes' rule P(x | y) / P(x) is q(y | x) over its mean in
    the batch. The loss is then 0 for a network that ignores its input and falls as the outputs
    follow the prior. That mean needs a batch of some hundreds of items.

    The sum runs in a compiled kernel on the CPU, wherever the logits are. It has a first
    derivative only.

    Parameters
    ----------
    prior
        A fitted ``NGramPrior`` or a language code. Class i is ``prior.symbols_[i]``.
    order
        The n-gram length. An item costs classes^order; the default keeps that to 32,768.
    generative
        Take the input as log P(x_t | class) from a generative model, and use it as it is.
    across_ranks
        As for ``NGramLoss``.

    Examples
    --------
    >>> import torch
    >>> loss = up.LikelihoodLoss("en")
    >>> logits = torch.zeros(8, 100, 26, requires_grad=True)  # from your network
    >>> loss(logits).backward()
    """

    def __init__(
        self,
        prior: NGramPrior | str,
        order: int | None = None,
        *,
        generative: bool = False,
        across_ranks: Any = True,
    ) -> None:
        super().__init__()
        table = table_of(as_prior(prior))
        self.order = checked_order(table, table.dense_order if order is None else order)
        self.generative, self.across_ranks = generative, across_ranks
        self._classes = len(table.alphabet)
        self._chain = table.chain(self.order)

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
            Nats an item.

        Raises
        ------
        InputError
            If the shapes do not suit the prior.

        Examples
        --------
        >>> import torch
        >>> abs(round(up.LikelihoodLoss("en")(torch.zeros(50, 26)).item(), 3))
        0.0
        """
        scores, bounds = self._scores(logits, lengths)
        emissions, peaks = _exponentiate(scores)
        posteriors, log_probs = lattice.forward_backward(
            self._chain, emissions, bounds, torch.get_num_threads()
        )
        # The log-likelihood's gradient is the posterior. This term is zero and has that gradient.
        finite = scores.clamp(min=torch.finfo(scores.dtype).min)
        slope = (torch.from_numpy(posteriors).to(scores) * (finite - finite.detach())).sum()
        ranks = Ranks.of(self, self.across_ranks)
        _, count = ranks.place(len(scores), scores.device)
        return -ranks.sum(slope + float(log_probs.sum() + peaks.sum())) / count

    @torch.no_grad()
    def decode(self, logits: Tensor, lengths: Lengths = None) -> list[Tensor]:
        """The most probable classes of each sequence, by the Viterbi algorithm.

        Parameters
        ----------
        logits, lengths
            As for ``forward``.

        Returns
        -------
        list of Tensor
            Each sequence's classes.

        Raises
        ------
        InputError
            If the shapes do not suit the prior.

        Examples
        --------
        >>> import torch
        >>> up.LikelihoodLoss("en").decode(9 * torch.eye(26)[[19, 7, 4]])
        [tensor([19,  7,  4])]
        """
        scores, bounds = self._scores(logits, lengths)
        emissions, _ = _exponentiate(scores)
        path = lattice.viterbi(self._chain, emissions, bounds, torch.get_num_threads())
        return list(torch.from_numpy(path).to(logits.device).split(np.diff(bounds).tolist()))

    def _scores(self, logits: Tensor, lengths: Lengths) -> tuple[Tensor, Ints]:
        scores, bounds = unpad(logits, lengths, self._classes)
        if not self.generative:
            scores = scores.log_softmax(dim=1).clamp(min=LEAST_LOG)
            scores = scores - Ranks.of(self, self.across_ranks).log_mean_exp(scores)
        return scores, bounds


def _exponentiate(scores: Tensor) -> tuple[Floats, Floats]:
    """Likelihoods scaled so that each row's largest is 1, and the logarithms of those scales."""
    values = scores.detach().cpu().double().numpy()
    peaks = values.max(axis=1, keepdims=True)
    return np.exp(values - peaks), peaks
