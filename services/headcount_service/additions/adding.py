"""From new files to the next version of an index."""

import fcntl
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from headcount_common.corpora import CorpusSettings
from headcount_common.corpora.fields import listed
from headcount_common.errors import HeadcountError, InputError
from headcount_common.progress import Progress
from headcount_common.text.layout import Layout
from headcount_common.text.tokenizer import language_of
from headcount_service.additions.held_text import refuse_held_text
from headcount_service.errors import NothingToResumeError
from headcount_service.indexing import BuildSettings, Format, make_indexes
from headcount_service.library.versions import adopt
from headcount_service.read.remarks import Report
from headcount_service.store.manifest import Manifest, Reading, read_manifest
from headcount_service.store.opening import Store


def last_reading(index: Manifest) -> Reading:
    """How its newest text was read or, where that is not recorded, must have been."""
    if recorded := [source.reading for source in index.sources if source.reading]:
        return recorded[-1]
    return Reading(tokenized=not index.tokenizer)


def add_text(
    current: Path,
    paths: Sequence[Path],
    reading: Reading,
    running: BuildSettings,
    progress: Progress,
    report: Report,
) -> Manifest:
    """`running` has the annotator and the resources. All else is the index's own."""
    with _working_folder(current) as folder:
        old, new, both = current.resolve(), folder / "new", folder / "both"
        index = read_manifest(old)
        settings = _like(index, reading, running)
        try:
            made = make_indexes(paths, new, settings, progress, report=report)
        except InputError as error:
            raise _with_options(error, reading) from None
        new /= _own_part(made, index, reading, current.name, report)
        _check_alike(index, read_manifest(new), current.name, report)
        if not (running.allow_repeats or index.arcs):
            progress("Looking for text that it has", 0, 0)
            refuse_held_text(Store(old), Store(new), current.name, report)
        held = index.orders
        merging = replace(
            running,
            annotator=None,
            keep_text=None if index.text else False,
            min_count=tuple(held[n].min_count if n in held else 1 for n in range(1, max(held) + 1)),
        )

        def named(line: str) -> str:
            return line.replace(str(new.absolute()), "the new text").replace(str(old), current.name)

        def report_repeats(line: str) -> None:
            if "twice" in line:
                report(named(line))

        try:
            made = make_indexes(
                [old, new], both, merging, progress, Format.TSV, report=report_repeats
            )
        except NothingToResumeError as error:
            raise NothingToResumeError(named(str(error))) from None
        adopt(both, current, in_place_of=index.fingerprint)
    return made[""]


def _like(index: Manifest, reading: Reading, running: BuildSettings) -> BuildSettings:
    """The new text is kept in any case, to be looked for in the index, and is not yet cut."""
    corpus = CorpusSettings(
        language=language_of(index.tokenizer),
        lines=Layout(reading.lines) if reading.lines else None,
        fields=reading.fields,
        id_field=reading.id_field,
        meta=reading.meta,
        arcs=index.arcs,
    )
    return replace(
        running,
        tokenized=reading.tokenized,
        corpus=corpus,
        split_by=reading.split_by,
        order=None if index.arcs else max(index.orders),
        lowercase=index.lowercase,
        turkic=index.turkic,
        keep_text=not index.arcs,
    )


def _with_options(error: InputError, reading: Reading) -> HeadcountError:
    """The index's own options may not suit other files."""
    options = {"--field": ",".join(reading.fields), "--id": reading.id_field}
    if not (used := [name for name, value in options.items() if value and name in str(error)]):
        return error
    given = shlex.join([word for name in used for word in (name, options[name] or "")])
    return NothingToResumeError(f"{error}\nIt was read with {given}. For none, give {used[0]} ''")


def _own_part(
    made: dict[str, Manifest], index: Manifest, reading: Reading, name: str, report: Report
) -> str:
    """An index that --split-by made takes only the documents that have its value."""
    if not reading.split_by:
        return ""
    value = next(source.part for source in reversed(index.sources) if source.part is not None)
    which = f"documents whose {reading.split_by} is {value!r}"
    for folder, part in made.items():
        if part.sources[0].part == value:
            if len(made) > 1:
                report(f"Taking only the {which}, as {name} has no others")
            return folder
    raise NothingToResumeError(f"{name} has only {which}, and these files have none")


def _check_alike(index: Manifest, new: Manifest, name: str, report: Report) -> None:
    if index.tokenizer and not new.tokenizer:
        raise NothingToResumeError(
            f"{name} was counted from raw text, and these files come split into words, perhaps by "
            "other rules. Give their raw text, or build an index of their own"
        )
    if new.tokenizer and not index.tokenizer:
        raise NothingToResumeError(
            f"the text of {name} came split into words, and these files were read as raw text. "
            "Split them in the same way, and add --tokenized"
        )
    if index.text and new.text and (lacking := {*index.text.fields} - {*new.text.fields}):
        report(
            f"The new text has no value for {listed(sorted(lacking))}, so --where passes it over"
        )


@contextmanager
def _working_folder(current: Path) -> Iterator[Path]:
    """It stays after a stop that is not the input's fault, so that the counting can resume."""
    folder = current.with_name(f".{current.name}.adding")
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise HeadcountError(f"another command is adding to {current.name}") from None
        try:
            _delete_indexes(folder)
            yield folder
        finally:
            _delete_indexes(folder)
            if not any(folder.glob(".*.building")):
                shutil.rmtree(folder, ignore_errors=True)


def _delete_indexes(folder: Path) -> None:
    for name in "new", "both":
        shutil.rmtree(folder / name, ignore_errors=True)
