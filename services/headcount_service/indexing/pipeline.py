"""The build from end to end: read, number words, count, sort and pack, write, publish."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from headcount_common.progress import Progress, silent
from headcount_service.errors import DamagedScratchError, NothingToResumeError
from headcount_service.indexing.bundle import Bundle
from headcount_service.indexing.chunks import read_input
from headcount_service.indexing.counting import count_order
from headcount_service.indexing.fingerprint import fingerprint
from headcount_service.indexing.origin import Origin
from headcount_service.indexing.parts import by_name
from headcount_service.indexing.pruning import Rows
from headcount_service.indexing.resuming import begin_or_resume
from headcount_service.indexing.settings import BuildSettings
from headcount_service.indexing.sorting import sort_gaps, sort_rotations
from headcount_service.indexing.stages import Done, Stages, discard, outputs
from headcount_service.indexing.vocabulary import Vocabulary, number_words
from headcount_service.indexing.workers import start_workers
from headcount_service.indexing.workspace import open_workspace
from headcount_service.native.memory import Array
from headcount_service.read.formats import Format
from headcount_service.read.numbering import check_totals
from headcount_service.read.remarks import Report, Tally, add_tally, report_tally, unreported
from headcount_service.read.years import years_of
from headcount_service.store.manifest import MANIFEST_FILE, Contents, Manifest, Order, read_manifest
from headcount_service.store.writer import write_index


def build_index(
    texts: Sequence[Path],
    out: Path,
    settings: BuildSettings,
    progress: Progress = silent,
    *,
    report: Report = unreported,
) -> Manifest:
    """Count the n-grams of text files, or of folders of them."""
    return make_indexes(texts, out, settings, progress, report=report)[""]


def import_counts(
    files: Sequence[Path],
    out: Path,
    settings: BuildSettings,
    progress: Progress = silent,
    *,
    format: Format = Format.TSV,
    tokenizer: str | None = None,
    report: Report = unreported,
) -> Manifest:
    """Sum count files and indexes.

    A `tokenizer` says that the files are an export of text that it split, which was folded and
    pruned by these same settings.
    """
    made = make_indexes(files, out, settings, progress, format, tokenizer, report=report)
    return made[""]


def make_indexes(
    paths: Sequence[Path],
    out: Path,
    settings: BuildSettings,
    progress: Progress = silent,
    format: Format | None = None,
    tokenizer: str | None = None,
    *,
    report: Report = unreported,
) -> dict[str, Manifest]:
    """By name: those of a library, or the one with no name. Without a `format`, from text."""
    format = format or (Format.TOKENIZED if settings.tokenized else Format.TEXT)
    origin = Origin.of(paths, format, out, tokenizer)
    settings = replace(settings, lowercase=origin.lowercase(settings.lowercase))
    origin.tokenizer()  # A merge that can't be made is refused before any work.
    origin.report_repeats(report)
    # A second attempt does not repeat the first one's remarks.
    attempt = partial(_attempt, origin, out, settings, progress, cache(report))
    try:
        return attempt()
    except DamagedScratchError as error:
        if any(file.is_pipe for file in origin.inputs):
            raise
        report(f"starting afresh, since a scratch file is damaged: {error.args[0]}")
    return attempt()


def _attempt(
    origin: Origin, out: Path, settings: BuildSettings, progress: Progress, report: Report
) -> dict[str, Manifest]:
    reading = origin.reading(settings)
    with (
        open_workspace(out, settings) as workspace,
        start_workers(settings, sum(file.bytes for file in origin.inputs)) as workers,
    ):
        workers = begin_or_resume(workspace, origin, settings, workers, progress)
        stages = Stages(workspace.scratch, workers, progress)
        chunks = read_input(stages, origin.inputs, reading)
        report_tally(_remarks(chunks), report)
        origin = origin.having_read(chunks)
        _check_totals(chunks)
        orders = origin.orders(chunks, settings.order, report)
        parts = by_name(chunks, settings.split_by, report) if settings.split_by else {"": chunks}
        workspace.check(parts)
        for number, (name, own) in enumerate(parts.items()):
            if not (workspace.staged(name) / MANIFEST_FILE).exists():
                within, folder = _within(stages, name, number), workspace.staged(name)
                chosen = _for_period(settings, name) if reading.period else settings
                _make_one(within, origin, own, orders, chosen, folder)
        manifests = {name: read_manifest(workspace.staged(name)) for name in parts}
        workspace.publish(parts)
        return manifests


def _within(stages: Stages, name: str, number: int) -> Stages:
    def progress(stage: str, done: int, total: int) -> None:
        stages.progress(f"{name}: {stage}", done, total)

    return replace(stages, progress=progress, prefix=f"{number}-") if name else stages


def _for_period(settings: BuildSettings, name: str) -> BuildSettings:
    years = years_of(name)
    first, last = settings.years or years
    return replace(settings, years=(max(first, years[0]), min(last, years[1])))


def _make_one(
    stages: Stages,
    origin: Origin,
    chunks: Sequence[Done],
    orders: Sequence[int],
    settings: BuildSettings,
    folder: Path,
) -> None:
    vocabulary = number_words(stages, chunks, min(map(settings.cut_off, orders)))
    tables = _pack_orders(stages, chunks, vocabulary, {n: settings.cut_off(n) for n in orders})
    gap_runs = [run for n in orders if n > 1 for run in outputs(tables[n][-1], ".gaps")]
    gaps = sort_gaps(stages, gap_runs)
    contents = _contents(origin, settings, chunks, tables, vocabulary.size)
    tasks = [*gaps, *(task for table in tables.values() for part in table for task in part)]
    writing = folder.parent.with_name("writing")
    shutil.rmtree(writing, ignore_errors=True)
    try:
        _write(writing, contents, vocabulary, outputs(tasks, ".segments"), stages.progress)
        folder.parent.mkdir(exist_ok=True)
        writing.rename(folder)
    finally:
        shutil.rmtree(writing, ignore_errors=True)
    discard(outputs(tasks, ".segments"))


def _remarks(chunks: Sequence[Done]) -> Tally:
    remarks: Tally = {}
    for chunk in chunks:
        add_tally(remarks, chunk.notes["remarks"])
    return remarks


def _check_totals(chunks: Sequence[Done]) -> None:
    totals: Counter[int] = Counter()
    for chunk in chunks:
        totals.update({int(order): int(total) for order, total in chunk.notes["totals"].items()})
    if not any(totals.values()):
        raise NothingToResumeError("the input holds nothing to count")
    check_totals(totals)


def _pack_orders(
    stages: Stages, chunks: Sequence[Done], vocabulary: Vocabulary, cut_offs: dict[int, int]
) -> dict[int, list[list[Done]]]:
    """The finished tasks, by order and rotation."""
    word_hashes = stages.folder / "word-hashes"
    with word_hashes.open("wb") as file:
        file.writelines(piece.tobytes() for piece in vocabulary.by_id("hashes"))
    tables = {}
    for order, cut_off in cut_offs.items():
        runs = count_order(stages, chunks, vocabulary, order)
        discard(c.stem for c in chunks if all(int(n) <= order for n in c.notes["rows"]))
        tables[order] = sort_rotations(stages, runs, order, cut_off, word_hashes)
    return tables


def _sum(tasks: Sequence[Done], note: str) -> int:
    return sum(task.notes[note] for task in tasks)


def _contents(
    origin: Origin,
    settings: BuildSettings,
    chunks: Sequence[Done],
    tables: dict[int, list[list[Done]]],
    words: int,
) -> Contents:
    def described(order: int, tasks: list[Done]) -> Order:
        least = min((task.notes["least"] for task in tasks if task.notes["rows"]), default=0)
        stored = Rows(_sum(tasks, "rows"), least)
        min_count, exact = origin.pruning(chunks, order, stored, settings)
        return Order(
            total=_sum(tasks, "total"), distinct=stored.number, min_count=min_count, exact=exact
        )

    digests = {
        order: [task.notes["digest"] for task in table[0]] for order, table in tables.items()
    }
    sources, conventions = origin.sources(chunks, settings.years)
    return Contents(
        fingerprint=fingerprint(
            digests, lowercase=settings.lowercase, tokenizer=origin.tokenizer()
        ),
        orders={order: described(order, table[0]) for order, table in tables.items()},
        words=words,
        lowercase=settings.lowercase,
        tokenizer=origin.tokenizer(),
        conventions=conventions,
        sources=sources,
    )


def _write(
    folder: Path,
    contents: Contents,
    vocabulary: Vocabulary,
    parts: Sequence[Path],
    progress: Progress,
) -> Manifest:
    def segments() -> Iterator[Array]:
        for done, part in enumerate(map(Bundle, parts)):
            progress("Writing the index", done, len(parts))
            yield from (part.read(f"segment {number}") for number in range(part.size("entries")))

    return write_index(
        folder,
        contents,
        shards=vocabulary.by_shard("packed"),
        affixes=vocabulary.by_shard("affixes"),
        locations=vocabulary.by_id("locations"),
        entries=np.concatenate([Bundle(path).read("entries") for path in parts]),
        segments=segments(),
    )
