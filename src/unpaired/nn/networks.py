"""A classifier's network: a small CNN for images, an MLP for anything else, or the user's own.

Saved models hold weights for these layers under these names. A change to either needs a new
entry in ``ARCHITECTURES`` beside the old one.
"""

import copy
import math
from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn

from unpaired.core.arrays import Array, Floats
from unpaired.core.errors import InputError
from unpaired.core.items import Shape, channels_last, image_shape
from unpaired.nn.weights import rebuilt, with_weights

MAX_PIXELS = 64 * 64  # larger images are averaged down to about this, trading detail for speed
STEM_PIXELS = 16 * 16  # the stem halves an image to this, which bounds the wider layers' cost
DROPOUT = 0.2  # slows the memorising of wrong labels, at some cost in fitting the right ones


def as_images(batch: Tensor) -> Tensor:
    """A batch of images, in any accepted layout, as (batch, channels, height, width)."""
    if batch.ndim == 3:
        return batch[:, None]
    return batch.permute(0, 3, 1, 2) if channels_last(batch.shape[1:]) else batch


def in_layout(images: Tensor, shape: Shape) -> Tensor:
    """Undo ``as_images``, for items of ``shape``."""
    return (images.permute(0, 2, 3, 1) if channels_last(shape) else images).reshape(-1, *shape)


class Standardise(nn.Module):
    """Part of the network, so that it takes items in their own units and saves with them."""

    centre: Tensor
    spread: Tensor

    def __init__(self, centre: Floats, spread: Floats) -> None:
        super().__init__()
        self.register_buffer("centre", torch.tensor(centre))
        self.register_buffer("spread", torch.tensor(spread))

    def forward(self, batch: Tensor) -> Tensor:
        return (batch - self.centre) / self.spread


class _AsImages(nn.Module):
    def forward(self, batch: Tensor) -> Tensor:
        return as_images(batch)


def default_architecture(shape: Shape) -> str:
    return "cnn" if image_shape(shape) else "mlp"


def build(
    architecture: str, shape: Shape, classes: int, centre: Floats, spread: Floats
) -> nn.Module:
    """A new network from a batch of items of ``shape`` to (batch, classes) logits."""
    layers = ARCHITECTURES[architecture](shape, classes)
    network = nn.Sequential(Standardise(centre, spread), *layers)
    return network.float().to(memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]


def checked_copy(network: object, batch: Floats, classes: int, device: torch.device) -> nn.Module:
    """A copy of the user's network, once it is known to take these items and give these classes."""
    if not isinstance(network, nn.Module):
        raise InputError(f"network must be a torch.nn.Module, not {type(network).__name__}")
    network = copy.deepcopy(network).to(device).eval()
    try:
        with torch.no_grad():
            shape = getattr(network(torch.tensor(batch, device=device)), "shape", ())
    except (RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"the network fails on a float32 batch of shape {batch.shape} ({error}); "
            "reshape the items or change its first layer"
        ) from error
    if shape != (len(batch), classes):
        raise InputError(
            f"the network gives shape {tuple(shape)} for {len(batch)} items; "
            f"it must give {classes} logits for each, one for each symbol of the prior"
        )
    if not any(parameter.requires_grad for parameter in network.parameters()):
        raise InputError("the network has no parameter to train; unfreeze a layer")
    return network


def restore(
    architecture: str | None,
    shape: Shape,
    classes: int,
    weights: Mapping[str, Array],
    own: nn.Module | None,
) -> nn.Module:
    """A saved network; ``own`` supplies the layers if they were the user's."""
    if own is not None:
        try:
            return with_weights(copy.deepcopy(own), weights)
        except RuntimeError as error:
            raise InputError(f"give a network like the one that was saved. {error}") from None
    if architecture is None:
        raise InputError(
            "this model was trained on a custom network, and a file holds no code; "
            "open it in Python with unpaired.load(path, network=YourNetwork())"
        )
    scale = weights["0.centre"], weights["0.spread"]
    return rebuilt(lambda: build(architecture, shape, classes, *scale), weights)


def _cnn(shape: Shape, classes: int) -> list[nn.Module]:
    image = image_shape(shape)
    assert image is not None
    channels, height, width = image
    layers: list[nn.Module] = [_AsImages()]
    if height * width > MAX_PIXELS:
        shrink = math.sqrt(MAX_PIXELS / (height * width))
        height, width = max(1, int(height * shrink)), max(1, int(width * shrink))
        layers.append(nn.AdaptiveAvgPool2d((height, width)))

    def convolve(filters: int, kernel: int, stride: int) -> None:
        nonlocal channels, height, width
        layers.append(nn.Conv2d(channels, filters, kernel, stride, kernel // 2, bias=False))
        layers.extend([nn.BatchNorm2d(filters), nn.ReLU(inplace=True)])
        channels, height, width = filters, math.ceil(height / stride), math.ceil(width / stride)

    # Strides do the work of pooling, which on a CPU costs more than the convolutions.
    if height * width <= STEM_PIXELS:
        convolve(32, 3, 1)
    while height * width > STEM_PIXELS:
        convolve(32, 5, 2)
    convolve(64, 3, 2)
    convolve(64, 3, 1)
    convolve(96, 3, 2)
    return [*layers, nn.Flatten(), *_dense(channels * height * width, 128), nn.Linear(128, classes)]


def _mlp(shape: Shape, classes: int) -> list[nn.Module]:
    hidden = [*_dense(math.prod(shape), 512), nn.Dropout(DROPOUT), *_dense(512, 256)]
    return [nn.Flatten(), *hidden, nn.Linear(256, classes)]


def _dense(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(inplace=True)]


ARCHITECTURES: dict[str, Callable[[Shape, int], list[nn.Module]]] = {"cnn": _cnn, "mlp": _mlp}
