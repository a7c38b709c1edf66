"""A batch that is split among the ranks of ``DistributedDataParallel``."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, distributed, nn


@dataclass(frozen=True)
class Ranks:
    """The processes that hold a batch between them, which may be this one alone.

    Every rank gets the whole batch's loss. DDP then averages their gradients, and the backward
    pass of ``sum`` makes that average the gradient which one process would have had.
    """

    group: Any = None

    @classmethod
    def of(cls, loss: nn.Module, wanted: Any) -> Self:
        """Only a training step waits for the others, since one rank may validate by itself."""
        is_step = loss.training and torch.is_grad_enabled()
        if not (wanted and is_step and distributed.is_available() and distributed.is_initialized()):
            return cls()
        return cls(distributed.group.WORLD if wanted is True else wanted)

    def sum(self, part: Tensor) -> Tensor:
        return part if self.group is None else _summed(part, self.group)

    def place(self, count: int, device: torch.device) -> tuple[slice, int]:
        """Where this rank's ``count`` things lie among all ranks', and how many those are."""
        if self.group is None:
            return slice(0, count), count
        counts = torch.zeros(self.group.size(), dtype=torch.int64, device=device)
        counts[rank := self.group.rank()] = count
        ends = self.sum(counts).cumsum(0).tolist()
        return slice(ends[rank] - count, ends[rank]), ends[-1]

    def mean(self, values: Tensor) -> Tensor:
        """Over the first axis, on all ranks."""
        return self.sum(values.sum(dim=0)) / self.place(len(values), values.device)[1]

    def log_mean_exp(self, logs: Tensor) -> Tensor:
        peak = logs.detach().amax(dim=0)
        if self.group is not None:
            distributed.all_reduce(peak, distributed.ReduceOp.MAX, self.group)
        return self.mean((logs - peak).exp()).log() + peak

    def copy_first(self, module: nn.Module) -> None:
        """Give every rank the first one's weights."""
        for parameter in module.parameters() if self.group is not None else ():
            distributed.broadcast(
                parameter.data, distributed.get_global_rank(self.group, 0), self.group
            )


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, part: Tensor, group: Any) -> Tensor:
        ctx.group, whole = group, part.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(whole, group=group)
        return whole

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _summed(gradient, ctx.group), None


_summed: Callable[[Tensor, Any], Tensor] = _Sum.apply
