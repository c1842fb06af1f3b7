"""What rests on numba's private interfaces. Each run is a new process, with a cache of its own."""

import os
import subprocess
import sys

import pytest

KERNELS = """
import numpy as np
from headcount_common.kernels import borrowing_kernel, inline_kernel, kernel

@kernel
def both_ways(n):
    if n < 0:
        raise ValueError(f"{n} is negative")
    return np.arange(n)

@kernel
def is_odd(n):
    return n != 0 and is_even(n - 1)

@kernel
def is_even(n):
    if n == 0:
        return True
    return is_even(n - 2) if n > 1 else False

@kernel
def rest(row):
    return row[1:]

@borrowing_kernel
def second(row):
    return rest(row)[0]

@kernel
def large(n):
    total = 0.0
    for step in range(n):
        total += np.sin(step) + np.cos(step) + np.exp(step) + np.log1p(step) + np.tanh(step)
    return total

@inline_kernel
def inlined(n):
    return large(n) > 0

@kernel
def outer(n):
    row = both_ways(n)
    return second(row), rest(row), is_odd(n), inlined(n)

@kernel
def hashed(text):
    return hash(text)
"""
SCRIPT = """
import sys, kernels
second, rest, is_odd, _ = kernels.outer(3)
print(second, rest, is_odd, kernels.both_ways(2))
try:
    kernels.outer(-1)
except ValueError as error:
    print(error)
print(kernels.hashed("word") == hash("word"))
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    (folder / "kernels.py").write_text(KERNELS)

    def run(script):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, cwd=folder, env=environment, text=True).splitlines()

    run.cache = folder / "headcount" / "kernels"
    return run


def test_only_what_python_calls_gets_machine_code_which_loads_again(run):
    assert run(SCRIPT) == run(SCRIPT) == ["1 [1 2] True [0 1]", "-1 is negative", "True"]
    stored = sorted(path.name.partition("-")[0] for path in run.cache.iterdir())
    assert stored == ["kernels.both_ways", "kernels.hashed", "kernels.outer"]


def test_loading_needs_neither_the_compiler_nor_scipys_algebra(run):
    script = """if True:
        import sys, numpy
        from headcount_service.native.hashing import mix
        mix(1, 2)
        print({"numba.np.arraymath", "numba.np.arrayobj", "scipy.linalg"} & set(sys.modules))
    """
    assert [run(script) for _ in range(2)][1] == ["set()"]


def test_a_kernel_takes_no_options_from_its_first_caller(run):
    script = """if True:
        import numba, numpy as np, sys, kernels
        mine = numba.njit(lambda row: (kernels.second(row), kernels.inlined(1), kernels.rest(row)))
        row = np.arange(3)
        *_, rest = mine(row)
        print(sys.getrefcount(row) > 2, rest)
        (large,) = numba.typeof(kernels.large).dispatcher.overloads.values()
        print(large.fndesc.inline)
    """
    assert run(script) == ["True [1 2]", "False"]


def test_the_callers_numba_code_shares_numbas_own_functions_with_kernels(run):
    script = """if True:
        import numba, numpy as np
        import kernels
        kernels.both_ways(np.int32(2))
        print(numba.njit(lambda n: np.arange(n))(np.int32(3)))
    """
    assert run(script) == ["[0 1 2]"]
