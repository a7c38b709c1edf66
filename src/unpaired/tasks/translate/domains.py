"""One side of a two-sided model: how its rows are coded, scored and given back."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from torch import Tensor
from torch.nn import functional

from unpaired.core import limits
from unpaired.core.alphabet import Alphabet, as_symbols
from unpaired.core.arrays import Array, Floats
from unpaired.core.errors import InputError, one_of, within_limit
from unpaired.core.items import Items, Shape
from unpaired.core.scaling import sample_of

LossFunction = Callable[[Tensor, Tensor], Tensor]
"""From outputs and rows, both (batch, features), to their mean loss."""

CUSTOM = "custom"

LOSSES: dict[str, LossFunction] = {
    "bernoulli": lambda outputs, rows: (
        functional.binary_cross_entropy_with_logits(outputs, rows, reduction="sum") / len(rows)
    ),
    "categorical": functional.cross_entropy,
    "gaussian": lambda outputs, rows: (outputs - rows).square().sum() / (2 * NOISE**2 * len(rows)),
}
NOISE = 0.3  # of a Gaussian side's spread; less would let a variational code ignore its prior


@dataclass(frozen=True)
class Domain:
    """All features share one offset and scale, so that their differences stay as evidence."""

    loss: str
    shape: Shape
    offset: float = 0.0
    scale: float = 1.0
    total: float = 1.0
    """The mean sum of a row of counts."""
    symbols: Alphabet | None = None
    """If each row is a single label."""

    @classmethod
    def of(cls, given: Any, loss: str | LossFunction, rng: np.random.Generator) -> Self:
        """The domain of these rows. ``"auto"`` picks the loss that suits their values."""
        if loss == CUSTOM:
            raise InputError("a file holds no loss function; set loss= again before refitting")
        name = CUSTOM if callable(loss) else one_of("loss", loss, ["auto", *LOSSES])
        if name in ("auto", "categorical") and _are_labels(given):
            alphabet = Alphabet.of([as_symbols(given)])
            return cls("categorical", (len(alphabet),), symbols=alphabet)
        items = Items.stacked(given)
        sample = sample_of(items, np.arange(len(items)), rng)
        low, high = float(items.array.min()), float(items.array.max())
        sums = sample.reshape(len(sample), -1).sum(axis=1)
        if name == "auto":
            name = _suited(items.array.dtype, low, high, sums)
        if name == "categorical":
            if low < 0:
                raise InputError("the categorical loss takes counts; remove the negative values")
            return cls(name, items.shape, total=float(sums.mean()))
        if name == "bernoulli":
            return cls(name, items.shape, low, high - low or 1.0)
        if name == "gaussian":
            centre, spread = sample.mean(dtype=float), sample.std(dtype=float)
            return cls(name, items.shape, float(centre), float(spread) or 1.0)
        return cls(name, items.shape)

    def __post_init__(self) -> None:
        fix = "keep the commonest, or reduce them first"
        within_limit(self.width, limits.FEATURES, "{:,} features are", fix)

    @property
    def width(self) -> int:
        return math.prod(self.shape)

    def read(self, given: Any) -> Items:
        if self.symbols:
            labels = as_symbols(given)
            try:
                return Items.of(self.symbols.encode(labels))
            except InputError:
                raise InputError(
                    f"give labels that the model was fitted on ({self.symbols.listing()})"
                ) from None
        return Items.stacked(given, self.shape).shaped_like(self.shape)

    def comparable(self, outputs: Tensor) -> Tensor:
        """The outputs without the shift that a softmax ignores."""
        return outputs.log_softmax(dim=1) if self.loss == "categorical" else outputs

    def expected(self, outputs: Tensor) -> Tensor:
        """The mean rows for these outputs, as the network sees rows."""
        if self.loss == "categorical":
            return outputs.softmax(dim=1) * self.total
        return outputs.sigmoid() if self.loss == "bernoulli" else outputs

    def to_rows(self, outputs: Tensor) -> Array:
        """The rows for these outputs, in the user's shape and units."""
        if self.symbols:
            return np.asarray(self.symbols.array[outputs.argmax(dim=1).cpu().numpy()])
        rows = self.expected(outputs) * self.scale + self.offset
        return rows.reshape(-1, *self.shape).cpu().numpy()

    def to_dict(self) -> dict[str, Any]:
        units = {"offset": self.offset, "scale": self.scale, "total": self.total}
        symbols = self.symbols and self.symbols.symbols
        return {"loss": self.loss, "shape": self.shape, **units, "symbols": symbols}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        symbols = saved["symbols"] and Alphabet(tuple(saved["symbols"]))
        loss = one_of("loss", saved["loss"], [*LOSSES, CUSTOM])
        units = saved["offset"], saved["scale"], saved["total"]
        return cls(loss, tuple(saved["shape"]), *units, symbols)


def _are_labels(given: Any) -> bool:
    if isinstance(given, str):
        return True
    try:
        array = np.asarray(given)
    except (RuntimeError, TypeError, ValueError):  # ragged, or a tensor: Items deals with it
        return False
    return array.ndim == 1 and array.dtype.kind != "f"


def _suited(dtype: np.dtype[Any], low: float, high: float, sums: Floats) -> str:
    if low >= 0 and np.allclose(sums, sums[0], rtol=1e-4):
        return "categorical"
    return "bernoulli" if dtype == np.uint8 or 0 <= low <= high <= 1 else "gaussian"
