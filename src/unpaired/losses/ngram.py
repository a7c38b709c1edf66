"""The paper's equation 3, on n-grams."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from unpaired.core import limits
from unpaired.core.errors import InputError
from unpaired.losses.confusion import match_classes
from unpaired.losses.padding import Lengths, checked_order, shared_windows, unpad
from unpaired.losses.ranks import Ranks
from unpaired.priors.bundled import as_prior
from unpaired.priors.ngram import NGramPrior, table_of

TRIGRAM_CLASSES = 64  # renaming by trigrams costs classes^4, so more classes go by bigrams


class NGramLoss(nn.Module):
    """KL(p ‖ q), where p is the prior's distribution of n-grams and q the predicted one.

    q is the mean, over every window of ``order`` items in the batch, of the outer product of
    their softmax outputs (Liu, Chen and Deng 2017). The mean is inside the logarithm, so this is
    not a sum over items: a small batch biases it, and accumulating gradients does not help. Use
    thousands of items a step.

    Parameters
    ----------
    prior
        A fitted ``NGramPrior`` or a language code. Class i is ``prior.symbols_[i]``.
    order
        The window's length; by default 3, or the prior's order if that is lower.
    across_ranks
        Under ``torch.distributed``, take all ranks' batches as one. Give a process group to choose
        the ranks, or ``False`` for this one alone.

    Examples
    --------
    >>> import torch
    >>> loss = up.NGramLoss("en")
    >>> logits = torch.zeros(8, 100, 26, requires_grad=True)  # from your network
    >>> loss(logits).backward()
    """

    def __init__(
        self, prior: NGramPrior | str, order: int | None = None, *, across_ranks: Any = True
    ) -> None:
        super().__init__()
        table = table_of(as_prior(prior))
        self.order = checked_order(table, min(3, table.order) if order is None else order)
        self.across_ranks = across_ranks
        self._classes = len(table.alphabet)
        self._target = torch.from_numpy(table.joint(self.order))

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
            The divergence in nats.

        Raises
        ------
        InputError
            If the shapes do not suit the prior, or no sequence fills a window.

        Examples
        --------
        >>> import torch
        >>> round(up.NGramLoss("en", 1)(torch.zeros(50, 26)).item(), 1)
        0.4
        """
        rows, bounds = unpad(logits, lengths, self._classes)
        ranks = Ranks.of(self, self.across_ranks)
        starts, _, count = shared_windows(bounds, self.order, 1, ranks, rows.device)
        with torch.autocast(rows.device.type, enabled=False):
            probabilities = rows.softmax(dim=1)
            # A window's two halves meet in a matrix product, so no tensor is windows × K^order.
            halves = [rows.new_ones(len(starts), 1)] * 2
            for offset in range(self.order):
                half = int(2 * offset >= self.order)
                outer = halves[half][:, :, None] * probabilities[starts + offset][:, None, :]
                halves[half] = outer.flatten(1)
            predicted = ranks.sum((halves[0].T @ halves[1]).flatten()) / count
        target = self._target.to(predicted)
        floor = torch.finfo(predicted.dtype).tiny ** 0.5  # keeps the gradient finite too
        return torch.sum(torch.xlogy(target, target) - torch.xlogy(target, predicted + floor))

    def best_permutation(self, logits: Tensor, lengths: Lengths = None) -> Tensor:
        """The order of the classes that puts the right names on a network's groups, with no labels.

        Gradient descent often settles on groups under the wrong names, and then bends the groups
        to suit them, so that no renaming lowers the loss. This instead estimates the network's
        confusion matrix, from the n-grams of its likeliest classes, and gives each name to the
        group that holds its items. Call it now and then, reorder the rows of your last layer by
        it, and train on: the loss may rise before it falls. It serves any of the losses.

        It assumes that neighbouring items are misread independently. The identity is no verdict:
        the groups may be too poor to name. The same logits always give the same result.

        Parameters
        ----------
        logits, lengths
            As for ``forward``; give many thousands of items. Other ranks' are not used, so give
            every rank the same ones.

        Returns
        -------
        Tensor
            (classes,), such that ``logits[..., permutation]`` has the better names. It is the
            identity if none are found.

        Raises
        ------
        InputError
            As for ``forward``; or if the order is 1, there are more than 256 classes, or a logit
            is NaN.

        Examples
        --------
        >>> import torch
        >>> text = "abacabbacab" * 20
        >>> loss = up.NGramLoss(up.NGramPrior(3).fit(text))
        >>> items = torch.eye(3)[["cab".index(letter) for letter in text]]
        >>> layer = torch.nn.Linear(3, 3).requires_grad_(False)
        >>> layer.weight[:], layer.bias[:] = torch.eye(3), 0  # the right groups, wrongly named
        >>> (permutation := loss.best_permutation(layer(items)))
        tensor([1, 2, 0])
        >>> layer.weight[:], layer.bias[:] = layer.weight[permutation], layer.bias[permutation]
        >>> loss.best_permutation(layer(items))
        tensor([0, 1, 2])
        """
        classes = self._classes
        if self.order == 1:
            raise InputError("order 1 cannot tell the classes' names apart; use 2 or more")
        if classes > limits.CLASSES:
            raise InputError(
                f"{classes:,} classes are too many to rename; the limit is {limits.CLASSES}"
            )
        rows, bounds = unpad(logits, lengths, classes)
        if rows.isnan().any():
            raise InputError("the logits hold NaN; scale the items or lower the learning rate")
        order = min(self.order, 3 if classes <= TRIGRAM_CLASSES else 2)
        starts, _, _ = shared_windows(bounds, order, 1, Ranks(), rows.device)
        windows = rows.argmax(dim=1).cpu()[starts[:, None] + torch.arange(order)]
        counts = np.zeros((classes,) * order)
        np.add.at(counts, tuple(windows.numpy().T), 1)
        prior = self._target.numpy().reshape(*counts.shape, -1).sum(axis=-1)
        return torch.from_numpy(match_classes(prior, counts)).to(logits.device)
