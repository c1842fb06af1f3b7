"""`headcount export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

app = typer.Typer()


@app.command(epilog="Example: headcount export wiki | gzip > wiki.tsv.gz")
def export(index: Annotated[Path, Argument(help="An index folder.")]) -> None:
    """Print an index's n-grams as ngram<TAB>count, which `import` reads."""
    from headcount_service.read.indexes import export_rows

    sys.stdout.writelines(export_rows(index))
