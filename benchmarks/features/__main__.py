"""Time every feature through every interface, on a small and a large input.

python -m benchmarks.features --data FOLDER --index INDEX --work SCRATCH [--only 'top/*']

With --release, each time is also given as a share of that version's, and the answers are compared.
"""

import os
import statistics
import sys
import time
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.features.answers import difference
from benchmarks.features.inputs import Inputs
from benchmarks.features.interfaces import Failed
from benchmarks.features.rows import ROWS, Row
from benchmarks.features.samples import Samples
from benchmarks.features.versions import Version
from benchmarks.peers.servers import exit_stack
from tests.support.servers import HEADCOUNT

Globs = list[str] | None


def main(
    data: Annotated[Path, typer.Option(exists=True, help="With text/, treebanks/ and counts/.")],
    index: Annotated[Path, typer.Option(exists=True, help="A lower-cased index of text.")],
    work: Annotated[Path, typer.Option(help="Keeps samples of the text, and their indexes.")],
    release: Annotated[
        Path | None, typer.Option(exists=True, help="Another checkout's .venv/bin/headcount.")
    ] = None,
    release_index: Annotated[
        Path | None, typer.Option(exists=True, help="If it can't read INDEX: one that it built.")
    ] = None,
    only: Annotated[
        Globs, typer.Option(help="Rows, such as 'top/*' or '*/js'. Repeatable.")
    ] = None,
    skip: Annotated[Globs, typer.Option(help="Rows to leave out. Repeatable.")] = None,
    seconds: Annotated[float, typer.Option(help="Repeat each row and size for so long.")] = 0.5,
) -> None:
    rows = [row for row in ROWS if row in named(only or ["*"]) and row not in named(skip or [])]
    inputs = Inputs(data.resolve(), work.resolve())
    installed = {"today": (Path(HEADCOUNT), dict(os.environ), index)}
    if release:
        # It must not import our packages.
        env = os.environ | {"PYTHONPATH": ""}
        installed["release"] = release.absolute(), env, release_index or index
    # We read what an older version stored, but it may not read what we do.
    oldest = "release" if release else "today"
    samples = Samples(*installed[oldest][:2], inputs.data, inputs.work / f"made-by-{oldest}")
    with exit_stack() as stack:
        versions = [stack.enter_context(Version(*parts, samples)) for parts in installed.values()]
        print("| Row | Small | ms | Share | Large | ms | Share |\n| --- |" + " --: |" * 6)
        faulty = []
        for row in rows:
            try:
                if not report(row, versions, inputs, seconds):
                    faulty.append(row.name)
            except Failed as failure:
                print(f"{row.name} failed: {failure}", file=sys.stderr)
                faulty.append(row.name)
    if faulty:
        sys.exit(f"These rows failed, or their answers differ: {' '.join(faulty)}")


def named(globs: list[str]) -> list[Row]:
    for glob in globs:
        if not any(fnmatchcase(row.name, glob) for row in ROWS):
            names = " ".join(row.name for row in ROWS)
            raise typer.BadParameter(f"{glob} is none of the rows: {names}")
    return [row for row in ROWS if any(fnmatchcase(row.name, glob) for glob in globs)]


def report(row: Row, versions: list[Version], inputs: Inputs, seconds: float) -> bool:
    """Print the row's line, and say whether the versions agree."""
    if row.warms_up:
        versions = warmed_up(row, versions, inputs)
    cells, agreed = [], True
    for size in row.input.sizes:
        (ours, *theirs), differs = take_turns(row, size, versions, inputs, seconds)
        share = f"{ours / theirs[0]:.2f}" if theirs else "–"
        if differs:
            print(f"{row.name}, {size:,}: {differs}", file=sys.stderr)
            share, agreed = f"{share} ≠", False
        cells += [f"{size:,}", f"{1000 * ours:,.{2 if ours < 0.1 else 0}f}", share]
    print(f"| {' | '.join([row.name, *cells, *[''] * (6 - len(cells))])} |", flush=True)
    return agreed


def warmed_up(row: Row, versions: list[Version], inputs: Inputs) -> list[Version]:
    """The versions that have this row, after an untimed run that compiles what it needs."""
    batch = row.input.draw(inputs, row.input.sizes[0])
    today, *others = versions
    row.interface.run(today, batch, False)
    try:
        for version in others:
            row.interface.run(version, batch, False)
    except Failed as failure:
        print(f"{row.name}: the release lacks it: {str(failure)[-200:]}", file=sys.stderr)
        return [today]
    return versions


def take_turns(
    row: Row, size: int, versions: list[Version], inputs: Inputs, seconds: float
) -> tuple[list[float], str | None]:
    """Each version's median time, and how the answers of the first round differ."""
    times: dict[Version, list[float]] = {version: [] for version in versions}
    batch, deadline, rounds, differs = None, time.monotonic() + seconds, 0, None
    while rounds < row.rounds or time.monotonic() < deadline:
        # A process that stays could remember a batch.
        if batch is None or row.interface.stays:
            batch = row.input.draw(inputs, size)
        compares, answers = rounds == 0 and len(versions) > 1, {}
        # Whichever is asked first takes longer, so every other round runs in the reverse order.
        for version in versions[:: -1 if rounds % 2 else 1]:
            taken, answers[version] = row.interface.run(version, batch, compares)
            times[version].append(taken)
        if compares:
            differs = difference(*answers.values())
        rounds += 1
    return [statistics.median(taken) for taken in times.values()], differs


if __name__ == "__main__":
    typer.run(main)
