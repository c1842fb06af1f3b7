"""What a start leaves out, and what it leaves as it was."""

import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest

from headcount_common.cores import core_count
from headcount_common.garbage import making_lasting_objects

needs_two_cores = pytest.mark.skipif(core_count() == 1, reason="needs a second core")


def run(script, *arguments, **variables):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | variables, text=True).splitlines()


def test_a_warm_query_imports_no_other_command_and_no_compiler(make_index):
    script = """if True:
        import atexit, sys
        from headcount.cli.main import main
        unneeded = {"headcount.cli.build", "numba.np.arraymath", "scipy.linalg", "joblib", "rich"}
        atexit.register(lambda: print(unneeded & set(sys.modules)))
        main()
    """
    arguments = "query", "a *", "--top", 1, "--counts", make_index(["a b", "a b", "a c"])
    run(script, *arguments)
    assert run(script, *arguments) == ["a *\t3", "a *\t2\tb", "set()"]


@pytest.mark.parametrize("setting", ["pass", "gc.disable()", "gc.freeze()"])
def test_connecting_leaves_the_collector_as_it_was(make_index, setting):
    script = f"""if True:
        import gc, sys, headcount
        gc.collect()
        {setting}
        settings = lambda: (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count() > 1000)
        before = settings()
        with headcount.connect(sys.argv[1]) as counts:
            print(counts.counts(["a"]), settings() == before)
    """
    assert run(script, make_index(["a b"])) == ["[1] True"]


def test_the_collector_runs_again_after_a_failure():
    with pytest.raises(KeyError), making_lasting_objects():
        raise KeyError(gc.isenabled())
    assert gc.isenabled()


def test_a_loop_that_names_the_front_door_does_not_keep_its_garbage():
    script = """if True:
        import weakref, headcount
        class Cycle: ...
        alive = weakref.WeakSet()
        for _ in range(20_000):
            alive.add(cycle := Cycle())
            cycle.itself = cycle
            headcount.connect
        print(len(alive) < 5000)
    """
    assert run(script) == ["True"]


@needs_two_cores
def test_the_second_core_compiles_what_a_first_query_runs(make_index, tmp_path):
    script = """if True:
        import sys, headcount
        from headcount_service.engine.fillers import top_batch
        from headcount_service.starter.compiling import compiling_meanwhile
        with compiling_meanwhile():
            pass
        with headcount.connect(sys.argv[1]) as counts:
            print(counts.top(["a *"], 1)[0].top[0][0], len(top_batch.stats.cache_misses))
    """
    assert run(script, make_index(["a b"]), NUMBA_CACHE_DIR=str(tmp_path)) == ["['b'] 0"]


@needs_two_cores
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_the_compiling_process_ends_when_its_parent_is_killed(tmp_path):
    script = """if True:
        import time
        from headcount_service.starter.compiling import compiling_meanwhile
        with compiling_meanwhile():
            print(flush=True)
            time.sleep(600)
    """
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        assert Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text()
        parent.kill()
        # The child holds the same output, which thus ends only when the child does.
        assert parent.stdout.read() == b""
    assert not list(tmp_path.rglob("*top_batch*"))
