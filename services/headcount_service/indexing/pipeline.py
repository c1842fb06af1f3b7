"""The build from end to end: read the input, assemble each index, and publish."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from headcount_common.progress import Progress, silent
from headcount_service.errors import DamagedScratchError, NothingToResumeError
from headcount_service.indexing.annotating import with_fitting_annotator
from headcount_service.indexing.assembly import assemble
from headcount_service.indexing.base import Base
from headcount_service.indexing.chunks import read_input
from headcount_service.indexing.kept_chunks import check_meta
from headcount_service.indexing.origin import Origin
from headcount_service.indexing.parts import by_name
from headcount_service.indexing.resuming import begin_or_resume
from headcount_service.indexing.settings import BuildSettings
from headcount_service.indexing.stages import Done, Stages
from headcount_service.indexing.workers import start_workers
from headcount_service.indexing.workspace import open_workspace
from headcount_service.read.formats import Format
from headcount_service.read.numbering import check_totals
from headcount_service.read.remarks import Report, Tally, add_tally, report_tally, unreported
from headcount_service.read.tables.years import years_of
from headcount_service.store.manifest import MANIFEST_FILE, Manifest, read_manifest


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
    origin.refuse_text(settings)
    settings = origin.settled(settings, report)
    origin = origin.with_base(settings)
    origin.tokenizer()  # A merge that can't be made is refused before any work.
    report = cache(report)  # No line is said twice, though a check or an attempt is repeated.
    if not origin.files:
        origin.check([], settings, report)
    attempt = partial(_attempt, origin, out, settings, progress, report)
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
        workers = begin_or_resume(workspace, origin, settings, workers, progress, report)
        stages = Stages(workspace.scratch, workers, progress)
        chunks = read_input(stages, origin.to_read, reading)
        report_tally(_remarks(chunks), report)
        origin = origin.having_read(chunks)
        _check_totals(chunks, origin.base)
        origin.check(chunks, settings, report)
        check_meta(chunks, settings.corpus.meta)
        settings = with_fitting_annotator(settings, chunks, report)
        orders = (
            [*range(1, (reading.order or 0) + 1)]
            if settings.keep_text
            else origin.orders(chunks, settings.order, out, report)
        )
        parts = {"": chunks}
        if settings.split_by:
            parts = by_name(chunks, settings.split_by, workspace.out, report)
        workspace.check(parts)
        for number, (name, own) in enumerate(parts.items()):
            if not (workspace.staged(name) / MANIFEST_FILE).exists():
                within, folder = _within(stages, name, number), workspace.staged(name)
                chosen = _for_period(settings, name) if reading.period else settings
                assemble(within, origin, own, orders, chosen, folder)
        manifests = {name: read_manifest(workspace.staged(name)) for name in parts}
        workspace.publish(parts, origin.paths, report)
        return manifests


def _within(stages: Stages, name: str, number: int) -> Stages:
    def progress(stage: str, done: int, total: int) -> None:
        stages.progress(f"{name}: {stage}", done, total)

    return replace(stages, progress=progress, prefix=f"{number}-") if name else stages


def _for_period(settings: BuildSettings, name: str) -> BuildSettings:
    years = years_of(name)
    first, last = settings.years or years
    return replace(settings, years=(max(first, years[0]), min(last, years[1])))


def _remarks(chunks: Sequence[Done]) -> Tally:
    remarks: Tally = {}
    for chunk in chunks:
        add_tally(remarks, chunk.notes["remarks"])
    return remarks


def _check_totals(chunks: Sequence[Done], base: Base | None) -> None:
    totals = Counter({n: order.total for n, order in base.manifest.orders.items()} if base else {})
    for chunk in chunks:
        totals.update({int(order): int(total) for order, total in chunk.notes["totals"].items()})
    if not any(totals.values()):
        raise NothingToResumeError("the input holds nothing to count")
    check_totals(totals)
