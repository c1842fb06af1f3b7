"""Some columns of a Parquet file, a few rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from headcount_common.files.passages import OpenFile

# A plain file's first word may be PAR1 too. In Parquet, a page's header or the footer follows.
MAGIC = b"PAR1\x15"
_READ_BYTES = 1 << 20
_BATCH_BYTES = 1 << 18
_PROBED_ROWS = 32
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
            # A value that repeats is stored once, so the stored size alone may mislead.
            first = islice(table.iter_batches(_PROBED_ROWS, [number], columns, False), 1)
            probed = sum(batch.nbytes // max(len(batch), 1) for batch in first)
            row_bytes = max(group.total_byte_size // max(group.num_rows, 1), probed, 1)
            size = min(max(_BATCH_BYTES // row_bytes, 1), _MOST_ROWS)
            for batch in table.iter_batches(size, [number], columns, use_threads=False):
                batch.validate(full=True)
                read += len(batch)
                yield batch.select(columns)
            if read != group.num_rows:
                raise file.damage(None, f"{read:,} rows of {group.num_rows:,} could be read")
