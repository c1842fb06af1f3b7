"""The starter's counts, which ship as one compressed table and become an index on first use."""

import fcntl
import hashlib
import logging
import os
import shutil
from pathlib import Path

from headcount_common.cache_folders import cache_folders
from headcount_common.errors import HeadcountError
from headcount_service.errors import UnusableIndexError
from headcount_service.starter.compiling import compiling_meanwhile
from headcount_service.store.files import DATA_FILE
from headcount_service.store.manifest import FORMAT_VERSION, read_manifest

COUNTS_FILE = Path(__file__).with_name("counts.tsv.xz")
CUT_OFFS = (6, 6, 10, 12, 12)
"""For each order: low, but leaving three quarters of the starter's 40 MB to the models."""


def starter_index() -> Path:
    """The starter's index folder, in the user's cache."""
    edition = hashlib.sha256(COUNTS_FILE.read_bytes()).hexdigest()[:12]
    folders = [cache / "starter" for cache in cache_folders(f"{edition}-{FORMAT_VERSION}")]
    if whole := next(filter(_is_whole, folders), None):
        return whole
    folder = folders[-1]
    try:
        lock = (folder.parent / "lock").open("w")
    except OSError as error:
        raise HeadcountError(
            f"can't unpack the starter's counts in {folder.parent} ({error.strerror}); "
            "set XDG_CACHE_HOME to a folder that you can write in"
        ) from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_whole(folder):
            logging.getLogger("headcount").warning(
                "Unpacking the starter's counts (first run only)"
            )
            shutil.rmtree(folder, ignore_errors=True)
            with compiling_meanwhile():
                _unpack(folder)
    return folder


def _is_whole(folder: Path) -> bool:
    """Cleaners of caches delete single files, and a full disk cuts them short."""
    try:
        size = (folder / DATA_FILE).stat().st_size
        return read_manifest(folder).data_bytes == size and os.access(folder / DATA_FILE, os.R_OK)
    except (UnusableIndexError, OSError):
        return False


def _unpack(folder: Path) -> None:
    from headcount_common.text.tokenizer import TOKENIZER
    from headcount_service.indexing import BuildSettings, import_counts

    settings = BuildSettings(lowercase=True, min_count=CUT_OFFS, workers=1, memory=1 << 30)
    import_counts([COUNTS_FILE], folder, settings, tokenizer=TOKENIZER)
