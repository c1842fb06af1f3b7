"""What a manifest records of each of the command's paths."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

from headcount_service.indexing.conventions import decide_conventions
from headcount_service.indexing.settings import BuildSettings
from headcount_service.indexing.stages import Done
from headcount_service.read.inputs import InputFile
from headcount_service.read.survey import Content, Survey
from headcount_service.store.manifest import Reading, Source

# Enough to know a folder again, while a manifest stays quick to read.
_MOST_FILE_DIGESTS = 256

Evidence = dict[int, Counter[str]]
"""For each of the command's paths, how often each spelling occurs."""


def evidence_by_path(chunks: Sequence[Done]) -> Evidence:
    evidence: Evidence = defaultdict(Counter)
    for chunk in chunks:
        evidence[chunk.notes["source"]].update(chunk.notes["evidence"])
    return evidence


class FileSources:
    """The paths that are no indexes."""

    def __init__(self, paths: Sequence[Path], files: Sequence[InputFile], survey: Survey) -> None:
        self._paths, self._names_by_part = paths, survey.files_by_part()
        self._files: dict[int, list[InputFile]] = defaultdict(list)
        for file in files:
            self._files[file.source].append(file)
        self._contents: dict[int, dict[str, Content]] = defaultdict(dict)
        for (number, name), content in survey.files().items():
            self._contents[number][name] = content

    def of_part(
        self, part: str | None, evidence: Evidence, settings: BuildSettings
    ) -> dict[int, Source]:
        """By the path's number. A part has the digests of the whole files that it draws on."""
        sources = {}
        for number, files in self._files.items():
            by_name = self._contents[number]
            names = by_name.keys() if part is None else by_name.keys() & self._names_by_part[part]
            if part is not None and not names:
                continue
            contents = [by_name[name] for name in names]
            largest = heapq.nlargest(_MOST_FILE_DIGESTS, contents, lambda c: (c.tokens, c.digest))
            sources[number] = Source(
                # The name alone: a served manifest must not give away the builder's folders.
                name=self._paths[number].absolute().name.encode(errors="replace").decode(),
                format=files[0].format,
                bytes=sum(file.bytes for file in files),
                conventions=decide_conventions(evidence[number], files[0].format),
                years=settings.years,
                reading=_reading(settings) if files[0].format.is_text else None,
                part=part,
                digest=f"{reduce(Content.joined, contents, Content()).digest:016x}",
                file_digests={f"{file.digest:016x}": file.tokens for file in largest},
            )
        return sources


def without_text(source: Source) -> Source:
    """Nothing tells of the documents' names and fields once the text is dropped."""
    reading = source.reading and source.reading.model_copy(update={"id_field": None, "meta": ()})
    return source.model_copy(update={"reading": reading})


def _reading(settings: BuildSettings) -> Reading:
    corpus = settings.corpus
    return Reading(
        tokenized=settings.tokenized,
        lines=corpus.lines,
        fields=corpus.fields,
        id_field=corpus.id_field,
        meta=corpus.meta,
        split_by=settings.split_by,
    )
