"""`--out`: a table as a CSV, TSV, Parquet or xlsx file, which appears whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from headcount.cli.output.streams import note
from headcount_common.errors import HeadcountError
from headcount_common.files.drafts import draft_folder

Columns = Mapping[str, Any]
"""Each name with the kind of its values, as `cells` has them."""
Batch = Sequence[Any]
"""Some rows, as one sequence of values for each column."""

_MAX_SHEET_ROWS = 1_048_575
"""Below the header."""


def check_output(out: Path | None, as_json: bool, inputs: Iterable[Path | None] = ()) -> None:
    """Call this before the work, which may take hours."""
    if not out:
        return
    if as_json:
        raise HeadcountError("give --out or --json, not both")
    if out.suffix.lower() not in _WRITERS:
        raise HeadcountError(f"--out {out}: the name must end in .csv, .tsv, .parquet or .xlsx")
    check_place(out, inputs)


def check_place(out: Path, inputs: Iterable[Path | None] = ()) -> None:
    folder = out.resolve().parent
    if not folder.is_dir():
        raise HeadcountError(f"--out {out}: there is no folder {folder}")
    if out.exists() and not out.is_file():
        raise HeadcountError(f"--out {out} is not a file; choose another name")
    if not os.access(folder, os.W_OK) or (out.exists() and not os.access(out, os.W_OK)):
        raise HeadcountError(f"--out {out}: you may not write there")
    if out.exists() and any(path and path.exists() and path.samefile(out) for path in inputs):
        raise HeadcountError(f"--out {out} would replace the input; choose another name")


def write_table(out: Path, columns: Columns, batches: Iterable[Batch], rows: int) -> None:
    """`rows` is their number in all. One batch is in memory at a time."""
    suffix = out.suffix.lower()
    if suffix == ".xlsx" and rows > _MAX_SHEET_ROWS:
        raise HeadcountError(
            f"--out {out}: there are {rows:,} rows, and a spreadsheet holds "
            f"{_MAX_SHEET_ROWS:,}. Write .parquet or .csv"
        )
    with appearing_whole(out) as staged:
        _WRITERS[suffix](staged, columns, batches)
    note(f"Wrote {rows:,} row{'s' * (rows != 1)} to {out}")


@contextmanager
def appearing_whole(out: Path) -> Iterator[Path]:
    """Yields a draft with the same ending, which takes the file's place afterwards."""
    target = out.resolve()
    try:
        with draft_folder(target.parent, ".writing-") as scratch:
            yield (staged := scratch / f"draft{out.suffix.lower()}")
            with staged.open("rb") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, staged)
            staged.replace(target)
    except OSError as error:
        raise HeadcountError(f"can't write {out}: {error.strerror or error}") from None


def _write_delimited(path: Path, columns: Columns, batches: Iterable[Batch], between: str) -> None:
    from headcount.cli.output.delimited import write_delimited

    write_delimited(path, columns, batches, between)


def _write_parquet(path: Path, columns: Columns, batches: Iterable[Batch]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    from headcount.cli.output.cells import arrow_type, as_arrow

    schema = pa.schema([(name, arrow_type(kind)) for name, kind in columns.items()])
    # Most texts are distinct, so a dictionary of them takes time and saves no room.
    coded = [name for name, kind in columns.items() if kind is not str]
    with path.open("wb") as file, parquet.ParquetWriter(file, schema, use_dictionary=coded) as to:
        for batch in batches:
            to.write_table(pa.table([*map(as_arrow, batch, columns.values())], schema=schema))


def _write_xlsx(path: Path, columns: Columns, batches: Iterable[Batch]) -> None:
    from headcount.cli.output.workbooks import write_workbook

    write_workbook(path, columns, batches)


_WRITERS: dict[str, Callable[[Path, Columns, Iterable[Batch]], None]] = {
    ".csv": partial(_write_delimited, between=","),
    ".tsv": partial(_write_delimited, between="\t"),
    ".parquet": _write_parquet,
    ".xlsx": _write_xlsx,
}
