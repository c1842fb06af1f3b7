"""A network's accuracy with all counts, with word vectors alone, with none, and with others.

python -m benchmarks.network --data FOLDER [--index INDEX --models FOLDER] [KIND...]

The kinds are `none`, `vectors`, `counts`, `tenth`, `starter` and `starter-full`, or the path of a
model without counts. Models found in the models' folder are reused. `--encoder`, `--silver` and
`--passes` go to `headcount train`; give each such recipe a folder of its own.
"""

from collections.abc import Sequence
from itertools import chain, combinations
from pathlib import Path
from typing import Annotated

import typer

import headcount
from benchmarks.treebanks import sample_index, score_raw_text, trained, treebank
from headcount_parser import Parser, PhraseParser, Sentence, read_conllu
from headcount_parser.formats.brackets import read_trees
from headcount_parser.network.model import Network
from headcount_parser.network_training import score_dependencies, score_phrases
from headcount_parser.scoring.attachment import Evaluation

METRICS = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")
TRAINED = ("none", "vectors", "counts")
KINDS = (*TRAINED, "tenth", "starter", "starter-full")


def main(
    data: Annotated[Path, typer.Option(help="A folder with text/ and treebanks/.")],
    kinds: Annotated[list[str] | None, typer.Argument()] = None,
    index: Annotated[Path, typer.Option(help="A lower-cased index of text/.")] = Path("index"),
    models: Annotated[Path, typer.Option(help="Where trained models are kept.")] = Path("models"),
    encoder: str | None = None,
    silver: list[Path] | None = None,
    passes: int | None = None,
    seed: int = 1,
    test: Annotated[bool, typer.Option(help="Score the test sets too.")] = False,
) -> None:
    kinds, sets = kinds or list(KINDS), ["ewt-dev", "gum-dev", *["ewt-test"] * test]
    given = [("--encoder", encoder), ("--passes", passes), *(("--silver", s) for s in silver or ())]
    recipe = list(chain.from_iterable(option for option in given if option[1]))
    print(f"| Network | On | {' | '.join(METRICS)} |\n| --- | --- |" + " --: |" * len(METRICS))
    results, remarks = {}, []
    for kind in kinds:
        with _parser(kind, data, index, models, seed, recipe) as parser:
            network = parser.model
            for name in sets:
                gold = list(read_conllu(treebank(data, name)))
                results[kind, name] = score_dependencies(network, parser.client, gold)
                _print_row(kind, name, results[kind, name])
            if kind not in TRAINED:
                _print_row(kind, "gum-dev, raw", score_raw_text(parser, treebank(data, "gum-dev")))
            if network.classes.phrases:
                remarks += [f"{kind}: {line}" for line in _of_phrases(network, parser, data, test)]
    print("", *remarks, sep="\n")
    for baseline, system in combinations([kind for kind in TRAINED if kind in kinds], 2):
        for name in sets:
            gain = results[system, name].gain_over(results[baseline, name])
            fewer = f"{gain.overall.reduction:.1f}% fewer errors, p = {gain.p_value:.4f}"
            print(f"{system} against {baseline} on {name}: {fewer}")


def _print_row(kind: str, name: str, found: Evaluation) -> None:
    cells = (f"{found.scores()[metric].f1:.2f}" for metric in METRICS)
    print(f"| {kind} | {name} | {' | '.join(cells)} |", flush=True)


def _parser(
    kind: str, data: Path, index: Path, models: Path, seed: int, recipe: Sequence[object]
) -> Parser:
    def model(name: str, *options: object) -> Path:
        path = models / f"network-{name}-{seed}.model"
        options = "--network", "--seed", seed, *recipe, *options
        return trained(treebank(data, "ewt-train"), path, options)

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
    }.get(kind, lambda: load(kind))()


def _of_phrases(network: Network, parser: Parser, data: Path, test: bool) -> list[str]:
    lines = []
    for name in ["masc-dev", *["masc-test"] * test]:
        gold = list(read_trees(treebank(data, name, "mrg")))
        lines.append(f"F1 {score_phrases(network, parser.client, gold).scores().f1:.2f} on {name}")
    sentences = [sentence.forms for sentence in read_conllu(treebank(data, "gum-dev"))]
    share = disagreement(parser, PhraseParser(network, parser.client), sentences)
    return [*lines, f"{share:.2%} of its phrases in gum-dev disagree with its dependencies"]


def disagreement(parser: Parser, of_phrases: PhraseParser, sentences: list[list[str]]) -> float:
    """Of the phrases of several words, the share in which two words have heads outside it."""
    disagrees = []
    parsed = parser.parse(map(Sentence.of, sentences))
    for sentence, tree in zip(parsed, of_phrases.parse_all(sentences), strict=True):
        heads, tags = sentence.heads, sentence.tags
        for start, end in {phrase[1:] for phrase in tree.phrases}:
            inside = [heads[word] for word in range(start, end) if tags[word][0] != "PUNCT"]
            if len(inside) > 1:
                disagrees.append(sum(not start < head <= end for head in inside) > 1)
    return sum(disagrees) / len(disagrees)


if __name__ == "__main__":
    typer.run(main)
