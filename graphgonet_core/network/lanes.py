"""A numba type for 64 float32 values that are computed on together.

LLVM maps the vector onto whatever registers the processor has. Kernels written with it keep their
accumulators in registers, which numba's automatic vectorisation does not do across an indexed gather.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 64
TILE = 16
CACHE_LINE = 64  # bytes
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, WIDTH)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(order)), order))


def _spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """A number in every lane; lanes as they are."""
    if kind == _lanes:
        return value
    first = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float32), _INT(0))
    return _shuffle(builder, first, first, [0] * WIDTH)


def _operation(emit: Callable[..., Any], result: Any = _lanes) -> Any:
    """An intrinsic whose arguments are lanes, or numbers that stand for the same value in every lane."""

    def typed(*kinds: Any) -> tuple[Any, Any]:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(
                builder, *(_spread(context, builder, *pair) for pair in zip(kinds, values, strict=True))
            )

        return result(*kinds), generate

    # numba reads the number of arguments from the signature.
    by_count = [lambda _, a: typed(a), lambda _, a, b: typed(a, b), lambda _, a, b, c: typed(a, b, c)]
    return intrinsic(by_count[emit.__code__.co_argcount - 2])


def _llvm(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(values))
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32"), values
    )


def _total(builder: Any, value: Any) -> Any:
    while (half := value.type.count // 2) > 0:
        halves = (_shuffle(builder, value, value, list(range(start, start + half))) for start in (0, half))
        value = builder.fadd(*halves)
    return builder.extract_element(value, _INT(0))


splat = _operation(lambda builder, a: a)
magnitude = _operation(lambda builder, a: _llvm(builder, "fabs", a))
multiply_add = _operation(lambda builder, a, b, c: _llvm(builder, "fmuladd", a, b, c))
larger = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
smaller = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
total = _operation(_total, types.float32)
# 1.0 in the lanes where a >= b and 0.0 in the others; then the same as the bits of one integer.
at_least = _operation(lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(">=", a, b), _VECTOR))
at_least_bits = _operation(
    lambda builder, a, b: builder.bitcast(builder.fcmp_ordered(">=", a, b), ir.IntType(WIDTH)), types.uint64
)


def _define(symbol: Any, operation: Any) -> None:
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if _lanes in (a, b) else None)


_define(operator.add, _operation(lambda builder, a, b: builder.fadd(a, b)))
_define(operator.sub, _operation(lambda builder, a, b: builder.fsub(a, b)))
_define(operator.mul, _operation(lambda builder, a, b: builder.fmul(a, b)))
_define(operator.truediv, _operation(lambda builder, a, b: builder.fdiv(a, b)))


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, width: int) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), width)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    row = context.cast(builder, values[1], signature.args[1], types.int64)
    return _address(context, builder, signature.args[0], values[0], builder.mul(row, row.type(WIDTH)), WIDTH)


def _contiguous(array: Any) -> bool:
    return bool(array.layout == "C" and array.dtype == types.float32)


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of an (n, 64) float32 or int8 array, or an element of an (n,) float32 array in every lane."""
    bytes_ = (array.dtype, array.ndim, array.layout) == (types.int8, 2, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if array.ndim == 2:
            value = builder.load(_row(context, builder, signature, values), align=1)
            return builder.sitofp(value, _VECTOR) if bytes_ else value
        data = context.make_array(array)(context, builder, values[0]).data
        index = context.cast(builder, values[1], row, types.int64)
        return _spread(context, builder, types.float32, builder.load(builder.gep(data, [index])))

    return (_lanes(array, row), generate) if bytes_ or _contiguous(array) else None


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    """Write a row of an (n, 64) array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row(context, builder, signature, values), align=4)

    return (types.void(array, row, _lanes), generate) if _contiguous(array) else None


def _span(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> tuple[Any, Any, Any]:
    """The address of array.flat[offset], how many values there are from it on, and whether that is 64 or more."""
    left = builder.sub(context.make_array(kind)(context, builder, array).nitems, offset)
    whole = builder.icmp_signed(">=", left, left.type(WIDTH))
    return _address(context, builder, kind, array, offset, WIDTH), left, whole


@intrinsic
def load_span(_: Any, array: Any, offset: Any) -> Any:
    """array.flat[offset : offset + 64], with zeros past the array's end."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, left, whole = _span(context, builder, array, *values)
        padded, start = cgutils.alloca_once(builder, _VECTOR), builder.block
        with builder.if_then(builder.not_(whole), likely=False):
            builder.store(_VECTOR(None), padded)
            cgutils.raw_memcpy(builder, padded, address, left, 4)
            end = builder.block
        source = builder.phi(address.type)
        source.add_incoming(address, start)
        source.add_incoming(padded, end)
        return builder.load(source, align=4)

    return (_lanes(array, types.int64), generate) if _contiguous(array) else None


@intrinsic
def store_span(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """array.flat[offset : offset + 64] = value, as far as the array's end."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, left, whole = _span(context, builder, array, *values[:2])
        padded = cgutils.alloca_once(builder, _VECTOR)
        with builder.if_else(whole, likely=True) as (inside, at_end):
            with inside:
                builder.store(values[2], address, align=4)
            with at_end:
                builder.store(values[2], padded)
                cgutils.raw_memcpy(builder, address, padded, left, 4)

    return (types.void(array, types.int64, _lanes), generate) if _contiguous(array) else None


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring array.flat[offset : offset + 64] into the cache. Past the array's end, nothing happens."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = builder.bitcast(
            _address(context, builder, array, values[0], values[1], WIDTH), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [first.type, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(0, WIDTH * array.dtype.bitwidth // 8, CACHE_LINE):
            builder.call(hint, [builder.gep(first, [_INT(line)]), _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.int64), generate


@intrinsic
def transpose_tile(_: Any, source: Any, first: Any, row: Any, column: Any, target: Any) -> Any:
    """target[column + j, row + i] = source[first + row + i, column + j], for i and j below 16. Rows are 64 long."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        source_value, first_value, row_value, column_value, target_value = values
        number, half = row_value.type, TILE // 2

        def address(kind: Any, array: Any, top: Any, down: int, across: Any) -> Any:
            offset = builder.add(builder.mul(builder.add(top, number(down)), number(WIDTH)), across)
            return _address(context, builder, kind, array, offset, TILE)

        top = builder.add(first_value, row_value)
        rows = [
            builder.load(address(source, source_value, top, i, column_value), align=4) for i in range(TILE)
        ]
        # Four perfect shuffles of 16 rows transpose them.
        zips = [[side + k // 2 + TILE * (k % 2) for k in range(TILE)] for side in (0, half)]
        for _round in range(4):
            rows = [_shuffle(builder, rows[i], rows[i + half], order) for i in range(half) for order in zips]
        for j, turned in enumerate(rows):
            builder.store(turned, address(target, target_value, column_value, j, row_value), align=4)

    valid = _contiguous(source) and _contiguous(target)
    return (types.void(source, types.int64, types.int64, types.int64, target), generate) if valid else None
