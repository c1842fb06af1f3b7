"""An index's files, held open but not yet mapped. Another process can be handed them."""

import os
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from headcount_service.errors import UnusableIndexError
from headcount_service.store.manifest import MANIFEST_FILE, Manifest, read_manifest

DATA_FILE = "data.mdb"
CHECKSUMS_FILE = "checksums"
"""Only format 1 has it."""
INDEX_FILES = (DATA_FILE, CHECKSUMS_FILE, MANIFEST_FILE)
# Opening a pipe that stood in a file's place would otherwise wait for ever.
_READING = os.O_RDONLY | os.O_NONBLOCK


class IndexFiles:
    """They stay readable after their folder is replaced or removed."""

    def __init__(self, folder: Path, manifest: Manifest, descriptors: Sequence[int]) -> None:
        """The data file's descriptor comes first. All are closed when this object goes."""
        self.folder, self.manifest, self.descriptors = folder, manifest, tuple(descriptors)
        for descriptor in descriptors:
            weakref.finalize(self, os.close, descriptor)

    @classmethod
    def open(cls, folder: Path) -> Self:
        manifest, descriptors = read_manifest(folder), list[int]()
        try:
            for name in (DATA_FILE, CHECKSUMS_FILE)[: 2 if manifest.format_version == 1 else 1]:
                descriptors.append(os.open(folder / name, _READING))
        except FileNotFoundError as error:
            raise UnusableIndexError(
                f"{error.filename} is missing. Restore or rebuild the index"
            ) from None
        finally:
            files = cls(folder, manifest, descriptors)
        return files


class FileStamp(NamedTuple):
    """Changes when a file is replaced or written to."""

    identity: tuple[int, int]
    size: int
    written: int


def file_stamp(file: str | int) -> FileStamp:
    status = os.stat(file)  # noqa: PTH116 - pathlib would treble the time
    return FileStamp((status.st_dev, status.st_ino), status.st_size, status.st_mtime_ns)
