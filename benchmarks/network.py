"""The network's accuracy with all counts, with word vectors alone and with none.

python -m benchmarks.network --data FOLDER --index INDEX --models FOLDER [--seed 1] [KIND...]

The kinds are `none`, `vectors` and `counts`. Models found in the models' folder are reused.
"""

from itertools import combinations
from pathlib import Path
from typing import Annotated

import typer

import headcount
from benchmarks.treebanks import trained, treebank
from headcount_parser import Sentence, read_conllu
from headcount_parser.scoring.attachment import Evaluation

SETS = ("ewt-dev", "gum-dev")
METRICS = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")


def main(
    data: Annotated[Path, typer.Option(help="A folder with treebanks/.")],
    index: Annotated[Path, typer.Option(help="A lower-cased index of the folder's text/.")],
    models: Annotated[Path, typer.Option(help="Where the trained models are kept.")],
    kinds: Annotated[list[str] | None, typer.Argument()] = None,
    seed: int = 1,
) -> None:
    options = {
        "none": [],
        "vectors": ["--counts", index, "--features", "vectors"],
        "counts": ["--counts", index],
    }
    print(f"| Network | On | {' | '.join(METRICS)} | nmod and obl |\n| --- | --- |" + " --: |" * 6)
    results = {}
    for kind in kinds or options:
        path, own = models / f"network-{kind}-{seed}.model", ["--network", "--seed", seed]
        model = trained(treebank(data, "ewt-train"), path, [*own, *options[kind]])
        with headcount.load_parser(model, index if options[kind] else None) as parser:
            for name in SETS:
                gold = list(read_conllu(treebank(data, name)))
                parsed = parser.parse(map(Sentence.copy, gold), predict=True)
                results[kind, name] = found = Evaluation(gold, parsed, morphology=True)
                scores = found.scores()
                cells = [*(scores[metric].f1 for metric in METRICS), _of_phrases(found, gold)]
                print(f"| {kind} | {name} | {' | '.join(f'{c:.2f}' for c in cells)} |", flush=True)
    print()
    for baseline, system in combinations(kinds or options, 2):
        for name in SETS:
            gain = results[system, name].gain_over(results[baseline, name])
            fewer = f"{gain.overall.reduction:.1f}% fewer errors, p = {gain.p_value:.4f}"
            print(f"{system} against {baseline} on {name}: {fewer}")


def _of_phrases(evaluation: Evaluation, gold: list[Sentence]) -> float:
    """UAS of the words that head prepositional phrases and their kin. Possessors are left out."""
    labels = (label for sentence in gold for label in sentence.labels)
    chosen = [label.startswith(("nmod", "obl")) and label != "nmod:poss" for label in labels]
    return 100 * evaluation.correct["UAS"][chosen].mean()


if __name__ == "__main__":
    typer.run(main)
