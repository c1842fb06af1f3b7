"""The files inside zip and tar archives, read where they lie and never unpacked."""

import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Self

from headcount_common.errors import InputError
from headcount_common.files.compression import BUFFER_BYTES, decompressed, guarded
from headcount_common.files.passages import OpenFile, open_file, printable_name

MAX_NESTING = 3
_TAR_MAGIC = slice(257, 262)
# Word, Excel, OpenDocument and EPUB files are zip files too, but each is one document.
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}


def open_files(path: Path) -> Iterator[OpenFile]:
    """The file itself or, of an archive, each file in it but hidden ones.

    Each is valid until the next is asked for. Damage may show only at the end.
    """
    with open_file(path) as file:
        yield from _files_in(file, MAX_NESTING)


def _files_in(file: OpenFile, levels: int) -> Iterator[OpenFile]:
    opening = file.opening()
    is_zip = opening.startswith((b"PK\3\4", b"PK\5\6"))
    if not is_zip and not (opening[_TAR_MAGIC] == b"ustar" and b"\0" in opening[:257]):
        yield file
    elif not levels:
        raise InputError(file.source, None, f"archives may be nested {MAX_NESTING} deep at most")
    else:
        yield from (_zipped if is_zip else _tarred)(file, levels - 1)


def _member(archive: OpenFile, name: str, stream: IO[bytes], levels: int) -> Iterator[OpenFile]:
    name = printable_name(name.removeprefix("./"))
    member = OpenFile(f"{archive.source}/{name}", guarded(stream))
    with member.reporting_damage():
        member = member._replace(binary=decompressed(member.binary))
    return _files_in(member, levels)


def _is_hidden(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any(part == "__MACOSX" or (part[0] == "." and part != "..") for part in parts)


def _zipped(file: OpenFile, levels: int) -> Iterator[OpenFile]:
    unsound = zipfile.BadZipFile, OSError, ValueError, NotImplementedError
    with file.seekable() as binary:
        with file.reporting_damage(None, *unsound):
            archive = zipfile.ZipFile(binary)
        if not _DOCUMENT_PARTS.isdisjoint(archive.namelist()):
            binary.seek(0)
            yield file._replace(binary=guarded(binary))
            return
        for entry in archive.infolist():
            if entry.is_dir() or _is_hidden(entry.filename):
                continue
            try:
                stream = archive.open(entry)
            except RuntimeError as error:  # A password, or a method that Python lacks.
                cause = f"{entry.filename} can't be opened ({error}); unpack the archive first"
                raise InputError(file.source, None, cause.replace(repr(entry), "")) from None
            except unsound as error:
                raise file.damage(None, error) from None
            yield from _member(file, entry.filename, stream, levels)


class _SoundHeader(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the archive's end."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(error) from None


def _tarred(file: OpenFile, levels: int) -> Iterator[OpenFile]:
    with (
        file.reporting_damage(None, tarfile.TarError),
        tarfile.open(fileobj=file.binary, mode="r|", tarinfo=_SoundHeader) as archive,
    ):
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            if entry.isdir() or _is_hidden(entry.name):
                continue
            if not entry.isfile() or not (stream := archive.extractfile(entry)):
                cause = (
                    f"{entry.name} is a link or a device, not a file; unpack the archive first, "
                    "and delete any link from one of its files to another"
                )
                raise InputError(file.source, None, cause)
            yield from _member(file, entry.name, stream, levels)
        # The compression's checksum comes last, after the archive's padding.
        while archive.fileobj and (rest := archive.fileobj.read(BUFFER_BYTES)):
            if rest.strip(b"\0"):
                raise file.damage(None, "more follows the archive's end")
