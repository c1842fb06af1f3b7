"""Keeping Python's garbage collector from searching what is known to last."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def making_lasting_objects() -> Iterator[None]:
    """For importing and compiling. The collector's settings are the same afterwards."""
    if not gc.isenabled():
        yield
        return
    modules = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        # This makes all objects old without a search. Done in a loop, it would keep the caller's
        # garbage for ever, and it would thaw any objects that the caller froze.
        if len(sys.modules) > modules and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        gc.enable()
