"""The starter's counts, which ship as one compressed table and become an index on first use."""

import fcntl
import hashlib
import os
from pathlib import Path

from headcount_service.store.manifest import FORMAT_VERSION, MANIFEST_FILE
from headcount_text.progress import Progress, silent

COUNTS_FILE = Path(__file__).with_name("counts.tsv.xz")
CUT_OFFS = (6, 6, 10, 12, 12)
"""For each order: the lowest that leave room for the models in 20 MB."""


def starter_index(progress: Progress = silent) -> Path:
    """The starter's index folder, in the user's cache."""
    edition = hashlib.sha256(COUNTS_FILE.read_bytes()).hexdigest()[:12]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "headcount" / f"{edition}-{FORMAT_VERSION}" / "starter"
    if not (folder / MANIFEST_FILE).exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (folder.parent / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / MANIFEST_FILE).exists():
                progress("Unpacking the starter's counts (first run only)", 0, 0)
                _unpack(folder)
    return folder


def _unpack(folder: Path) -> None:
    from headcount_service.build import BuildSettings, import_counts
    from headcount_text.tokenizer import TOKENIZER

    settings = BuildSettings(lowercase=True, min_count=CUT_OFFS, workers=1, memory=1 << 30)
    import_counts([COUNTS_FILE], folder, settings, tokenizer=TOKENIZER)
