"""A file beside its compressed or archived copy counts once."""

import hashlib
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from headcount_common.errors import HeadcountError
from headcount_common.files import compression
from headcount_common.files.passages import OpenFile, open_file, source_name

_ARCHIVE_SUFFIX = re.compile(r"\.(?:zip|tgz|tbz2?|txz|tar(?:\.\w+)?)$", re.IGNORECASE)


class _Content(NamedTuple):
    digest: bytes
    opening_lines: frozenset[bytes]


class _Hashing(io.RawIOBase):
    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream, self.hash = stream, hashlib.sha256()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        size = self._stream.readinto(buffer)
        self.hash.update(buffer[:size])
        return size


def is_named_as_archive(path: PurePath) -> bool:
    return bool(_ARCHIVE_SUFFIX.search(path.name))


def find_copies(
    paths: Sequence[Path], members: Callable[[Path], Iterable[OpenFile]], *, are_texts: bool
) -> dict[Path, Path]:
    """Each file that only repeats others, with one of those. `members` are an archive's files."""
    copies: dict[Path, Path] = {}
    originals: dict[PurePath, Path] = {}
    # The unpacked file has the shorter name, and is quicker to read.
    for path in sorted(paths, key=lambda path: len(path.name)):
        if (original := originals.setdefault(_unpacked_name(path), path)) != path:
            with open_file(path) as file:
                if _is_copy(file, original, are_texts):
                    copies[path] = original
    loose = {name: path for name, path in originals.items() if not is_named_as_archive(path)}
    folders = {folder for name in loose for folder in name.parents}
    for path in paths:
        may_be_unpacked = is_named_as_archive(path) and path.parent in folders
        if may_be_unpacked and (twin := _unpacked(path, members(path), loose, are_texts)):
            copies[path] = twin
    return copies


def distinct_files(path: Path, files: Iterable[OpenFile]) -> Iterator[OpenFile]:
    """An archive's files, but for those that repeat an earlier one in another compression."""
    earlier: dict[PurePath, tuple[str, bytes]] = {}
    for file in files:
        if file.source == source_name(path):  # It is no archive.
            yield file
            continue
        name, hashing = _unpacked_name(PurePath(file.source)), _Hashing(file.binary)
        if name not in earlier:
            yield file._replace(binary=io.BufferedReader(hashing, compression.BUFFER_BYTES))
        while _read(file, hashing):
            pass
        source, digest = earlier.setdefault(name, (file.source, hashing.hash.digest()))
        if digest != hashing.hash.digest():
            raise _differing(file.source, source)


def _read(file: OpenFile, hashing: _Hashing) -> int:
    with file.reporting_damage():
        return hashing.readinto(memoryview(bytearray(compression.BUFFER_BYTES)))


def _unpacked(
    archive: Path, members: Iterable[OpenFile], loose: dict[PurePath, Path], are_texts: bool
) -> Path | None:
    """One of its files, if they all lie unpacked beside it, or in a folder of its name."""
    folders = archive.parent, archive.with_name(_ARCHIVE_SUFFIX.sub("", archive.name) or "_")
    found = missing = None
    for member in members:
        name = _unpacked_name(PurePath(member.source.removeprefix(f"{source_name(archive)}/")))
        twin = next(filter(None, (loose.get(folder / name) for folder in folders)), None)
        if twin and _is_copy(member, twin, are_texts):
            found = twin
        else:
            missing = member.source
        if found and missing:
            raise HeadcountError(
                f"{archive} is partly unpacked: {found} would count twice, and {missing} is in the "
                "archive alone. Give either the archive or the unpacked files"
            )
    return found


def _is_copy(file: OpenFile, original: Path, are_texts: bool) -> bool:
    with open_file(original) as other:
        one, two = _content(file), _content(other)
    if one.digest == two.digest:
        return True
    if are_texts and one.opening_lines.isdisjoint(two.opening_lines):
        return False
    raise _differing(file.source, original)


def _content(file: OpenFile) -> _Content:
    with file.reporting_damage():
        opening = file.binary.read(compression.BUFFER_BYTES)
        digest = hashlib.file_digest(file.binary, lambda: hashlib.sha256(opening)).digest()
    return _Content(digest, frozenset(filter(None, map(bytes.strip, opening.splitlines()))))


def _differing(one: object, other: object) -> HeadcountError:
    return HeadcountError(
        f"{one} is named as a copy of {other}, but they differ. Remove the one that is old or "
        "incomplete or, to count both, rename one"
    )


def _unpacked_name(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() in compression.SUFFIXES else path
