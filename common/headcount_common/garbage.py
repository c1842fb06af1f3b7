"""Keeping Python's garbage collector from searching what is known to last."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[bool]:
    """For a short time in which many objects are made. Yields whether it was running."""
    if not gc.isenabled():  # Another thread may be about to enable it.
        yield False
        return
    gc.disable()
    try:
        yield True
    finally:
        gc.enable()


@contextmanager
def making_lasting_objects() -> Iterator[None]:
    """For importing and compiling. The collector's settings are the same afterwards."""
    modules = len(sys.modules)
    with collector_paused() as was_running:
        try:
            yield
        finally:
            # This makes all objects old without a search. Done in a loop, it would keep the
            # caller's garbage for ever, and it would thaw any objects that the caller froze.
            if was_running and len(sys.modules) > modules and not gc.get_freeze_count():
                gc.freeze()
                gc.unfreeze()
