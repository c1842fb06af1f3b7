"""The grammar's accuracy and speed on MASC, and the paper's oracle and reranking tables.

python -m benchmarks.constituency --data FOLDER --index INDEX --work FOLDER [PART...]

The parts are `grammar`, `network`, `reranking` and `prepositions`. Models and lists stay in the
work folder, and are reused.
"""

import gc
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.measure import run_measured
from benchmarks.treebanks import HEADCOUNT, trained, treebank
from headcount import connect, load_phrase_parser
from headcount.cli.output.progress import show_progress
from headcount_common.cores import core_count
from headcount_parser import Parser, Sentence
from headcount_parser.constituency.dependencies import as_sentence
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.constituency.grammar.parser import GrammarParser
from headcount_parser.constituency.grammar.settings import Settings as GrammarSettings
from headcount_parser.constituency.grammar.training import train_grammar
from headcount_parser.constituency.rerank.jackknife import Jackknife
from headcount_parser.constituency.rerank.settings import GROUPS, Settings
from headcount_parser.constituency.rerank.training import RerankerTrainer
from headcount_parser.formats.brackets import read_trees
from headcount_parser.formats.kbest import Candidates, read_candidates
from headcount_parser.formats.tree import Tree
from headcount_parser.mst.settings import Settings as MstSettings
from headcount_parser.mst.training import train_parser
from headcount_parser.network.model import Network
from headcount_parser.scoring.attachment import Evaluation
from headcount_parser.scoring.brackets import BracketEvaluation

SETS = ("dev", "test")
ROWS = {
    "log p alone": Settings(groups=("logp",)),
    "+ web, pairs only": Settings(groups=("logp", "web"), class_rate=0),
    "+ web": Settings(groups=("logp", "web")),
    "+ configurational": Settings(groups=("logp", "config")),
    "+ both": Settings(),
    "+ spans": Settings(groups=("logp", "spans")),
    "+ all three": Settings(groups=GROUPS),
}
WITHOUT_PREPOSITIONS = ("affinity", "association")


def main(
    data: Annotated[Path, typer.Option(help="A folder with treebanks/.")],
    index: Annotated[str, typer.Option(help="An index of all of the data's text/.")],
    work: Annotated[Path, typer.Option(help="Where grammars and lists are kept.")],
    parts: Annotated[list[str] | None, typer.Argument()] = None,
    workers: int = core_count(),
) -> None:
    work.mkdir(exist_ok=True)
    if not parts or "grammar" in parts:
        measure_grammar(data, work, workers)
    if not parts or "network" in parts:
        measure_network(data, index, work)
    if not parts or "reranking" in parts:
        measure_reranking(data, index, work, workers)
    if not parts or "prepositions" in parts:
        measure_prepositions(data, index, work, workers)


def measure_network(data: Path, index: str, work: Path) -> None:
    print("| Network | Dev F1 | Test F1 |\n| --- | --: | --: |")
    for name, own in {
        "counts": (network_of(data, index, work), None, index),
        "starter": (),
    }.items():
        with load_phrase_parser(*own) as parser:
            f1s = []
            for gold in (masc(data, part) for part in SETS):
                parsed = parser.parse_all(tree.words for tree in gold)
                lists = (Candidates([tree], [0.0]) for tree in parsed)
                f1s.append(BracketEvaluation(zip(gold, lists, strict=True)).scores().f1)
        print(f"| {name} | {f1s[0]:.2f} | {f1s[1]:.2f} |", flush=True)
    print()


def measure_prepositions(data: Path, index: str, work: Path, workers: int) -> None:
    """What the family `preposition` adds to the other pair features, on Penn tags."""
    train, dev = masc(data, "train"), masc(data, "dev")
    parser = GrammarParser(main_grammar(data, work, workers))
    lists, reranked, attached = best_lists(parser, dev, work / "dev.kbest", workers), [], []
    gold = list(map(as_sentence, dev))
    with connect(index) as client:
        for families in (WITHOUT_PREPOSITIONS, (*WITHOUT_PREPOSITIONS, "preposition")):
            settings = Settings(groups=("logp", "web"), features=families)
            jackknife = Jackknife(train, work, GrammarSettings(), workers=workers)
            reranker = RerankerTrainer(train, jackknife, client, settings).train()
            reranked.append(
                BracketEvaluation(zip(dev, reranker.rerank(lists, client), strict=True))
            )
            own = MstSettings(order=2, gold_tags=True, features=families)
            mst = Parser(train_parser(map(as_sentence, train), client, own), client)
            attached.append(
                Evaluation(gold, mst.parse(map(Sentence.copy, gold)), punctuation=False)
            )
    f1s = " to ".join(f"{own.scores().f1:.2f}" for own in reranked)
    print(f"Reranker, dev F1: {f1s}, p = {reranked[1].gain_over(reranked[0]).p_value:.4f}")
    shares = " to ".join(f"{own.scores()['UAS'].f1:.2f}" for own in attached)
    print(f"MST parser, dev UAS: {shares}, p = {attached[1].gain_over(attached[0]).p_value:.4f}")


