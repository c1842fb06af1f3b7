"""From new files to the next version of an index."""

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
from headcount_service.indexing.workspace import working_alone
from headcount_service.library.versions import adopt
from headcount_service.read.remarks import Report
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Manifest, Reading, read_manifest
from headcount_service.store.opening import Store

_OPTIONS = {"fields": "--field", "id_field": "--id", "meta": "--meta"}


def add_text(
    current: Path,
    paths: Sequence[Path],
    given: Reading,
    running: BuildSettings,
    progress: Progress,
    report: Report,
) -> Manifest:
    """`given` has the options that were, and `running` the annotator and the resources."""
    with _working_folder(current) as folder:
        old, new, both = current.resolve(), folder / "new", folder / "both"
        index = read_manifest(old)
        own = next((source.reading for source in index.sources if source.reading), Reading())
        reading = own.model_copy(update=given.model_dump(exclude_unset=True))
        settings = _like(index, reading, running)
        if not {path.absolute().name for path in paths}.isdisjoint(index.source_names):
            # Two documents of one name in a row would be taken for one.
            settings = replace(settings, name_prefix=f"{len(index.sources) + 1}/")
        if not index.text and any(order.exact is Exact.FOUND for order in index.orders.values()):
            report(f"{current.name} lacks its rare n-grams, so the sums will be lower bounds")
        try:
            made = make_indexes(paths, new, settings, progress, report=report)
        except (InputError, NothingToResumeError) as error:
            raise _with_options(error, reading, given) from None
        new /= _own_part(made, index, reading, current.name, report)
        _check_alike(index, read_manifest(new), current.name, report)
        if not running.allow_repeats:
            progress("Looking for text that it has", 0, 0)
            refuse_held_text(Store(old), Store(new), current.name, report)
        held = index.orders
        merging = replace(
            running,
            annotator=None,
            keep_text=bool(index.text),
            min_count=tuple(held[n].min_count if n in held else 1 for n in range(1, max(held) + 1)),
        )

        def named(line: str) -> str:
            return line.replace(str(new.absolute()), "the new text").replace(str(old), current.name)

        try:
            made = make_indexes(
                [old, new],
                both,
                merging,
                progress,
                Format.TSV,
                report=lambda line: report(named(line)),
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


def _with_options(error: HeadcountError, reading: Reading, given: Reading) -> HeadcountError:
    """The index's own options may not suit other files."""
    own = reading.model_dump(exclude=given.model_fields_set)
    if not (used := {option: own[name] for name, option in _OPTIONS.items() if own.get(name)}):
        return error
    values = (value if isinstance(value, str) else ",".join(value) for value in used.values())
    taken = " ".join(map(shlex.join, zip(used, values, strict=True)))
    undone = " ".join(f"{option} ''" for option in used)
    return NothingToResumeError(
        f"{error}\nIt was read with the index's own {taken}. To leave that out, give {undone}"
    )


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
            "If they are split in the same way, add --tokenized"
        )
    if index.text and new.text and (lacking := {*index.text.fields} - {*new.text.fields}):
        report(
            f"The new text keeps no value for {listed(sorted(lacking))}, so --where passes it over"
        )


@contextmanager
def _working_folder(current: Path) -> Iterator[Path]:
    """It stays after a stop that is not the input's fault, so that the counting can resume."""
    folder = current.with_name(f".{current.name}.adding")
    folder.mkdir(exist_ok=True)
    with working_alone(folder, f"another command is adding to {current.name}"):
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
