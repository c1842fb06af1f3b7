"""Some columns of a Parquet file, a few rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from headcount_text.files import OpenFile

MAGIC = b"PAR1"
_READ_BYTES = 1 << 20
_BATCH_BYTES = 1 << 18
_MOST_ROWS = 1 << 13


def parquet_columns(file: OpenFile, choose: Callable[[Any], Sequence[str]]) -> Iterator[Any]:
    """Arrow record batches of the columns that `choose` names, given the file's Arrow schema."""
    import pyarrow
    from pyarrow.parquet import ParquetFile

    with (
        file.seekable() as binary,
        file.reporting_damage(None, pyarrow.ArrowException, OSError, UnicodeError),
    ):
        # With a buffer, a row group is not read into memory whole.
        table = ParquetFile(
            binary, buffer_size=_READ_BYTES, pre_buffer=False, page_checksum_verification=True
        )
        columns = list(choose(table.schema_arrow))
        for number in range(table.num_row_groups):
            group, read = table.metadata.row_group(number), 0
            rows = _BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
            size = min(max(rows, 1), _MOST_ROWS)
            for batch in table.iter_batches(size, [number], columns, use_threads=False):
                batch.validate(full=True)
                read += len(batch)
                yield batch.select(columns)
            if read != group.num_rows:
                raise file.damage(None, f"{read:,} rows of {group.num_rows:,} could be read")
