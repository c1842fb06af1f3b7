"""Has numba optimise a kernel and make its machine code once, together with all that it calls.

Left alone, numba does both for each function, its own `np.zeros` or `min` too, and then again in
each caller.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba.core import codegen

from headcount_common.kernels.processors import other_generators


@contextmanager
def linking_late(generator: Any) -> Iterator[None]:
    """Hold numba's compiler lock meanwhile, so that nobody else's code is compiled this way."""
    usual, generator._library_class = generator._library_class, _Library
    try:
        yield
    finally:
        generator._library_class = usual


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """One function's code. It stays in LLVM's own language until someone needs its address."""

    _is_emitted = False
    _shared_module: Any
    for_other_processors: Sequence["_Library"] = ()

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        """numba asks for the address of each function's Python wrapper, which few have."""
        self._ensure_finalized()
        if not self._is_emitted and (name in _defined(self._final_module) or self._uses_python()):
            self._emit()
        return int(super().get_pointer_to_function(name))

    @property
    def codegen(self) -> Any:
        return self._codegen if self._is_emitted or not self._finalized else _NoMachineCode

    def outer_symbols(self) -> list[str]:
        """The names that the machine code needs the process to have."""
        module = self._final_module
        named = [*module.functions, *module.global_variables]
        return [v.name for v in named if v.is_declaration and not v.name.startswith("llvm.")]

    def serialize_using_object_code(self) -> tuple[str, str, tuple[bytes, bytes]]:
        """numba adds the whole module, for later callers. There are none, so its names will do."""
        names = ir.Module()
        for name in _defined(self._final_module):
            ir.GlobalVariable(names, ir.IntType(8), name).initializer = ir.IntType(8)(0)
        bitcode = llvm.parse_assembly(str(names)).as_bitcode()
        return self.name, "object", (self._get_compiled_object(), bitcode)

    def _uses_python(self) -> bool:
        """Such code finds its objects through a variable, which numba is about to set."""
        return any("missing Environment" in v.name for v in self._final_module.global_variables)

    def _emit(self) -> None:
        self._codegen._check_llvm_bugs()
        self._link_into(self._final_module)
        self.for_other_processors = list(map(self._copy_for, other_generators(self._codegen)))
        self._make_machine_code()

    def _copy_for(self, generator: Any) -> "_Library":
        """Typing and lowering, which take most of the time, are the same for every processor."""
        copy = _Library(generator, self.name)
        copy.enable_object_caching()
        copy._final_module = self._final_module.clone()
        copy._make_machine_code()
        return copy

    def _make_machine_code(self) -> None:
        self._optimize_final_module()
        self._final_module.verify()
        self._finalize_final_module()

    def _finalize_final_module(self) -> None:
        self._is_emitted = True
        super()._finalize_final_module()

    def _get_module_for_linking(self) -> Any:
        if not self._is_emitted and self._shared_module is None:
            self._shared_module = module = self._final_module.clone()
            self._link_into(module)
            for name in _defined(module):
                module.get_function(name).linkage = "linkonce_odr"
        return super()._get_module_for_linking()

    def _link_into(self, module: Any) -> None:
        exported, environments = _defined(module), _environments(module)
        parts, whole = self._callees()
        for library in parts:
            module.link_in(library._final_module, preserve=True)
        inner = _defined(module) - exported
        # No part uses its own, and loading one imports its module.
        for name in _environments(module) - environments:
            module.get_global_variable(name).linkage = "internal"
        for library in whole:
            module.link_in(library._get_module_for_linking(), preserve=True)
        for name in inner:
            module.get_function(name).linkage = "internal"

    def _callees(self) -> tuple[list[Any], list[Any]]:
        """All that it reaches: those that lack their callees, and those that hold them."""
        parts, whole = [], []
        found = [self]
        for library in found:
            if library is self or (isinstance(library, _Library) and not library._is_emitted):
                parts.append(library)
                callees = dict.fromkeys(library._linking_libraries)
                found += [callee for callee in callees if callee not in found]
            else:
                whole.append(library)
        return parts[1:], whole


class _NoMachineCode:
    @staticmethod
    def set_env(name: str, environment: Any) -> None:
        pass


def _environments(module: Any) -> set[str]:
    """The variables through which functions find their Python objects."""
    return {variable.name for variable in module.global_variables if "NumbaEnv" in variable.name}


def _defined(module: Any) -> set[str]:
    return {
        function.name
        for function in module.functions
        if not function.is_declaration and function.linkage.name == "external"
    }
