"""`headcount parse` of raw text with one worker and with two, start-up included.

python -m benchmarks.parse_workers --data FOLDER [--megabytes 3] [--runs 3]

Two separate commands show the most that the machine's two cores can give.
"""

import filecmp
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmarks.treebanks import HEADCOUNT
from headcount_common.files.passages import read_passages


def main(
    data: Annotated[Path, typer.Option(help="A folder with text/wikinews.")],
    megabytes: int = 3,
    runs: int = 3,
) -> None:
    news = next((data / "text").glob("wikinews*"))
    with tempfile.TemporaryDirectory() as folder:
        lines = next(read_passages(news, size=megabytes * 10**6)).text.splitlines(keepends=True)
        whole, *halves = (Path(folder, name) for name in ("whole", "even", "odd"))
        for path, own in zip((whole, *halves), (lines, lines[::2], lines[1::2]), strict=True):
            path.write_text("".join(own), "utf-8")
        ways = {
            "One worker": [(whole, 1)],
            "Two workers": [(whole, 2)],
            "Two commands, each with half": [(half, 1) for half in halves],
        }
        seconds = {name: [] for name in ways}
        for name in [*ways] * runs:
            seconds[name].append(_seconds(ways[name]))
        assert filecmp.cmp(f"{whole}.1", f"{whole}.2", shallow=False), "the outputs differ"
    print("| Way | Median seconds | Times as fast | Each run |\n| --- | --: | --: | --- |")
    for name, own in seconds.items():
        ratio = median(seconds["One worker"]) / median(own)
        print(
            f"| {name} | {median(own):.1f} | {ratio:.2f} | {', '.join(f'{s:.1f}' for s in own)} |"
        )


def _seconds(jobs: list[tuple[Path, int]]) -> float:
    """All the jobs at once."""
    start, processes = time.perf_counter(), []
    for text, workers in jobs:
        with Path(f"{text}.{workers}").open("wb") as out:
            command = [*HEADCOUNT, "parse", text, "--workers", str(workers)]
            processes.append(subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL))
    assert {process.wait() for process in processes} == {0}
    return time.perf_counter() - start


if __name__ == "__main__":
    typer.run(main)
