"""Where a build's counts come from, and what follows for its manifest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from headcount_common.errors import HeadcountError
from headcount_common.text.tokenizer import language_of
from headcount_service.errors import NothingToResumeError
from headcount_service.indexing.conventions import decide_conventions
from headcount_service.indexing.pruning import Pruning, Rows, merged, pruning_of_files
from headcount_service.indexing.settings import BuildSettings
from headcount_service.indexing.stages import Done
from headcount_service.read.formats import Format
from headcount_service.read.inputs import InputFile, find_inputs
from headcount_service.read.lines import NO_TOKENIZER
from headcount_service.read.remarks import Report
from headcount_service.read.settings import ReadSettings
from headcount_service.spelling import TURKIC_LANGUAGES
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Conventions, Manifest, Source, read_manifest
from headcount_service.store.tables import MAX_ORDER


@dataclass(frozen=True)
class Origin:
    paths: Sequence[Path]
    format: Format
    inputs: Sequence[InputFile]
    indexes: dict[InputFile, Manifest]
    files_tokenizer: str | None

    @classmethod
    def of(
        cls, paths: Sequence[Path], format: Format, out: Path, tokenizer: str | None = None
    ) -> "Origin":
        inputs = find_inputs(paths, format, skip=out.resolve())
        indexes = {file: read_manifest(file.path) for file in inputs if file.format is Format.INDEX}
        return cls(paths, format, inputs, indexes, tokenizer)

    @property
    def files(self) -> list[InputFile]:
        """The inputs that are not indexes."""
        return [file for file in self.inputs if file not in self.indexes]

    def having_read(self, chunks: Sequence[Done]) -> "Origin":
        """Only a text's content shows whether it came split into words, as CoNLL-U does."""
        used = {name: file for chunk in chunks for name, file in chunk.notes["tokenizers"].items()}
        if not (split := used.pop(NO_TOKENIZER, None)):
            return replace(self, files_tokenizer=next(iter(used), self.files_tokenizer))
        if used:
            raise NothingToResumeError(
                f"{split} comes split into words, and {used.popitem()[1]} is raw text, so no one "
                "way to split a query would suit both. Build an index of each, or add --tokenized "
                "if all the text is tokenized"
            )
        return replace(self, inputs=[replace(f, format=Format.TOKENIZED) for f in self.inputs])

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
            report(f"Leaving out the kept text, since {lacking[0]} has none")
            return replace(settings, keep_text=False)
        report("Keeping the text, which whoever may query the index can read; --drop-text drops it")
        held = [manifest.orders for manifest in self.indexes.values()]
        order = settings.order or min(map(max, held))
        # The text is counted anew, and a cut-off that all the parts have is applied again.
        cut_offs = (
            max(settings.cut_off(n), min(own[min(n, max(own))].min_count for own in held))
            for n in range(1, order + 1)
        )
        return replace(settings, keep_text=True, order=order, min_count=tuple(cut_offs))

    def reading(self, settings: BuildSettings) -> ReadSettings:
        if self.indexes and (settings.split_by or (settings.years and not self.files)):
            raise HeadcountError("an index has no years to choose from; import the Books files")
        reading = settings.reading(self.format)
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

    def orders(self, chunks: Sequence[Done], longest: int | None, report: Report) -> list[int]:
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
            report(
                f"Keeping only the orders that every part holds: {_listed(common)}. "
                f"Left out {_listed(wanted - common)}, for want of counts in {', '.join(lacking)}"
            )
        return sorted(common)

    def pruning(
        self, chunks: Sequence[Done], order: int, stored: Rows, settings: BuildSettings
    ) -> Pruning:
        if settings.keep_text:
            return Pruning().cut(settings.cut_off(order)).holding(stored)
        parts = []
        for manifest in self.indexes.values():
            part = Pruning(manifest.orders[order].min_count, manifest.orders[order].exact)
            parts.append(part.summed() if settings.lowercase and not manifest.lowercase else part)
        if self.files:
            part = self._pruning_of_files(chunks, order, stored, bool(settings.years))
            parts.append(part.summed() if settings.lowercase else part)
        return merged(parts).cut(settings.cut_off(order)).holding(stored)

    def _pruning_of_files(
        self, chunks: Sequence[Done], order: int, stored: Rows, years: bool
    ) -> Pruning:
        if self.format.is_text or self.files_tokenizer:
            return Pruning()
        tables = _rows_by_path(chunks)
        read = {path: table[order] for path, table in tables.items() if order in table}
        pruning = pruning_of_files(self.format, order, [*read.values()], stored, years=years)
        # Parts that each run from words up to longer n-grams are corpora, not shards of one.
        for parts in list(map(set, tables.values())), _orders_by_file(chunks):
            if all({1, 2} <= own for own in parts) and any(order not in own for own in parts):
                return pruning._replace(exact=Exact.NONE)
        # So are several folders of a publisher's, each of which was cut on its own.
        folders = sum(self.paths[path].is_dir() for path in read)
        return pruning.summed() if folders > 1 else pruning

    def report_repeats(self, report: Report) -> None:
        first: dict[tuple[object, ...], Path] = {}
        for file, manifest in self.indexes.items():
            for source in manifest.sources:
                key = source.name, source.bytes, source.years, source.part
                if (other := first.setdefault(key, file.path)) != file.path:
                    report(
                        f"{other} and {file.path} both come from a {source.name} of "
                        f"{source.bytes:,} bytes; if that is the same text, it counts twice"
                    )
                    break

    def sources(
        self, chunks: Sequence[Done], years: tuple[int, int] | None
    ) -> tuple[list[Source], Conventions]:
        """Each source, and the conventions of the one that weighs most."""
        evidence: list[Counter[str]] = [Counter() for _ in self.paths]
        for chunk in chunks:
            evidence[chunk.notes["source"]].update(chunk.notes["evidence"])
        own: dict[int, list[InputFile]] = {}
        weighed: list[tuple[float, Conventions]] = []
        sources: list[Source] = []
        for file in self.inputs:
            if file in self.indexes:
                sources += self.indexes[file].sources
                case = decide_conventions(evidence[file.source], file.format).case
                conventions = self.indexes[file].conventions.model_copy(update={"case": case})
                weighed.append((evidence[file.source]["words"], conventions))
            else:
                own.setdefault(file.source, []).append(file)
        for number, files in own.items():
            if chunks[0].notes["part"] and not evidence[number]:
                continue
            conventions = decide_conventions(evidence[number], files[0].format)
            # The name alone: a served manifest must not give away the builder's folders.
            name = self.paths[number].absolute().name.encode(errors="replace").decode()
            size = sum(file.bytes for file in files)
            sources.append(
                Source(
                    name=name,
                    format=files[0].format,
                    bytes=size,
                    conventions=conventions,
                    years=years,
                    part=chunks[0].notes["part"] or None,
                )
            )
            weighed.append((evidence[number]["words"], conventions))
        return sources, max(weighed, key=lambda pair: pair[0])[1]


def _is_turkic(index: Manifest) -> bool:
    return index.turkic or language_of(index.tokenizer) in TURKIC_LANGUAGES


def _rows_by_path(chunks: Sequence[Done]) -> dict[int, dict[int, Rows]]:
    """For each of the command's paths that has count files, its rows by order."""
    tables: dict[int, dict[int, Rows]] = {}
    for notes in (chunk.notes for chunk in chunks if not chunk.notes["from_index"]):
        table = tables.setdefault(notes["source"], {})
        for order, least in notes["least"].items():
            before = table.get(int(order), Rows(0, least))
            table[int(order)] = Rows(before.number + notes["rows"][order], min(before.least, least))
    return tables


def _orders_by_file(chunks: Sequence[Done]) -> list[set[int]]:
    orders: dict[str, set[int]] = {}
    for chunk in chunks:
        for file, order in chunk.notes["file_orders"]:
            orders.setdefault(file, set()).add(order)
    return list(orders.values())


def _listed(orders: set[int]) -> str:
    return ", ".join(map(str, sorted(orders))) or "none"
