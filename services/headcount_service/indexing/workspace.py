"""The folders of a build in progress, and publishing the finished index by one rename."""

import fcntl
import hashlib
import shlex
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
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
from headcount_service.read.remarks import Report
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

    def publish(self, names: Collection[str], inputs: Sequence[Path], report: Report) -> None:
        """A new library appears whole, as an index does."""
        self.check(names)
        if "" not in names and not self.out.exists():
            (self.beside / "staged").rename(self.out)
        else:
            in_library = "" not in names or _is_in_a_library(self.out, inputs)
            kept = [self._put(name, in_library) for name in names]
            _report_kept([version for version in kept if version], report)
        flush_to_disk(self.out.parent)

    def _put(self, name: str, in_library: bool) -> Path | None:
        """Returns the version that it replaced, if that stays."""
        staged, out, kept = self.staged(name), self.out / name, None
        if not _check_destination(out, self.overwrite):
            staged.rename(out)
        elif in_library or is_current_link(out):
            kept = adopt(staged, out)
        else:
            exchange(staged, out)
        flush_to_disk(out.parent)
        return kept


def _is_in_a_library(index: Path, inputs: Sequence[Path]) -> bool:
    """Any folder of indexes can be served as a library, so it is taken for one if in doubt.

    There is none where somebody works on one index: beside its input, or among other files here.
    """
    folder = index.parent
    if "@" in index.name:
        return False  # A library has no such name.
    if any(place.folder != str(index) for place in places(folder)):
        return True
    if any(path.resolve() != index and path.resolve().is_relative_to(folder) for path in inputs):
        return False
    has_other_files = any(path != index for path in folder.glob("[!.]*"))
    return not (has_other_files and folder == Path.cwd())


def _report_kept(versions: Sequence[Path], report: Report) -> None:
    if versions:
        name, _, fingerprint = versions[0].name.partition("@")
        retire = shlex.join([name, fingerprint, "--library", str(versions[0].parent)])
        others = f", and so do those of {len(versions) - 1:,} more" if versions[1:] else ""
        report(
            f"The old version of {name} stays, for the models that need it{others}. "
            f"To delete it: `headcount indexes retire {retire}`"
        )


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
    with working_alone(beside, f"another build of {out} is running"):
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


@contextmanager
def working_alone(folder: Path, refusal: str) -> Iterator[None]:
    """Lock a working folder, or refuse at once if another command has."""
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise HeadcountError(refusal) from None
        yield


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
