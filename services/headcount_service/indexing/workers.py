"""Who runs the tasks: this process, a pool on this machine, or a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import NamedTuple

from headcount_common.cores import core_count
from headcount_common.errors import HeadcountError
from headcount_common.pools import process_pool
from headcount_service.indexing.settings import BuildSettings, format_size

# Python, numba, its compiler and the tokenizer's cache, before any data.
_PROCESS_BYTES = 280 << 20
_MIN_TASK_BYTES = 40 << 20
# Larger tasks sort no faster, and lose more when they are killed.
_MAX_TASK_BYTES = 1 << 30
# Starting a pool takes longer than counting this much.
_POOL_FROM_BYTES, _PARSING_POOL_FROM_BYTES = 2 << 20, 1 << 17


class Workers(NamedTuple):
    executor: Executor | None
    """None to run tasks in this process."""
    number: int
    task_bytes: int
    are_shared: bool = False
    """Whether they have other work too, and so must be left with nothing of the build's."""


@contextmanager
def start_workers(settings: BuildSettings, input_bytes: int) -> Iterator[Workers]:
    process = _PROCESS_BYTES + (settings.annotator.memory if settings.annotator else 0)
    least = process + _MIN_TASK_BYTES
    if settings.memory < least:
        raise HeadcountError(
            f"--memory is {format_size(settings.memory)}, and a build needs {format_size(least)}"
        )
    alone = min(settings.memory - process, _MAX_TASK_BYTES)
    if settings.scheduler:
        with _cluster(settings.scheduler) as (executor, threads):
            yield Workers(executor, threads, alone, are_shared=True)
        return
    is_large = input_bytes >= (_PARSING_POOL_FROM_BYTES if settings.annotator else _POOL_FROM_BYTES)
    wanted = settings.workers or (core_count() if is_large else 1)
    number = min(wanted, (settings.memory - _PROCESS_BYTES) // least)
    if number < 2:
        yield Workers(None, 1, alone)
        return
    each = (settings.memory - _PROCESS_BYTES) // number - process
    with process_pool(number) as executor:
        yield Workers(executor, number, min(each, _MAX_TASK_BYTES))


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError:
        raise HeadcountError(
            "--scheduler needs Dask; install Headcount with the extra `cluster`: "
            "pip install '.[cluster]'"
        ) from None
    # They would log a traceback for each attempt to reach a lost scheduler.
    for logger in ("distributed", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HeadcountError(f"can't reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            # Workers that wait in a batch queue may join later.
            yield client.get_executor(pure=False), max(2, sum(client.nthreads().values()))
        except (CancelledError, ClosedClientError, CommClosedError):
            raise HeadcountError(
                f"lost the Dask scheduler at {address}. Finished tasks are kept: the same command "
                "resumes, with this scheduler or another"
            ) from None
        except KilledWorker:
            raise HeadcountError(
                "several Dask workers died on one task, perhaps for lack of memory; "
                "the same command resumes"
            ) from None
