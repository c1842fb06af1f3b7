"""The parts of a corpus that is split into a library."""

import unicodedata
from collections.abc import Collection, Sequence

from headcount_service.errors import NothingToResumeError
from headcount_service.indexing.stages import Done
from headcount_service.library.places import MAX_NAME
from headcount_service.read.remarks import Report
from headcount_service.store.manifest import MANIFEST_FILE

MAX_PARTS = 1000
UNLABELLED = "unlabelled"


def check_number(parts: Collection[str]) -> None:
    if len(parts) > MAX_PARTS:
        raise NothingToResumeError(
            f"--split-by finds over {MAX_PARTS:,} values, and would make an index for each; "
            "choose a field with fewer, such as a genre or a year"
        )


def by_name(chunks: Sequence[Done], field: str, report: Report) -> dict[str, list[Done]]:
    """Each part's chunks, under a name that suits a folder on any file system."""
    parts: dict[str, list[Done]] = {}
    for chunk in chunks:
        if any(chunk.notes["rows"].values()):
            parts.setdefault(unicodedata.normalize("NFC", chunk.notes["part"]), []).append(chunk)
    check_number(parts)
    if list(parts) == [""]:
        raise NothingToResumeError(f"no document has a value for {field!r} to split by")
    named, taken = {}, {MANIFEST_FILE: ""}
    # A value that is a name as it stands gets that name.
    for part in sorted(parts, key=lambda part: (_as_name(part) != part, part)):
        name, number = (stem := _as_name(part)), 1
        while name.casefold() in taken:
            name = f"{stem}-{(number := number + 1)}"
        if name != part:
            which = f"{part[:80]!r} is" if part else f"The documents with no {field!r} are"
            twin = taken.get(stem.casefold())
            report(f"{which} in the index {name}" + (f", apart from {twin!r}" if twin else ""))
        taken[name.casefold()] = part[:80]
        named[name] = parts[part]
    return dict(sorted(named.items()))


def _as_name(part: str) -> str:
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "_.+-" else " " for c in part)
    name = "-".join("".join(kept).split()).lstrip(".+-").rstrip("-")
    return name.encode()[: 2 * MAX_NAME].decode(errors="ignore")[: MAX_NAME - 5] or UNLABELLED
