"""The MST parser's accuracy: the paper's table, the gain from counts, raw text and Latin.

python -m benchmarks.dependency --data FOLDER --index INDEX --models FOLDER [--udpipe MODEL]

Models found in the models' folder are reused, so a stopped run goes on where it was.
"""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.treebanks import evaluate, score_raw_text, trained, treebank
from benchmarks.udpipe import UDPipe
from headcount import load_parser
from headcount_parser import read_conllu
from headcount_parser.scoring.attachment import Evaluation

SETS = ("ewt-dev", "ewt-test", "gum-dev")


def main(
    data: Annotated[Path, typer.Option(help="A folder with treebanks/.")],
    index: Annotated[Path, typer.Option(help="A lower-cased index of the folder's text/.")],
    models: Annotated[Path, typer.Option(help="Where the trained models are kept.")],
    udpipe: Annotated[Path | None, typer.Option(help="From benchmarks.train_udpipe.")] = None,
) -> None:
    with_counts = ["--counts", index, "--features"]
    systems = {
        "baseline": [],
        "default": ["--counts", index],
        "order-1": ["--order", 1],
        "order-2": ["--order", 2],
        "order-2-affinity": ["--order", 2, *with_counts, "affinity"],
        "order-2-paper": ["--order", 2, *with_counts, "paper"],
        "order-2-all": ["--order", 2, *with_counts, "all"],
    }
    golds = [treebank(data, name) for name in SETS]
    print(f"| UPOS, UAS, LAS | {' | '.join(SETS)} |\n|{' --- |' * (len(SETS) + 1)}")
    results = {}
    for name, options in systems.items():
        model = trained(treebank(data, "ewt-train"), models / f"{name}.model", options)
        results[name] = [
            evaluate(gold, model, index if index in options else None) for gold in golds
        ]
        _print_row(name, results[name])
    _print_row("starter", [evaluate(gold, "starter-mst") for gold in golds])
    if udpipe:
        peer = UDPipe(udpipe)
        trees = [list(read_conllu(gold)) for gold in golds]
        _print_row("UDPipe 1", [Evaluation(own, peer.parse(own)) for own in trees])
    print()
    for system, baseline in (("default", "baseline"), ("order-2-paper", "order-2")):
        for name, ours, theirs in zip(SETS, results[system], results[baseline], strict=True):
            gain = ours.gain_over(theirs)
            fewer = f"{gain.overall.reduction:.1f}% fewer errors, p = {gain.p_value:.4f}"
            print(f"{system} against {baseline} on {name}: {fewer}")
    with load_parser(models / "default.model", index) as parser:
        scores = score_raw_text(parser, golds[0]).scores()
    print("\nFrom raw text:", ", ".join(f"{name} {each.f1:.2f}" for name, each in scores.items()))
    _latin(data, models)


def _print_row(name: str, evaluations: list[Evaluation]) -> None:
    scores = (evaluation.scores() for evaluation in evaluations)
    cells = (", ".join(f"{own[m].f1:.2f}" for m in ("UPOS", "UAS", "LAS")) for own in scores)
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _latin(data: Path, models: Path) -> None:
    print("\n| Latin, no counts, gold tags | UPOS, UAS, LAS |\n| --- | --- |")
    for order in (1, 2, 3):
        for trees in ("projective", "non-projective"):
            name, options = (
                f"latin-{order}-{trees}",
                ["--gold-tags", "--order", order, f"--{trees}"],
            )
            model = trained(
                treebank(data, "latin-perseus-train"), models / f"{name}.model", options
            )
            _print_row(name, [evaluate(treebank(data, "latin-perseus-test"), model)])


if __name__ == "__main__":
    typer.run(main)
