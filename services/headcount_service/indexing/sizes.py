"""About how many bytes of plain text or rows a file stands for, without reading it all."""

import tarfile
import zipfile
from pathlib import Path, PurePath

from headcount_common.files import compression, parquet
from headcount_common.files.passages import open_file

_COMPRESSION = 3.5
# A dictionary can shrink a column of words to a few bits a row.
_LEAST_ROW_BYTES = 16
_WORKBOOK_PART = "xl/workbook.xml"


def plain_size(path: Path, size: int, *, is_text: bool) -> float:
    with open_file(path) as file:
        if not file.binary.seekable():
            return size * _COMPRESSION
        opening = file.opening()
    # Damage is for the reader to report.
    try:
        if opening.startswith(b"PK"):
            return _zip_size(path, size)
        if opening[257:262] == b"ustar":
            with tarfile.open(path, "r:") as archive:
                return sum(_member_size(member.name, member.size) for member in archive)
        if opening.startswith(parquet.MAGIC):
            return _parquet_size(path, is_text)
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile, tarfile.TarError):
        pass
    return size


def _zip_size(path: Path, size: int) -> float:
    with zipfile.ZipFile(path) as archive:
        if _WORKBOOK_PART in archive.namelist():
            return 2 * size  # Its XML is mostly markup, which compresses to little.
        return sum(_member_size(entry.filename, entry.file_size) for entry in archive.infolist())


def _member_size(name: str, size: int) -> float:
    packed = (*compression.SUFFIXES, ".tgz", ".zip", ".parquet")
    return size * (_COMPRESSION if PurePath(name.lower()).suffix in packed else 1)


def _parquet_size(path: Path, is_text: bool) -> int:
    """Only columns of strings are read; of a corpus, as a rule, the largest alone."""
    from pyarrow.parquet import read_metadata

    table = read_metadata(path)
    groups = [table.row_group(number) for number in range(table.num_row_groups)]
    sizes = [
        sum(group.column(column).total_uncompressed_size for group in groups)
        for column in range(table.num_columns)
        if table.schema.column(column).physical_type == "BYTE_ARRAY"
    ]
    strings: int = max(sizes, default=0) if is_text else sum(sizes)
    return max(strings, int(table.num_rows) * _LEAST_ROW_BYTES)