def measure_grammar(data: Path, work: Path, workers: int) -> None:
    train, four = treebank(data, "masc-train", "mrg"), work / "four.grammar"
    run = run_measured(
        [*HEADCOUNT, "grammar", "train", train, "--out", four, "--cycles", 4, "--workers", workers]
    )
    print(f"Training four cycles: {run.seconds:.0f} s, {run.cpu_seconds:.0f} s of CPU\n")
    print("| Cycles | Dev F1, strict | Dev F1, EVALB | Words a second of CPU | Fallbacks |")
    print("| --- | --: | --: | --: | --: |")
    dev = masc(data, "dev")
    for grammar in (Grammar.load(four), main_grammar(data, work, workers)):
        parser = GrammarParser(grammar)
        parser.parse(dev[0].words)  # Compiling is not timed.
        start = time.process_time()
        pairs = [(tree, parser.parse(tree.words)) for tree in dev]
        speed = sum(len(tree.words) for tree in dev) / (time.process_time() - start)
        strict, evalb = (BracketEvaluation(pairs, evalb=way).scores().f1 for way in (False, True))
        cells = f"{strict:.2f} | {evalb:.2f} | {speed:,.0f} | {parser.fallbacks.total()}"
        print(f"| {grammar.settings.cycles} | {cells} |\n", end="", flush=True)
    print()


def measure_reranking(data: Path, index: str, work: Path, workers: int) -> None:
    train, gold = masc(data, "train"), {name: masc(data, name) for name in SETS}
    parser = GrammarParser(main_grammar(data, work, workers))
    lists = {n: best_lists(parser, gold[n], work / f"{n}.kbest", workers) for n in SETS}

    def scored(name: str, own: Iterable[Candidates]) -> BracketEvaluation:
        return BracketEvaluation(zip(gold[name], own, strict=True))

    firsts = {name: scored(name, lists[name]) for name in SETS}
    sizes = firsts["dev"].oracle()
    print("| Oracle of", *sizes, sep=" | ", end=" |\n| --- |" + " --: |" * len(sizes) + "\n")
    for name in SETS:
        print(
            f"| {name}",
            *(f"{f1:.2f}" for f1 in firsts[name].oracle().values()),
            sep=" | ",
            end=" |\n",
        )
    print("\n| | Dev F1 | Fewer errors | p | Test F1 | Fewer errors | p |\n| --- |" + " --: |" * 6)
    print("| 1-best |", *(f"{firsts[name].scores().f1:.2f} | | |" for name in SETS), flush=True)
    gc.freeze()  # The collector would otherwise walk these lists again and again.
    results = {}
    with connect(index) as client, show_progress() as progress:
        jackknife = Jackknife(train, work, GrammarSettings(), workers=workers)
        network = Network.load(network_of(data, index, work))
        trainer = RerankerTrainer(train, jackknife, client, Settings(), progress, network)
        for row, settings in ROWS.items():
            reranker = trainer.train(settings)
            results[row] = {n: scored(n, reranker.rerank(lists[n], client)) for n in SETS}
            print(f"| {row} |", *(_cells(results[row][n], firsts[n]) for n in SETS), flush=True)
    both, config = results["+ both"], results["+ configurational"]
    print("| both, against configurational |", *(_cells(both[n], config[n]) for n in SETS))


def masc(data: Path, name: str) -> list[Tree]:
    return list(read_trees(treebank(data, f"masc-{name}", "mrg")))


def network_of(data: Path, index: str, work: Path) -> Path:
    train = treebank(data, "masc-train", "mrg")
    return trained(train, work / "phrases.model", ["--network", "--counts", index])


def main_grammar(data: Path, work: Path, workers: int) -> Grammar:
    path = work / "main.grammar"
    return train_grammar(masc(data, "train"), GrammarSettings(), checkpoint=path, workers=workers)


def best_lists(
    parser: GrammarParser, gold: list[Tree], path: Path, workers: int
) -> list[Candidates]:
    if not path.exists():
        lists = parser.parse_all((tree.words for tree in gold), 50, workers=workers)
        path.write_text("".join(candidates.berkeley() for candidates in lists), "utf-8")
    return [candidates for _, candidates in read_candidates(path)]


def _cells(system: BracketEvaluation, baseline: BracketEvaluation) -> str:
    gain = system.gain_over(baseline)
    return f"{system.scores().f1:.2f} | {gain.error_reduction:.1f}% | {gain.p_value:.4f} |"


if __name__ == "__main__":
    typer.run(main)
