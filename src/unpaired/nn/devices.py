"""Where torch runs, and keeping its global state as the caller left it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch.backends import cudnn

from unpaired.core.errors import InputError
from unpaired.core.parallel import count_jobs


def choose_device(name: str | torch.device) -> torch.device:
    """``"auto"`` is CUDA if there is one, else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if str(name).startswith("mps"):
        raise InputError("the device mps has no float64, which training needs; use cpu")
    try:
        return torch.empty(0, device=name).device
    except (AssertionError, ImportError, RuntimeError, TypeError):
        raise InputError(f"there is no device {str(name)!r} here; use auto or cpu") from None


@contextmanager
def limited_threads(jobs: int | None) -> Iterator[None]:
    """Use ``jobs`` threads inside; -1 is one a core, and ``None`` changes nothing."""
    with ExitStack() as undo:
        if jobs is not None:
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(jobs := count_jobs(jobs))
            undo.enter_context(threadpool_limits(jobs, user_api="blas"))
        yield


@contextmanager
def seeded(rng: np.random.Generator, device: torch.device) -> Iterator[None]:
    """Make torch repeatable inside, and put its generators back afterwards."""
    seed = int(rng.integers(1 << 62))
    cuda = [device.index] if device.type == "cuda" else []
    with torch.random.fork_rng(cuda, device_type="cuda"), ExitStack() as undo:
        # Not cudnn.flags(), which raises once a user has set cudnn.conv.fp32_precision.
        for flag, value in ("benchmark", False), ("deterministic", True):
            undo.callback(setattr, cudnn, flag, getattr(cudnn, flag))
            setattr(cudnn, flag, value)
        torch.default_generator.manual_seed(seed)
        for index in cuda:
            torch.cuda.default_generators[index].manual_seed(seed)
        yield
