"""Noticing that the input has the same text or table twice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path

from headcount_service.errors import NothingToResumeError
from headcount_service.read.remarks import Report
from headcount_service.read.survey import Content, Survey
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Manifest, Source

# Corpora do share a licence or a short post. More than this is somebody's slip.
_INNOCENT_SHARE = 0.02
_COPIES_SHOWN = 50
_ANY_PART = object()

Repeat = tuple[str, bool]
"""What is repeated, and whether that is both sure and large enough to refuse."""


def settle_repeats(repeats: Iterable[Repeat], are_allowed: bool, report: Report) -> None:
    """Refuse the first that is serious, or else mention one."""
    cause, is_serious = max(repeats, key=lambda repeat: repeat[1], default=("", False))
    if is_serious and not are_allowed:
        raise NothingToResumeError(
            f"{cause}, so they would count twice. Leave the copies out, or add --allow-repeats"
        )
    if cause and not are_allowed:
        report(f"{cause}; any text that they share counts twice")


def repeated_files(survey: Survey) -> Iterator[Repeat]:
    """Among the files of one command: copies of a file, or of a folder, that go to one index."""
    files, parts = survey.files(), defaultdict[str, set[str]](set)
    for name, part in survey.parts:
        parts[name].add(part)
    first: dict[tuple[Content, frozenset[str]], str] = {}
    copies = [
        (content.tokens, name, original)
        for (_, name), content in files.items()
        if (original := first.setdefault((content, frozenset(parts[name])), name)) != name
    ]
    if not copies:
        return
    copies.sort(reverse=True)
    share = sum(tokens for tokens, _, _ in copies) / sum(file.tokens for file in files.values())
    is_serious = share > _INNOCENT_SHARE
    shown = copies[: _COPIES_SHOWN if is_serious else 1]
    cause = ",\n".join(f"{name} has the same words as {original}" for _, name, original in shown)
    if more := len(copies) - len(shown):
        cause += f", and {more:,} more files are copies"
    yield cause, is_serious


def repeated_indexes(indexes: Mapping[Path, Manifest]) -> Iterator[Repeat]:
    first: dict[str, Path] = {}
    for path, index in indexes.items():
        original = first.setdefault(index.fingerprint, path)
        if original != path and index.words and not _are_apart(indexes[original], index):
            yield f"{path} is a copy of {original}", True


def _are_apart(one: Manifest, other: Manifest) -> bool:
    """Small parts of a corpus may have equal counts, and so may two texts after a cut-off."""
    is_cut = any(order.exact is not Exact.ALL for order in one.orders.values())
    if is_cut and all(source.digest for source in (*one.sources, *other.sources)):
        return True
    chosen = [{(source.part, source.years) for source in index.sources} for index in (one, other)]
    return chosen[0].isdisjoint(chosen[1])


def repeated_sources(inputs: Mapping[Path, Sequence[Source]]) -> Iterator[Repeat]:
    """Among the indexes of a merge. Its count files together are one more input."""
    yield from _by_digest(inputs)
    yield from _by_name(inputs)


def _by_digest(inputs: Mapping[Path, Sequence[Source]]) -> Iterator[Repeat]:
    holders: dict[tuple[object, ...], Path] = {}
    shared, names = Counter[tuple[Path, Path]](), dict[tuple[Path, Path], str]()
    for path, sources in inputs.items():
        for source in sources:
            # A part overlaps the same part, and the whole.
            parts = [_ANY_PART] if source.part is None else [source.part, None]
            for digest, tokens in _digests(source).items():
                found = (holders.get((digest, source.years, part)) for part in parts)
                if holder := next(filter(None, found), None):
                    shared[holder, path] += tokens
                    names.setdefault((holder, path), source.name)
        for source in sources:
            for digest in _digests(source):
                holders[digest, source.years, source.part] = path
                holders[digest, source.years, _ANY_PART] = path
    for (one, other), tokens in shared.items():
        smaller = min(sum(map(_tokens, inputs[path])) for path in (one, other))
        cause = f"{one} already holds words that {other} has from {names[one, other]}"
        yield cause, tokens > _INNOCENT_SHARE * smaller


def _digests(source: Source) -> dict[str, int]:
    """A folder is the same as its archive, or as its files joined."""
    return source.file_digests | {source.digest: _tokens(source)} if source.digest else {}


def _tokens(source: Source) -> int:
    return sum(source.file_digests.values())


def _by_name(inputs: Mapping[Path, Sequence[Source]]) -> Iterator[Repeat]:
    """For sources that have no digest, or whose words were chosen in different ways."""
    alike: dict[tuple[str, int], list[tuple[Path, Source]]] = defaultdict(list)
    for path, sources in inputs.items():
        for source in sources:
            if source.bytes:
                alike[source.name, source.bytes].append((path, source))
    for (name, size), found in alike.items():
        for (path, one), (other_path, other) in combinations(found, 2):
            if path == other_path or not _may_overlap(one, other):
                continue
            cause = f"{path} and {other_path} both come from a {name} of {size:,} bytes"
            if one.years != other.years:
                yield f"{cause}, and share some of its years", True
            elif not (one.digest and other.digest):
                yield cause, one.part == other.part
            elif one.digest != other.digest:
                yield cause, False


def _may_overlap(one: Source, other: Source) -> bool:
    if one.years and other.years:
        return one.years[0] <= other.years[1] and other.years[0] <= one.years[1]
    return one.part is None or other.part is None or one.part == other.part
