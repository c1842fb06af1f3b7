"""Where a build's counts come from, and what follows for its manifest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from headcount_service.build.conventions import decide_conventions
from headcount_service.build.settings import BuildSettings
from headcount_service.build.stages import Done
from headcount_service.errors import NothingToResumeError
from headcount_service.read.formats import Format
from headcount_service.read.inputs import InputFile, find_inputs
from headcount_service.read.lines import NO_TOKENIZER
from headcount_service.read.settings import ReadSettings
from headcount_service.store.manifest import Conventions, Manifest, Source, read_manifest
from headcount_service.store.tables import MAX_ORDER
from headcount_text.errors import HeadcountError

# The publishers' own cut-offs, for words and for longer n-grams.
_PUBLISHED_CUT_OFFS = {Format.WEB1T: (200, 40), Format.BOOKS: (40, 40)}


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

    def lowercase(self, asked: bool) -> bool:
        folded = [file.path for file, manifest in self.indexes.items() if manifest.lowercase]
        if folded and not asked and len(folded) < len(self.inputs):
            raise HeadcountError(
                f"{folded[0]} is lower-cased, and other input is not; add --lowercase"
            )
        return asked or bool(folded)

    def reading(self, settings: BuildSettings) -> ReadSettings:
        reading = settings.reading(self.format)
        folding = [manifest.lowercase for manifest in self.indexes.values()]
        if len(self.inputs) == 1 and folding == [settings.lowercase]:
            return replace(reading, floors=tuple(map(settings.cut_off, range(1, MAX_ORDER + 1))))
        return reading

    def tokenizer(self) -> str | None:
        names = {
            self.indexes[file].tokenizer if file in self.indexes else self.files_tokenizer
            for file in self.inputs
        }
        return names.pop() if len(names) == 1 else None

    def orders(self) -> set[int]:
        """The orders that input indexes hold, even if without an n-gram."""
        return {order for manifest in self.indexes.values() for order in manifest.orders}

    def cut_off(self, order: int) -> int:
        """The highest cut-off that the input had already been through."""
        formats = {file.format for file in self.inputs} & _PUBLISHED_CUT_OFFS.keys()
        held = [m.orders[order].min_count for m in self.indexes.values() if order in m.orders]
        return max([1, *held, *(_PUBLISHED_CUT_OFFS[format][order > 1] for format in formats)])

    def sources(self, chunks: Sequence[Done]) -> tuple[list[Source], Conventions]:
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
            conventions = decide_conventions(evidence[number], files[0].format)
            # The name alone: a served manifest must not give away the builder's folders.
            name = self.paths[number].absolute().name.encode(errors="replace").decode()
            size = sum(file.bytes for file in files)
            sources.append(
                Source(name=name, format=files[0].format, bytes=size, conventions=conventions)
            )
            weighed.append((evidence[number]["words"], conventions))
        return sources, max(weighed, key=lambda pair: pair[0])[1]
