"""What a library holds."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from headcount_common.errors import HeadcountError
from headcount_service.errors import UnusableIndexError
from headcount_service.store.files import INDEX_FILES
from headcount_service.store.manifest import MANIFEST_FILE, read_manifest

MAX_NAME = 64


class Place(NamedTuple):
    name: str
    current: bool
    folder: str


class Installed(NamedTuple):
    name: str
    fingerprint: str
    current: bool
    made: str
    bytes: int
    sources: list[str]


def index_name(folder: Path) -> str:
    return folder.resolve().name if folder.name in ("", "..") else folder.name


def places(library: Path) -> list[Place]:
    """Hidden folders and those with no manifest are somebody's work in progress."""
    with os.scandir(library) as entries:
        return sorted(
            Place(entry.name.partition("@")[0], "@" not in entry.name, entry.path)
            for entry in entries
            if entry.name[0] != "." and os.access(f"{entry.path}/{MANIFEST_FILE}", os.F_OK)
        )


def index_folders(library: Path) -> list[Path]:
    """Each version once, and any broken link or index. A folder that is an index has none."""
    if not library.is_dir() or (library / MANIFEST_FILE).exists():
        return []
    found: dict[str, Path] = {}
    for path in sorted(library.glob("[!.]*")):
        if not path.exists() or any((path / name).exists() for name in INDEX_FILES):
            found.setdefault(os.path.realpath(path), path)
    return list(found.values())


def fingerprint_at(folder: Path) -> str:
    """A version whose manifest is damaged is still known by its folder's name."""
    try:
        return read_manifest(folder).fingerprint
    except UnusableIndexError:
        return folder.resolve().name.partition("@")[2] or "unreadable"


def installed(library: Path, name: str | None = None) -> list[Installed]:
    """By name, and then the oldest first."""
    found = (described(place) for place in places(library) if name in (None, place.name))
    # The current version is there twice, and its link sorts last.
    versions = {version[:2]: version for version in found}
    return sorted(versions.values(), key=lambda version: (version.name, version.made))


def described(place: Place) -> Installed:
    folder = Path(place.folder)
    try:
        manifest = read_manifest(folder)
    except UnusableIndexError:
        return Installed(place.name, fingerprint_at(folder), place.current, "", 0, [])
    made, size, sources = manifest.made, manifest.data_bytes, manifest.source_names
    return Installed(place.name, manifest.fingerprint, place.current, made, size, sources)


def check_library(library: Path) -> None:
    if not library.is_dir():
        raise HeadcountError(f"there is no folder {library}")
    if (library / MANIFEST_FILE).exists():
        raise HeadcountError(f"{library} is an index; --library is the folder that holds it")


def current_version(library: Path, name: str) -> Path:
    """Its link, or its folder."""
    check_library(library)
    names = [place.name for place in places(library) if place.current]
    if name not in names:
        nearest = ", ".join(get_close_matches(name, names) or names[:20]) or "none"
        raise HeadcountError(
            f"{library} has no index called {name!r}; it has {nearest}. "
            "`headcount indexes install` puts in a new one"
        )
    return library / name


def is_version(folder: Path) -> bool:
    """Whether this is a NAME@FINGERPRINT, which no other index may take the place of."""
    fingerprint = folder.name.partition("@")[2]
    return bool(fingerprint) and folder.is_dir() and fingerprint == fingerprint_at(folder)


def is_current_link(path: Path) -> bool:
    target = path.resolve()
    return (
        path.is_symlink()
        and target.parent == path.parent.resolve()
        and target.name.startswith(f"{path.name}@")
    )
