"""The product of small matrices, for kernels. At these sizes, BLAS spends more on packing them than on multiplying."""

import os
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features

from benchmark.arrays import Floats
from benchmark.runtime.kernels import kernel
from benchmark.runtime.lanes import FUSED, VECTOR, WIDTH, intrinsic, require_floats, spread

# Rows × vectors of sums that the registers hold, the widest first. They decide the speed, and not the result.
_HAS_AVX512 = os.environ.get("NUMBA_CPU_NAME") != "generic" and "+avx512f" in get_host_cpu_features()
_TILES = ((4, 4), (8, 3), (8, 1)) if _HAS_AVX512 else ((6, 1),)
_LEAST_ROWS = 4  # of the tiles for the rows that are left over


@kernel
def multiply(left: Floats, right: Floats, out: Floats) -> None:
    """out = left @ right, for contiguous float32 matrices. The rows of `right` and `out` are whole vectors."""
    _multiply(left, right, out)


@intrinsic
def _multiply(_: Any, left: Any, right: Any, out: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        whole = context.get_value_type(types.intp)
        arrays = [
            context.make_array(k)(context, builder, own) for k, own in zip(signature.args, arguments, strict=True)
        ]

        def place(argument: int, row: Any, column: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, signature.args[argument], arrays[argument], [row, column])

        def vector(argument: int, row: Any, column: Any, offset: int) -> Any:
            return builder.bitcast(
                place(argument, row, builder.add(column, whole(offset * WIDTH))), VECTOR.as_pointer()
            )

        def tile(rows: list[Any], column: Any, n_vectors: int) -> None:
            sums = [[cgutils.alloca_once_value(builder, VECTOR(None)) for _ in range(n_vectors)] for _ in rows]
            with cgutils.for_range(builder, depth) as loop:
                factors = [builder.load(vector(1, loop.index, column, n), align=4) for n in range(n_vectors)]
                for row, own in zip(rows, sums, strict=True):
                    value = spread(builder, builder.load(place(0, row, loop.index)))
                    for total, factor in zip(own, factors, strict=True):
                        term = builder.fmul(value, factor, flags=FUSED)
                        builder.store(builder.fadd(builder.load(total), term, flags=FUSED), total)
            for row, own in zip(rows, sums, strict=True):
                for n, total in enumerate(own):
                    builder.store(builder.load(total), vector(2, row, column, n), align=4)

        (count, _), (depth, width) = (cgutils.unpack_tuple(builder, array.shape) for array in arrays[:2])
        start, last = whole(0), builder.sub(count, whole(1))
        for n_rows, n_vectors in _TILES:
            step = whole(n_vectors * WIDTH)
            stop = builder.sub(width, builder.srem(builder.sub(width, start), step))
            full = builder.sub(count, builder.srem(count, whole(n_rows)))
            for first, end, height in ((whole(0), full, n_rows), (full, count, _LEAST_ROWS)):
                with (
                    cgutils.for_range_slice(builder, first, end, whole(height)) as (top, _),
                    cgutils.for_range_slice(builder, start, stop, step) as (column, _),
                ):  # a tile that reaches past the last row repeats it
                    rows = [builder.add(top, whole(row)) for row in range(height)]
                    tile([builder.select(builder.icmp_signed("<", r, last), r, last) for r in rows], column, n_vectors)
            start = stop

    require_floats(left, right, out)
    return types.void(left, right, out), code
