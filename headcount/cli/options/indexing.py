"""What the commands that make an index share: their options, and their report."""

import json
import re
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from headcount.cli.output.streams import printable

if TYPE_CHECKING:
    from headcount_service.store.manifest import Manifest, Order

Texts = Annotated[
    list[Path], Argument(metavar="TEXT...", help="Files, folders, archives, or - for stdin.")
]
Meta = Annotated[
    list[str] | None,
    Option(metavar="FIELD[,FIELD]", help="Store these fields of each document, for --where."),
]
AnnotatingModel = Annotated[
    Path | None, Option("--model", help="The model that gives the layers. Default: the starter.")
]
AnnotatingCounts = Annotated[
    str | None, Option("--counts", metavar="WHERE", help="Those that --model was trained with.")
]
Out = Annotated[Path, Option(metavar="INDEX", help="The index folder to make, or the library.")]
MinCount = Annotated[
    str, Option(metavar="N", help="Drop rarer n-grams. 1,2,5 gives one cut-off for each order.")
]
Lowercase = Annotated[bool, Option("--lowercase", help="Fold case, before any cut-off.")]
Memory = Annotated[
    str, Option(metavar="SIZE", help="For all processes together; on a cluster, for each thread.")
]
WorkerCount = Annotated[int | None, Option(min=1, help="Processes. By default, one a core.")]
Scratch = Annotated[
    Path | None, Option(metavar="FOLDER", help="For working files. By default, beside the index.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing index.")]
AllowRepeats = Annotated[
    bool, Option("--allow-repeats", help="Count a text or table that the input has twice, twice.")
]
DiskCheck = Annotated[bool, Option(help="Refuse to start if the disk looks too small.")]
AsManifest = Annotated[bool, Option("--json", help="Print the index's manifest.")]


def cut_offs(min_count: str) -> tuple[int, ...]:
    # No leading zeros: 1,000 is a thousand, not two cut-offs.
    if not re.fullmatch(r"[1-9]\d{0,18}(,[1-9]\d{0,18})*", min_count):
        cause = "write a whole number from 1 up in plain digits, or one for each order, as 1,2,5"
        raise typer.BadParameter(cause, param_hint="--min-count")
    return tuple(map(int, min_count.split(",")))


def show_made(out: Path, manifests: "dict[str, Manifest]", as_json: bool) -> None:
    if "" in manifests:
        show_manifest(out, manifests[""], as_json)
    elif as_json:
        print(json.dumps({name: own.model_dump() for name, own in manifests.items()}, indent=2))
    else:
        for name, own in manifests.items():
            length, order = min(own.orders.items())
            size = f"{own.data_bytes / 1e6:,.1f} MB, {order.total:,} {length}-grams"
            print(f"{out / name}: {size}, fingerprint {own.fingerprint}")


def show_manifest(folder: Path, manifest: "Manifest", as_json: bool) -> None:
    if as_json:
        print(manifest.model_dump_json(indent=2))
        return
    print(f"{folder}: {manifest.data_bytes / 1e6:,.1f} MB, fingerprint {manifest.fingerprint}")
    for order, held in manifest.orders.items():
        figures = f"{held.distinct:,} distinct, {held.total:,} in all"
        print(f"  {order}-grams: {figures}{_shortfall(held)}")
    if text := manifest.text:
        print(f"  text: {text.sentences:,} sentences, which whoever may query the index can read")
        for origins, names in groupby(text.layers, text.layers.__getitem__):
            print(f"  layers: {', '.join(names)}, from {' and '.join(origins)}")
        if text.fields:
            print(printable(f"  fields: {', '.join(text.fields)}"))
    for first, last in dict.fromkeys(s.years for s in manifest.sources if s.years):
        print(f"  years: {first}-{last}")


def _shortfall(order: "Order") -> str:
    if order.exact == "none":
        return "; every count is a lower bound, shown as “at least”"
    dropped = f"those seen under {order.min_count:,} times" if order.min_count > 1 else "rare ones"
    return f"; {dropped} were dropped" if order.exact == "found" else ""
