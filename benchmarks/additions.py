"""Adding a hundredth to an index, against building it all again.

python -m benchmarks.additions --data FOLDER --work SCRATCH [--keep-text] [--annotate]

The addition is every hundredth line of the text. Both ways must give the same fingerprint.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.measure import run_measured
from benchmarks.treebanks import data_file
from headcount_common.files.passages import read_lines
from headcount_service.store.manifest import read_manifest
from tests.support.servers import HEADCOUNT


def main(
    data: Annotated[Path, typer.Option(exists=True, help="A folder with text/.")],
    work: Annotated[Path, typer.Option(exists=True)],
    keep_text: bool = False,
    annotate: Annotated[bool, typer.Option(help="Of Wikinews alone, which is parsed.")] = False,
) -> None:
    options, texts = ["--lowercase"], sorted((data / "text").iterdir())
    if keep_text or annotate:
        options.append("--keep-text")
    if annotate:
        options, texts = [*options, "--annotate"], [data_file(data, "text/wikinews")]
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        old, new, library, whole = (Path(scratch, n) for n in ("old", "new", "library", "whole"))
        divide(texts, old, new)
        run_measured([HEADCOUNT, "build", old, "--out", library / "text", *options])
        add = [HEADCOUNT, "indexes", "add", "text", new, "--library", library]
        added = run_measured(add)
        fingerprint = read_manifest(library / "text").fingerprint
        shutil.rmtree(library)
        built = run_measured([HEADCOUNT, "build", old, new, "--out", whole, *options])
        assert fingerprint == read_manifest(whole).fingerprint
    for name, run in ("Adding", added), ("Building", built):
        print(f"{name}: {run.seconds:.1f} s, {run.cpu_seconds:.1f} s of CPU")
    print(f"Share of the time: {added.seconds / built.seconds:.2f}")


def divide(texts: list[Path], old: Path, new: Path) -> None:
    old.mkdir()
    new.mkdir()
    for path in texts:
        lines = [f"{line}\n" for _, line in read_lines(path)]
        name = path.name.partition(".")[0]
        (new / f"{name}.txt").write_text("".join(lines[::100]), "utf-8")
        del lines[::100]
        (old / f"{name}.txt").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    typer.run(main)
