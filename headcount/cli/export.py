"""`headcount export`."""

import sys
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

from headcount.cli.options.common import OutFile
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note
from headcount.cli.output.table_files import Batch, Columns, check_output, write_table

if TYPE_CHECKING:
    from headcount_service.read.tables.exporting import Exported

app = typer.Typer()


@app.command(epilog="Example: headcount export wiki --out wiki.parquet")
def export(index: Annotated[Path, Argument(help="An index folder.")], out: OutFile = None) -> None:
    """Print an index's n-grams as ngram<TAB>count, which `import` reads, or write a table."""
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
