"""Sixteen numbers as one value in compiled code.

numba's own vectoriser will not keep accumulators in registers across an indexed loop, nor reorder a
sum. These few operations map straight to LLVM's vector instructions, which it splits to fit any
processor. Lanes support `+`, `-`, `*`, `/`, `&` and `>>`, and each rounds as its scalar would.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function, voidptr_t
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16
_INDEX = ir.IntType(32)
# Callers leave out an intrinsic's first parameter, which a type checker cannot know.
intrinsic: Any = extending.intrinsic


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An uninitialised array that starts on a cache line, so that no `load` straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


class Lanes(types.Type):
    """The numba type of `LANES` numbers of one `dtype`."""

    def __init__(self, dtype: Any) -> None:
        self.dtype, self.real = dtype, isinstance(dtype, types.Float)
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def _define_operator(function: Any, in_place: Any, real: str, whole: str) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, real if signature.return_type.real else whole)(*values)

    for each in (function, in_place):
        type_callable(each)(lambda _: lambda a, b: a if isinstance(a, Lanes) and a == b else None)
        lower_builtin(each, Lanes, Lanes)(lower)


_define_operator(operator.add, operator.iadd, "fadd", "add")
_define_operator(operator.sub, operator.isub, "fsub", "sub")
_define_operator(operator.mul, operator.imul, "fmul", "mul")
_define_operator(operator.truediv, operator.itruediv, "fdiv", "")
_define_operator(operator.rshift, operator.irshift, "", "lshr")
_define_operator(operator.and_, operator.iand, "", "and_")


def _typed(signature: Any, build: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, _, values: build(context, builder, *values)


def _llvm(name: str, lanes: Lanes, count: int = 1) -> Any:
    def build(context: Any, builder: Any, *values: Any) -> Any:
        vector = values[0].type
        suffix = f"v{LANES}{'f' if lanes.real else 'i'}{lanes.dtype.bitwidth}"
        kind = ir.FunctionType(vector, [vector] * count)
        return builder.call(
            get_or_insert_function(builder.module, kind, f"{name}.{suffix}"), values
        )

    return _typed(lanes(*[lanes] * count), build)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = context.get_value_type(Lanes(kind.dtype))
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _shuffle(builder: Any, vector: Any, order: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, LANES)(list(order)))


def _broadcast(builder: Any, value: Any) -> Any:
    blank = ir.VectorType(value.type, LANES)(ir.Undefined)
    return _shuffle(builder, builder.insert_element(blank, value, _INDEX(0)), [0] * LANES)


def _pick(builder: Any, order: str, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(order, a, b), a, b)


def _fold(builder: Any, vector: Any, join: Callable[[Any, Any], Any]) -> Any:
    for half in (8, 4, 2, 1):
        vector = join(vector, _shuffle(builder, vector, (lane ^ half for lane in range(LANES))))
    return builder.extract_element(vector, _INDEX(0))


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The lanes from flat `index` on, of a C-contiguous array. Bounds are not checked."""
    return _typed(
        Lanes(array.dtype)(array, types.intp),
        lambda c, b, *place: b.load(_address(c, b, array, *place), align=1),
    )


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes where `load` reads them."""

    def build(context: Any, builder: Any, target: Any, place: Any, value: Any) -> Any:
        builder.store(value, _address(context, builder, array, target, place), align=1)
        return context.get_dummy_value()

    return _typed(types.none(array, types.intp, Lanes(array.dtype)), build)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing flat `index` into the cache. An index past the end is harmless."""

    def build(context: Any, builder: Any, source: Any, place: Any) -> Any:
        address = builder.bitcast(_address(context, builder, array, source, place), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, _INDEX, _INDEX, _INDEX])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # The three flags ask for a read, into the nearest cache, of data and not of code.
        builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])
        return context.get_dummy_value()

    return _typed(types.none(array, types.intp), build)


@intrinsic
def broadcast(_: Any, value: Any) -> Any:
    """One number in every lane."""
    return _typed(Lanes(value)(value), lambda c, b, number: _broadcast(b, number))


