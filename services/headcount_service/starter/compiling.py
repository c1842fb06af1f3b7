"""A process that compiles a first query's kernels on another core, while the starter unpacks.

It only fills the kernels' cache, so its failure costs nothing but time.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from headcount_common.cores import core_count


@contextmanager
def compiling_meanwhile() -> Iterator[None]:
    if core_count() == 1:
        yield
        return
    command = [sys.executable, "-P", "-c", f"import {__name__} as this; this.main()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        yield
        from headcount_service.questions.warming import Blanks, warm_plain_words

        warm_plain_words(Blanks())  # This process is done first, and so takes a share.
        process.wait()


def main() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    from headcount_service.questions.top import TopQuestion
    from headcount_service.questions.warming import Blanks

    TopQuestion.warm(Blanks())
    os._exit(0)


def _end_with_parent() -> None:
    """The pipe closes when the parent fails or is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
