"""Compiled kernels follow their sources. Each run is a new process, as after an upgrade."""

import ast
import os
import platform
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from headcount_common.kernels.cache import MAX_BYTES
from headcount_common.kernels.sources import imported_files

ROOT = Path(__file__).parents[2]
KERNEL = "from headcount_common.kernels import kernel\n{}\n@kernel\ndef f(x):\n    return {}\n"
MODULES = {
    "__init__": "",
    "sizes": "STEP = 1\n",
    "callee": KERNEL.format("from lab.sizes import (\n    STEP,\n)", "x + STEP"),
    "caller": KERNEL.format("from lab import callee", "10 * callee.f(x)"),
    "apart": KERNEL.format("", "-x"),
}
SCRIPT = """
from lab import apart, caller
for kernel in caller.f, apart.f:
    print(kernel(1), "compiled" if kernel.stats.cache_misses else "loaded")
"""
COMPILED, LOADED = ["20 compiled", "-1 compiled"], ["20 loaded", "-1 loaded"]


@pytest.fixture
def install(tmp_path):
    (tmp_path / "install" / "lab").mkdir(parents=True)
    for name, source in MODULES.items():
        (tmp_path / "install" / "lab" / f"{name}.py").write_text(source)
    return tmp_path / "install"


def run(install, **variables):
    ours = {"HOME": str(install.parent), "XDG_CACHE_HOME": "", "NUMBA_CACHE_DIR": ""}
    environment = os.environ | ours | {name: str(value) for name, value in variables.items()}
    command = [sys.executable, "-B", "-c", SCRIPT]
    return subprocess.check_output(command, cwd=install, env=environment, text=True).splitlines()


def test_a_change_compiles_the_kernels_that_it_reaches_and_no_others(install):
    assert run(install) == COMPILED
    upgraded = shutil.copytree(install, install.with_name("upgraded"))
    sizes = upgraded / "lab" / "sizes.py"
    sizes.write_text("STEP = 2\n")
    shutil.copystat(install / "lab" / "sizes.py", sizes)
    assert run(upgraded) == ["30 compiled", "-1 loaded"]
    assert run(install) == LOADED


def test_damaged_kernels_are_compiled_again_and_old_ones_deleted(install, tmp_path):
    run(install)
    folder = tmp_path / ".cache" / "headcount" / "kernels"
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes()[:-100] + bytes(100))
    for age in range(1, 4):
        with (folder / f"old-{age}").open("wb") as file:
            file.truncate(MAX_BYTES * 2 // 5)
        os.utime(folder / f"old-{age}", (0, 100 - age))
    assert run(install) == COMPILED
    assert sorted(path.name for path in folder.glob("old-*")) == ["old-1", "old-2"]


def test_with_no_home_kernels_are_kept_in_a_temporary_folder_if_it_is_private(install, tmp_path):
    homeless = {"HOME": os.devnull, "TMPDIR": tmp_path}
    assert [run(install, **homeless) for _ in range(2)] == [COMPILED, LOADED]
    (tmp_path / f"headcount-{os.geteuid()}").chmod(0o777)
    assert run(install, **homeless) == COMPILED


def test_every_import_of_our_own_is_seen():
    folders = [ROOT / "parser", ROOT / "services", ROOT / "common"]
    for file in (file for folder in folders for file in folder.rglob("*.py")):
        seen = imported_files(file, "")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{file} has a relative import"
                module = getattr(node, "module", node.names[0].name)
                if module.startswith("headcount"):
                    assert Path(find_spec(module).origin) in seen, (file, module)


def test_the_parser_and_the_service_do_not_compile_each_other():
    for ours, theirs in [("parser", "services"), ("services", "parser")]:
        files = [file for file in (ROOT / ours).rglob("*.py") if "@kernel" in file.read_text()]
        reached = {source for file in files for source in imported_files(file, "")}
        assert ROOT / "common/headcount_common/kernels/__init__.py" in reached
        assert not [source for source in reached if source.is_relative_to(ROOT / theirs)]


SUMMING = """
import numpy as np
from headcount_common.kernels import kernel

@kernel
def shifted_sum(row):
    total = np.uint64(0)
    for place in range(len(row)):
        total += row[place] >> np.uint64(place & 7)
    return total

total = shifted_sum(np.full(800, 128, "u8"))
print(total, "compiled" if shifted_sum.stats.cache_misses else "loaded")
"""
# The machine code of the shift in AVX2.
VPSRLVQ = re.compile(rb"\xc4[\x02-\xe2][\x80-\xff]\x45")
ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 machine")
WITH_QEMU = pytest.mark.skipif(not shutil.which("qemu-x86_64-static"), reason="needs QEMU")


def sum_on(folder, *emulator, **variables):
    """The sum, whether it was compiled, and the cache's files that it used."""
    (folder / "summing.py").write_text(SUMMING)
    for path in folder.glob("headcount/kernels/*"):
        os.utime(path, (0, 0))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)} | variables
    environment.pop("OPENBLAS_CORETYPE", None)  # It would name a processor that isn't emulated.
    command = [*emulator, sys.executable, "summing.py"]
    said = subprocess.check_output(command, cwd=folder, env=environment, text=True)
    return said.strip(), {p for p in folder.glob("headcount/kernels/*") if p.stat().st_mtime}


def test_a_generic_kernel_is_loaded_by_any_processor_and_a_native_one_is_not(tmp_path):
    assert sum_on(tmp_path)[0] == "25500 compiled"
    assert sum_on(tmp_path, NUMBA_CPU_NAME="generic")[0] == "25500 compiled"
    assert sum_on(tmp_path, NUMBA_CPU_FEATURES="")[0] == "25500 loaded"


@ON_X86
@WITH_QEMU
def test_each_processor_loads_the_best_generic_kernel_that_it_can_run(tmp_path):
    def emulated(processor, **variables):
        return sum_on(tmp_path, "qemu-x86_64-static", "-cpu", processor, **variables)

    said, stored = emulated("Nehalem", NUMBA_CPU_NAME="generic")
    assert (said, len(stored)) == ("25500 compiled", 2)
    [with_avx2] = [path for path in stored if VPSRLVQ.search(path.read_bytes())]
    assert emulated("Haswell") == ("25500 loaded", {with_avx2})
    for lacking in ("Nehalem", "Haswell,-bmi2"):
        assert emulated(lacking) == ("25500 loaded", stored - {with_avx2})
