"""A module's weights: how they start, and their way into and out of a file."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import torch
from torch import nn

from unpaired.core.arrays import Array

Module = TypeVar("Module", bound=nn.Module)


def initialise(module: Module, gain: float) -> Module:
    """The paper's start: each matrix N(0, 1) × gain / √(rows + columns), each bias zero."""
    for layer in module.modules():
        if isinstance(layer, nn.Linear | nn.Conv1d):
            nn.init.normal_(layer.weight, std=gain / sum(layer.weight.flatten(1).shape) ** 0.5)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)
    return module


def weights_of(module: nn.Module) -> dict[str, Array]:
    return {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()}


def with_weights(module: Module, weights: Mapping[str, Array]) -> Module:
    module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return module


def rebuilt(build: Callable[[], Module], weights: Mapping[str, Array]) -> Module:
    """The module that ``build`` makes, with saved weights."""
    with torch.device("meta"):  # no memory, and no draw from the caller's random generator
        module = build()
    return with_weights(module.float().to_empty(device="cpu"), weights)
