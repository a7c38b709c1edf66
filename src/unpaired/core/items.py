"""Unlabelled items: checked once, then read in batches and never copied whole."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints, bounds_of
from unpaired.core.errors import InputError, refuse_file_name

Shape = tuple[int, ...]

_CHUNK_VALUES = 1 << 21


@dataclass(frozen=True, eq=False)
class Items:
    """Sequences of equally shaped items, end to end along the first axis of ``array``."""

    array: Array
    bounds: Ints
    features: tuple[str, ...] = ()
    """The names of a table's columns, if it has them."""

    @classmethod
    def of(cls, given: Any, lengths: Any = None) -> Self:
        """Check an array with an item a row, or a list of such arrays, one for each sequence."""
        if isinstance(given, cls):
            return given
        if is_many(given):
            if lengths is not None:
                raise InputError("give either a list of sequences or lengths, not both")
            if len({tuple(part.columns) for part in given if hasattr(part, "columns")}) > 1:
                raise InputError("the sequences' columns differ; give all the same, in one order")
            parts = [_numeric(part) for part in given]
            for i, part in enumerate(parts):
                if part.shape[1:] != parts[0].shape[1:]:
                    raise InputError(
                        f"sequence {i} has items of shape {part.shape[1:]} but the first has "
                        f"{parts[0].shape[1:]}; resize or pad all items to one shape"
                    )
            if len(parts) > 1 and _look_like_images(parts):
                raise InputError(
                    f"these {len(parts):,} arrays of shape {parts[0].shape} may be images or "
                    "sequences; stack images into one array, or join sequences and give lengths"
                )
            array = np.concatenate(parts) if len(parts) > 1 else parts[0]
            lengths = [len(part) for part in parts]
        else:
            array = _numeric(given)
        if not array.size or not array.ndim:
            raise InputError(f"there are no items (shape {array.shape}); give one in each row")
        bounds = checked_bounds(lengths, len(array))
        items = cls(array[:, None] if array.ndim == 1 else array, bounds)
        items._check_finite()
        return items.named(getattr(given[0] if is_many(given) else given, "columns", ()))

    @classmethod
    def stacked(cls, given: Any, shape: Shape | None = None) -> Self:
        """Check items that form no sequences, so that a list of arrays is so many items.

        An array of exactly ``shape`` is one item.
        """
        if shape and getattr(given, "shape", None) == shape:
            given = given[None]
        return cls.of(_numeric([_numeric(item) for item in given]) if is_many(given) else given)

    def __len__(self) -> int:
        return len(self.array)

    def __str__(self) -> str:
        image = image_shape(self.shape)
        if image is None:
            kind = f"vectors of {math.prod(self.shape):,} values"
        else:
            kind = f"{'grey' if image[0] == 1 else 'colour'} images of {image[2]}×{image[1]} pixels"
        count = len(self.bounds) - 1
        return f"{len(self):,} {kind} in {count:,} sequence{'s' * (count != 1)}"

    @property
    def shape(self) -> Shape:
        """The shape of one item."""
        return tuple(self.array.shape[1:])

    def take(self, indices: Ints) -> Floats:
        """A copy of these items, as float32."""
        return np.array(self.array[indices], np.float32, order="C")

    def chunks(self, indices: Ints | None = None, most: int = 256) -> Iterator[Floats]:
        """The items, or those at ``indices``, a few at a time."""
        indices = np.arange(len(self)) if indices is None else indices
        size = max(1, min(most, _CHUNK_VALUES // math.prod(self.shape)))
        return (self.take(indices[lo : lo + size]) for lo in range(0, len(indices), size))

    def split(self, rows: Array) -> list[Array]:
        """An array with a row for each item, cut into the sequences."""
        return np.split(rows, self.bounds[1:-1])

    def named(self, columns: Iterable[object]) -> Self:
        """With these names for its features, unless some are alike or all are only numbers."""
        names = tuple(str(column).casefold() for column in columns)
        are_names = len(set(names)) == len(names) and not all(map(str.isdecimal, names))
        return replace(self, features=names if are_names else ())

    def ordered_like(self, features: tuple[str, ...]) -> Self:
        """With the columns that a model was fitted on. If no name is shared, position counts."""
        if self.features == features or set(self.features).isdisjoint(features):
            return self
        if missing := [name for name in features if name not in self.features]:
            raise InputError(
                f"the column {missing[0]!r} is missing; name the columns as they were in training"
            )
        columns = list(map(self.features.index, features))
        return replace(self, array=self.array[:, columns], features=features)

    def shaped_like(self, shape: Shape, fitted: str = "model") -> Self:
        """The items in the shape that a model was fitted on. Flat rows are folded to it."""
        ours, theirs = ([n for n in s if n > 1] for s in (self.shape, shape))
        can_fold = math.prod(ours) == math.prod(theirs) and min(len(ours), len(theirs)) <= 1
        if ours != theirs and not can_fold:
            raise InputError(
                f"each item has shape {self.shape} but the {fitted} was fitted on {shape}; "
                "give an array with such an item in each row"
            )
        return replace(self, array=self.array.reshape(-1, *shape))

    def check_precision(self) -> None:
        """Refuse a feature, such as a time stamp, whose variation float32 would round away."""
        sample = self.array[:: max(1, len(self) // 256)].astype(np.float64)
        span, size = np.ptp(sample, axis=0), abs(sample).max(axis=0)
        lost = (span < 1e-6 * size) & (span > 1e-12 * size)
        if self.array.dtype.itemsize > 4 and lost.any():
            raise InputError(
                f"feature {lost.argmax()} (counting from 0) varies by under a millionth of its "
                "size, which float32 cannot hold; subtract its mean or remove it"
            )

    def _check_finite(self) -> None:
        if self.array.dtype.kind != "f":
            return
        done = 0
        with np.errstate(over="ignore"):
            for chunk in self.chunks(most=len(self)):
                finite = np.isfinite(chunk).reshape(len(chunk), -1).all(axis=1)
                if not finite.all():
                    raise InputError(
                        f"item {done + finite.argmin()} (counting from 0) holds NaN or infinity; "
                        "fill in or remove such values"
                    )
                done += len(chunk)


def is_many(given: Any) -> bool:
    """Whether ``given`` is a list of sequences, not one sequence of items."""
    return isinstance(given, list | tuple) and any(getattr(p, "ndim", 0) > 1 for p in given)


def image_shape(shape: Shape) -> tuple[int, int, int] | None:
    """(channels, height, width) if such items are images. Channels may be at either end."""
    if len(shape) == 2:
        shape = (1, *shape)
    elif len(shape) == 3 and channels_last(shape):
        shape = (shape[2], *shape[:2])
    is_image = len(shape) == 3 and shape[0] <= 4 and min(shape[1:]) > 4
    return (shape[0], shape[1], shape[2]) if is_image else None


def channels_last(shape: Shape) -> bool:
    return len(shape) == 3 and shape[2] <= 4


def _look_like_images(parts: list[Array]) -> bool:
    shape = parts[0].shape
    if image_shape(shape) is None or any(part.shape != shape for part in parts):
        return False
    return len(shape) == 3 or shape[0] == shape[1] or parts[0].dtype.itemsize == 1


def as_array(given: Any) -> Array:
    """An array, list, tensor, sparse matrix or pandas object as an array, with NaN in its gaps."""
    if hasattr(given, "detach"):  # a tensor, perhaps in a precision that NumPy lacks
        given = given.detach().cpu()
        given = given.float() if given.is_floating_point() and given.element_size() < 4 else given
    elif isinstance(given, list | tuple) and given and hasattr(given[0], "detach"):
        given = list(map(as_array, given))
    try:
        array = np.asarray(given.toarray() if hasattr(given, "toarray") else given)
    except ValueError:
        raise InputError("the rows differ in shape; resize or pad them to one shape") from None
    if array.dtype.kind == "O" and hasattr(given, "isna"):  # pandas' nullable or mixed types
        array = np.where(given.isna(), np.nan, array)
        types = given.dtypes if array.ndim == 2 else [given.dtype]
        return array.astype(float) if all(dtype.kind in "biuf" for dtype in types) else array
    return np.where(given.mask, np.nan, array) if np.ma.is_masked(given) else array


def _numeric(given: Any) -> Array:
    refuse_file_name(given, "its array")
    array = as_array(given)
    if array.dtype.kind not in "biuf":
        kind = "Python objects" if array.dtype.kind == "O" else f"values of type {array.dtype}"
        raise InputError(f"the items are {kind}; convert them to an array of real numbers")
    return array


def checked_bounds(lengths: Any, count: int) -> Ints:
    """Where sequences of a user's ``lengths`` lie among ``count`` rows; ``None`` is one of all."""
    lengths = as_array([count] if lengths is None else lengths)
    if lengths.ndim != 1 or lengths.dtype.kind not in "iu" or (lengths < 0).any():
        raise InputError("lengths must be a list of whole numbers, one for each sequence")
    if lengths.sum() != count:
        raise InputError(f"lengths add up to {lengths.sum():,} for {count:,} items; correct them")
    return bounds_of(lengths.tolist())
