"""Installing versions, going back to one, and retiring them."""

import fcntl
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from headcount_common.errors import HeadcountError
from headcount_common.files.drafts import draft_folder
from headcount_common.progress import Progress, silent
from headcount_service.errors import UnusableIndexError
from headcount_service.library.history import earlier_versions, note_replacing, set_earlier_versions
from headcount_service.library.places import (
    MAX_NAME,
    Installed,
    Place,
    current_version,
    described,
    fingerprint_at,
    installed,
    is_version,
    places,
)
from headcount_service.library.swapping import exchange
from headcount_service.store.manifest import MANIFEST_FILE, read_manifest
from headcount_service.store.verifying import verify_index
from headcount_service.store.writer import flush_to_disk


def install(index: Path, library: Path, name: str, progress: Progress = silent) -> Installed:
    """Copy an index in, check the copy, and make it the current version of `name`."""
    if not re.fullmatch(r"\w[\w.+-]*", name) or len(name) > MAX_NAME or name == MANIFEST_FILE:
        raise HeadcountError(
            f"{name!r} can't name an index: give a --name of up to {MAX_NAME} letters, digits "
            "and . + -"
        )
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
            copy = shutil.copytree(index, scratch / version.name, copy_function=_copy_file)
            flush_to_disk(copy)
            verify_index(copy, progress)
            _put(copy, version)
        note_replacing(link, manifest.fingerprint, scratch)
        _make_current(version, link, scratch)
    return described(Place(name, True, str(version)))


def _copy_file(source: str, target: str) -> None:
    """`copytree` would go on after an OSError, and give a raw list of them all."""
    try:
        shutil.copy2(source, target)
        flush_to_disk(Path(target))
    except OSError as error:
        raise HeadcountError(
            f"can't copy {source} into the library, which is as it was: {error.strerror}"
        ) from None


def adopt(index: Path, current: Path, *, in_place_of: str | None = None) -> Path | None:
    """Move a finished index in, from the same file system, as the name's current version.

    A link stays a link, and a folder a folder. Returns the old version, unless it is the same.
    """
    with _editing(current.parent) as scratch:
        old, new = fingerprint_at(current), read_manifest(index).fingerprint
        kept, version = (current.with_name(f"{current.name}@{each}") for each in (old, new))
        if in_place_of not in (None, old):
            raise HeadcountError(
                f"somebody made another version of {current.name} current meanwhile, which stays; "
                "run the command again"
            )
        note_replacing(current, new, scratch)
        if current.is_symlink():
            _put(index.rename(scratch / "new"), version)
            _make_current(version, current, scratch)
        elif old == new or _is_sound(kept):
            exchange(index, current)
        else:
            # In this order, no kill leaves the old version in a folder that will be deleted.
            _put(index.rename(scratch / "new"), kept)
            exchange(kept, current)
    return kept if old != new else None


def roll_back(library: Path, name: str, to: str | None, progress: Progress = silent) -> str:
    """Make current the version that was before or, with `to`, that one. Returns its fingerprint."""
    link = current_version(library, name)
    listing = f"see `headcount indexes list --library {shlex.quote(str(library))}`"
    with _editing(library) as scratch:
        now, earlier = fingerprint_at(link), earlier_versions(link)
        while earlier and earlier[-1] == now:
            earlier.pop()
        if to == now:
            return now
        if to is None and not earlier:
            raise HeadcountError(
                f"{name} has no earlier version; {listing}, and name any with --to"
            )
        if to is not None and to not in (
            version.fingerprint for version in installed(library, name)
        ):
            raise HeadcountError(f"{library} has no version {to!r} of {name}; {listing}")
        wanted, earlier = (to, [*earlier, now]) if to else (earlier[-1], earlier[:-1])
        verify_index(version := library / f"{name}@{wanted}", progress)
        _make_current(version, link, scratch)
        set_earlier_versions(link, earlier, scratch)
    return wanted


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
                f"{library} has no version {fingerprint} of {name}; "
                f"see `headcount indexes list --library {shlex.quote(str(library))}`"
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
        with draft_folder(library, ".editing-") as scratch:
            yield scratch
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
