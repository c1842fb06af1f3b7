"""The parts of a corpus that is split into a library."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import chain, count
from pathlib import Path

from headcount_common.text.characters import composed
from headcount_service.errors import NothingToResumeError, UnusableIndexError
from headcount_service.indexing.stages import Done
from headcount_service.library.places import MAX_NAME, places
from headcount_service.read.remarks import Report
from headcount_service.store.manifest import MANIFEST_FILE, read_manifest

MAX_PARTS = 1000
UNLABELLED = "unlabelled"


def check_number(parts: Collection[str]) -> None:
    if len(parts) > MAX_PARTS:
        raise NothingToResumeError(
            f"--split-by finds over {MAX_PARTS:,} values, and would make an index for each; "
            "choose a field with fewer, such as a genre or a year"
        )


def part_of(chunk: Done) -> str:
    return composed(chunk.notes["part"])


def by_name(
    chunks: Sequence[Done], field: str, library: Path, report: Report
) -> dict[str, list[Done]]:
    """Each part's chunks, under a name that suits a folder on any file system."""
    parts: dict[str, list[Done]] = {}
    for chunk in chunks:
        if any(chunk.notes["rows"].values()):
            parts.setdefault(part_of(chunk), []).append(chunk)
    check_number(parts)
    if list(parts) == [""]:
        raise NothingToResumeError(f"no document has a value for {field!r} to split by")
    owners = _owners(library)
    names = _earlier_names(parts, owners)
    taken = {name.casefold(): min(values, default=name) for name, values in owners.items()}
    taken |= {name.casefold(): part for part, name in names.items()} | {MANIFEST_FILE: ""}
    # A value that is a name as it stands gets that name.
    for part in sorted(parts, key=lambda part: (_as_name(part) != part, part)):
        stem = _as_name(part)
        if part not in names:
            numbered = (f"{stem}-{number}" for number in count(2))
            names[part] = next(n for n in chain([stem], numbered) if n.casefold() not in taken)
            taken[names[part].casefold()] = part
        if (name := names[part]) != part:
            which = f"{part[:80]!r} is" if part else f"The documents with no {field!r} are"
            twin = taken.get(stem.casefold()) if name != stem else None
            report(f"{which} in the index {name}" + (f", apart from {twin[:80]!r}" if twin else ""))
    return {names[part]: parts[part] for part in sorted(parts, key=names.__getitem__)}


def _owners(library: Path) -> dict[str, set[str]]:
    """For each name in the library, the values whose documents its current index holds."""
    owners: dict[str, set[str]] = {}
    for place in places(library) if library.is_dir() else []:
        try:
            sources = read_manifest(Path(place.folder)).sources
        except UnusableIndexError:
            sources = []
        values = {composed(source.part) for source in sources if source.part is not None}
        # The current version comes last. If it was not made by a split, an older one may tell.
        owners[place.name] = values or owners.get(place.name, set())
    return owners


def _earlier_names(parts: Collection[str], owners: dict[str, set[str]]) -> dict[str, str]:
    """The parts that have an index in the library already, with its name."""
    names: dict[str, str] = {}
    for name, values in sorted(owners.items(), key=lambda owner: not owner[1]):
        # One that was not made by a split, or by a release's of no value, goes by its name.
        for part in sorted(values) or [name, *([""] if name == UNLABELLED else [])]:
            is_named_after = re.fullmatch(rf"{re.escape(_as_name(part))}(-\d+)?", name)
            if part in parts and part not in names and is_named_after:
                names[part] = name
                break
    return names


def _as_name(part: str) -> str:
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "_.+-" else " " for c in part)
    name = "-".join("".join(kept).split()).lstrip(".+-").rstrip("-")
    return name.encode()[: 2 * MAX_NAME].decode(errors="ignore")[: MAX_NAME - 5] or UNLABELLED
