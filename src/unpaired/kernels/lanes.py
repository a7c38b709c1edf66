"""Short vectors that kernels can hold in registers.

A row of labels is too short for LLVM's loop vectoriser to pay off, so kernels say which sums run
side by side. LLVM lowers a vector to whatever the processor has. Nothing here checks bounds:
arrays must be C-contiguous, with rows padded to a whole number of vectors.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

# Powers of two, or LLVM splits the vector. Four AVX2 registers hide an addition's latency.
LANES = 16  # of float64
NARROW_LANES = 32  # of float32 or uint16; bytes are loaded as uint16

_FUSED = ("contract", "reassoc")
_INT = ir.IntType(32)
_ELEMENTS = {
    types.float64: ir.DoubleType(),
    types.float32: ir.FloatType(),
    types.uint16: ir.IntType(16),
}


def intrinsic(definition: Callable[..., Any]) -> Any:
    """Make an operation from a function of argument types to a signature and its LLVM code."""
    return extending.intrinsic(definition)


class _Lanes(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = types.uint16 if element == types.uint8 else element
        self.count = LANES if element == types.float64 else NARROW_LANES
        super().__init__(f"Lanes({self.element})")

    @property
    def vector(self) -> Any:
        return ir.VectorType(_ELEMENTS[self.element], self.count)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)  # type: ignore[no-untyped-call]


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Where ``args[0][args[1]]`` is, as a pointer to a vector."""
    array_type, index_types = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    parts = zip(cgutils.unpack_tuple(builder, args[1]), index_types, strict=True)
    index = [context.cast(builder, part, kind, types.intp) for part, kind in parts]
    first = cgutils.get_item_pointer(context, builder, array_type, array, index)
    element = context.get_data_type(array_type.dtype)
    vector = ir.VectorType(element, _Lanes(array_type.dtype).count)
    return builder.bitcast(first, vector.as_pointer())


def _spread(builder: Any, value: Any, count: int) -> Any:
    vector = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(vector, value, _INT(0))
    return builder.shuffle_vector(first, vector, ir.VectorType(_INT, count)(None))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The values from ``array[index]`` on."""
    lanes = _Lanes(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_address(context, builder, signature, args), align=1)
        return builder.zext(values, lanes.vector) if array.dtype == types.uint8 else values

    return lanes(array, index), emit


@intrinsic
def store(_: Any, array: Any, index: Any, values: Any) -> Any:
    """Write ``values`` from ``array[index]`` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=1)

    return types.void(array, index, values), emit


@intrinsic
def fill(_: Any, value: Any) -> Any:
    """``value`` in every lane."""
    lanes = _Lanes(value)
    return lanes(lanes.element), lambda _, builder, __, args: _spread(builder, args[0], lanes.count)


@intrinsic
def as_floats(_: Any, values: Any) -> Any:
    """Whole numbers as float32."""
    lanes = _Lanes(types.float32)
    return lanes(values), lambda _, builder, __, args: builder.uitofp(*args, lanes.vector)


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    """The sum, lane by lane."""
    if left.element == types.uint16:
        return left(left, left), lambda _, builder, __, args: builder.add(*args)
    return left(left, left), lambda _, builder, __, args: builder.fadd(*args, flags=_FUSED)


@intrinsic
def times(_: Any, left: Any, right: Any) -> Any:
    """The product, lane by lane."""
    return left(left, left), lambda _, builder, __, args: builder.fmul(*args, flags=_FUSED)


@intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    """The maximum, lane by lane."""
    return left(left, left), lambda _, builder, __, args: _larger(builder, *args)


@intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of all lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        terms = [builder.extract_element(args[0], _INT(i)) for i in range(values.count)]
        while len(terms) > 1:  # as a tree, so that the additions overlap
            terms = [*terms[2:], builder.fadd(terms[0], terms[1])]
        return terms[0]

    return values.element(values), emit


@intrinsic
def peak(_: Any, values: Any) -> Any:
    """The first lane that holds the maximum, and the maximum."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        top = args[0]
        while half := top.type.count // 2:
            picks = (ir.VectorType(_INT, half)(list(range(lo, lo + half))) for lo in (0, half))
            top = _larger(builder, *(builder.shuffle_vector(top, top, pick) for pick in picks))
        top = builder.extract_element(top, _INT(0))
        hits = builder.fcmp_ordered("==", args[0], _spread(builder, top, values.count))
        lane = builder.cttz(builder.bitcast(hits, ir.IntType(values.count)), cgutils.false_bit)
        result = [builder.zext(lane, ir.IntType(64)), top]
        return context.make_tuple(builder, signature.return_type, result)

    return types.Tuple([types.int64, values.element])(values), emit


@intrinsic
def rough_log(_: Any, values: Any) -> Any:
    """The logarithm of positive float32 lanes, to within 0.006."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # A float's bits, read as an integer, are its exponent followed by a fraction f. That is
        # its binary logarithm but for log2(1 + f) - f, which is close to a parabola.
        whole, real = ir.VectorType(_INT, values.count), values.vector
        bits = builder.sub(builder.bitcast(args[0], whole), whole(127 << 23))
        line, f = (
            builder.fmul(builder.sitofp(part, real), real(2.0**-23))
            for part in (bits, builder.and_(bits, whole((1 << 23) - 1)))
        )
        bulge = builder.fmul(builder.fmul(f, builder.fsub(real(1.0), f)), real(0.3466))
        return builder.fmul(builder.fadd(line, bulge), real(math.log(2)))

    return values(values), emit


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    """How many bits of an integer are set."""
    return word(word), lambda _, builder, __, args: builder.ctpop(*args)
