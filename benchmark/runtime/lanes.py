"""Vectors of 16 float32 lanes, for kernels. numba's own vectoriser keeps no sums in registers across loops.

Everything here works only inside a kernel, and checks no bounds. `+`, `-`, `*` and `/` work lane by lane. The code is
LLVM's portable vector form, which becomes one AVX-512 register, two of AVX2 or four of NEON.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import TypingError, extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from benchmark.arrays import Floats

WIDTH = 16
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
FUSED = ("contract",)  # a product and a sum may become one instruction, but nothing is reordered

intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic  # callers do not pass its first argument

_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_LINE = 64  # bytes of a cache line


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, VECTOR)


_LANES = _Lanes("lanes")


def aligned(*shape: int) -> Floats:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    spare = np.zeros(4 * math.prod(shape) + _LINE, np.uint8)
    return np.ndarray(shape, np.float32, spare, -ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) % _LINE)


def padded(count: int) -> int:
    """The least whole number of vectors' lanes that holds `count`."""
    return -(-count // WIDTH) * WIDTH


def spread(builder: Any, value: Any) -> Any:
    """The code for one float in every lane."""
    first = builder.insert_element(VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, rows_on: int = 0) -> Any:
    """To `array[index]`, the first two arguments; or to the same place some rows on."""
    (kind, kinds), array = signature.args[:2], context.make_array(signature.args[0])(context, builder, arguments[0])
    index = cgutils.unpack_tuple(builder, arguments[1])
    index = [context.cast(builder, value, own, types.intp) for value, own in zip(index, kinds, strict=True)]
    index[0] = builder.add(index[0], index[0].type(rows_on))
    return cgutils.get_item_pointer(context, builder, kind, array, index)


def require_floats(*arrays: Any) -> None:
    if any(array.dtype != types.float32 or array.layout != "C" for array in arrays):
        raise TypingError("Vectors are read from contiguous float32 arrays.")


def _accessor(result: Any, array: Any, *others: Any) -> Any:
    require_floats(array)
    return result(array, *others)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The values from `array[index]` on, along the last axis."""

    def code(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(builder.bitcast(_pointer(context, builder, *call), VECTOR.as_pointer()), align=4)

    return _accessor(_LANES, array, index), code


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place = builder.bitcast(_pointer(context, builder, signature, arguments), VECTOR.as_pointer())
        builder.store(arguments[2], place, align=4)

    return _accessor(types.void, array, index, _LANES), code


@intrinsic
def load_column(_: Any, array: Any, index: Any) -> Any:
    """The values from `array[index]` on, along the first axis."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = VECTOR(None)
        for lane in range(WIDTH):
            value = builder.load(_pointer(context, builder, signature, arguments, lane))
            lanes = builder.insert_element(lanes, value, ir.IntType(32)(lane))
        return lanes

    return _accessor(_LANES, array, index), code


@intrinsic
def store_column(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for lane in range(WIDTH):
            value = builder.extract_element(arguments[2], ir.IntType(32)(lane))
            builder.store(value, _pointer(context, builder, signature, arguments, lane))

    return _accessor(types.void, array, index, _LANES), code


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """One number in every lane."""
    return _LANES(types.float32), lambda _context, builder, _signature, arguments: spread(builder, arguments[0])


@intrinsic
def where_above(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `left` > `right`."""

    def code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments[:2]), *arguments[2:])

    return _LANES(_LANES, _LANES, _LANES, _LANES), code


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _context, builder, _signature, arguments: _larger(builder, *arguments)


@intrinsic
def lane_sum(_: Any, lanes: Any) -> Any:
    def code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        total = arguments[0]
        for half in (8, 4, 2, 1):
            total = builder.fadd(
                total, builder.shuffle_vector(total, total, _INTEGERS([n ^ half for n in range(WIDTH)]))
            )
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float32(_LANES), code


@intrinsic
def exp(_: Any, lanes: Any) -> Any:
    """exp(x) for x ≤ 0 to 4e-6, and never under exp(−40): 2ⁿ times a series in the rest."""

    def code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        def fma(left: Any, right: Any, addend: Any) -> Any:
            return builder.fadd(builder.fmul(left, right, flags=FUSED), addend, flags=FUSED)

        x, rounder = _larger(builder, arguments[0], _constant(-40)), _constant(3 << 22)
        rounded = fma(x, _constant(1 / math.log(2)), rounder)  # its lowest bits now hold n
        n = builder.fsub(rounded, rounder, flags=FUSED)
        rest, series = fma(n, _constant(-math.log(2)), x), _constant(1 / 120)
        for order in range(4, -1, -1):
            series = fma(series, rest, _constant(1 / math.factorial(order)))
        exponent = builder.shl(builder.bitcast(rounded, _INTEGERS), _INTEGERS([23] * WIDTH))
        return builder.bitcast(builder.add(builder.bitcast(series, _INTEGERS), exponent), VECTOR)

    return _LANES(_LANES), code


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _constant(value: float) -> Any:
    return VECTOR([float(np.float32(value))] * WIDTH)


def _define(function: Callable[..., Any], instruction: str) -> None:
    type_callable(function)(lambda _: lambda left, right: _LANES if left == right == _LANES else None)
    lower_builtin(function, _Lanes, _Lanes)(
        lambda _context, builder, _signature, arguments: getattr(builder, instruction)(*arguments, flags=FUSED)
    )


for _name, _instruction in {"add": "fadd", "iadd": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction)
