"""How much of some files' documents an index has. They are read just as `build` reads them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from headcount_client import Client, Overlap, QueryError
from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress
from headcount_service.native.rows import offsets_of
from headcount_service.read.inputs import find_inputs, read_pieces
from headcount_service.read.lines import NO_TOKENIZER, take_lines
from headcount_service.read.remarks import Report, Tally, add_remarks, report_tally
from headcount_service.read.settings import ReadSettings

_BYTES_AT_A_TIME = 8 << 20


@dataclass
class DocumentOverlap:
    document: str
    ngrams: int = 0
    found: int = 0
    longest: int = 0
    match: str = ""
    source: str = ""

    @property
    def share(self) -> float | None:
        return self.found / self.ngrams if self.ngrams else None

    def add(self, sentence: Overlap) -> None:
        self.ngrams, self.found = self.ngrams + sentence.ngrams, self.found + sentence.found
        if len(sentence.longest) > self.longest:
            self.longest, self.match = len(sentence.longest), " ".join(sentence.longest)
            self.source = sentence.source or ""


class Summary(NamedTuple):
    documents: int
    overlapping: int
    too_short: int
    ngrams: int
    found: int
    share: float | None
    longest: int


def summary_of(documents: Sequence[DocumentOverlap]) -> Summary:
    ngrams, found = sum(own.ngrams for own in documents), sum(own.found for own in documents)
    return Summary(
        documents=len(documents),
        overlapping=sum(own.found > 0 for own in documents),
        too_short=sum(not own.ngrams for own in documents),
        ngrams=ngrams,
        found=found,
        share=found / ngrams if ngrams else None,
        longest=max((own.longest for own in documents), default=0),
    )


def by_document(sentences: Iterable[tuple[str, Overlap]]) -> Iterator[DocumentOverlap]:
    for name, own in groupby(sentences, lambda pair: pair[0]):
        document = DocumentOverlap(name)
        for _, sentence in own:
            document.add(sentence)
        yield document


def sentence_overlaps(
    client: Client,
    paths: Sequence[Path],
    reading: ReadSettings,
    n: int,
    progress: Progress,
    report: Report,
) -> Iterator[tuple[str, Overlap]]:
    """Each with its document's name."""
    files, remarks, done = find_inputs(paths, reading.format), Tally(), 0
    tokenizers: dict[str, str] = {}
    pieces = (piece for file in files for piece in read_pieces(file, reading))
    while taken := take_lines(pieces, _BYTES_AT_A_TIME):
        lines = taken[0]
        add_remarks(remarks, lines.remarks)
        tokenizers |= lines.tokenizers
        words, spans = lines.words.strings(), pairwise(offsets_of(lines.lengths).tolist())
        names = [lines.sources.names[number] for number in lines.sources.of_line.tolist()]
        try:
            found = client.overlap([words[start + 1 : end - 1] for start, end in spans], n)
        except QueryError as error:
            raise HeadcountError(f"{names[error.position or 0]}: {error.cause}") from None
        yield from zip(names, found, strict=True)
        progress("Looking up sentences", done := done + len(found), 0)
    report_tally(remarks, report)
    tokenizers.pop(client.info().tokenizer or NO_TOKENIZER, None)
    for tokenizer, file in tokenizers.items():
        how = "was tokenized here" if tokenizer else "came split into words"
        report(f"{file} {how}. If the index's text was split in another way, overlap is missed")
    if not done:
        raise HeadcountError("the input holds no text")
