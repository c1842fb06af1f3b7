"""The versions that a name had before its current one. A hidden file lists them, oldest first."""

from pathlib import Path

from headcount_service.library.places import fingerprint_at, installed
from headcount_service.store.writer import flush_to_disk


def earlier_versions(current: Path) -> list[str]:
    """Their fingerprints, if they are still there. A name with no such file goes by their age."""
    versions = [v.fingerprint for v in installed(current.parent, current.name)]
    now = fingerprint_at(current)
    try:
        listed = _file_of(current).read_text("utf-8", "replace").split()
    except FileNotFoundError:
        return versions[: versions.index(now)] if now in versions else versions
    return [fingerprint for fingerprint in listed if fingerprint in versions]


def set_earlier_versions(current: Path, fingerprints: list[str], scratch: Path) -> None:
    (draft := scratch / "history").write_text("".join(f"{one}\n" for one in fingerprints), "utf-8")
    flush_to_disk(draft)
    draft.replace(_file_of(current))


def note_replacing(current: Path, new: str, scratch: Path) -> None:
    """Call this before another version becomes the current one."""
    if current.exists() and (old := fingerprint_at(current)) != new:
        earlier = earlier_versions(current)
        if not _file_of(current).exists():  # The new one may be there, and may be the oldest.
            earlier = [fingerprint for fingerprint in earlier if fingerprint != new]
        set_earlier_versions(current, [*earlier, old], scratch)


def _file_of(current: Path) -> Path:
    return current.with_name(f".{current.name}.history")
