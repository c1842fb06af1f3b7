"""`headcount export`."""

import sys
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from headcount.cli.options.common import OutFile
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note
from headcount.cli.output.table_files import Batch, check_destination, write_table

app = typer.Typer()


@app.command(epilog="Example: headcount export wiki --out wiki.parquet")
def export(index: Annotated[Path, Argument(help="An index folder.")], out: OutFile = None) -> None:
    """Print an index's n-grams as ngram<TAB>count, which `import` reads, or write a table."""
    from headcount_service.read.stored_rows import export_rows
    from headcount_service.store.exactness import Exact
    from headcount_service.store.manifest import read_manifest

    orders = read_manifest(index).orders
    if out:
        check_destination(out)
        rows = sum(order.distinct for order in orders.values())
        with closing(_batches(index, rows)) as batches:
            write_table(out, {"ngram": str, "count": int}, batches, rows)
    else:
        sys.stdout.writelines(export_rows(index))
    if short := [str(length) for length, order in orders.items() if order.exact is Exact.NONE]:
        note(f"Read the counts of length {', '.join(short)} as “at least”: they are lower bounds")


def _batches(index: Path, rows: int) -> Generator[Batch, None, None]:
    from headcount_service.read.stored_rows import export_columns

    done = 0
    with show_progress() as progress:
        for ngrams, counts in export_columns(index):
            yield ngrams, counts
            progress("Writing rows", done := done + len(counts), rows)
