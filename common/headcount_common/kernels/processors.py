"""The processors that a kernel can be compiled for, besides this very one.

With NUMBA_CPU_NAME=generic, a kernel is stored for any processor of its architecture, and on
x86-64 once more for those with AVX2. A process loads the best that its own processor can run.
"""

from functools import cache
from typing import Any, NamedTuple

from numba.core import codegen


class Processor(NamedTuple):
    """As LLVM describes it. `features` are those that the name doesn't imply: +avx2,-fma."""

    triple: str
    name: str
    features: str = ""


_GENERIC = "generic"
_WITH_AVX2 = "x86-64-v3"
_FEATURES_WITH_AVX2 = {
    *("+cx16", "+popcnt", "+sahf", "+sse3", "+sse4.1", "+sse4.2", "+ssse3"),
    *("+avx", "+avx2", "+bmi", "+bmi2", "+f16c", "+fma", "+lzcnt", "+movbe", "+xsave"),
}


def processor_of(generator: Any) -> Processor:
    return Processor(*generator.magic_tuple())


@cache
def runnable_on(processor: Processor) -> list[Processor]:
    """Those whose code it can run, the fastest first."""
    has_avx2 = _FEATURES_WITH_AVX2.issubset(processor.features.split(","))
    names = [_WITH_AVX2, _GENERIC] if has_avx2 else [_GENERIC]
    return [processor, *(Processor(processor.triple, name) for name in names)]


def other_generators(generator: Any) -> list[Any]:
    """The code generators that get a copy of each kernel that this one compiles."""
    triple, name, _ = processor_of(generator)
    return [_avx2_generator()] if name == _GENERIC and triple.startswith("x86_64") else []


class _Avx2Generator(codegen.JITCPUCodegen):  # type: ignore[misc]
    """Its code is only stored, so the machine that compiles need not have AVX2."""

    def _get_host_cpu_name(self) -> str:
        return _WITH_AVX2

    def _get_host_cpu_features(self) -> str:
        return ""


@cache
def _avx2_generator() -> _Avx2Generator:
    return _Avx2Generator("headcount.avx2")
