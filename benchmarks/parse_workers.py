"""`headcount parse` of raw text with one worker and with two, start-up included.

python -m benchmarks.parse_workers --data FOLDER [--megabytes 3] [--runs 3]
"""

import hashlib
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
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
        text = Path(folder, "text.txt")
        text.write_text(next(read_passages(news, size=megabytes * 10**6)).text, "utf-8")
        seconds, outputs = {1: [], 2: []}, set()
        for workers in [1, 2] * runs:
            command = [*HEADCOUNT, "parse", text, "--workers", str(workers)]
            start = time.perf_counter()
            output = subprocess.run(command, capture_output=True, check=True).stdout
            seconds[workers].append(time.perf_counter() - start)
            outputs.add(hashlib.sha256(output).digest())
    assert len(outputs) == 1, "the outputs differ"
    words = sum(line.partition(b"\t")[0].isdigit() for line in output.splitlines())
    print(f"{words:,} words\n\n| Workers | Median seconds | Each run |\n| --- | --: | --- |")
    for workers, own in seconds.items():
        print(
            f"| {workers} | {statistics.median(own):.1f} | {', '.join(f'{s:.1f}' for s in own)} |"
        )
    print(f"\nRatio: {statistics.median(seconds[1]) / statistics.median(seconds[2]):.2f}")


if __name__ == "__main__":
    typer.run(main)
