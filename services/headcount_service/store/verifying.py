"""Checking a whole index, in a process of its own: a page that the disk can't read kills it."""

import json
import signal
import subprocess
import sys
from pathlib import Path

from headcount_common.progress import Progress, silent
from headcount_service.errors import DamagedIndexError, UnusableIndexError
from headcount_service.store.opening import Store

_CRASHES = (-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT)


def verify_index(folder: Path, progress: Progress = silent) -> None:
    command = [sys.executable, "-P", "-m", __name__, str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as checking:
        for said in map(json.loads, checking.stdout or ()):
            if isinstance(said, str):
                raise DamagedIndexError(said)
            progress(*said)
    if checking.returncode in _CRASHES:
        raise DamagedIndexError(
            f"the index {folder.name} is damaged: reading it ends in a crash. Restore or rebuild it"
        )
    if checking.returncode:
        raise UnusableIndexError(f"checking {folder} ended with status {checking.returncode}")


def _say(message: object) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # It ends when nobody listens.
    try:
        Store(Path(sys.argv[1])).verify(lambda *step: _say(step))
    except (UnusableIndexError, OSError) as error:
        _say(str(error))
