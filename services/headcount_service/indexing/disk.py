"""Estimating a build's disk need before it starts."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from headcount_service.errors import NothingToResumeError
from headcount_service.indexing.settings import format_size
from headcount_service.indexing.sizes import plain_size
from headcount_service.read.formats import Format
from headcount_service.read.inputs import InputFile
from headcount_service.read.settings import ReadSettings

# Bytes of index, and of scratch at its peak, for each byte of input. Text is for order 5.
_TEXT_NEED = (7.5, 16.0)
_NEEDS = {Format.BOOKS: (0.02, 0.05), Format.INDEX: (1.0, 2.5)}
_KEPT_TEXT_NEED = (2.6, 4.5)
_LAYERS_NEED = (1.8, 5.0)
_COUNTS_NEED = (0.9, 2.0)


def estimate_disk(inputs: Sequence[InputFile], settings: ReadSettings) -> tuple[float, float]:
    """The bytes of the index, with no cut-off, and of scratch."""
    index = scratch = 0.0
    for file in inputs:
        size = float(file.bytes)
        if size and file.format is not Format.INDEX:
            size = plain_size(file.path, file.bytes, is_text=file.format.is_text)
        needs = _NEEDS.get(file.format, _COUNTS_NEED)
        if file.format.is_text and settings.order:
            share = settings.order / 5
            needs = _TEXT_NEED[0] * share**3, _TEXT_NEED[1] * share**2
        if file.format.is_text and settings.keep_text:
            needs = needs[0] + _KEPT_TEXT_NEED[0], needs[1] + _KEPT_TEXT_NEED[1]
        if file.format.is_text and settings.corpus.keeps_layers:
            needs = needs[0] + _LAYERS_NEED[0], needs[1] + _LAYERS_NEED[1]
        index, scratch = index + size * needs[0], scratch + size * needs[1]
    return index, scratch


def check_disk(needs: Sequence[tuple[Path, float]]) -> None:
    by_device: Counter[int] = Counter()
    for folder, need in needs:
        by_device[folder.stat().st_dev] += int(need)
    for folder, _ in needs:
        need, free = by_device[folder.stat().st_dev], shutil.disk_usage(folder).free
        if need > free:
            raise NothingToResumeError(
                f"the build needs about {format_size(need)} of disk in {folder.parent}, where "
                f"{format_size(free)} is free. Make room, or name another disk with --scratch. "
                "Repetitive input or a high --min-count needs less: --no-disk-check tries anyway"
            )
