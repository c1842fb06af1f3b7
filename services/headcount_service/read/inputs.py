"""Which files a command's paths stand for, and reading one of them."""

import os
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

from headcount_common.errors import HeadcountError
from headcount_common.files.copies import find_copies, is_named_as_archive
from headcount_common.files.folders import files_under
from headcount_common.files.passages import MAX_LINE_CHARACTERS, STANDARD_INPUT, source_name
from headcount_service.read.formats import Format
from headcount_service.read.pieces import Piece, remark_piece
from headcount_service.read.settings import ReadSettings
from headcount_service.read.tables.collections import (
    holds_rows,
    members_with_rows,
    refuse_several_editions,
    second_vocabularies,
)
from headcount_service.read.tables.files import count_pieces
from headcount_service.read.tables.stored_rows import index_pieces
from headcount_service.read.text.sentences import text_pieces
from headcount_service.read.text.stored import stored_text_pieces
from headcount_service.store.files import DATA_FILE
from headcount_service.store.manifest import MANIFEST_FILE


@dataclass(frozen=True)
class InputFile:
    path: Path
    format: Format
    source: int
    """Which of the command's paths it came from."""
    bytes: int
    modified: int | None
    """None for a pipe, which can be read only once."""
    above: str = ""
    """A folder above that path, which is no part of a document's name."""
    copies: tuple[Path, ...] = ()
    """Compressed files and archives that were left out, since they repeat it."""

    @property
    def is_pipe(self) -> bool:
        return self.modified is None

    @property
    def telling_file(self) -> Path:
        """It changes if the contents do. An index's manifest has its fingerprint."""
        return self.path / MANIFEST_FILE if self.format is Format.INDEX else self.path


def find_inputs(
    paths: Sequence[Path],
    format: Format,
    *,
    is_left_out: Callable[[Path], bool] = lambda path: False,
) -> list[InputFile]:
    """Folders stand for all the files below them, but for hidden ones and those left out."""
    found: dict[Path, InputFile] = {}
    for source, (path, above) in enumerate(zip(paths, _folders_above(paths), strict=True)):
        for file in _walk(path, format, is_left_out):
            if file.resolve() in found:
                raise HeadcountError(f"{file} is given twice, and would count twice; give it once")
            found[file.resolve()] = replace(_described(file, format, source), above=above)
    if not found:
        raise HeadcountError(f"found no {format} files in {', '.join(map(str, paths))}")
    inputs = {file.path: file for file in found.values()}
    for path in second_vocabularies(_on_disk(inputs), format):
        del inputs[path]
    members = partial(members_with_rows, format=format)
    copies = find_copies(_on_disk(inputs), members, are_texts=format.is_text)
    for copy, original in copies.items():
        kept = inputs[copies.get(original, original)]
        inputs[kept.path] = replace(kept, copies=(*kept.copies, inputs.pop(copy).path))
    if not format.is_text:
        refuse_several_editions(_names(_on_disk(inputs), format), format)
    return list(inputs.values())


def read_pieces(
    file: InputFile, settings: ReadSettings, longest_line: int = MAX_LINE_CHARACTERS
) -> Iterator[Piece]:
    if file.format is Format.INDEX and settings.keep_text:
        yield from stored_text_pieces(file.path)
    elif file.format is Format.INDEX:
        yield from index_pieces(file.path, settings.order, settings.floors)
    elif file.format.is_text:
        yield from text_pieces(file.path, settings, longest_line, file.above)
    else:
        yield from count_pieces(file.path, settings, longest_line)
    for copy in file.copies:
        yield remark_piece(source_name(copy), "left out, as a copy of what lies beside it")


def how_to_add(text: Path | str, folder: Path) -> str:
    command = [
        "indexes",
        "add",
        folder.name.partition("@")[0],
        str(text),
        "--library",
        str(folder.parent),
    ]
    return f"To make the index's next version, with more text: `headcount {shlex.join(command)}`"


def _folders_above(paths: Sequence[Path]) -> list[str]:
    """Each one's own folder or, for paths of one name, the folder that holds them all."""
    folders = defaultdict(list)
    for path in map(Path.absolute, paths):
        folders[path.name].append(path.parent)
    common = {name: Path(os.path.commonpath(own)) for name, own in folders.items()}
    return [f"{source_name(common[path.absolute().name]).rstrip('/')}/" for path in paths]


def _is_index(path: Path) -> bool:
    return (path / MANIFEST_FILE).is_file() and (path / DATA_FILE).is_file()


def _walk(path: Path, format: Format, is_left_out: Callable[[Path], bool]) -> Iterator[Path]:
    for file in files_under(path, is_whole=_is_index, is_left_out=is_left_out):
        is_named = file == path or is_named_as_archive(file)
        if _is_index(file) or holds_rows(file.name, format, is_named=is_named):
            yield file


def _described(path: Path, format: Format, source: int) -> InputFile:
    if _is_index(path):
        if format.is_text:
            advice = how_to_add("TEXT", path.absolute())
            raise HeadcountError(f"{path} is an index, which `headcount import` takes. {advice}")
        status = (path / DATA_FILE).stat()
        return InputFile(path.absolute(), Format.INDEX, source, status.st_size, status.st_mtime_ns)
    if path == STANDARD_INPUT or not path.is_file():
        return InputFile(path, format, source, 0, None)
    status = path.stat()
    return InputFile(path.absolute(), format, source, status.st_size, status.st_mtime_ns)


def _on_disk(inputs: dict[Path, InputFile]) -> list[Path]:
    """The plain files, which can be read more than once."""
    files = (file for file in inputs.values() if file.format is not Format.INDEX)
    return [file.path for file in files if not file.is_pipe]


def _names(paths: Sequence[Path], format: Format) -> Iterator[PurePath]:
    """Web 1T's archives are listed before any is counted, since each may hold a language."""
    for path in paths:
        if format is Format.WEB1T and is_named_as_archive(path):
            yield from (PurePath(file.source) for file in members_with_rows(path, format))
        else:
            yield path
