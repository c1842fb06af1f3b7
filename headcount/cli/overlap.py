"""`headcount overlap`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import headcount
from headcount.cli.options.common import AnyCounts, AsJson, Encoding, IndexName, OutFile
from headcount.cli.options.patterns import Where, documents_of
from headcount.cli.options.text import Fields, IdField, Lines, Tokenized, corpus_settings
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import as_line, emit, note, stop_for_failures
from headcount.cli.output.table_files import check_output


def overlap(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Whatever `build` reads, or - for stdin.")
    ],
    counts: AnyCounts = None,
    index: IndexName = None,
    order: Annotated[int, Option(min=1, max=256, help="The length of the n-grams.")] = 13,
    where: Where = None,
    tokenized: Tokenized = False,
    lines: Lines = None,
    field: Fields = None,
    id: IdField = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Find how much of each document is in an index built with --keep-text.

    Example: headcount overlap test-set.jsonl --counts wiki
    """
    from headcount.cli.output.rows import show_table
    from headcount.cli.output.tables import Table
    from headcount.overlap import DocumentOverlaps, find_overlaps, read_fragments, summary_of
    from headcount_common.text.tokenizer import language_of
    from headcount_service.indexing import BuildSettings, Format

    check_output(out, as_json, files)
    part = documents_of(where)
    with headcount.connect(counts, index=index) as client, show_progress() as progress:
        client.overlap([], where=part)  # An index without text is refused before any reading.
        language = "en" if tokenized else language_of(client.info().tokenizer)
        corpus = corpus_settings(lines, language, field, id, tokenized=tokenized)
        settings = BuildSettings(corpus=corpus, encoding=encoding, keep_text=True)
        reading = settings.reading(Format.TOKENIZED if tokenized else Format.TEXT)
        fragments = read_fragments(files, reading, client.info(), note)
        documents = find_overlaps(client, fragments, order, part, progress)
    for document in documents:
        if document.parts > 1:
            note(f"{document.document} was asked in parts, so its longest match may be longer")
    show_table(Table.of(DocumentOverlaps.of(documents)), as_json, out)
    summary = summary_of([document for document in documents if not document.error])
    if as_json:
        emit(as_line({"summary": summary._asdict()}))
    else:
        share = "" if summary.share is None else f" ({summary.share:.2%})"
        note(
            f"{order}-grams that the index has: {summary.found:,} of {summary.ngrams:,}{share}. "
            f"Documents with any: {summary.overlapping:,} of {summary.documents:,}. "
            f"Tokens in the longest match: {summary.longest:,}"
        )
        if summary.too_short:
            note(f"Documents of under {order} tokens: {summary.too_short:,}; see --order")
    causes = [f"{failed.document}: {failed.error.message}" for failed in documents if failed.error]
    stop_for_failures(causes, len(causes), len(documents))
