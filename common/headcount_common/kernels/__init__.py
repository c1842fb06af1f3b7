"""The one way in which Headcount compiles a hot loop."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from headcount_common.errors import HeadcountError
from headcount_common.kernels.dispatch import Kernel

if numba.config.DISABLE_JIT:
    raise HeadcountError(
        "NUMBA_DISABLE_JIT is set, but Headcount's kernels read memory by address, which works "
        "only when they are compiled; unset it, or set it to 0"
    )

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and run without the GIL."""
    return _compiled(function)


def inline_kernel(function: Function) -> Function:
    """A kernel that is copied into its callers, where a call would cost as much as its work."""
    return _compiled(function, forceinline=True)


def borrowing_kernel(function: Function) -> Function:
    """An inline kernel that makes and returns no array, and so need not count references."""
    return _compiled(function, forceinline=True, _nrt=False)


def fast_math_kernel(function: Function) -> Function:
    """A kernel that may reorder floating-point sums, so that they vectorize."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def _compiled(function: Function, **options: Any) -> Function:
    return cast(Function, Kernel(function, options))


class _CompilingNotice(event.Listener):  # type: ignore[misc]
    """Explains the first run's wait, once. A kernel that is found in the cache sends no event."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("headcount"):
            self.given = True
            logging.getLogger("headcount").warning("Compiling kernels (first run only)")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilingNotice())
