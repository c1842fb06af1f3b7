"""Where files are kept that take time to make, and can be made again."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path


def cache_folders(name: str, root: str | None = None) -> list[Path]:
    """The folders to look in. New files go in the last, which is writable if any place is."""
    root = root or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    # A user whom the system does not know, as in many containers, has no home to expand.
    usual = Path("/.cache" if root == "~/.cache" else root) / "headcount" / name
    with suppress(OSError):
        return [_writable(usual)]
    with suppress(OSError):
        return [usual, _writable(_own_temporary_folder() / name)]
    return [usual]


def _writable(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    return folder


def _own_temporary_folder() -> Path:
    """It will hold machine code, so nobody else may have made it or be able to write in it."""
    folder = Path(tempfile.gettempdir(), f"headcount-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o022:
        raise PermissionError(folder)
    return folder
