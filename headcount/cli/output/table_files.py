"""`--out`: a table as a CSV, Parquet or xlsx file, which appears whole or not at all."""

import codecs
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from headcount.cli.output.streams import note
from headcount.cli.output.workbooks import MAX_ROWS, write_workbook
from headcount_common.errors import HeadcountError
from headcount_common.files.drafts import draft_folder

Columns = Mapping[str, type[str | int | float | bool]]
Batch = Sequence[Sequence[Any]]
"""Some rows, as one sequence of values for each column."""

_ROWS_A_BATCH = 1 << 16
# What a reader that guesses types may take for a formula, a number, a date or a missing value.
_RETYPED = r"^[=+\-@].|^[\d.,:/%eE+\- ]*\d[\d.,:/%eE+\- ]*$|(?i:^(n/?a|nan|null|none|true|false)$)"


def check_destination(out: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Call this before the work, which may take hours."""
    folder = out.resolve().parent
    if out.suffix.lower() not in _WRITERS:
        raise HeadcountError(f"--out {out}: the name must end in .csv, .parquet or .xlsx")
    if not folder.is_dir():
        raise HeadcountError(f"--out {out}: there is no folder {folder}")
    if out.exists() and not out.is_file():
        raise HeadcountError(f"--out {out} is not a file; choose another name")
    if not os.access(folder, os.W_OK) or (out.exists() and not os.access(out, os.W_OK)):
        raise HeadcountError(f"--out {out}: you may not write there")
    if out.exists() and any(path and path.exists() and path.samefile(out) for path in inputs):
        raise HeadcountError(f"--out {out} would replace the input; choose another name")


def write_rows(out: Path, columns: Columns, rows: Iterator[Sequence[Any]], size: int) -> None:
    batches = iter(lambda: list(zip(*islice(rows, _ROWS_A_BATCH), strict=True)), [])
    write_table(out, columns, batches, size)


def write_table(out: Path, columns: Columns, batches: Iterable[Batch], rows: int) -> None:
    """`rows` is their number in all. One batch is in memory at a time."""
    suffix, target = out.suffix.lower(), out.resolve()
    if suffix == ".xlsx" and rows > MAX_ROWS:
        raise HeadcountError(
            f"--out {out}: there are {rows:,} rows, and a spreadsheet holds {MAX_ROWS:,}. "
            "Write .parquet or .csv"
        )
    try:
        with draft_folder(target.parent, ".writing-") as scratch:
            _WRITERS[suffix](staged := scratch / "table", columns, batches)
            with staged.open("rb") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, staged)
            staged.replace(target)
    except OSError as error:
        raise HeadcountError(f"can't write {out}: {error.strerror or error}") from None
    note(f"Wrote {rows:,} row{'s' * (rows != 1)} to {out}")


def _write_csv(path: Path, columns: Columns, batches: Iterable[Batch]) -> None:
    from pyarrow import compute, csv

    example, is_ascii = None, True
    with path.open("wb") as file:
        # Without the byte order mark, Excel does not read the file as UTF-8.
        file.write(codecs.BOM_UTF8 + ",".join(columns).encode() + b"\n")
        for batch in _in_arrow(columns, batches):
            for number, (name, kind) in enumerate(columns.items()):
                values = batch[name]
                if kind is bool:
                    # R takes no other spelling for a logical value.
                    spelled = compute.if_else(values, "TRUE", "FALSE")
                    batch = batch.set_column(number, name, spelled)
                elif kind is str:
                    is_ascii &= compute.all(compute.string_is_ascii(values), min_count=0).as_py()
                    if not example:
                        example = values.filter(compute.match_substring_regex(values, _RETYPED))[:1]
            csv.write_csv(batch, file, csv.WriteOptions(include_header=False))
    if is_ascii:  # Then the mark is of no use, and some readers take it for part of a name.
        with path.open("rb") as marked:
            path.unlink()
            marked.seek(len(codecs.BOM_UTF8))
            with path.open("wb") as file:
                shutil.copyfileobj(marked, file)
    if example:
        note(
            f"CSV can't mark {example[0].as_py()[:40]!r} as text, so a program that opens the file "
            "may retype it; .parquet and .xlsx can"
        )


def _write_parquet(path: Path, columns: Columns, batches: Iterable[Batch]) -> None:
    from pyarrow import parquet

    with path.open("wb") as file, parquet.ParquetWriter(file, _schema(columns)) as writer:
        for batch in _in_arrow(columns, batches):
            writer.write_batch(batch)


def _write_xlsx(path: Path, columns: Columns, batches: Iterable[Batch]) -> None:
    write_workbook(
        path, list(columns), (row for batch in batches for row in zip(*batch, strict=True))
    )


def _schema(columns: Columns) -> Any:
    import pyarrow as pa

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    return pa.schema([(name, types[kind]) for name, kind in columns.items()])


def _in_arrow(columns: Columns, batches: Iterable[Batch]) -> Iterator[Any]:
    import pyarrow as pa

    return (pa.record_batch(list(batch), schema=_schema(columns)) for batch in batches)


_WRITERS = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_xlsx}
