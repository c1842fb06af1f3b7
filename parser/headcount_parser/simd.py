"""Sixteen floats as one value, for kernels.

numba vectorizes neither a loop over a symbol's few substates nor a tile of a matrix product, so
the kernels say so themselves. LLVM maps the values to whatever registers the processor has.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats

LANES = 16

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)
_FAST = ("contract", "reassoc", "nsz")
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def padded(size: int) -> int:
    return -(-size // LANES) * LANES


@kernel
def aligned_zeros(rows: int, width: int) -> Floats:
    """A matrix in which no run of lanes straddles two cache lines."""
    flat = np.zeros(rows * width + LANES, np.float32)
    skip = -(np.int64(flat.ctypes.data) // 4) % LANES
    return flat[skip : skip + rows * width].reshape(rows, width)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, values[0])
    place = cgutils.get_item_pointer(context, builder, kind, matrix, values[1:3])
    return builder.bitcast(place, _VECTOR.as_pointer())


def _shuffled(builder: Any, vector: Any, order: Any) -> Any:
    mask = ir.Constant(ir.VectorType(_INDEX, len(order)), list(order))
    return builder.shuffle_vector(vector, vector, mask)


@_intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), typ=_VECTOR, align=4)

    return _LANES(matrix, types.intp, types.intp), generate


@_intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values), align=4)

    return types.void(matrix, types.intp, types.intp, _LANES), generate


@_intrinsic
def fill(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), values[0], _INDEX(0))
        return _shuffled(builder, first, [0] * LANES)

    return _LANES(types.float32), generate


@_intrinsic
def multiply_add(_: Any, one: Any, other: Any, addend: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fadd(builder.fmul(*values[:2], flags=_FAST), values[2], flags=_FAST)

    return _LANES(_LANES, _LANES, _LANES), generate


@_intrinsic
def total(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, size = values[0], LANES
        while size := size // 2:
            halves = (_shuffled(builder, vector, range(at, at + size)) for at in (0, size))
            vector = builder.fadd(*halves)
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(_LANES), generate
