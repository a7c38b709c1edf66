"""Where torch runs, and keeping its global state as the caller left it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from unpaired.core.errors import InputError
from unpaired.core.parallel import count_jobs


def choose_device(name: str | torch.device) -> torch.device:
    """``"auto"`` is CUDA if there is one, else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.empty(0, device=name).device
    except (AssertionError, ImportError, RuntimeError, TypeError):
        raise InputError(f"there is no device {str(name)!r} here; use auto or cpu") from None


@contextmanager
def limited_threads(jobs: int | None) -> Iterator[None]:
    """Use ``jobs`` threads inside; -1 is one a core, and ``None`` changes nothing."""
    before, jobs = torch.get_num_threads(), None if jobs is None else count_jobs(jobs)
    if jobs is not None:
        torch.set_num_threads(jobs)
    try:
        with threadpool_limits(jobs, user_api="blas"):
            yield
    finally:
        if jobs is not None:
            torch.set_num_threads(before)


@contextmanager
def seeded(rng: np.random.Generator, device: torch.device) -> Iterator[None]:
    """Make torch repeatable inside, and put its generators back afterwards."""
    seed = int(rng.integers(1 << 62))
    cuda = [device.index] if device.type == "cuda" else []
    with (
        torch.random.fork_rng(cuda, device_type="cuda"),
        torch.backends.cudnn.flags(enabled=True, benchmark=False, deterministic=True),
    ):
        torch.default_generator.manual_seed(seed)
        for index in cuda:
            torch.cuda.default_generators[index].manual_seed(seed)
        yield
