"""A build's time and memory for a tenth of the text and for all of it, with the same --memory.

python -m benchmarks.build_scale --data FOLDER [--memory 1G] [--keep-text]
"""

import itertools
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from xopen import xopen

from benchmarks.measure import Measured, run_measured
from tests.support.servers import HEADCOUNT


def main(
    data: Annotated[Path, typer.Option(help="A folder with text/.")],
    memory: str = "1G",
    keep_text: bool = False,
) -> None:
    options = ["--lowercase", "--memory", memory, *["--keep-text"] * keep_text]
    # The first build compiles the kernels, which would flatter the ratio.
    _, tenth, whole = (build(data / "text", step, options) for step in (100, 10, 1))
    print(
        f"| Input, with --memory {memory} | Seconds | CPU seconds | Peak memory, MB |\n|"
        + " --- |" * 4
    )
    for name, run in ("A tenth", tenth), ("All", whole):
        print(
            f"| {name} | {run.seconds:.0f} | {run.cpu_seconds:.0f} | {run.peak_bytes / 1e6:.0f} |"
        )
    print("| Ratio |", *(f"{big / small:.2f} |" for big, small in zip(whole, tenth, strict=True)))


def build(text: Path, step: int, options: list[str]) -> Measured:
    """Of every `step`-th line of each file."""
    with tempfile.TemporaryDirectory() as work:
        (sample := Path(work, "text")).mkdir()
        for path in text.iterdir():
            with xopen(path, "rb") as lines, (sample / path.stem).open("wb") as kept:
                kept.writelines(itertools.islice(lines, 0, None, step))
        index = Path(work, "index")
        return run_measured([HEADCOUNT, "build", sample, "--out", index, *options])


if __name__ == "__main__":
    typer.run(main)
