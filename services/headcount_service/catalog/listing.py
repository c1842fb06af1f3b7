"""What the front process tells its workers about the indexes."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from headcount_service.store.files import INDEX_FILES, FileStamp, file_stamp
from headcount_service.store.manifest import Manifest

Stamp = tuple[FileStamp | None, ...]
"""One for each of INDEX_FILES."""


class Version(NamedTuple):
    name: str
    fingerprint: str
    current: bool
    stamp: Stamp


class ListedFiles(NamedTuple):
    folder: Path
    manifest: Manifest
    preload: bool


class Listing(NamedTuple):
    versions: tuple[Version, ...]
    files: dict[Stamp, ListedFiles]
    """Those of the versions, and any that are on trial."""
    refused: dict[str, str]
    """The names whose folders could not be opened, each with the cause."""
    unsettled: frozenset[str]
    """The names whose files were lately written to, and may be half copied."""


class Trial(NamedTuple):
    """The job of opening listed files, to see whether they are a whole index."""

    stamp: Stamp


def stamp_of(folder: str) -> Stamp:
    return tuple(_stamp_if_there(f"{folder}/{file}") for file in INDEX_FILES)


def is_intact(descriptors: Sequence[int], stamp: Stamp) -> bool:
    """Whether open files are those that were stamped, and have not been written to since."""
    return tuple(map(_stamp_if_there, descriptors)) == stamp[: len(descriptors)]


def was_written(before: Stamp, after: Stamp) -> bool:
    """Whether a file changed where it lies, as under `cp`. A manifest is only ever read whole."""
    files = zip(before[:-1], after[:-1], strict=True)
    return any(old and new and old != new and old.identity == new.identity for old, new in files)


def _stamp_if_there(file: str | int) -> FileStamp | None:
    try:
        return file_stamp(file)
    except OSError:
        return None
