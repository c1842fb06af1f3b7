"""`headcount export`."""

import sys
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from headcount.cli.options.common import ModelOrder, OutFile
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note, note_fallback
from headcount.cli.output.table_files import (
    Batch,
    Columns,
    appearing_whole,
    check_output,
    check_place,
    write_table,
)
from headcount_common.errors import HeadcountError

if TYPE_CHECKING:
    from headcount_service.read.tables.exporting import Exported

app = typer.Typer()


@app.command(epilog="Example: headcount export wiki --out wiki.parquet")
def export(
    index: Annotated[Path, Argument(help="An index folder.")],
    arpa: Annotated[
        bool, Option("--arpa", help="Write the language model instead. --out may end in .gz.")
    ] = False,
    order: ModelOrder = None,
    out: OutFile = None,
) -> None:
    """Print an index's n-grams as ngram<TAB>count, which `import` reads, or write a table."""
    if arpa:
        _export_model(index, order, out)
    elif order:
        raise HeadcountError("--order is that of a language model; add --arpa, or leave it out")
    else:
        _export_counts(index, out)


def _export_model(index: Path, order: int | None, out: Path | None) -> None:
    from xopen import xopen

    from headcount_service.engine.arpa import Arpa

    model = Arpa(index, order)
    note_fallback(model.fallback_orders)
    if not out:
        with closing(model.text()) as text:
            sys.stdout.buffer.writelines(text)
        return
    if out.suffix.lower() in (".csv", ".tsv", ".parquet", ".xlsx"):
        raise HeadcountError(f"--out {out}: an ARPA file is no table; end its name in .arpa")
    check_place(out, index.iterdir())
    with (
        show_progress() as progress,
        appearing_whole(out) as staged,
        xopen(staged, "wb", threads=0) as file,
        closing(model.text(progress)) as text,
    ):
        file.writelines(text)
    note(f"Wrote {sum(model.sizes.values()):,} n-grams to {out}")


def _export_counts(index: Path, out: Path | None) -> None:
    from headcount_service.read.tables import exporting
    from headcount_service.read.tables.marks import AT_LEAST_COLUMN
    from headcount_service.store.manifest import read_manifest

    manifest = read_manifest(index)
    check_output(out, as_json=False)
    stand_ins, short = exporting.stand_ins(manifest), exporting.orders_to_mark(manifest)
    with closing(exporting.export_batches(index)) as stored:
        exported = chain(stand_ins, stored)
        if out:
            rows = len(stand_ins) + sum(order.distinct for order in manifest.orders.values())
            columns: Columns = {"ngram": str, "count": int}
            if short or any(row.at_least for row in stand_ins):
                columns = {**columns, AT_LEAST_COLUMN: bool}
            with closing(_batches(exported, len(columns), rows)) as batches:
                write_table(out, columns, batches, rows)
        else:
            sys.stdout.writelines(batch.as_lines() for batch in exported)
    if short:
        mark = f"The column {AT_LEAST_COLUMN}" if out else "A leading 0"
        lengths = ", ".join(map(str, sorted(short)))
        note(f"Read the counts of length {lengths} as “at least”. {mark} marks them for `import`")


def _batches(exported: Iterable["Exported"], width: int, rows: int) -> Generator[Batch, None, None]:
    import numpy as np

    done = 0
    with show_progress() as progress:
        for ngrams, counts, at_least in exported:
            yield (ngrams, counts, np.full(len(counts), at_least))[:width]
            progress("Writing rows", done := done + len(counts), rows)
