"""Tables that are made once, and kept for later runs."""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path


def kept(path: Path, write: Callable[[Path], object]) -> Path:
    """Write the file or folder unless it is there. One that was cut short never gets the name."""
    if not path.exists():
        start, unfinished = time.perf_counter(), path.with_name(f"unfinished-{path.name}")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.unlink(missing_ok=True)
        write(unfinished)
        unfinished.rename(path)
        print(f"Made {path.name} in {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return path


def warm(path: Path) -> Path:
    """Read the file into the page cache."""
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass
    return path
