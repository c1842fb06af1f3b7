"""Finding the fields that options name, and those that describe a document."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from headcount_common.errors import InputError
from headcount_common.files import compression

DEFAULT_FIELDS = ("text",)
# A survey's first question may be its eighteenth column.
_NAMES_SHOWN = 40
_LONGEST_DESCRIPTION = 500
_PURPOSES = {
    "--field": "holds the text",
    "--id": "names each document",
    "--split-by": "parts the corpus",
}


def find_name(names: Sequence[str], field: str) -> int | None:
    """The field's place. Letter case counts only between two names that differ in it."""
    if field in names:
        return names.index(field)
    folded = [name.strip().casefold() for name in names]
    return folded.index(field.casefold()) if field.casefold() in folded else None


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:_NAMES_SHOWN])
    return f"{shown}, ..." if len(names) > _NAMES_SHOWN else shown


def describing(fields: Iterable[tuple[str, str | None]]) -> dict[str, str]:
    """Those with a name and a short value, each on one line."""
    short = (field for field in fields if len(field[1] or "") <= _LONGEST_DESCRIPTION)
    spaced = ((" ".join(name.split()), " ".join((value or "").split())) for name, value in short)
    return {name: value for name, value in spaced if name and value}


def part_by_path(source: str, split_by: str | None) -> str | None:
    """What `--split-by file` or `folder` means for a file that has no such field."""
    path = Path(source).absolute()
    if split_by == "file":
        return (path.with_suffix("") if path.suffix.lower() in compression.SUFFIXES else path).stem
    return path.parent.resolve().name if split_by == "folder" else None


def no_such_field(
    source: str, line: int | None, field: str, names: Sequence[str], option: str = "--field"
) -> InputError:
    found = f", only {listed(names)}" if names else ""
    cause = (
        f"there is no field {field!r}{found}; name the one that {_PURPOSES[option]} with {option}"
    )
    if not names and option != "--field":
        cause = f"there is no field {field!r}, nor any other; leave out {option}"
    return InputError(source, line, cause)
