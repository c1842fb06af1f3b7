"""Files as they were when a run began.

`parse d | tee d/out.conllu` would otherwise read what it writes, for ever.
"""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from headcount_common.files.archives import open_files
from headcount_common.files.compression import BUFFER_BYTES
from headcount_common.files.passages import STANDARD_INPUT, OpenFile, source_name


def as_they_are_now(paths: Sequence[Path]) -> Iterator[tuple[Path, Iterator[OpenFile]]]:
    """Each path with its `open_files`, less whatever is added to it from now on."""
    sizes = {
        path: path.stat().st_size for path in paths if path != STANDARD_INPUT and path.is_file()
    }
    for path in paths:
        if path not in sizes:  # A pipe.
            yield path, open_files(path)
        elif sizes[path]:
            yield path, _files_up_to(path, sizes[path])


def _files_up_to(path: Path, size: int) -> Iterator[OpenFile]:
    for file in open_files(path):
        is_stored_plainly = file.source == source_name(path) and file.binary.seekable()
        if is_stored_plainly:
            binary: io.BufferedReader = io.BufferedReader(_Beginning(path, size), BUFFER_BYTES)
            with binary:
                yield file._replace(binary=binary)
        else:
            yield file


class _Beginning(io.FileIO):
    def __init__(self, path: Path, size: int) -> None:
        super().__init__(path)
        self._size = size

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        return super().readinto(buffer[: max(0, self._size - self.tell())])
