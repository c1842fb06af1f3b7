"""From text to a better parser: the time to build the index, and the gain from its counts.

python -m benchmarks.spine --data FOLDER [--index INDEX]

The parser is the paper's: second order, here with gold tags. Every step is the real command.
"""

import tempfile
from pathlib import Path
from statistics import mean
from typing import Annotated

import typer

from benchmarks.measure import run_measured
from benchmarks.treebanks import HEADCOUNT, evaluate, treebank

SEEDS = (1, 2, 3)


def main(
    data: Annotated[Path, typer.Option(help="A folder with text/ and treebanks/.")],
    index: Annotated[
        Path | None, typer.Option(help="Reuse this index, and skip the build.")
    ] = None,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work, built = Path(scratch), "not run"
        if index is None:
            index = work / "index"
            build = run_measured(
                [*HEADCOUNT, "build", data / "text", "--out", index, "--lowercase"]
            )
            built = (
                f"{build.seconds / 60:.1f} minutes ({build.cpu_seconds / 60:.1f} of CPU), "
                f"{build.peak_bytes / 1e9:.2f} GB"
            )
        train = [*HEADCOUNT, "train", treebank(data, "ewt-train"), "--gold-tags", "--order", 2]
        dev, plain, gains, runs = treebank(data, "ewt-dev"), [], [], []
        for seed in SEEDS:
            command = [*train, "--seed", seed, "--out", work / "model"]
            run_measured(command)
            plain.append(evaluate(dev, work / "model").scores()["UAS"].f1)
            runs.append(run_measured([*command, "--counts", index, "--features", "paper"]))
            gains.append(evaluate(dev, work / "model", index).scores()["UAS"].f1 - plain[-1])
    slowest = max(runs)
    print("| What | Measured |\n| --- | --- |")
    print(f"| Baseline UAS on EWT dev | {_mean_and_each(plain)} |")
    print(f"| Gain from the paper's features | {_mean_and_each(gains)} |")
    print(
        "| Training with counts, slowest seed "
        f"| {slowest.seconds:.0f} s ({slowest.cpu_seconds:.0f} s of CPU) |"
    )
    print(f"| Building the index | {built} |")


def _mean_and_each(values: list[float]) -> str:
    return f"{mean(values):.2f} (seeds: {', '.join(f'{value:.2f}' for value in values)})"


if __name__ == "__main__":
    typer.run(main)
