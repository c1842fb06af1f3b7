"""`--out`: a table as a CSV, TSV, Parquet or xlsx file, which appears whole or not at all."""

import codecs
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from headcount.cli.output.cells import Kind, Values, arrow_type, as_arrow, as_arrow_text, as_list
from headcount.cli.output.streams import note
from headcount.cli.output.workbooks import MAX_ROWS, write_workbook
from headcount_common.errors import HeadcountError
from headcount_common.files.drafts import draft_folder

Columns = Mapping[str, Kind]
Batch = Sequence[Values]
"""Some rows, as one sequence of values for each column."""

# What a reader that guesses types may take for a formula, a number, a date or a missing value.
_RETYPED = r"^[=+\-@].|^[\d.,:/%eE+\- ]*\d[\d.,:/%eE+\- ]*$|(?i:^(n/?a|nan|null|none|true|false)$)"
# That reads the same as a number.
_PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,8})(\.\d{0,5}[1-9])?$"


def check_output(out: Path | None, as_json: bool, inputs: Iterable[Path | None] = ()) -> None:
    """Call this before the work, which may take hours."""
    if not out:
        return
    if as_json:
        raise HeadcountError("give --out or --json, not both")
    folder = out.resolve().parent
    if out.suffix.lower() not in _WRITERS:
        raise HeadcountError(f"--out {out}: the name must end in .csv, .tsv, .parquet or .xlsx")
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


def _write_delimited(path: Path, columns: Columns, batches: Iterable[Batch], between: str) -> None:
    import pyarrow as pa
    from pyarrow import compute

    header = [_quoted_if_needed(pa.array([name]), between) for name in columns]
    example = None
    with path.open("wb") as file:
        # Without the byte order mark, Excel does not read the file as UTF-8.
        file.write(codecs.BOM_UTF8 + (lines := _lines(header, between)))
        is_ascii = lines.isascii()
        for batch in batches:
            cells = []
            for values, kind in zip(batch, columns.values(), strict=True):
                texts = as_arrow_text(values, kind)
                if arrow_type(kind) in (pa.string(), pa.large_string()):
                    example = example or _first_retyped(texts)
                    texts = _quoted(texts) if between == "," else _quoted_if_needed(texts, between)
                elif arrow_type(kind) == pa.bool_():
                    texts = compute.ascii_upper(texts)  # R takes no other spelling.
                elif kind not in (int, float):
                    texts = _quoted_if_needed(texts, between)
                cells.append(texts)
            file.write(lines := _lines(cells, between))
            is_ascii = is_ascii and lines.isascii()
    if is_ascii:  # Then the mark is of no use, and some readers take it for part of a name.
        _drop_byte_order_mark(path)
    if example:
        note(
            f"{'CSV' if between == ',' else 'TSV'} can't mark {example[:40]!r} as text, so a "
            "program that opens the file may retype it; .parquet and .xlsx can"
        )


def _quoted(texts: Any) -> Any:
    from pyarrow import compute

    doubled = compute.replace_substring(texts, '"', '""')
    return compute.binary_join_element_wise('"', doubled, '"', "")


def _quoted_if_needed(texts: Any, between: str) -> Any:
    from pyarrow import compute

    is_needed = compute.match_substring_regex(texts, f'["\r\n{between}]')
    return compute.if_else(is_needed, _quoted(texts), texts)


def _lines(cells: Sequence[Any], between: str) -> bytes:
    import pyarrow as pa
    from pyarrow import compute

    rows = compute.binary_join_element_wise(*cells, between, null_handling="replace")
    if not len(rows):
        return b""
    as_one_list = pa.ListArray.from_arrays([0, len(rows)], pa.chunked_array(rows).combine_chunks())
    return bytes(compute.binary_join(as_one_list, "\n")[0].as_buffer()) + b"\n"


def _first_retyped(texts: Any) -> str | None:
    from pyarrow import compute

    retyped = texts.filter(compute.match_substring_regex(texts, _RETYPED))
    changed = retyped.filter(compute.invert(compute.match_substring_regex(retyped, _PLAIN_NUMBER)))
    return changed[0].as_py() if len(changed) else None


def _drop_byte_order_mark(path: Path) -> None:
    with path.open("rb") as marked:
        path.unlink()
        marked.seek(len(codecs.BOM_UTF8))
        with path.open("wb") as file:
            shutil.copyfileobj(marked, file)


def _write_parquet(path: Path, columns: Columns, batches: Iterable[Batch]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    schema = pa.schema([(name, arrow_type(kind)) for name, kind in columns.items()])
    with path.open("wb") as file, parquet.ParquetWriter(file, schema) as writer:
        for batch in batches:
            writer.write_table(pa.table([*map(as_arrow, batch, columns.values())], schema=schema))


def _write_xlsx(path: Path, columns: Columns, batches: Iterable[Batch]) -> None:
    rows = (row for batch in batches for row in zip(*map(as_list, batch), strict=True))
    write_workbook(path, list(columns), rows)


_WRITERS: dict[str, Callable[[Path, Columns, Iterable[Batch]], None]] = {
    ".csv": partial(_write_delimited, between=","),
    ".tsv": partial(_write_delimited, between="\t"),
    ".parquet": _write_parquet,
    ".xlsx": _write_xlsx,
}