@intrinsic
def head(_: Any, lanes: Any, count: Any, filler: Any) -> Any:
    """The first `count` lanes, and `filler` in the others."""

    def build(context: Any, builder: Any, vector: Any, number: Any, rest: Any) -> Any:
        places = ir.VectorType(_INDEX, LANES)(list(range(LANES)))
        kept = builder.icmp_signed("<", places, _broadcast(builder, number))
        return builder.select(kept, vector, _broadcast(builder, rest))

    return _typed(lanes(lanes, types.int32, lanes.dtype), build)


@intrinsic
def choose(_: Any, bits: Any, first: Any, second: Any) -> Any:
    """Lane k of `first` if bit k of `bits` is set, and otherwise of `second`."""

    def build(context: Any, builder: Any, marks: Any, *both: Any) -> Any:
        mask = ir.VectorType(ir.IntType(1), LANES)
        return builder.select(builder.bitcast(builder.trunc(marks, ir.IntType(LANES)), mask), *both)

    return _typed(first(types.int64, first, first), build)


@intrinsic
def shifted(_: Any, before: Any, lanes: Any) -> Any:
    """The last lane of `before`, then all but the last of `lanes`."""
    order = ir.VectorType(_INDEX, LANES)(list(range(LANES - 1, 2 * LANES - 1)))
    return _typed(lanes(lanes, lanes), lambda c, b, *both: b.shuffle_vector(*both, order))


@intrinsic
def widen(_: Any, lanes: Any) -> Any:
    """Lanes of floats or of unsigned integers, as float64."""
    wide = ir.VectorType(ir.DoubleType(), LANES)
    return _typed(
        Lanes(types.float64)(lanes), lambda c, b, v: (b.fpext if lanes.real else b.uitofp)(v, wide)
    )


@intrinsic
def minimum(_: Any, first: Any, second: Any) -> Any:
    """The smaller float in each lane."""
    return _typed(first(first, first), lambda c, b, *both: _pick(b, "<", *both))


@intrinsic
def maximum(_: Any, first: Any, second: Any) -> Any:
    """The larger float in each lane."""
    return _typed(first(first, first), lambda c, b, *both: _pick(b, ">", *both))


@intrinsic
def multiply_add(_: Any, first: Any, second: Any, third: Any) -> Any:
    """`first * second + third`, in one instruction where the processor has it."""
    return _llvm("llvm.fmuladd", first, 3)


@intrinsic
def root(_: Any, lanes: Any) -> Any:
    """The square root of each lane."""
    return _llvm("llvm.sqrt", lanes)


@intrinsic
def absolute(_: Any, lanes: Any) -> Any:
    """The absolute value of each lane."""
    return _llvm("llvm.fabs", lanes)


@intrinsic
def count_bits(_: Any, lanes: Any) -> Any:
    """The number of set bits in each lane."""
    return _llvm("llvm.ctpop", lanes)


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, in one fixed order."""
    return _typed(lanes.dtype(lanes), lambda c, b, v: _fold(b, v, b.fadd if lanes.real else b.add))


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest float among the lanes."""
    return _typed(lanes.dtype(lanes), lambda c, b, v: _fold(b, v, lambda *two: _pick(b, ">", *two)))


@intrinsic
def greater_mask(_: Any, lanes: Any, limit: Any) -> Any:
    """An integer with bit k set if lane k, a float or an unsigned integer, exceeds `limit`.

    The limit is one number, or lanes.
    """
    each = isinstance(limit, Lanes)

    def build(context: Any, builder: Any, vector: Any, number: Any) -> Any:
        compare = builder.fcmp_ordered if lanes.real else builder.icmp_unsigned
        marks = compare(">", vector, number if each else _broadcast(builder, number))
        return builder.zext(builder.bitcast(marks, ir.IntType(LANES)), ir.IntType(64))

    return _typed(types.int64(lanes, lanes if each else lanes.dtype), build)


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit of an integer that is not zero."""
    return _typed(types.int64(types.int64), lambda c, b, value: b.cttz(value, ir.IntType(1)(1)))
