"""The one way in which Headcount compiles a hot loop."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def fast_math_kernel(function: Function) -> Function:
    """A kernel that may reorder floating-point sums, so that they vectorize."""
    flags = {"reassoc", "contract", "nsz", "arcp"}
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=flags)
    return cast(Function, compiled(function))
