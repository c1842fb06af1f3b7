"""Counts that contain the treebank: Latin, with an index of nothing but its training sentences.

python -m benchmarks.own_text --data FOLDER --work FOLDER [--network]
"""

import subprocess
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.treebanks import HEADCOUNT, evaluate, trained, treebank


def main(
    data: Annotated[Path, typer.Option(help="A folder with treebanks/.")],
    work: Annotated[Path, typer.Option(help="Where the index and the models are kept.")],
    network: bool = False,
) -> None:
    train, test = (treebank(data, f"latin-perseus-{part}") for part in ("train", "test"))
    index, kind = work / "latin", ["--network"] * network
    if not index.exists():
        work.mkdir(exist_ok=True)
        build = [*HEADCOUNT, "build", train, "--out", index, "--lowercase"]
        subprocess.run(build, check=True, capture_output=True)
    print("| Counts | UAS | LAS |\n| --- | --: | --: |")
    for name, counts in {"none": None, "own": index}.items():
        options = [*kind, *(["--counts", counts] if counts else [])]
        model = trained(train, work / f"latin-{name}{'-network' * network}.model", options)
        scores = evaluate(test, model, counts).scores()
        print(f"| {name} | {scores['UAS'].f1:.2f} | {scores['LAS'].f1:.2f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
