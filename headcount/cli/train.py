"""`headcount train`."""

from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand, TyperOption

import headcount
from headcount.cli.options.common import AsJson, Encoding, IndexName, Seed
from headcount.cli.output.progress import show_progress
from headcount.cli.output.scores import show_bracket_scores, show_scores
from headcount.cli.output.streams import note
from headcount_parser.network.settings import Settings as NetworkSettings

app = typer.Typer()


class _Train(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Once TRAIN is named, `--silver *.conllu` can take all that the shell makes of it."""
        options = [each for each in self.params if isinstance(each, TyperOption)]
        with_values = {name for each in options if not each.is_flag for name in each.opts}
        spread, option, has_treebank = list[str](), "", False
        for before, arg in pairwise(["", *args]):
            if arg.startswith("--"):
                option = arg.partition("=")[0]
            elif before not in with_values:
                if has_treebank and option == "--silver":
                    spread.append(option)
                has_treebank = True
            spread.append(arg)
        return super().parse_args(ctx, spread)


@app.command(
    cls=_Train, epilog="Example: headcount train train.conllu --out english.model --counts wiki"
)
def train(
    treebank: Annotated[
        Path,
        Argument(metavar="TRAIN", help="CoNLL-U or CoNLL-X; with --network, or bracketed trees."),
    ],
    out: Annotated[Path, Option(metavar="MODEL", help="The model file to write.")],
    dev: Annotated[
        list[Path] | None, Option(metavar="DEV", help="Score the model on this. Repeatable.")
    ] = None,
    counts: Annotated[
        str | None, Option(metavar="WHERE", help="A URL or an index folder. None: the baseline.")
    ] = None,
    index: IndexName = None,
    network: Annotated[
        bool, Option("--network", help="Train a network: slower to train, and more accurate.")
    ] = False,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="Build the network on this folder or Hugging Face model."),
    ] = None,
    silver: Annotated[
        list[Path] | None,
        Option(metavar="FILE...", help="Let the network learn from these automatic parses too."),
    ] = None,
    phrases: Annotated[
        Path | None,
        Option(metavar="TREES", help="Let the network learn phrases too, from this treebank."),
    ] = None,
    features: Annotated[
        str | None,
        Option(
            metavar="NAMES",
            help="paper, all, or some of affinity, paraphrase, association, preposition and "
            "classes, between commas. Default: all but paraphrase. A network has pairs and "
            "vectors.",
        ),
    ] = None,
    gold_tags: Annotated[
        bool, Option("--gold-tags", help="Train no tagger, and use the input's tags.")
    ] = False,
    order: Annotated[
        int | None, Option(min=1, max=3, help="1 arcs, 2 siblings, 3 (default) grandparents.")
    ] = None,
    projective: Annotated[
        bool | None, Option("--projective/--non-projective", help="Default: as the treebank is.")
    ] = None,
    passes: Annotated[
        int | None,
        Option(
            min=1, max=1000, help="Passes over the treebank. Default: 4, or more for a network."
        ),
    ] = None,
    bin_factor: Annotated[
        float | None,
        Option(min=1.1, max=1e6, help="How wide a count's bin is. Default: 4; the paper has 32."),
    ] = None,
    seed: Seed = 1,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Train a tagger and a dependency parser. A network's training resumes if it is run again."""
    from headcount_parser import Parser, Sentence, read_conllu
    from headcount_parser.learning.model_files import check_destination
    from headcount_parser.mst.model import KIND
    from headcount_parser.mst.settings import Settings
    from headcount_parser.mst.training import train_parser
    from headcount_parser.scoring.attachment import Evaluation
    from headcount_parser.web_features.sets import families_named

    if features and not counts:
        raise typer.BadParameter("web features need --counts", param_hint="--features")
    if network:
        if gold_tags or order or bin_factor:
            cause = "--gold-tags, --order and --bin-factor are the MST parser's"
            raise typer.BadParameter(cause, param_hint="--network")
        chosen = NetworkSettings.with_features(
            features, projective=projective, passes=passes, seed=seed
        )
        if encoder:
            chosen = chosen.with_encoder(encoder)
        elif silver:
            chosen = chosen.for_silver()
        treebanks = [treebank, phrases] if phrases else [treebank]
        _train_network(
            treebanks, dev or [], silver or [], out, counts, index, chosen, encoding, as_json
        )
        return
    if encoder or silver or phrases:
        raise typer.BadParameter("--encoder, --silver and --phrases need --network")
    settings = Settings(
        order=order or Settings.order,
        projective=projective,
        features=families_named(features or "default"),
        bin_factor=bin_factor or Settings.bin_factor,
        gold_tags=gold_tags,
        passes=passes or Settings.passes,
        seed=seed,
    )
    check_destination(out, KIND)
    gold = [s for path in dev or () for s in read_conllu(path, encoding=encoding) if s.heads]
    with headcount.connect(counts, index=index) if counts else nullcontext() as client:
        with show_progress() as progress:
            sentences = read_conllu(treebank, encoding=encoding)
            model = train_parser(sentences, client, settings, progress=progress, report=note)
        model.save(out)
        note(f"Wrote {out}")
        if dev:
            parsed = Parser(model, client).parse(map(Sentence.copy, gold))
            show_scores(Evaluation(gold, parsed, tags=not gold_tags), None, as_json)


def _train_network(
    treebanks: list[Path],
    dev: list[Path],
    silver: list[Path],
    out: Path,
    counts: str | None,
    index: str | None,
    settings: NetworkSettings,
    encoding: str,
    as_json: bool,
) -> None:
    from headcount_common.long_runs import settle_for_a_long_run
    from headcount_parser.formats.treebanks import read_treebank
    from headcount_parser.learning.model_files import check_destination
    from headcount_parser.network.model import KIND
    from headcount_parser.network_training import score_dependencies, score_phrases, train_on

    check_destination(out, KIND)
    treebank = read_treebank(*treebanks, encoding=encoding)
    if len(treebanks) > 1 and None in treebank:
        cause = "it adds bracketed trees to a TRAIN in CoNLL-U, and both are of one kind"
        raise typer.BadParameter(cause, param_hint="--phrases")
    gold = read_treebank(*dev, encoding=encoding) if dev else None
    settle_for_a_long_run()
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    with headcount.connect(counts, index=index) if counts else nullcontext() as client:
        with show_progress() as progress:
            network = train_on(
                treebank,
                gold,
                client,
                settings,
                silver=silver,
                encoding=encoding,
                checkpoint=checkpoint,
                progress=progress,
                report=note,
            )
        network.save(out)
        checkpoint.unlink()
        note(f"Wrote {out}")
        if gold and gold.sentences:
            show_scores(score_dependencies(network, client, gold.sentences), None, as_json)
        if gold and gold.trees:
            show_bracket_scores(score_phrases(network, client, gold.trees), None, False, as_json)
