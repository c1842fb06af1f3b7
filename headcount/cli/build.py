"""`headcount build`."""

from dataclasses import replace
from typing import Annotated

import typer
from typer import BadParameter, Option

from headcount.cli.options.common import Encoding, IndexName
from headcount.cli.options.count_files import is_turkic
from headcount.cli.options.indexing import (
    AllowRepeats,
    AnnotatingCounts,
    AnnotatingModel,
    AsManifest,
    DiskCheck,
    Lowercase,
    Memory,
    Meta,
    MinCount,
    Out,
    Overwrite,
    Scheduler,
    Scratch,
    Texts,
    WorkerCount,
    cut_offs,
    show_made,
)
from headcount.cli.options.text import (
    Fields,
    IdField,
    Language,
    Lines,
    Tokenized,
    corpus_settings,
)
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note

app = typer.Typer()


@app.command(epilog="Example: headcount build corpus/ --out wiki --lowercase")
def build(
    texts: Texts,
    out: Out,
    tokenized: Tokenized = False,
    lines: Lines = None,
    field: Fields = None,
    language: Language = "en",
    arcs: Annotated[
        bool, Option("--arcs", help="From CoNLL-U, count head, relation and dependent.")
    ] = False,
    keep_text: Annotated[
        bool,
        Option("--keep-text", help="Also store the text, for examples and patterns of any length."),
    ] = False,
    annotate: Annotated[
        bool,
        Option(
            "--annotate", help="Store lemmas, tags and heads too: the input's, or our parser's."
        ),
    ] = False,
    model: AnnotatingModel = None,
    counts: AnnotatingCounts = None,
    index: IndexName = None,
    meta: Meta = None,
    id: IdField = None,
    split_by: Annotated[
        str | None,
        Option(metavar="FIELD", help="Make a library with an index for each value of this field."),
    ] = None,
    order: Annotated[int, Option(help="The longest n-gram.")] = 5,
    min_count: MinCount = "1",
    lowercase: Lowercase = False,
    allow_repeats: AllowRepeats = False,
    memory: Memory = "4G",
    workers: WorkerCount = None,
    scratch: Scratch = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    disk_check: DiskCheck = True,
    encoding: Encoding = "utf-8",
    as_json: AsManifest = False,
) -> None:
    """Count the n-grams of text into an index. Run it again to resume."""
    from headcount_common.corpora.extracts import names_in
    from headcount_service.indexing import BuildSettings, make_indexes, parse_size

    if id and not keep_text:
        raise BadParameter("it names the sources of examples: add --keep-text", param_hint="--id")
    annotator = None
    if annotate:
        from headcount.annotator import ParsingAnnotator

        annotator = ParsingAnnotator.of(model, counts, index)
    elif model or counts or index:
        raise BadParameter("they choose a parser: add --annotate", param_hint="--model, --counts")
    turkic = is_turkic(language)
    # Tokenized text is not split again, so its language matters only for letter case.
    splitting = "en" if tokenized and turkic else language
    corpus = corpus_settings(lines, splitting, field, id, tokenized=tokenized)
    settings = BuildSettings(
        tokenized=tokenized,
        corpus=replace(corpus, arcs=arcs, meta=names_in(meta or ())),
        annotator=annotator,
        turkic=turkic,
        split_by=split_by,
        keep_text=keep_text,
        order=order,
        min_count=cut_offs(min_count),
        lowercase=lowercase,
        memory=parse_size(memory),
        workers=workers,
        scratch=scratch,
        scheduler=scheduler,
        overwrite=overwrite,
        allow_repeats=allow_repeats,
        check_disk=disk_check,
        encoding=encoding,
    )
    with show_progress() as progress:
        made = make_indexes(texts, out, settings, progress, report=note)
    show_made(out, made, as_json)
