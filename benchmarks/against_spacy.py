"""Words a second from raw text on one core, look-ups included, beside spaCy's small English model.

python -m benchmarks.against_spacy --data FOLDER [--model MODEL --index INDEX] [--peer NAME]

spaCy runs without its entity recognizer, at the quickest of several batch sizes. A rate is
that of all the runs together, so that the garbage collector's time counts too.
"""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import harmonic_mean
from typing import Annotated

import typer
from threadpoolctl import threadpool_limits

import headcount
from headcount_common.files.passages import read_passages

CHARACTERS, RUNS = 200_000, 6


def main(
    data: Annotated[Path, typer.Option(help="A folder with text/wikinews.")],
    model: Annotated[Path | None, typer.Option(help="Default: the starter.")] = None,
    index: Annotated[Path | None, typer.Option(help="The model's index.")] = None,
    peer: Annotated[str, typer.Option(help="spaCy's pipeline.")] = "en_core_web_sm",
) -> None:
    import spacy

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    nlp = spacy.load(peer, exclude=["ner"])
    passages = read_passages(next((data / "text").glob("wikinews*")), size=CHARACTERS)

    def theirs(batch_size: int, text: str) -> int:
        return sum(map(len, nlp.pipe(text.splitlines(), batch_size=batch_size)))

    with headcount.load_parser(model, index) as parser:
        threadpool_limits(1)  # For spaCy's sake, as more threads would fight over the core.
        ways: dict[str, Callable[[str], int]] = {
            "Headcount": lambda text: sum(len(each.words) for each in parser.parse_text(text)),
            **{f"spaCy, batches of {size}": partial(theirs, size) for size in (16, 64, 256)},
        }
        rates = {name: [] for name in ways}
        for _ in range(RUNS + 1):  # The first only warms up.
            text = next(passages).text
            for name, way in ways.items():
                start = time.perf_counter()
                rates[name].append(way(text) / (time.perf_counter() - start))
    ours, *others = means = [harmonic_mean(own[1:]) for own in rates.values()]
    print("| Parser | Words a second |\n| --- | --: |")
    for name, rate in zip(ways, means, strict=True):
        print(f"| {name} | {rate:,.0f} |")
    print(f"\nHeadcount is {ours / max(others):.2f} times as fast as spaCy at its best.")


if __name__ == "__main__":
    typer.run(main)
