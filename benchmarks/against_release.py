"""Today's builds and string queries against those of another installed version.

python -m benchmarks.against_release --data FOLDER --release PATH/bin/headcount --work SCRATCH
"""

import shutil
import statistics
import time
from pathlib import Path
from typing import Annotated

import httpx
import typer

from benchmarks.measure import run_measured
from benchmarks.treebanks import treebank
from benchmarks.workloads import Workloads, as_strings
from tests.support.servers import HEADCOUNT, ServerProcess


def main(
    data: Annotated[Path, typer.Option(help="A folder with text/ and treebanks/.")],
    release: Annotated[Path, typer.Option(help="The other version's `headcount` command.")],
    work: Annotated[Path, typer.Option(help="A folder for the index.")],
    builds: int = 3,
    batches: int = 40,
) -> None:
    commands, index = (HEADCOUNT, release), work / "index"
    work.mkdir(exist_ok=True)

    def build(command: object, text: Path) -> float:
        shutil.rmtree(index, ignore_errors=True)
        return run_measured([command, "build", text, "--out", index, "--lowercase"]).seconds

    for command in commands:  # Compiles the kernels.
        build(command, Path("LICENSE"))
    print("| What | Today | Release | Ratio |\n| --- | --: | --: | --: |")
    times = [[build(command, data / "text") for command in commands] for _ in range(builds)]
    report("Building the text, s", times)
    compare_queries(data, release, index, batches)


def compare_queries(data: Path, release: Path, index: Path, batches: int) -> None:
    queries = Workloads(treebank(data, "ewt-train"))
    with (
        ServerProcess(HEADCOUNT, "serve", "--port", 0, index) as ours,
        ServerProcess(release, "serve", "--port", 0, index) as theirs,
        httpx.Client(base_url=ours.url, trust_env=False) as one,
        httpx.Client(base_url=theirs.url, trust_env=False) as other,
    ):
        ours.wait_until_preloaded()
        theirs.wait_until_preloaded()
        times = []
        for turn in range(batches):
            strings = as_strings(queries.bigrams(50_000))
            # Whichever is asked first takes longer, so they take turns.
            order = (other, one) if turn % 2 else (one, other)
            results = {http: timed(http, strings) for http in order}
            (first, answer), (second, expected) = results[one], results[other]
            assert answer == expected
            times.append([1000 * first, 1000 * second])
        report("50,000 tokenized bigrams, ms", times)


def timed(http: httpx.Client, strings: list[str]) -> tuple[float, list[int]]:
    start = time.perf_counter()
    reply = http.post("/v1/counts", json={"queries": strings}).json()
    return time.perf_counter() - start, reply["counts"]


def report(name: str, times: list[list[float]]) -> None:
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    print(f"| {name} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
