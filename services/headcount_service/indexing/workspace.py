"""The folders of a build in progress, and publishing the finished index by one rename."""

import fcntl
import hashlib
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from headcount_common.errors import HeadcountError, InputError
from headcount_service.errors import DamagedScratchError, NothingToResumeError
from headcount_service.indexing.bundle import Bundle, Notes, write_bundle
from headcount_service.indexing.settings import BuildSettings
from headcount_service.library.places import is_current_link, is_version, places
from headcount_service.library.swapping import exchange
from headcount_service.library.versions import adopt
from headcount_service.store.files import DATA_FILE, INDEX_FILES
from headcount_service.store.manifest import MANIFEST_FILE
from headcount_service.store.writer import flush_to_disk


@dataclass(frozen=True)
class Workspace:
    out: Path
    overwrite: bool
    beside: Path
    """A hidden folder next to `out`, so that the rename stays on one file system."""
    scratch: Path

    def resume(self, job: str) -> Notes | None:
        """What `begin` noted, if the scratch folder holds work on this same job."""
        with suppress(FileNotFoundError, DamagedScratchError):
            if (notes := Bundle(self.scratch / "job").notes)["job"] == job:
                return notes
        return None

    def begin(self, job: str, notes: Notes) -> None:
        self.clear_scratch()
        self.scratch.mkdir(parents=True)
        write_bundle(self.scratch / "job", notes | {"job": job})

    def clear_scratch(self) -> None:
        (self.scratch / "job").unlink(missing_ok=True)
        for folder in self.scratch, self.beside / "staged":
            shutil.rmtree(folder, ignore_errors=True)

    def staged(self, name: str) -> Path:
        """Where to make an index. That of a build with no parts has the empty name."""
        return self.beside / "staged" / (name or "index")

    def check(self, names: Iterable[str]) -> None:
        for name in names:
            _check_destination(self.out / name, self.overwrite)

    def publish(self, names: Collection[str]) -> None:
        """A new library appears whole, as an index does."""
        self.check(names)
        if "" not in names and not self.out.exists():
            (self.beside / "staged").rename(self.out)
        else:
            for name in names:
                _put(self.staged(name), self.out / name, self.overwrite)
        flush_to_disk(self.out.parent)


def _put(staged: Path, out: Path, overwrite: bool) -> None:
    if not _check_destination(out, overwrite):
        staged.rename(out)
    elif is_current_link(out):
        adopt(staged, out)
    else:
        exchange(staged, out)
    flush_to_disk(out.parent)


@contextmanager
def open_workspace(out: Path, settings: BuildSettings) -> Iterator[Workspace]:
    """Scratch is kept for resuming after any stop but success or a fault in the data."""
    out = out.parent.resolve() / out.name if is_current_link(out) else out.resolve()
    if settings.split_by:
        _check_library(out)
    else:
        _check_destination(out, settings.overwrite)
    beside = out.with_name(f".{out.name}.building")
    scratch = beside / "scratch"
    if settings.scratch:
        name = f".{out.name}.{hashlib.sha256(bytes(out)).hexdigest()[:8]}.scratch"
        scratch = settings.scratch.resolve() / name
    beside.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(out, settings.overwrite, beside, scratch)
    with (beside / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise HeadcountError(f"another build of {out} is running") from None
        try:
            yield workspace
            workspace.clear_scratch()
        except (InputError, NothingToResumeError):
            workspace.clear_scratch()
            raise
        except OSError as error:
            raise HeadcountError(
                f"{error}. No index was written; the same command resumes from {scratch}"
            ) from None
        finally:
            if not scratch.exists():
                shutil.rmtree(beside, ignore_errors=True)


def _check_library(out: Path) -> None:
    if out.exists() and not (out.is_dir() and (places(out) or not any(out.iterdir()))):
        raise HeadcountError(
            f"{out} exists, and is no library, which is a folder of indexes; choose another --out"
        )


def _check_destination(out: Path, overwrite: bool) -> bool:
    """Whether an index stands there, to be replaced."""
    if is_version(out):
        link = out.with_name(out.name.partition("@")[0])
        raise HeadcountError(
            f"{out} is an installed version, which never changes; "
            f"to install a new one, give --out {link} --overwrite"
        )
    if not is_current_link(out):
        if not out.exists() or (out.is_dir() and not any(out.iterdir())):
            return False
        names = {path.name for path in out.iterdir()} if out.is_dir() else set()
        names.discard("lock.mdb")  # LMDB's own tools leave it behind.
        if DATA_FILE not in names or MANIFEST_FILE not in names or names - {*INDEX_FILES}:
            raise HeadcountError(
                f"{out} exists, and holds something other than an index; choose another --out"
            )
    if not overwrite:
        raise HeadcountError(f"the index {out} already exists; pass --overwrite to replace it")
    return True
