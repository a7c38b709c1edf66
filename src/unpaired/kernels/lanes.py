"""A short vector of floats that kernels can hold in registers.

A row of labels is too short for LLVM's loop vectoriser to pay off, so the lattice says which
sums run side by side. LLVM lowers the vector to whatever the processor has. Nothing here checks
bounds: arrays must be C-contiguous float64, with rows padded to a multiple of ``LANES``.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

LANES = (
    16  # a power of two, or LLVM splits the vector; four AVX2 registers hide an addition's latency
)

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_FUSED = ("contract", "reassoc")


def intrinsic(definition: Callable[..., Any]) -> Any:
    """Make an operation from a function of argument types to a signature and its LLVM code."""
    return extending.intrinsic(definition)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)  # type: ignore[no-untyped-call]


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    array = context.make_array(array_type)(context, builder, array)
    index = cgutils.unpack_tuple(builder, index)
    element = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(element, _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The ``LANES`` values from ``array[index]`` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=8)

    return _lanes(array, index), emit


@intrinsic
def store(_: Any, array: Any, index: Any, values: Any) -> Any:
    """Write ``values`` from ``array[index]`` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=8)

    return types.void(array, index, _lanes), emit


@intrinsic
def fill(_: Any, value: Any) -> Any:
    """``value`` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = _VECTOR(ir.Undefined)
        for lane in range(LANES):
            vector = builder.insert_element(vector, args[0], ir.IntType(32)(lane))
        return vector

    return _lanes(types.float64), emit


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    """The sum, lane by lane."""
    return _lanes(_lanes, _lanes), lambda _, builder, __, args: builder.fadd(*args, flags=_FUSED)


@intrinsic
def times(_: Any, left: Any, right: Any) -> Any:
    """The product, lane by lane."""
    return _lanes(_lanes, _lanes), lambda _, builder, __, args: builder.fmul(*args, flags=_FUSED)


@intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of all lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        terms = [builder.extract_element(args[0], ir.IntType(32)(i)) for i in range(LANES)]
        while len(terms) > 1:  # as a tree, so that the additions overlap
            terms = [*terms[2:], builder.fadd(terms[0], terms[1])]
        return terms[0]

    return types.float64(_lanes), emit


@intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    """The maximum, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args), *args)

    return _lanes(_lanes, _lanes), emit
