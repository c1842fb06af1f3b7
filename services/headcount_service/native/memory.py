"""Machine-level reads for kernels. Everything is int64: numba turns uint64 + int64 into a float."""

from collections.abc import Callable
from typing import Any, get_type_hints

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]
_INT64 = ir.IntType(64)

signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Makes an unsigned id or an address safe to calculate with."""


def _loader(bits: int) -> Any:
    def load(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pointer = builder.inttoptr(arguments[0], ir.IntType(bits).as_pointer())
            return builder.zext(builder.load(pointer, align=1), _INT64)

        return types.int64(types.int64), generate

    return intrinsic(load)


@intrinsic  # type: ignore[untyped-decorator]
def load_float32(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], ir.FloatType().as_pointer())
        return builder.fpext(builder.load(pointer, align=1), ir.DoubleType())

    return types.float64(types.int64), generate


def _storer(bits: int) -> Any:
    def store(typing_context: Any, address: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pointer = builder.inttoptr(arguments[0], ir.IntType(bits).as_pointer())
            builder.store(builder.trunc(arguments[1], ir.IntType(bits)), pointer, align=1)
            return context.get_dummy_value()

        return types.void(types.int64, types.int64), generate

    return intrinsic(store)


def _zero_counter(instruction: str) -> Any:
    def count(typing_context: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(arguments[0], ir.Constant(ir.IntType(1), 0))

        return types.int64(types.int64), generate

    return intrinsic(count)


def _wrapping(instruction: str) -> Any:
    def operate(typing_context: Any, one: Any, other: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments)

        return types.int64(types.int64, types.int64), generate

    return intrinsic(operate)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, address: Any) -> Any:
    """Start loading a cache line. Any address is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # For reading, to keep in every cache level, as data.
        builder.call(function, [builder.inttoptr(arguments[0], pointer), flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.void(types.int64), generate


def _byte_finder(relation: str) -> Any:
    def find(typing_context: Any, address: Any, byte: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector, zero = ir.VectorType(ir.IntType(8), 64), ir.IntType(32)(0)
            text = builder.load(builder.inttoptr(arguments[0], vector.as_pointer()), align=1)
            byte = builder.trunc(arguments[1], vector.element)
            first = builder.insert_element(vector(None), byte, zero)
            copies = builder.shuffle_vector(first, first, ir.VectorType(zero.type, 64)(None))
            return builder.bitcast(builder.icmp_unsigned(relation, text, copies), _INT64)

        return types.int64(types.int64, types.int64), generate

    return intrinsic(find)


@intrinsic  # type: ignore[untyped-decorator]
def bytes_alike(typing_context: Any, address: Any, other: Any) -> Any:
    """A bit for each of the 64 bytes at an address, set if the other address has the same there."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = ir.VectorType(ir.IntType(8), 64).as_pointer()
        both = [builder.load(builder.inttoptr(one, pointer), align=1) for one in arguments]
        return builder.bitcast(builder.icmp_unsigned("==", *both), _INT64)

    return types.int64(types.int64, types.int64), generate


# A bit for each of the 64 bytes at an address, set if it is, or is at most, the given byte.
bytes_equal, bytes_up_to = map(_byte_finder, ("==", "<="))
# numba compiles + and * on the promise that they never overflow, which a hash breaks.
wrapping_add, wrapping_multiply = map(_wrapping, ("add", "mul"))
load8, load16, load32, load64 = map(_loader, (8, 16, 32, 64))
store8, store16, store32, store64 = map(_storer, (8, 16, 32, 64))
leading_zeros, trailing_zeros = map(_zero_counter, ("ctlz", "cttz"))


@intrinsic  # type: ignore[untyped-decorator]
def count_ones(typing_context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def call(typing_context: Any, function: Any, one: Any, other: Any) -> Any:
    """Call the C function at an address with two numbers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [_INT64, _INT64])
        builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])
        return context.get_dummy_value()

    return types.void(types.int64, types.int64, types.int64), generate


def record_type(record: type, array_size: int) -> np.dtype[np.void]:
    """The layout of a class's fields: an int64 for each `int`, and a run of them for each Array."""
    fields = get_type_hints(record).items()
    return np.dtype(
        [(name, np.int64, () if kind is int else (array_size,)) for name, kind in fields]
    )
