"""Eight 32-bit floats that compiled code works on at once, on any processor.

They take `+ - * /`, comparisons, and `&` between comparisons. A number stands for eight copies of itself.
Numba vectorises none of the loops here by itself, since they carry running sums and maxima.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8
Lanes = Any
intrinsic: Any = extending.intrinsic
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


class _Vector(types.Type):
    def __init__(self, name: str, element: ir.Type) -> None:
        super().__init__(name)
        self.element = element


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(kind.element, LANES))


_lanes = _Vector("lanes", ir.FloatType())
_mask = _Vector("mask", ir.IntType(1))


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments, with each number spread over the lanes."""
    vectors = []
    for kind, value in zip(signature.args, values, strict=True):
        if not isinstance(kind, _Vector):
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        vectors.append(value)
    return vectors


def _on_vectors(build: Callable) -> Callable:
    return lambda context, builder, *call: build(builder, *_vectors(context, builder, *call))


def _define(operation: Callable, result: _Vector, build: Callable, operand: _Vector = _lanes) -> None:
    type_callable(operation)(lambda _: lambda left, right: result if operand in (left, right) else None)
    for operands in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(operation, *operands)(_on_vectors(build))


def _comparison(symbol: str) -> Callable:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


_define(operator.add, _lanes, ir.IRBuilder.fadd)
_define(operator.iadd, _lanes, ir.IRBuilder.fadd)
_define(operator.sub, _lanes, ir.IRBuilder.fsub)
_define(operator.mul, _lanes, ir.IRBuilder.fmul)
_define(operator.truediv, _lanes, ir.IRBuilder.fdiv)
_define(operator.gt, _mask, _comparison(">"))
_define(operator.ge, _mask, _comparison(">="))
_define(operator.eq, _mask, _comparison("=="))
_define(operator.and_, _mask, ir.IRBuilder.and_, _mask)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, values[0]).data
    at = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(start, _FLOATS.as_pointer()), [at], source_etype=_FLOATS)


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """The `at`-th eight of a contiguous float32 array."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4, typ=_FLOATS)

    return _lanes(array, at), build


@intrinsic
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, at, _lanes), build


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    return _lanes(number), _on_vectors(lambda builder, vector: vector)


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, other: Any) -> Any:
    return _lanes(mask, chosen, other), _on_vectors(ir.IRBuilder.select)


@intrinsic
def larger(typing: Any, left: Any, right: Any) -> Any:
    def build(builder: Any, left: Any, right: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), left, right)

    return _lanes(left, right), _on_vectors(build)


@intrinsic
def log(typing: Any, lanes: Any) -> Any:
    def build(builder: Any, vector: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.log.v{LANES}f32")
        return builder.call(function, [vector])

    return _lanes(lanes), _on_vectors(build)


@intrinsic
def lane(typing: Any, lanes: Any, at: Any) -> Any:
    return types.float32(lanes, types.intp), lambda _, builder, __, values: builder.extract_element(*values)


@intrinsic
def first_largest(typing: Any, lanes: Any) -> Any:
    """The first lane that holds the largest value."""

    def build(builder: Any, vector: Any) -> Any:
        largest, distance = vector, LANES // 2
        while distance:
            partners = ir.VectorType(ir.IntType(32), LANES)([at ^ distance for at in range(LANES)])
            other = builder.shuffle_vector(largest, largest, partners)
            largest = builder.select(builder.fcmp_ordered(">", other, largest), other, largest)
            distance //= 2
        bits = builder.bitcast(builder.fcmp_unordered("==", vector, largest), ir.IntType(LANES))
        return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), ir.IntType(64))

    return types.int64(lanes), _on_vectors(build)


@intrinsic
def ones_in(typing: Any, word: Any) -> Any:
    """How many bits of a 64-bit word are set."""
    return types.uint64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])
