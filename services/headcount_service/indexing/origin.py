"""Where a build's counts come from, and what follows for its manifest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from headcount_common.errors import HeadcountError, InputError
from headcount_common.text.tokenizer import language_of
from headcount_service.errors import NothingToResumeError
from headcount_service.indexing.base import Base, choose_base
from headcount_service.indexing.chunks import survey_of
from headcount_service.indexing.conventions import decide_conventions
from headcount_service.indexing.parts import part_of
from headcount_service.indexing.pruning import Pruning, Tables, merged, pruning_of_files
from headcount_service.indexing.repeats import (
    repeated_files,
    repeated_indexes,
    repeated_sources,
    settle_repeats,
)
from headcount_service.indexing.settings import BuildSettings
from headcount_service.indexing.sources import FileSources, evidence_by_path, without_text
from headcount_service.indexing.stages import Done
from headcount_service.library.places import is_version
from headcount_service.read.formats import Format
from headcount_service.read.inputs import InputFile, find_inputs, how_to_add, read_pieces
from headcount_service.read.lines import NO_TOKENIZER
from headcount_service.read.remarks import Report
from headcount_service.read.settings import ReadSettings
from headcount_service.read.survey import Rows, Survey, Table
from headcount_service.read.tables.marks import are_totals_of_arcs
from headcount_service.spelling import TURKIC_LANGUAGES
from headcount_service.store.manifest import Conventions, Manifest, Source, read_manifest
from headcount_service.store.smoothing import whole_order
from headcount_service.store.tables import MAX_ORDER


@dataclass(frozen=True)
class Origin:
    paths: Sequence[Path]
    format: Format
    inputs: Sequence[InputFile]
    indexes: dict[InputFile, Manifest]
    files_tokenizer: str | None
    survey: Survey = field(default_factory=Survey)
    """Empty until the files have been read."""
    base: Base | None = None

    @classmethod
    def of(
        cls, paths: Sequence[Path], format: Format, out: Path, tokenizer: str | None = None
    ) -> "Origin":
        destination = out.resolve()
        # A library stands for its current indexes, and not for their older versions.
        inputs = find_inputs(
            paths, format, is_left_out=lambda p: p.resolve() == destination or is_version(p)
        )
        indexes = {file: read_manifest(file.path) for file in inputs if file.format is Format.INDEX}
        return cls(paths, format, inputs, indexes, tokenizer)

    @property
    def files(self) -> list[InputFile]:
        """The inputs that are not indexes."""
        return [file for file in self.inputs if file not in self.indexes]

    @property
    def to_read(self) -> list[InputFile]:
        return [file for file in self.inputs if not (self.base and file == self.base.file)]

    def with_base(self, settings: BuildSettings) -> "Origin":
        return self if self.files else replace(self, base=choose_base(self.indexes, settings))

    def having_read(self, chunks: Sequence[Done]) -> "Origin":
        """Only a text's content shows whether it came split into words, as CoNLL-U does."""
        used = {name: file for chunk in chunks for name, file in chunk.notes["tokenizers"].items()}
        surveyed = replace(self, survey=survey_of(chunks))
        if not (split := used.pop(NO_TOKENIZER, None)):
            return replace(surveyed, files_tokenizer=next(iter(used), self.files_tokenizer))
        if used:
            raise NothingToResumeError(
                f"{split} comes split into words, and {used.popitem()[1]} is raw text, so no one "
                "way to split a query would suit both. Build an index of each, or add --tokenized "
                "if all the text is tokenized"
            )
        return replace(surveyed, inputs=[replace(f, format=Format.TOKENIZED) for f in self.inputs])

    def refuse_text(self, settings: BuildSettings) -> None:
        """Text beside an index would be refused for some other cause, as if it were a table."""
        if not self.indexes:
            return
        path = next(iter(self.indexes)).path
        reading = self.reading(settings)
        for file in {file.source: file for file in self.files if not file.is_pipe}.values():
            try:
                for piece in islice(read_pieces(file, reading), 2):
                    piece()
            except InputError as error:
                text = self.paths[file.source]
                raise HeadcountError(f"{error}\n{how_to_add(text, path)}") from None

    def _lowercase(self, asked: bool) -> bool:
        folded = [file.path for file, manifest in self.indexes.items() if manifest.lowercase]
        if folded and not asked and len(folded) < len(self.inputs):
            raise HeadcountError(
                f"{folded[0]} is lower-cased, and other input is not; add --lowercase"
            )
        return asked or bool(folded)

    def settled(self, settings: BuildSettings, report: Report) -> BuildSettings:
        """With what follows from the indexes among the input."""
        settings = self._with_text(settings, report)
        lowercase = self._lowercase(settings.lowercase)
        return replace(settings, lowercase=lowercase, turkic=self._turkic(settings))

    def _turkic(self, settings: BuildSettings) -> bool:
        is_asked = settings.turkic or settings.corpus.language in TURKIC_LANGUAGES
        if not is_asked and not any(map(_is_turkic, self.indexes.values())):
            return False
        plain = [
            f.path for f, index in self.indexes.items() if index.lowercase and not index.turkic
        ]
        if not plain:
            return True
        are_alike = len(plain) == len(self.inputs) and not is_asked
        if settings.keep_text:  # The text has its capitals, so it can be folded again.
            return settings.lowercase or not are_alike
        if are_alike:
            return False
        raise HeadcountError(
            f"{plain[0]} was lower-cased with I as i, where Turkish and Azeri have ı, and its "
            "capitals are gone; build it again from its text, with --language and --lowercase"
        )

    def _with_text(self, settings: BuildSettings, report: Report) -> BuildSettings:
        lacking = [f.path for f in self.inputs if not (f in self.indexes and self.indexes[f].text)]
        if settings.keep_text is False or len(lacking) == len(self.inputs):
            return settings
        if lacking:
            having = next(file.path for file, index in self.indexes.items() if index.text)
            raise HeadcountError(
                f"{having} has kept text, which the merge would lose, since {lacking[0]} has none. "
                "Build that from its text with --keep-text, or add --drop-text to merge only counts"
            )
        by_layers = {bool(i.text and i.text.layers): f.path for f, i in self.indexes.items()}
        if len(by_layers) > 1:
            raise HeadcountError(
                f"{by_layers[True]} has layers and {by_layers[False]} has none, so a pattern with "
                "lemmas or tags would miss its text. Build that with --annotate, or add --drop-text"
            )
        if settings.keep_text is None:
            report(
                "Keeping the text, which whoever may query the index can read; --drop-text drops it"
            )
        held = [manifest.orders for manifest in self.indexes.values()]
        order = settings.order or min(map(max, held))
        # The text is counted anew, and a cut-off that all the parts have is applied again.
        cut_offs = (
            max(settings.cut_off(n), min(own[min(n, max(own))].min_count for own in held))
            for n in range(1, order + 1)
        )
        return replace(settings, keep_text=True, order=order, min_count=tuple(cut_offs))

    def reading(self, settings: BuildSettings) -> ReadSettings:
        if self.indexes and settings.split_by:
            raise HeadcountError("an index can't be split; give --split-by its text or Books files")
        if self.indexes and settings.years and not self.files:
            raise HeadcountError("an index has no years to choose from; import the Books files")
        reading = settings.reading(self.format)
        if self.files_tokenizer and not self.format.is_text:
            reading = replace(reading, complete=True)
        if self.files or settings.keep_text:
            return reading
        longest = min(max(manifest.orders) for manifest in self.indexes.values())
        reading = replace(reading, order=min(longest, reading.order or longest))
        if [manifest.lowercase for manifest in self.indexes.values()] == [settings.lowercase]:
            return replace(reading, floors=tuple(map(settings.cut_off, range(1, MAX_ORDER + 1))))
        return reading

    def tokenizer(self) -> str | None:
        """The one that split all the input, since each query is split in one way."""
        used = {manifest.tokenizer: file.path for file, manifest in self.indexes.items()}
        if self.files:
            used[self.files_tokenizer] = self.files[0].path
        if len(used) > 1:
            one, other, *_ = (
                f"{path} was split by the tokenizer {name}" if name else f"{path} came tokenized"
                for name, path in used.items()
            )
            raise HeadcountError(
                f"{one}, and {other}, so a query would miss the words of one. Serve them side "
                "by side, or build one index from all the text. If they do spell words alike, "
                "`headcount export` each index, and import the tables together"
            )
        return next(iter(used))

    def arcs(self) -> bool:
        """Whether the indexes and tables count arcs, which don't add up with n-grams."""
        kinds: dict[bool, object] = {index.arcs: file.path for file, index in self.indexes.items()}
        marked = set(self.survey.arcs)
        for (_, name), table in self._tables.items():
            totals = {order: rows.total for order, rows in table.items()}
            kinds[name in marked or are_totals_of_arcs(totals)] = name
        if len(kinds) > 1:
            raise NothingToResumeError(
                f"{kinds[True]} counts arcs and {kinds[False]} n-grams, so their sums would mean "
                "nothing. Serve them side by side"
            )
        return True in kinds

    def orders(
        self, chunks: Sequence[Done], longest: int | None, out: Path, report: Report
    ) -> list[int]:
        """Those that every part holds, if without an n-gram. The files together are one part."""
        held = {file.path: set(manifest.orders) for file, manifest in self.indexes.items()}
        if self.files:
            own = [chunk for chunk in chunks if not chunk.notes["from_index"]]
            held[self.files[0].path] = {int(n) for chunk in own for n in chunk.notes["totals"]}
        wanted = {n for orders in held.values() for n in orders if n <= (longest or n)}
        common = wanted.intersection(*held.values())
        if not common:
            listed = "; ".join(f"{path} holds {_listed(orders)}" for path, orders in held.items())
            raise NothingToResumeError(
                f"the input has no order in common to sum: {listed}. If these are the orders of "
                "one corpus, import their count files together"
            )
        if lacking := [str(path) for path, orders in held.items() if wanted - orders]:
            replaced = (orders for path, orders in held.items() if path.resolve() == out.resolve())
            if lost := wanted.intersection(next(replaced, ())) - common:
                advice = f", or give --order {max(common)}" if min(lost) > max(common) else ""
                raise NothingToResumeError(
                    f"{out} would lose its n-grams of length {_listed(lost)}, for want of counts "
                    f"in {', '.join(lacking)}. Choose another --out{advice}"
                )
            report(
                f"Keeping only the orders that every part holds: {_listed(common)}. "
                f"Left out {_listed(wanted - common)}, for want of counts in {', '.join(lacking)}"
            )
        return sorted(common)

    def pruning(self, order: int, stored: Table, settings: BuildSettings) -> Pruning:
        if settings.keep_text or self.format.is_text:
            return Pruning().cut(settings.cut_off(order)).holding(stored[order])
        parts = []
        for manifest in self.indexes.values():
            part = Pruning(manifest.orders[order].min_count, manifest.orders[order].exact)
            parts.append(part.summed() if settings.lowercase and not manifest.lowercase else part)
        if self.files:
            part = pruning_of_files(self.reading(settings), self._tables, order, stored)
            # Each of several folders of a publisher's was cut on its own.
            paths = {path for (path, _), table in self._tables.items() if order in table}
            are_several = sum(self.paths[path].is_dir() for path in paths) > 1
            parts.append(part.summed() if settings.lowercase or are_several else part)
        return merged(parts).cut(settings.cut_off(order)).holding(stored[order])

    def whole_order(self, orders: Sequence[int], settings: BuildSettings) -> int:
        """Up to which order nothing seems to be missing, before the n-grams have been summed."""
        read = {order: Rows() for order in orders}
        for table in self._tables.values():
            read |= {n: read[n].joined(rows) for n, rows in table.items() if n in read}
        return whole_order({order: self.pruning(order, read, settings).exact for order in orders})

    @cached_property
    def _tables(self) -> Tables:
        return self.survey.tables()

    @cached_property
    def _file_sources(self) -> FileSources:
        return FileSources(self.paths, self.files, self.survey)

    def check(self, chunks: Sequence[Done], settings: BuildSettings, report: Report) -> None:
        """Refuse input that does not add up. Indexes need not have been read for this."""
        self.arcs()
        indexes = {file.path: index for file, index in self.indexes.items()}
        inputs = {path: index.sources for path, index in indexes.items()}
        if indexes and self.files:
            sources = self._file_sources.of_part(None, evidence_by_path(chunks), settings)
            inputs[self.files[0].path] = list(sources.values())
        repeats = [
            *repeated_indexes(indexes),
            *repeated_sources(inputs),
            *repeated_files(self.survey),
        ]
        settle_repeats(repeats, settings.allow_repeats, report)

    def sources(
        self, chunks: Sequence[Done], settings: BuildSettings
    ) -> tuple[list[Source], Conventions]:
        """Each source, and the conventions of the one that weighs most."""
        evidence = evidence_by_path(chunks)
        weighed: list[tuple[float, Conventions]] = []
        sources: list[Source] = []
        for file, index in self.indexes.items():
            sources += index.sources if settings.keep_text else map(without_text, index.sources)
            if self.base and file == self.base.file:
                weighed.append((math.inf, index.conventions))
                continue
            case = decide_conventions(evidence[file.source], file.format).case
            conventions = index.conventions.model_copy(update={"case": case})
            weighed.append((evidence[file.source]["words"], conventions))
        part = part_of(chunks[0]) if settings.split_by else None
        for number, source in self._file_sources.of_part(part, evidence, settings).items():
            sources.append(source)
            weighed.append((evidence[number]["words"], source.conventions))
        return sources, max(weighed, key=lambda pair: pair[0])[1]


def _is_turkic(index: Manifest) -> bool:
    return index.turkic or language_of(index.tokenizer) in TURKIC_LANGUAGES


def _listed(orders: set[int]) -> str:
    return ", ".join(map(str, sorted(orders))) or "none"
