"""The index folders and libraries that a server was given."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from headcount_common.errors import HeadcountError
from headcount_service.catalog.listing import Stamp, stamp_of
from headcount_service.library.places import Place, index_name, places
from headcount_service.store.manifest import MANIFEST_FILE, read_manifest
from headcount_service.store.opening import Store


class Folders:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._libraries: list[Path] = []
        self._fixed: list[Place] = []
        for folder in folders:
            if folder.is_dir() and not (folder / MANIFEST_FILE).exists() and places(folder):
                self._libraries.append(folder.absolute())
                continue
            # A mistyped folder stops the start. A damaged index does only if it is all there is.
            if len(folders) == 1:
                Store(folder)
            elif not (folder / MANIFEST_FILE).exists():
                read_manifest(folder)
            self._fixed.append(Place(index_name(folder), True, str(folder.absolute())))
        names = Counter(place.name for place in self.stamps() if place.current)
        if twice := [name for name, times in names.items() if times > 1]:
            raise HeadcountError(f"two indexes are named {twice[0]}; rename one's folder")

    def check_name(self, default: str) -> None:
        if default not in (names := sorted({p.name for p in self.stamps() if p.current})):
            raise HeadcountError(
                f"the default index {default!r} is not among those served: {', '.join(names[:20])}"
            )

    def stamps(self) -> dict[Place, Stamp]:
        found = list(self._fixed)
        for library in self._libraries:
            with suppress(OSError):
                found += places(library)
        return {place: stamp_of(place.folder) for place in found}

    def library_stamps(self) -> list[int]:
        """They change when an index comes, goes or gets a new version, but not on a write to it."""
        found = []
        for library in self._libraries:
            with suppress(OSError):
                found.append(library.stat().st_mtime_ns)
        return found

    def has_moved_on(self, place: Place, folder: Path) -> bool:
        """Whether a library's link no longer leads to this folder."""
        return place not in self._fixed and Path(place.folder).resolve() != folder
