"""Counted rows from a count file of any kind, or from an archive of them."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path, PurePath

from headcount_common.errors import InputError
from headcount_common.files import parquet, workbooks
from headcount_common.files.passages import OpenFile, Passage
from headcount_service.read.formats import Format
from headcount_service.read.pieces import Piece, remark_piece
from headcount_service.read.settings import ReadSettings
from headcount_service.read.tables.collections import files_of_rows
from headcount_service.read.tables.count_lines import read_count_lines
from headcount_service.read.tables.layouts import published_layout
from headcount_service.read.tables.text_tables import text_table_pieces
from headcount_service.read.tables.totals import refusing_totals
from headcount_service.read.tables.typed_tables import parquet_pieces, workbook_pieces
from headcount_service.read.tables.years import read_by_period

_PASSAGE_CHARACTERS = 1 << 18
_TYPED_TABLES = {workbooks.MAGIC: workbook_pieces, parquet.MAGIC: parquet_pieces}
_UNREAD_TABLES = {
    b"\xd0\xcf\x11\xe0": "an xls workbook, or one with a password",
    b"ARROW1\0": "a Feather file",
    b"X\n\0\0": "an RDS file",
    b"RDX3\nX\n": "an RData file",
    b"SQLite format 3\0": "a database",
}
_DOCUMENTATION = re.compile(r"(?:read_?me|licen[cs]e|copying)(?:\.txt|\.md)?", re.IGNORECASE)


def count_pieces(path: Path, settings: ReadSettings, longest_line: int) -> Iterator[Piece]:
    for file in files_of_rows(path, settings.format):
        pieces = _file_pieces(file, settings, longest_line)
        if _DOCUMENTATION.fullmatch(PurePath(file.source).name):
            pieces = _unless_prose(file.source, pieces)
        yield from pieces


def _unless_prose(source: str, pieces: Iterator[Piece]) -> Iterator[Piece]:
    try:
        first = next(pieces, None)
    except InputError:
        yield remark_piece(source, "left out, as documentation")
        return
    yield from filter(None, chain([first], pieces))


def _file_pieces(file: OpenFile, settings: ReadSettings, longest_line: int) -> Iterator[Piece]:
    start = file.opening()
    for magic, kind in _UNREAD_TABLES.items():
        if start.startswith(magic):
            cause = f"this is {kind}; save the table as CSV, xlsx or Parquet"
            raise InputError(file.source, None, cause)
    for magic, table_pieces in _TYPED_TABLES.items():
        if start.startswith(magic):
            if settings.format not in (Format.TSV, Format.COCA):
                cause = f"this table is read by its columns; leave out --format {settings.format}"
                raise InputError(file.source, None, cause)
            yield from refusing_totals(file.source, table_pieces(file, settings))
            return
    passages = _passages(file, settings.encoding, longest_line)
    if not (opening := next((each for each in passages if not each.text.isspace()), None)):
        return
    if settings.format is Format.TSV or settings.columns:
        yield from refusing_totals(file.source, text_table_pieces(opening, passages, settings))
        return
    opening, layout, remark = published_layout(opening, settings)
    if remark:
        yield remark_piece(file.source, remark)
    read = partial(read_by_period, period=settings.period) if settings.period else read_count_lines
    yield from (partial(read, each, layout) for each in chain([opening], passages))


def _passages(file: OpenFile, encoding: str, longest_line: int) -> Iterator[Passage]:
    for passage in file.passages(encoding=encoding, size=_PASSAGE_CHARACTERS):
        if len(passage.text) > _PASSAGE_CHARACTERS + longest_line:
            cause = f"--memory allows a line {longest_line:,} characters; raise it, or split it"
            raise passage.error(len(passage.text) - 1, cause)
        yield passage
