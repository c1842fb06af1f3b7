"""Sentences from raw or tokenized text."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from headcount_common.corpora import CorpusSettings, Extract, Piece
from headcount_common.corpora.reading import CorpusFile
from headcount_common.errors import InputError
from headcount_common.files.archives import open_files
from headcount_common.files.copies import distinct_files
from headcount_common.files.passages import MAX_LINE_CHARACTERS
from headcount_common.text.layout import Layout
from headcount_common.text.tokenizer import tokenize_passages, tokenizer_name
from headcount_service.read.formats import Format
from headcount_service.read.lines import NO_TOKENIZER, Labels, Lines
from headcount_service.read.remarks import Remark
from headcount_service.read.settings import ReadSettings
from headcount_service.read.text.details import details_of, kept_fields
from headcount_service.read.text.marking import between_marks, without_marks

# Kana, Chinese characters, Thai, Lao, Burmese and Khmer: scripts written without spaces.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f]+"
)
_LONGEST_SOURCE = 1000
_SEGMENTED_BY_SPACY = ("zh", "ja", "th")


def text_pieces(
    path: Path, settings: ReadSettings, longest_line: int, above: str
) -> Iterator[Callable[[], Lines]]:
    for file_name, piece, opens_file in named_pieces(path, settings, longest_line, above=above):
        name = settings.name_prefix + file_name if settings.keep_text else None
        yield partial(_read_sentences, piece, settings.corpus, name, opens_file=opens_file)


def named_pieces(
    path: Path, settings: ReadSettings, longest_line: int = MAX_LINE_CHARACTERS, *, above: str
) -> Iterator[tuple[str, Piece, bool]]:
    """Each with its file's name, less the folder `above`, and whether it opens that file."""
    for file in distinct_files(path, open_files(path)):
        corpus = CorpusFile(
            file,
            settings.corpus,
            encoding=settings.encoding,
            tokenized=settings.format is Format.TOKENIZED,
            longest=longest_line,
        )
        for number, piece in enumerate(corpus.pieces()):
            yield file.source.removeprefix(above), piece, not number


def _read_sentences(
    piece: Piece, settings: CorpusSettings, file_name: str | None, *, opens_file: bool
) -> Lines:
    """Each sentence between one <S> and one </S>. Arcs are rows that each count once."""
    extract, tokenizer = piece(), NO_TOKENIZER
    texts = [document.text for document in extract.documents]
    if extract.layouts:
        refuse_unspaced(extract, settings.language)
        split_lines = settings.lines is not Layout.SENTENCES
        texts = tokenize_passages(texts, settings.language, split_lines=split_lines)
        tokenizer = tokenizer_name(settings.language)
    if not settings.arcs:
        texts = list(map(without_marks, texts))
    tokens, lengths, documents = between_marks(texts, marks=not settings.arcs)
    remarks = extract.remarks(settings.language, opens_file=opens_file)
    parts = [document.part or "" for document in extract.documents]
    lines = Lines(
        tokens._replace(spans=tokens.spans.copy()),  # They lie in far more room than they need.
        lengths,
        np.ones(len(lengths) if settings.arcs else 0, np.int64),
        tuple(Remark(extract.source, remark, opens_file) for remark in remarks),
        ((tokenizer, extract.source),) if len(lengths) else (),
        parts=Labels(parts, documents) if settings.split_by else Labels(),
    )
    if not file_name:
        return lines
    described = zip(document_names(file_name, extract), kept_fields(extract, settings), strict=True)
    return lines._replace(
        sources=Labels([name + fields for name, fields in described], documents),
        details=details_of(extract, lines, documents),
        field_names=frozenset().union(*(document.fields for document in extract.documents)),
    )


def document_names(file_name: str, extract: Extract) -> list[str]:
    named = (filter(None, [file_name, own.name or own.place]) for own in extract.documents)
    return [" ".join(", ".join(own)[:_LONGEST_SOURCE].split()) for own in named]


def refuse_unspaced(extract: Extract, language: str) -> None:
    text = extract.text
    if text.isascii() or language in _SEGMENTED_BY_SPACY:
        return
    # Such a character takes three bytes or more, and a quarter of the text must be of them.
    if 2 * len(text.encode(errors="replace")) <= 3 * len(text):
        return
    runs = [len(run) for run in _UNSPACED.findall(text)]
    # Such a character says about as much as three letters.
    if 3 * sum(runs) > len(text) - sum(runs) and max(runs) > 4:
        found = ((document, _UNSPACED.search(document.text)) for document in extract.documents)
        document, offset = next((document, first.start()) for document, first in found if first)
        raise InputError(
            extract.source,
            document.line_of(document.text.count("\n", 0, offset)),
            "this is mostly a script written without spaces. Name its language with --language, "
            "or segment it with a tool for that language and pass --tokenized",
        )
