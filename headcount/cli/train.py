"""`headcount train`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import headcount
from headcount.cli.options.common import AsJson, Encoding, Seed
from headcount.cli.output.progress import show_progress
from headcount.cli.output.scores import show_scores
from headcount.cli.output.streams import note

app = typer.Typer()


@app.command(epilog="Example: headcount train train.conllu --out english.model --counts wiki")
def train(
    treebank: Annotated[Path, Argument(metavar="TRAIN.conllu", help="CoNLL-U or CoNLL-X.")],
    out: Annotated[Path, Option(metavar="MODEL", help="The model file to write.")],
    dev: Annotated[
        Path | None, Option(metavar="DEV.conllu", help="Score the model on this.")
    ] = None,
    counts: Annotated[
        str | None, Option(metavar="WHERE", help="A URL or an index folder. None: the baseline.")
    ] = None,
    features: Annotated[
        str | None,
        Option(
            metavar="NAMES",
            help="paper, all, or some of affinity, paraphrase, association, preposition and "
            "classes, between commas. Default: all but paraphrase.",
        ),
    ] = None,
    gold_tags: Annotated[
        bool, Option("--gold-tags", help="Train no tagger, and use the input's tags.")
    ] = False,
    order: Annotated[int, Option(min=1, max=3, help="1 arcs, 2 siblings, 3 grandparents.")] = 3,
    projective: Annotated[
        bool | None, Option("--projective/--non-projective", help="Default: as the treebank is.")
    ] = None,
    passes: Annotated[int, Option(min=1, max=1000, help="Passes over the treebank.")] = 4,
    bin_factor: Annotated[
        float, Option(min=1.1, max=1e6, help="How wide a count's bin is. The paper has 32.")
    ] = 4.0,
    seed: Seed = 1,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Train a tagger and a dependency parser."""
    from headcount_parser import Parser, Sentence, read_conllu
    from headcount_parser.dependency.model import KIND
    from headcount_parser.dependency.settings import Settings
    from headcount_parser.dependency.training import train_parser
    from headcount_parser.learning.model_files import check_destination
    from headcount_parser.scoring.attachment import Evaluation
    from headcount_parser.web_features.sets import families_named

    if features and not counts:
        raise typer.BadParameter("web features need --counts", param_hint="--features")
    settings = Settings(
        order=order,
        projective=projective,
        features=families_named(features or "default"),
        bin_factor=bin_factor,
        gold_tags=gold_tags,
        passes=passes,
        seed=seed,
    )
    check_destination(out, KIND)
    gold = [s for s in read_conllu(dev, encoding=encoding) if s.heads] if dev else []
    with headcount.connect(counts) if counts else nullcontext() as client:
        with show_progress() as progress:
            sentences = read_conllu(treebank, encoding=encoding)
            model = train_parser(sentences, client, settings, progress=progress, report=note)
        model.save(out)
        note(f"Wrote {out}")
        if dev:
            parsed = Parser(model, client).parse(map(Sentence.copy, gold))
            show_scores(Evaluation(gold, parsed, tags=not gold_tags), None, as_json)
