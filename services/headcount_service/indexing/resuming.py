"""Deciding whether an earlier build's scratch files can be trusted, and beginning anew if not."""

import hashlib
import uuid
from collections.abc import Sequence
from pathlib import Path

import xxhash

from headcount_common.kernels.sources import sources_digest
from headcount_common.progress import Progress
from headcount_service.errors import DamagedScratchError
from headcount_service.indexing.bundle import Bundle, write_bundle
from headcount_service.indexing.disk import check_disk, estimate_disk
from headcount_service.indexing.origin import Origin
from headcount_service.indexing.settings import BuildSettings, format_size
from headcount_service.indexing.workers import Workers
from headcount_service.indexing.workspace import Workspace
from headcount_service.read.inputs import InputFile
from headcount_service.read.remarks import Report

# Scratch that other code wrote may mean something else, even at the same version number.
_CODE = sources_digest(Path(__file__).with_name("pipeline.py"), "")
_BLOCK_BYTES = 1 << 20
_BYTES_WORTH_A_NOTE = 1 << 30


def begin_or_resume(
    workspace: Workspace,
    origin: Origin,
    settings: BuildSettings,
    workers: Workers,
    progress: Progress,
    report: Report,
) -> Workers:
    """A resumed build keeps its first division into tasks, whoever runs them now."""
    reading, noted = origin.reading(settings), workspace.scratch / "contents"
    piped = uuid.uuid4() if any(file.is_pipe for file in origin.inputs) else None
    job = (
        _CODE,
        origin.inputs,
        reading,
        settings.cut_offs,
        settings.memory,
        settings.annotator,
        piped,
    )
    name = hashlib.sha256(ascii(job).encode()).hexdigest()
    if (
        (earlier := workspace.resume(name))
        and earlier["task_bytes"] <= workers.task_bytes
        and noted.exists()
        and Bundle(noted).notes["digest"] == _contents_digest(origin.inputs, progress)
    ):
        _verify_scratch(workspace.scratch, progress)
        report("Resuming an earlier build")
        return workers._replace(number=earlier["number"], task_bytes=earlier["task_bytes"])
    workspace.begin(name, {"number": workers.number, "task_bytes": workers.task_bytes})
    index, scratch = estimate_disk(origin.inputs, reading)
    if settings.check_disk:
        check_disk([(workspace.beside, index), (workspace.scratch, scratch)])
    if index + scratch >= _BYTES_WORTH_A_NOTE:
        report(f"Expecting up to {format_size(index)} of index, {format_size(scratch)} of scratch")
    if not piped:
        write_bundle(noted, {"digest": _contents_digest(origin.inputs, progress)})
    return workers


def _contents_digest(inputs: Sequence[InputFile], progress: Progress) -> str:
    """Size and time are not enough: `cp -p`, `rsync -t` and archives set the time as they like."""
    digest = xxhash.xxh3_128()
    paths = [file.telling_file for file in inputs]
    for done, path in enumerate(paths):
        progress("Checking the input", done, len(paths))
        with path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                digest.update(block)
    return digest.hexdigest()


def _verify_scratch(scratch: Path, progress: Progress) -> None:
    """A missing file may have been used up, so it is noticed only when a task asks for it."""
    paths = list(scratch.glob("*/[!.]*"))
    for done, path in enumerate(paths):
        progress("Checking scratch files", done, len(paths))
        try:
            Bundle(path).verify()
        except OSError as error:
            raise DamagedScratchError(str(error)) from None
