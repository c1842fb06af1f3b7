"""How much of some files' documents an index has. They are read just as `build` reads them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from headcount_client import Answer, Client, Column, Failure, IndexInfo, Overlap
from headcount_common.corpora import Extract
from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress
from headcount_service.patterns.running_text import split_texts, tokens_of
from headcount_service.read.inputs import find_inputs
from headcount_service.read.remarks import Remark, Report, Tally, add_remarks, report_tally
from headcount_service.read.settings import ReadSettings
from headcount_service.read.text.sentences import document_names, named_pieces, refuse_unspaced
from headcount_service.store.manifest import Conventions

Where = Mapping[str, object] | None
TOKENS_AT_A_TIME = 500_000
"""About as many as one request holds. A longer document is asked in parts."""


@dataclass
class DocumentOverlap:
    document: str
    ngrams: int = 0
    found: int = 0
    longest: int = 0
    match: str = ""
    source: str | None = None
    parts: int = 0
    error: Failure | None = None

    @property
    def share(self) -> float | None:
        return self.found / self.ngrams if self.ngrams else None

    def add(self, part: Overlap) -> None:
        self.ngrams, self.found = self.ngrams + part.ngrams, self.found + part.found
        self.parts += 1
        if part.longest > self.longest:
            self.longest, self.match, self.source = part.longest, " ".join(part.match), part.source


class DocumentOverlaps(Answer):
    DECLARED = (
        Column("document", str),
        Column("ngrams", int),
        Column("found", int),
        Column("share", float),
        Column("longest", int),
        Column("source", str),
        Column("match", str),
    )

    @classmethod
    def of(cls, documents: Sequence[DocumentOverlap]) -> Self:
        names = (column.name for column in cls.DECLARED)
        answer = cls(
            {name: np.array([*map(attrgetter(name), documents)], object) for name in names}
        )
        answer.reports_errors = True
        for position, document in enumerate(documents):
            if document.error:
                answer.errors.append(document.error._replace(position=position))
        return answer

    def _asked(self) -> dict[str, NDArray[Any]]:
        return {"document": self.values["document"]}


class Summary(NamedTuple):
    documents: int
    overlapping: int
    too_short: int
    ngrams: int
    found: int
    share: float | None
    longest: int


class Fragment(NamedTuple):
    """A document, or as much of one as a reader gives at a time."""

    name: str
    is_new: bool
    tokens: list[str]


class _Part(NamedTuple):
    document: DocumentOverlap
    tokens: list[str]


def summary_of(documents: Sequence[DocumentOverlap]) -> Summary:
    ngrams = sum(document.ngrams for document in documents)
    found = sum(document.found for document in documents)
    return Summary(
        documents=len(documents),
        overlapping=sum(document.found > 0 for document in documents),
        too_short=sum(not document.ngrams for document in documents),
        ngrams=ngrams,
        found=found,
        share=found / ngrams if ngrams else None,
        longest=max((document.longest for document in documents), default=0),
    )


def find_overlaps(
    client: Client, fragments: Iterable[Fragment], n: int, where: Where, progress: Progress
) -> list[DocumentOverlap]:
    documents, parts, size = list[DocumentOverlap](), list[_Part](), 0
    for name, is_new, tokens in fragments:
        if size >= TOKENS_AT_A_TIME and (is_new or len(parts[-1].tokens) >= TOKENS_AT_A_TIME):
            _ask(client, parts, n, where)
            progress("Looking up documents", len(documents), 0)
            last = parts[-1].tokens
            # The n-grams that end in this fragment start in the last part.
            parts = [] if is_new else [_Part(documents[-1], last[len(last) - n + 1 :])]
            size = 0
        if is_new:
            documents.append(DocumentOverlap(name))
            parts.append(_Part(documents[-1], []))
        parts[-1].tokens.extend(tokens)
        size += len(tokens)
    if not documents:
        raise HeadcountError("the input holds no text")
    _ask(client, parts, n, where)
    return documents


def _ask(client: Client, parts: list[_Part], n: int, where: Where) -> None:
    """A part that alone passes one of the server's limits is halved."""
    found = client.overlap([part.tokens for part in parts], n, errors="report", where=where)
    failures = {failure.position: failure for failure in found.errors}
    for position, (document, tokens) in enumerate(parts):
        failure, middle = failures.get(position), len(tokens) // 2
        if not failure:
            document.add(found[position])
        elif failure.code in ("work_limit", "too_large") and middle >= 2 * n:
            halves = tokens[: middle + n - 1], tokens[middle:]
            _ask(client, [_Part(document, half) for half in halves], n, where)
        else:
            document.error = failure


def read_fragments(
    paths: Sequence[Path], reading: ReadSettings, index: IndexInfo, report: Report
) -> Iterator[Fragment]:
    remarks, is_open = Tally(), False
    for file in find_inputs(paths, reading.format):
        for file_name, piece, opens_file in named_pieces(file.path, reading, above=file.above):
            extract, is_open = piece(), is_open and not opens_file
            said = extract.remarks(reading.corpus.language, opens_file=opens_file)
            if bool(extract.layouts) != bool(index.tokenizer):
                how = "was tokenized here" if extract.layouts else "came split into words"
                said.append(
                    f"{how}. If the index's text was split in another way, overlap is missed"
                )
            add_remarks(remarks, [Remark(extract.source, text, opens_file) for text in said])
            names, split = document_names(file_name, extract), _split(extract, reading, index)
            for document, name, tokens in zip(extract.documents, names, split, strict=True):
                if document.is_new or tokens:
                    yield Fragment(name, document.is_new or not is_open, tokens)
                    is_open = True
    report_tally(remarks, report)


def _split(extract: Extract, reading: ReadSettings, index: IndexInfo) -> list[list[str]]:
    texts = [document.text for document in extract.documents]
    if not extract.layouts:
        return list(map(tokens_of, texts))
    refuse_unspaced(extract, reading.corpus.language)
    return split_texts(texts, index.tokenizer, Conventions(**asdict(index.conventions)))
