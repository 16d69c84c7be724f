"""Eight floats at a time, for compiled loops.

LLVM does not keep the accumulators of a small matrix product in registers by itself. These few operations
let a loop say so. They are generic LLVM vectors, so they compile for any processor.

``load`` and ``store`` take a contiguous array and a flat index, and check no bounds. numba's cache does not
notice edits to this file: delete the ``__pycache__`` folders after one.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _operation(definition: Any) -> Any:
    """``intrinsic``, typed loosely: callers do not pass the definition's first argument."""
    return intrinsic(definition)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    element = context.get_data_type(array_type.dtype)
    return builder.bitcast(builder.gep(data, [index]), ir.VectorType(element, LANES).as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT, len(order)), order))


def _call(builder: Any, name: str, arguments: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR] * len(arguments))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v8f32")
    return builder.call(function, arguments)


@_operation
def load(_: Any, array: Any, index: Any) -> Any:
    """Eight elements from a ``float32`` or signed integer array."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.load(_address(context, builder, array, *arguments), align=1)
        return values if array.dtype == types.float32 else builder.sitofp(values, _VECTOR)

    return _lanes(array, types.intp), build


@_operation
def load_halves(_: Any, array: Any, index: Any) -> Any:
    """Sixteen bfloat16 values from eight ``uint32`` elements: their low halves, and their high halves."""
    pair = types.UniTuple(_lanes, 2)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.load(_address(context, builder, array, *arguments), align=1)
        low, high = (
            builder.shl(bits, bits.type([16] * LANES)),
            builder.and_(bits, bits.type([-65536] * LANES)),
        )
        return context.make_tuple(builder, pair, [builder.bitcast(half, _VECTOR) for half in (low, high)])

    return pair(array, types.intp), build


@_operation
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring an element's cache line in from memory."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.intp), build


@_operation
def gather(_: Any, array: Any, base: Any, offsets: Any, index: Any) -> Any:
    """The ``float32`` elements at ``base`` plus each of the eight offsets from ``index`` on."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        table = builder.gep(context.make_array(offsets)(context, builder, arguments[2]).data, [arguments[3]])
        vector = ir.Constant(_VECTOR, None)
        for lane in map(_INT, range(LANES)):
            offset = builder.load(builder.gep(table, [lane]))
            vector = builder.insert_element(vector, builder.load(builder.gep(data, [offset])), lane)
        return vector

    return _lanes(array, types.intp, offsets, types.intp), build


@_operation
def store(_: Any, array: Any, index: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=1)

    return types.void(array, types.intp, _lanes), build


@_operation
def peek(_: Any, array: Any, index: Any) -> Any:
    """One element by flat index, without the test for a negative index that ``array[index]`` makes."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.load(builder.gep(data, [arguments[1]]))

    return array.dtype(array, types.intp), build


@_operation
def poke(_: Any, array: Any, index: Any, value: Any) -> Any:
    """The assignment that goes with ``peek``."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        builder.store(arguments[2], builder.gep(data, [arguments[1]]))

    return types.void(array, types.intp, array.dtype), build


@_operation
def splat(_: Any, value: Any) -> Any:
    """One value in every lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), arguments[0], _INT(0))
        return _shuffle(builder, first, [0] * LANES)

    return _lanes(types.float32), build


@_operation
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c."""
    return _lanes(a, b, c), lambda context, builder, signature, values: _call(builder, "fmuladd", values)


@_operation
def root(_: Any, a: Any) -> Any:
    """The square root of each lane."""
    return _lanes(a), lambda context, builder, signature, values: _call(builder, "sqrt", values)


@_operation
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, ``then if a < b else otherwise``."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return _lanes(a, b, then, otherwise), build


@_operation
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes, always added in the same order."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        for half in (4, 2, 1):
            lanes = list(range(2 * half))
            low, high = _shuffle(builder, vector, lanes[:half]), _shuffle(builder, vector, lanes[half:])
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, _INT(0))

    return types.float32(values), build


def _define(symbol: Any, instruction: str) -> None:
    @_operation
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _lanes(a, b), lambda context, builder, signature, pair: getattr(builder, instruction)(*pair)

    @overload(symbol)
    def choose(a, b):  # type: ignore[no-untyped-def]  # numba wants the two signatures to be equal
        return (lambda a, b: apply(a, b)) if a == b == _lanes else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
