"""A library: a folder of named indexes, with their older versions.

    wiki -> wiki@3f9c...    the current version: a link, or an index folder itself
    wiki@3f9c...            each version, under its fingerprint
    wiki@77b0...

It is only folders, so replicas agree on it and a restart loses nothing.
"""

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from headcount_service.store.manifest import MANIFEST_FILE, read_manifest
from headcount_service.store.opening import Store
from headcount_text.errors import HeadcountError
from headcount_text.progress import Progress, silent


class Place(NamedTuple):
    name: str
    current: bool
    folder: str


class Installed(NamedTuple):
    name: str
    fingerprint: str
    current: bool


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


def installed(library: Path) -> list[Installed]:
    # The current version is there twice, and its link sorts last.
    current = {
        (place.name, read_manifest(Path(place.folder)).fingerprint): place.current
        for place in places(library)
    }
    return [Installed(*version, is_current) for version, is_current in current.items()]


def install(index: Path, library: Path, name: str, progress: Progress = silent) -> Installed:
    """Copy an index in, check the copy, and make it the current version of `name`."""
    if not re.fullmatch(r"\w[\w.+-]{0,63}", name):
        raise HeadcountError(f"{name!r} can't name an index: use letters, digits and . + -")
    if (library / MANIFEST_FILE).exists():
        raise HeadcountError(f"{library} is an index; a library is a folder that holds indexes")
    fingerprint = Store(index).manifest.fingerprint
    link, version = library / name, library / f"{name}@{fingerprint}"
    replaced = read_manifest(link).fingerprint if link.exists() else None
    library.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".installing-", dir=library) as scratch:
        if not version.exists():
            progress("Copying", 0, 0)
            copy = shutil.copytree(index, Path(scratch, name))
            Store(copy).verify(progress)
            copy.rename(version)
        elif read_manifest(version).fingerprint != fingerprint:
            raise HeadcountError(f"{version} was overwritten with another index; move it away")
        else:
            Store(version).verify(progress)
        if replaced and not link.is_symlink():
            kept = library / f"{name}@{replaced}"
            link.rename(Path(scratch, ".duplicate") if kept.exists() else kept)
        Path(scratch, ".link").symlink_to(version.name)
        Path(scratch, ".link").replace(link)
    return Installed(name, fingerprint, True)


def retire(library: Path, name: str, fingerprint: str, *, even_current: bool = False) -> None:
    """Delete one version. Requests that are reading it still finish."""
    found = [
        place
        for place in places(library)
        if place.name == name and read_manifest(Path(place.folder)).fingerprint == fingerprint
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
    with tempfile.TemporaryDirectory(prefix=".retiring-", dir=library) as scratch:
        for folder in (Path(place.folder) for place in reversed(found)):
            folder.rename(Path(scratch, folder.name))
