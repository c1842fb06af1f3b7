"""The scores of some files' text, which is read just as `build` reads it, a stretch at a time."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from headcount_client import IndexInfo
from headcount_common.corpora import Extract
from headcount_common.text.layout import Layout
from headcount_service.patterns.running_text import as_record, as_sentences
from headcount_service.read.formats import Format
from headcount_service.read.inputs import find_inputs
from headcount_service.read.remarks import Remark, Report, Tally, add_remarks, report_tally
from headcount_service.read.settings import ReadSettings
from headcount_service.read.text.marking import split_at_marks
from headcount_service.read.text.sentences import document_names, named_pieces, refuse_unspaced
from headcount_service.store.manifest import Conventions

_STOP_APART = re.compile(r" [.,?!](?!\S)")
# Contractions too.
_STOP_ATTACHED = re.compile(r"(?:[^\W\d]|[)*\"”])[.,?!](?!\S)|\w(?:n['’]t|['’](?:s|m|re|ve|ll))\b")
_CHARACTERS_A_BATCH = 200_000
_SPLIT_HERE = "was split into words here, but the index's text came split, perhaps by other rules"
_TAKEN_AS_SPLIT = "read as tokenized text, which the index's was too"


class Passage(NamedTuple):
    """A document, or as much of one as a reader gives at a time."""

    name: str
    is_new: bool
    cells: Mapping[str, object]
    """A record's own fields."""
    sentences: list[str]
    """With spaces between their tokens; or, where they are not to be split, as they were given."""


class Batch(NamedTuple):
    passages: list[Passage]
    is_raw: bool
    """Whether the input was not yet split into words."""

    @property
    def sentences(self) -> list[str]:
        return [sentence for passage in self.passages for sentence in passage.sentences]


def read_batches(
    paths: Sequence[Path], reading: ReadSettings, index: IndexInfo, report: Report, *, split: bool
) -> Iterator[Batch]:
    remarks, batch, size = Tally(), Batch([], True), 0
    for file in find_inputs(paths, reading.format):
        for file_name, piece, opens_file in named_pieces(file.path, reading, above=file.above):
            extract, is_raw = piece(), batch.is_raw
            said = extract.remarks(reading.corpus.language, opens_file=opens_file)
            if opens_file:
                is_raw = bool(extract.layouts) and _is_raw(extract.text, index)
            if extract.layouts and not index.tokenizer:
                said.append(_SPLIT_HERE if is_raw else _TAKEN_AS_SPLIT)
            add_remarks(remarks, [Remark(extract.source, text, opens_file) for text in said])
            if is_raw != batch.is_raw:
                yield batch
                batch, size = Batch([], is_raw), 0
            texts = [document.text for document in extract.documents]
            if is_raw and split:
                refuse_unspaced(extract, reading.corpus.language)
                texts = _tokenized(texts, index, reading.corpus.lines)
            batch.passages.extend(_passages(file_name, extract, texts, opens_file))
            if (size := size + sum(map(len, texts))) >= _CHARACTERS_A_BATCH:
                yield batch
                batch, size = Batch([], is_raw), 0
    yield batch
    report_tally(remarks, report)


def typed_batch(
    texts: list[str], reading: ReadSettings, index: IndexInfo, report: Report, *, split: bool
) -> Batch:
    """Each text is a document, named by its number."""
    if is_raw := reading.format is Format.TEXT and _is_raw(" ".join(texts), index):
        texts = list(map(as_record, texts))
    if is_raw and split:
        texts = _tokenized(texts, index, reading.corpus.lines)
    if reading.format is Format.TEXT and not index.tokenizer:
        report(f"--text: {_SPLIT_HERE if is_raw else _TAKEN_AS_SPLIT}")
    numbered = enumerate(_sentences(texts), 1)
    return Batch([Passage(f"text {n}", True, {}, own) for n, own in numbered], is_raw)


def _is_raw(text: str, index: IndexInfo) -> bool:
    """Against an index of tokenized text, text is taken to be so too, unless it plainly is not."""
    if index.tokenizer:
        return True
    return len(_STOP_ATTACHED.findall(text)) > len(_STOP_APART.findall(text))


def _tokenized(texts: list[str], index: IndexInfo, lines: Layout | None) -> list[str]:
    conventions = Conventions(**asdict(index.conventions))
    return as_sentences(texts, index.tokenizer, conventions, lines is not Layout.SENTENCES)


def _passages(
    file_name: str, extract: Extract, texts: list[str], opens_file: bool
) -> Iterator[Passage]:
    names = document_names(file_name, extract)
    for document, name, sentences in zip(extract.documents, names, _sentences(texts), strict=True):
        if document.is_new or sentences:
            cells = document.cells or document.fields
            yield Passage(name, document.is_new or opens_file, cells, sentences)
            opens_file = False


def _sentences(texts: list[str]) -> Iterable[list[str]]:
    lines = (text.split("\n") for text in split_at_marks(texts))
    return ([*filter(None, (line.strip(" \t\r\v\f") for line in own))] for own in lines)
