"""The padded batches that every loss takes."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from unpaired.core import limits
from unpaired.core.arrays import Ints, bounds_of
from unpaired.core.errors import InputError, whole_number
from unpaired.losses.ranks import Ranks
from unpaired.priors.table import CountTable

Lengths = Tensor | Sequence[int] | Ints | None

LEAST_LOG = -1e4  # stands for a masked class's -inf, so that sums and products stay finite


def checked_order(table: CountTable, order: int) -> int:
    """``order``, once a dense table of it is known to be possible."""
    order, classes = whole_number("order", order, 1), len(table.alphabet)
    if order > table.order:
        raise InputError(f"order {order} is above the prior's {table.order}; lower it")
    if classes**order > limits.LOSS_CELLS:
        raise InputError(
            f"order {order} over {classes:,} classes needs more than {limits.LOSS_CELLS:,} cells; "
            "lower the order"
        )
    return order


def window_starts(bounds: Ints, length: int, stride: int = 1) -> Ints:
    """Where each window of ``length`` items begins that lies within one sequence."""
    places, sizes = np.arange(bounds[-1]), np.diff(bounds)
    fits = places + length <= np.repeat(bounds[1:], sizes)
    return np.flatnonzero(fits & ((places - np.repeat(bounds[:-1], sizes)) % stride == 0))


def shared_windows(
    bounds: Ints, length: int, stride: int, ranks: Ranks, device: torch.device
) -> tuple[Tensor, slice, int]:
    """This rank's ``window_starts``, their place among all ranks', and how many those are."""
    starts = window_starts(bounds, length, stride)
    place, count = ranks.place(len(starts), device)
    if not count:
        raise InputError(f"no sequence has {length} items; lower the order")
    return torch.from_numpy(starts), place, count


def unpad(logits: Tensor, lengths: Lengths, classes: int) -> tuple[Tensor, Ints]:
    """The real rows of (batch, time, classes) end to end, in at least float32, and their bounds."""
    if not isinstance(logits, Tensor):
        raise InputError(
            f"logits must be a torch.Tensor, not {type(logits).__name__}; convert them"
        )
    if logits.ndim not in (2, 3) or logits.shape[-1] != classes:
        raise InputError(
            f"logits have shape {tuple(logits.shape)}; the prior needs (batch, time, {classes})"
        )
    logits = logits if logits.ndim == 3 else logits[None]
    batch, time, _ = logits.shape
    sizes = torch.as_tensor([time] * batch if lengths is None else lengths).cpu()
    if sizes.shape != (batch,) or sizes.is_floating_point() or ((sizes < 0) | (sizes > time)).any():
        raise InputError(f"lengths must be {batch} whole numbers from 0 to {time}")
    if not sizes.sum():
        raise InputError("the batch is empty; give at least one item")
    rows = logits[(torch.arange(time) < sizes[:, None]).to(logits.device)]
    return rows.to(torch.promote_types(rows.dtype, torch.float32)), bounds_of(sizes.tolist())
