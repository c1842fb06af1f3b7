"""The network's accuracy with all counts, with word vectors alone, with none, and with others.

python -m benchmarks.network --data FOLDER --index INDEX --models FOLDER [--seed 1] [KIND...]

The kinds are `none`, `vectors`, `counts`, `tenth`, `starter` and `starter-full`. Models found in
the models' folder are reused.
"""

from itertools import combinations
from pathlib import Path
from typing import Annotated

import typer

import headcount
from benchmarks.treebanks import sample_index, trained, treebank
from headcount_parser import Parser, Sentence, read_conllu
from headcount_parser.scoring.attachment import Evaluation

METRICS = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")
TRAINED = ("none", "vectors", "counts")
KINDS = (*TRAINED, "tenth", "starter", "starter-full")


def main(
    data: Annotated[Path, typer.Option(help="A folder with text/ and treebanks/.")],
    index: Annotated[Path, typer.Option(help="A lower-cased index of the folder's text/.")],
    models: Annotated[Path, typer.Option(help="Where the trained models are kept.")],
    kinds: Annotated[list[str] | None, typer.Argument()] = None,
    seed: int = 1,
    test: Annotated[bool, typer.Option(help="Score EWT test too.")] = False,
) -> None:
    kinds, sets = kinds or list(KINDS), ["ewt-dev", "gum-dev", *["ewt-test"] * test]
    print(f"| Network | On | {' | '.join(METRICS)} |\n| --- | --- |" + " --: |" * len(METRICS))
    results = {}
    for kind in kinds:
        with _parser(kind, data, index, models, seed) as parser:
            for name in sets:
                gold = list(read_conllu(treebank(data, name)))
                parsed = parser.parse(map(Sentence.copy, gold), predict=True)
                results[kind, name] = found = Evaluation(gold, parsed, morphology=True)
                cells = (f"{found.scores()[metric].f1:.2f}" for metric in METRICS)
                print(f"| {kind} | {name} | {' | '.join(cells)} |", flush=True)
    print()
    for baseline, system in combinations([kind for kind in TRAINED if kind in kinds], 2):
        for name in sets:
            gain = results[system, name].gain_over(results[baseline, name])
            fewer = f"{gain.overall.reduction:.1f}% fewer errors, p = {gain.p_value:.4f}"
            print(f"{system} against {baseline} on {name}: {fewer}")


def _parser(kind: str, data: Path, index: Path, models: Path, seed: int) -> Parser:
    def model(name: str, *options: object) -> Path:
        path, own = models / f"network-{name}-{seed}.model", ["--network", "--seed", seed]
        return trained(treebank(data, "ewt-train"), path, [*own, *options])

    load, counts = headcount.load_parser, ("--counts", index)
    return {
        "none": lambda: load(model("none")),
        "vectors": lambda: load(model("vectors", *counts, "--features", "vectors"), index),
        "counts": lambda: load(model("counts", *counts), index),
        "tenth": lambda: load(
            model("counts", *counts), sample_index(data, 10, models), other_counts=True
        ),
        "starter": load,
        "starter-full": lambda: load(None, index, other_counts=True),
    }[kind]()


if __name__ == "__main__":
    typer.run(main)
