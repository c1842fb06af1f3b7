"""The files that folders stand for."""

from collections.abc import Callable, Iterator
from pathlib import Path

from headcount_common.errors import HeadcountError
from headcount_common.files.passages import STANDARD_INPUT

# Office keeps a lock file beside a workbook that is open.
_HIDDEN = (".", "~$", "__MACOSX")


def files_under(
    path: Path,
    *,
    is_whole: Callable[[Path], bool] = lambda folder: False,
    is_left_out: Callable[[Path], bool] = lambda path: False,
) -> Iterator[Path]:
    """The path itself or, of a folder that is not taken whole, all below it but hidden files."""
    if path != STANDARD_INPUT and not path.exists():
        raise HeadcountError(f"{path}: no such file or folder")
    if not path.is_dir() or is_whole(path):
        yield path
        return
    for child in sorted(path.iterdir()):
        if not child.name.startswith(_HIDDEN) and not is_left_out(child):
            yield from files_under(child, is_whole=is_whole, is_left_out=is_left_out)
