"""The time and memory of a command, with all its child processes."""

import itertools
import resource
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """The largest sum of resident sizes, sampled 20 times a second. Shared pages count for each."""


def run_measured(command: Sequence[object]) -> Measured:
    start, cpu_before, peak = time.perf_counter(), _children_cpu(), 0
    family: list[psutil.Process] = []
    with psutil.Popen([str(part) for part in command], stdout=subprocess.DEVNULL) as process:
        for sample in itertools.count():
            if process.poll() is not None:
                break
            with suppress(psutil.Error):
                # Finding the children costs far more than measuring them.
                if sample % 10 == 0:
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Measured(time.perf_counter() - start, _children_cpu() - cpu_before, peak)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
