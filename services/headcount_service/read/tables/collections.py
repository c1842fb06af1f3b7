"""Which files of a published collection hold rows, and which repeat others."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from headcount_common.errors import HeadcountError
from headcount_common.files.archives import open_files
from headcount_common.files.copies import distinct_files
from headcount_common.files.passages import OpenFile, source_name
from headcount_service.read.formats import Format

_WEB1T_SHARD = re.compile(r"\dgm-\d+", re.IGNORECASE)
_WEB1T_ROWS = re.compile(r"(vocab(_cs)?|\dgm-\d+)(\.\w+){0,2}", re.IGNORECASE)
_NOT_ROWS = {
    Format.WEB1T: re.compile(r"total(\.\w+)?|.*\.idx(\.\w+)?", re.IGNORECASE),
    Format.BOOKS: re.compile(r".*total_?counts.*", re.IGNORECASE),
}


def holds_rows(name: str, format: Format, *, is_named: bool) -> bool:
    """`is_named` if the user gave this very file, and not its folder or archive."""
    if format is Format.WEB1T and not is_named:
        return bool(_WEB1T_ROWS.fullmatch(name))
    return not (format in _NOT_ROWS and _NOT_ROWS[format].fullmatch(name))


def members_with_rows(path: Path, format: Format) -> Iterator[OpenFile]:
    for file in open_files(path):
        is_named = file.source == source_name(path)
        if is_named or holds_rows(PurePath(file.source).name, format, is_named=False):
            yield file


def files_of_rows(path: Path, format: Format) -> Iterator[OpenFile]:
    """The file itself or, of an archive, each file that adds rows."""
    read: list[PurePath] = []
    vocabularies: dict[PurePath, str] = {}
    for file in distinct_files(path, members_with_rows(path, format)):
        name = PurePath(file.source)
        is_vocabulary = _stem(name) in ("vocab", "vocab_cs")
        if is_vocabulary and vocabularies.setdefault(name.parent, _stem(name)) != _stem(name):
            _require_web1t(name, format)
        else:
            read.append(name)
            yield file
    refuse_several_editions(read, format)


def second_vocabularies(paths: list[Path], format: Format) -> list[Path]:
    """Web 1T lists its unigrams twice: by spelling in `vocab`, and by count in `vocab_cs`."""
    first = {path.parent for path in paths if _stem(path) == "vocab"}
    second = [path for path in paths if _stem(path) == "vocab_cs" and path.parent in first]
    if second:
        _require_web1t(second[0], format)
    return second


def refuse_several_editions(paths: Iterable[PurePath], format: Format) -> None:
    """Each language of Web 1T's European edition has a folder with the same file names."""
    folders: dict[str, set[PurePath]] = {}
    for path in paths:
        stem = _stem(path).removesuffix("_cs")
        if _WEB1T_SHARD.fullmatch(stem) or (stem == "vocab" and format is Format.WEB1T):
            folders.setdefault(stem, set()).add(path.parent)
    editions = {
        str(folder.parent if re.fullmatch(r"\dgms", folder.name, re.IGNORECASE) else folder)
        for shared in folders.values()
        if len(shared) > 1
        for folder in shared
    }
    if editions:
        raise HeadcountError(
            "these folders hold Web 1T files of the same names, so they are different languages "
            f"or copies, and would be summed: {', '.join(sorted(editions))}. Give one at a time"
        )


def _require_web1t(path: PurePath, format: Format) -> None:
    if format is not Format.WEB1T:
        raise HeadcountError(f"{path} belongs to Web 1T. Use {Format.WEB1T.command}")


def _stem(path: PurePath) -> str:
    return path.name.lower().partition(".")[0]
