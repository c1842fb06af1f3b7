"""Installing and retiring versions."""

import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress, silent
from headcount_service.errors import UnusableIndexError
from headcount_service.library.places import MAX_NAME, Installed, fingerprint_at, is_version, places
from headcount_service.library.swapping import exchange
from headcount_service.store.manifest import MANIFEST_FILE, read_manifest
from headcount_service.store.verifying import verify_index
from headcount_service.store.writer import flush_to_disk


def install(index: Path, library: Path, name: str, progress: Progress = silent) -> Installed:
    """Copy an index in, check the copy, and make it the current version of `name`."""
    if not re.fullmatch(r"\w[\w.+-]*", name) or len(name) > MAX_NAME:
        raise HeadcountError(f"{name!r} can't name an index: use letters, digits and . + -")
    if (library / MANIFEST_FILE).exists():
        raise HeadcountError(f"{library} is an index; a library is a folder that holds indexes")
    manifest, link = read_manifest(index), library / name
    if link.exists() and not link.is_symlink() and not (link / MANIFEST_FILE).exists():
        raise UnusableIndexError(f"{link} is not an index; move it away, or choose another --name")
    library.mkdir(parents=True, exist_ok=True)
    version = library / f"{name}@{manifest.fingerprint}"
    with _editing(library) as scratch:
        if not (_is_sound(version, progress) and read_manifest(version) == manifest):
            progress("Copying", 0, 0)
            copy = shutil.copytree(index, scratch / version.name)
            verify_index(copy, progress)
            for path in (*copy.iterdir(), copy):
                flush_to_disk(path)
            _put(copy, version)
        _make_current(version, link, scratch)
    return Installed(name, manifest.fingerprint, True)


def adopt(index: Path, link: Path) -> None:
    """Move a finished index in, from the same file system, as the link's current version."""
    version = link.with_name(f"{link.name}@{read_manifest(index).fingerprint}")
    with _editing(link.parent) as scratch:
        _put(index.rename(scratch / "new"), version)
        _make_current(version, link, scratch)


def retire(library: Path, name: str, fingerprint: str, *, even_current: bool = False) -> None:
    """Delete one version. Requests that are reading it still finish."""
    with _editing(library) as scratch:
        found = [
            place
            for place in places(library)
            if place.name == name and fingerprint_at(Path(place.folder)) == fingerprint
        ]
        if not found:
            raise HeadcountError(
                f"{library} has no version {fingerprint} of {name}; see `headcount indexes list`"
            )
        if any(place.current for place in found) and not even_current:
            raise HeadcountError(
                f"{fingerprint} is the current version of {name}; install another first, "
                "or give --current to stop serving the name"
            )
        for folder in (Path(place.folder) for place in reversed(found)):
            folder.rename(scratch / folder.name)


@contextmanager
def _editing(library: Path) -> Iterator[Path]:
    """Lock out other editors, and yield a hidden folder that is deleted afterwards."""
    lock = os.open(library, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for left_by_a_kill in library.glob(".editing-*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=".editing-", dir=library) as scratch:
            yield Path(scratch)
            flush_to_disk(library)
    finally:
        os.close(lock)


def _is_sound(version: Path, progress: Progress = silent) -> bool:
    if not is_version(version):
        return False
    try:
        verify_index(version, progress)
    except (UnusableIndexError, OSError):
        return False
    return True


def _put(index: Path, version: Path) -> None:
    if not version.exists():
        index.rename(version)
        return
    name, _, fingerprint = version.name.partition("@")
    held = fingerprint_at(version)
    exchange(index, version)
    # Somebody copied another index over this version, and it may be their only copy.
    if held != fingerprint and not (own := version.with_name(f"{name}@{held}")).exists():
        index.rename(own)


def _make_current(version: Path, link: Path, scratch: Path) -> None:
    if link.exists() and not link.is_symlink():
        kept = link.with_name(f"{link.name}@{fingerprint_at(link)}")
        if not _is_sound(kept):
            _put(link, kept)
        if link.exists():
            link.rename(scratch / "duplicate")
    (scratch / "link").symlink_to(version.name)
    (scratch / "link").replace(link)
