"""`headcount rerank`."""

import math
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import headcount
from headcount.cli.options.common import AsJson, Counts, Encoding, IndexName, Model, Seed
from headcount.cli.options.phrases import Cycles, Smoothing, Threads, Trees
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note
from headcount.cli.output.trees import print_lists

if TYPE_CHECKING:
    from headcount_parser.formats.kbest import Candidates
    from headcount_parser.formats.tree import Tree

_LISTS_CHECKED = 100

app = typer.Typer(
    help="Choose among a parser's best trees, with web and configurational features.",
    epilog="Example: headcount grammar parse dev.txt --kbest 50 | headcount rerank apply",
    no_args_is_help=True,
)


@app.command(
    epilog="Example: headcount rerank train train.mrg --out english.reranker --counts wiki"
)
def train(
    trees: Trees,
    out: Annotated[Path, Option(metavar="MODEL", help="The model file to write.")],
    counts: Annotated[
        str | None, Option(metavar="WHERE", help="A URL or an index folder, for web features.")
    ] = None,
    index: IndexName = None,
    groups: Annotated[
        str | None,
        Option(
            metavar="NAMES",
            help="Some of logp, web, config and spans, between commas. Default: all at hand.",
        ),
    ] = None,
    features: Annotated[
        str, Option(metavar="NAMES", help="The web features, as for `headcount train`.")
    ] = "default",
    network: Annotated[
        Path | None, Option(metavar="MODEL", help="A network of phrases, for the group spans.")
    ] = None,
    lists: Annotated[
        Path | None,
        Option(metavar="FILE", help="Berkeley or BLLIP lists for TREES. Default: jackknife them."),
    ] = None,
    work: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Keep the jackknifed lists here, for further trainings."),
    ] = None,
    folds: Annotated[int, Option(min=2, max=100)] = 3,
    kbest: Annotated[int, Option(metavar="K", min=2, max=1000, help="Trees in a list.")] = 50,
    cycles: Cycles = 5,
    smoothing: Smoothing = 0.1,
    seed: Seed = 1,
    workers: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a reranker. If it is stopped, the same command reuses the grammars and lists so far."""
    from headcount_common.files.passages import source_name
    from headcount_parser.constituency.grammar.settings import Settings as GrammarSettings
    from headcount_parser.constituency.rerank.jackknife import Jackknife
    from headcount_parser.constituency.rerank.model import KIND
    from headcount_parser.constituency.rerank.settings import Settings, groups_named
    from headcount_parser.constituency.rerank.training import RerankerTrainer
    from headcount_parser.formats.brackets import read_trees
    from headcount_parser.formats.kbest import read_candidates
    from headcount_parser.learning.model_files import check_destination
    from headcount_parser.network.model import Network
    from headcount_parser.scoring.brackets import paired
    from headcount_parser.web_features.sets import families_named

    usual = ["logp", "config"]
    if counts:
        usual.append("web")
    if network:
        usual.append("spans")
    chosen = groups_named(groups or ",".join(usual))
    if "web" in chosen and not counts:
        raise typer.BadParameter("the group web needs --counts", param_hint="--groups")
    if ("spans" in chosen) != bool(network):
        raise typer.BadParameter("the group spans and --network go together", param_hint="--groups")
    of_spans = Network.load(network) if network else None
    uses_counts = "web" in chosen or (of_spans and of_spans.web)
    settings = Settings(groups=chosen, features=families_named(features), seed=seed)
    check_destination(out, KIND)
    gold = list(read_trees(trees, encoding=encoding))
    with (
        headcount.connect(counts, index=index) if uses_counts else nullcontext() as client,
        show_progress() as progress,
    ):
        source: Jackknife | Iterable[tuple[Tree, Candidates]]
        if lists:
            source = paired(gold, read_candidates(lists, encoding=encoding), source_name(lists))
        else:
            grammars = GrammarSettings(cycles=cycles, smoothing=smoothing, seed=seed)
            folder = work or out.with_name(f"{out.name}.work")
            source = Jackknife(gold, folder, grammars, folds=folds, k=kbest, workers=workers)
        trainer = RerankerTrainer(gold, source, client, settings, progress, of_spans, note)
        trainer.train().save(out)
    if isinstance(source, Jackknife) and not work:
        source.remove()
    note(f"Wrote {out}")


@app.command(
    epilog="Example: headcount rerank apply dev.kbest --model english.reranker --counts wiki"
)
def apply(
    path: Annotated[
        Path, Argument(metavar="[LISTS]", help="In Berkeley's or BLLIP's format; - is stdin.")
    ] = Path("-"),
    model: Model = None,
    counts: Counts = None,
    index: IndexName = None,
    whole: Annotated[
        bool, Option("--all", help="Print whole lists in their new order, as Berkeley's.")
    ] = False,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Print the best tree of each list."""
    from headcount.parsers import counts_for
    from headcount_common.files.passages import source_name
    from headcount_parser.constituency.rerank.model import Reranker
    from headcount_parser.formats.kbest import read_candidates

    lists = (candidates for _, candidates in read_candidates(path, encoding=encoding))
    reranker = Reranker.load(model)
    with counts_for(reranker.web, model, counts, index=index) or nullcontext() as client:
        first = list(islice(lists, _LISTS_CHECKED))
        if reranker.origin:
            trees = (tree for candidates in first for tree in candidates.trees)
            reranker.origin.check_trees(trees, source_name(path))
        if not model and not _from_starter_grammar(first):
            note(
                "These lists are from another grammar than the starter's, for which this reranker "
                "was trained. Name their own reranker with --model"
            )
        print_lists(reranker.rerank(chain(first, lists), client), whole=whole, as_json=as_json)


def _from_starter_grammar(lists: Sequence["Candidates"]) -> bool:
    """A list does not name its grammar, but only that grammar gives its trees the same scores."""
    from headcount_parser.constituency.grammar.model import Grammar
    from headcount_parser.constituency.grammar.parser import GrammarParser

    listed = next((own for own in lists if len(own.trees) > 1), None)
    if not listed:
        return True
    again = GrammarParser(Grammar.load()).parse(listed.first.words)
    return any(
        tree == again.first and math.isclose(score, again.scores[0], abs_tol=0.01)
        for tree, score in zip(*listed, strict=True)
    )
