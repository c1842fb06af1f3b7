"""A kernel as Python calls it, and as other kernels do."""

import gc
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from numba import types
from numba.core.registry import CPUDispatcher

from headcount_common.garbage import making_lasting_objects
from headcount_common.kernels.cache import KernelCache
from headcount_common.kernels.linking import linking_late

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# Unless these are set, numba takes them from whichever kernel calls this one first.
_OPTIONS |= {"forceinline": False, "_nrt": True}


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A call from Python gets machine code, which holds all the kernels below it."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=_OPTIONS | options)
        self._cache = KernelCache(function)
        self._compiler.compile = partial(self._compile_whole, self._compiler.compile)

    def _compile_whole(self, compile_function: Callable[..., Any], *signature: Any) -> Any:
        with making_lasting_objects():
            self.targetctx.refresh()
            with linking_late(self.targetctx.codegen()):
                compiled = compile_function(*signature)
            gc.collect(0)  # One search of what is new, in place of many of everything.
        return compiled

    def _compilation_chain_init_hook(self) -> None:
        """It would search all installed packages for extensions, even to load from the cache."""

    @property
    def _numba_type_(self) -> Any:
        """What a kernel that names this one sees."""
        return types.Dispatcher(self._inner)

    @cached_property
    def _inner(self) -> "_InnerKernel":
        options = self.targetoptions | {"no_cpython_wrapper": True}
        return _InnerKernel(self.py_func, targetoptions=options)


class _InnerKernel(CPUDispatcher):  # type: ignore[misc]
    """It has no Python wrapper, and so gets no machine code of its own."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Left alone, numba compiles a kernel again for each constant that is passed to it.
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)
