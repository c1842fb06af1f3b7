"""How much of some files' documents an index has. They are read just as `build` reads them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from headcount_client import Client, IndexInfo, LimitError, Overlap
from headcount_common.corpora import Extract
from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress
from headcount_service.patterns.running_text import split_texts, tokens_of
from headcount_service.read.inputs import find_inputs
from headcount_service.read.remarks import Remark, Report, Tally, add_remarks, report_tally
from headcount_service.read.settings import ReadSettings
from headcount_service.read.text.sentences import document_names, named_pieces, refuse_unspaced
from headcount_service.store.manifest import Conventions

TOKENS_AT_A_TIME = 500_000
"""About as many as one request holds. A longer document is asked in parts."""


@dataclass
class DocumentOverlap:
    document: str
    ngrams: int = 0
    found: int = 0
    longest: int = 0
    match: str = ""
    source: str = ""
    parts: int = 0

    @property
    def share(self) -> float | None:
        return self.found / self.ngrams if self.ngrams else None

    def add(self, part: Overlap) -> None:
        self.ngrams, self.found = self.ngrams + part.ngrams, self.found + part.found
        self.parts += 1
        if len(part.longest) > self.longest:
            self.longest, self.match = len(part.longest), " ".join(part.longest)
            self.source = part.source or ""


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
    client: Client, fragments: Iterable[Fragment], n: int, progress: Progress
) -> list[DocumentOverlap]:
    documents, parts, size = list[DocumentOverlap](), list[_Part](), 0
    for name, is_new, tokens in fragments:
        if size >= TOKENS_AT_A_TIME and (is_new or len(parts[-1].tokens) >= TOKENS_AT_A_TIME):
            _ask(client, parts, n)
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
    _ask(client, parts, n)
    return documents


def _ask(client: Client, parts: list[_Part], n: int) -> None:
    """A part that alone passes one of the server's limits is halved."""
    try:
        found = client.overlap([part.tokens for part in parts], n)
    except LimitError as error:
        middle, (document, tokens) = len(parts) // 2, parts[0]
        if middle:
            halves = parts[:middle], parts[middle:]
        elif (middle := len(tokens) // 2) >= 2 * n:
            halves = [_Part(document, tokens[: middle + n - 1])], [_Part(document, tokens[middle:])]
        else:
            raise HeadcountError(f"{document.document}: {error.cause}") from None
        for half in halves:
            _ask(client, half, n)
    else:
        for part, overlap in zip(parts, found, strict=True):
            part.document.add(overlap)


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
