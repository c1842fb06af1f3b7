"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

Encoding = Annotated[str, Option(help="The input's text encoding.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
Model = Annotated[Path | None, Option("--model", metavar="MODEL", help="Default: the starter's.")]
Counts = Annotated[
    str | None, Option(metavar="WHERE", help="The model's index, as a URL or a folder.")
]
OtherCounts = Annotated[
    bool, Option("--other-counts", help="Let a network take another index than its own.")
]
AnyCounts = Annotated[
    str | None,
    Option(metavar="WHERE", help="A URL or index folder. Default: HEADCOUNT_URL, or the starter."),
]
IndexName = Annotated[
    str | None, Option("--index", metavar="NAME", help="One index of a library or a server.")
]
OutFile = Annotated[
    Path | None,
    Option("--out", metavar="FILE", help="Write a table: .csv, .tsv, .parquet or .xlsx."),
]
ModelOrder = Annotated[
    int | None,
    Option("--order", min=1, max=8, help="The language model's order. Default: the index's."),
]
Seed = Annotated[int, Option(min=0, max=2**32)]
