"""Which files a command's paths stand for, and reading one of them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from headcount_service.read.counts import read_counts
from headcount_service.read.formats import Format, check_format
from headcount_service.read.indexes import index_pieces
from headcount_service.read.lines import Lines
from headcount_service.read.settings import ReadSettings
from headcount_service.read.text import text_pieces
from headcount_service.store.manifest import MANIFEST_FILE
from headcount_service.store.writer import DATA_FILE
from headcount_text.errors import HeadcountError
from headcount_text.files import MAX_LINE_CHARACTERS, STANDARD_INPUT, read_passages

_PASSAGE_CHARACTERS = 1 << 18
_WEB1T_ROWS = re.compile(r"(vocab(_cs)?|\dgm-\d+)(\.\w+)?", re.IGNORECASE)
_NOT_ROWS = {
    Format.WEB1T: re.compile(r"total|.*\.idx", re.IGNORECASE),
    Format.BOOKS: re.compile(r".*total_?counts.*", re.IGNORECASE),
}


@dataclass(frozen=True)
class InputFile:
    path: Path
    format: Format
    source: int
    """Which of the command's paths it came from."""
    bytes: int
    modified: int | None
    """None for a pipe, which can be read only once."""


def find_inputs(
    paths: Sequence[Path], format: Format, *, skip: Path | None = None
) -> list[InputFile]:
    """Folders stand for all the files below them, but for hidden ones and the folder `skip`."""
    found: dict[Path, InputFile] = {}
    for source, path in enumerate(paths):
        if path != STANDARD_INPUT and not path.exists():
            raise HeadcountError(f"{path}: no such file or folder")
        for file in _walk(path, format, skip):
            if file.resolve() in found:
                raise HeadcountError(f"{file} is given twice, and would count twice")
            found[file.resolve()] = _described(file, format, source)
    inputs = _without_second_vocabulary(list(found.values()), format)
    if not inputs:
        raise HeadcountError(f"found no {format} files in {', '.join(map(str, paths))}")
    return inputs


def read_pieces(
    file: InputFile, settings: ReadSettings, longest_line: int = MAX_LINE_CHARACTERS
) -> Iterator[Callable[[], Lines]]:
    """The file's pieces, each parsed only if called, so that workers can share one file."""
    if file.format is Format.INDEX:
        yield from index_pieces(file.path, settings.order, settings.floors)
        return
    if file.format.is_text:
        yield from text_pieces(file.path, settings, longest_line)
        return
    for passage in read_passages(file.path, encoding=settings.encoding, size=_PASSAGE_CHARACTERS):
        if len(passage.text) > _PASSAGE_CHARACTERS + longest_line:
            cause = (
                f"--memory allows a line {longest_line:,} characters; raise it, or split the line"
            )
            raise passage.error(len(passage.text) - 1, cause)
        if passage.first_line == 1:
            check_format(passage, file.format)
        yield partial(read_counts, passage, file.format, order=settings.order, years=settings.years)


def _is_index(path: Path) -> bool:
    return (path / MANIFEST_FILE).is_file() and (path / DATA_FILE).is_file()


def _walk(path: Path, format: Format, skip: Path | None) -> Iterator[Path]:
    if not path.is_dir() or _is_index(path):
        if not (format in _NOT_ROWS and _NOT_ROWS[format].fullmatch(path.name)):
            yield path
        return
    for child in sorted(path.iterdir()):
        if child.name.startswith(".") or child.resolve() == skip:
            continue
        if child.is_dir() or format is not Format.WEB1T or _WEB1T_ROWS.fullmatch(child.name):
            yield from _walk(child, format, skip)


def _described(path: Path, format: Format, source: int) -> InputFile:
    if _is_index(path):
        if format.is_text:
            raise HeadcountError(f"{path} is an index; merge or prune it with `headcount import`")
        status = (path / DATA_FILE).stat()
        return InputFile(path.absolute(), Format.INDEX, source, status.st_size, status.st_mtime_ns)
    if path == STANDARD_INPUT or not path.is_file():
        return InputFile(path, format, source, 0, None)
    status = path.stat()
    return InputFile(path.absolute(), format, source, status.st_size, status.st_mtime_ns)


def _without_second_vocabulary(inputs: list[InputFile], format: Format) -> list[InputFile]:
    """Web 1T lists its unigrams twice: by spelling in `vocab`, and by count in `vocab_cs`."""
    first = {file.path.parent for file in inputs if _stem(file) == "vocab"}
    second = [file for file in inputs if _stem(file) == "vocab_cs" and file.path.parent in first]
    if second and format is not Format.WEB1T:
        raise HeadcountError(f"{second[0].path} belongs to Web 1T. Use {Format.WEB1T.command}")
    return [file for file in inputs if file not in second]


def _stem(file: InputFile) -> str:
    return file.path.name.lower().partition(".")[0]
