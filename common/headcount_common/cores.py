"""What this process may use. Slurm, taskset and Docker give a job less than the machine has."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

# A container's own limit, in versions 2 and 1 of Linux's control groups.
_MEMORY_LIMITS = ("memory.max", "memory/memory.limit_in_bytes")


@cache
def core_count() -> int:
    from joblib import cpu_count  # It takes a third as long to import as `--help` to run.

    return int(cpu_count())


def memory_bytes(control_group: Path = Path("/sys/fs/cgroup")) -> int:
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for name in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # Without a limit, the file says "max".
            limits.append(int((control_group / name).read_text()))
    return min(limits)
