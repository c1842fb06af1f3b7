"""Putting one folder in the place of another."""

import ctypes
import os
from pathlib import Path

_CURRENT_FOLDER, _RENAME_EXCHANGE = -100, 2


def exchange(new: Path, old: Path) -> None:
    """Afterwards each has the other's path."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None)
    paths = _CURRENT_FOLDER, os.fsencode(new), _CURRENT_FOLDER, os.fsencode(old)
    if swap and swap(*paths, _RENAME_EXCHANGE) == 0:
        return
    # Only Linux can swap two folders at once, and not on every file system.
    aside = old.rename(new.with_name(".replaced"))
    new.rename(old)
    aside.rename(new)
