"""The documents of a file in which tags, comments or ids start and describe them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from headcount_common.corpora.extracts import Document, Extract, Piece
from headcount_common.files.passages import Passage


class Mark(NamedTuple):
    """The start of a line at which a document starts, or a value that describes it changes."""

    offset: int
    starts_document: bool
    name: str | None
    fields: Mapping[str, str]
    sets_part: bool
    part: str | None


Marks = Callable[[str], Iterable[Mark]]
"""It is given a file's passages in their order."""

Section = tuple[Document, Passage]
"""A document that awaits its text, and the lines that hold it."""


def section_pieces(
    passages: Iterable[Passage], marks: Marks, read: Callable[[list[Section]], Extract]
) -> Iterator[Piece]:
    """A piece may be read without those before it, so it is told which document it goes on with."""
    document = Document("", None, keeps_lines=False)
    for source, line, text in passages:
        sections, start = list[Section](), 0
        for mark in marks(text):
            section = Passage(source, line, text[start : mark.offset])
            sections.append((document._replace(line=line), section))
            start, line = mark.offset, line + section.text.count("\n")
            document = document._replace(
                is_new=mark.starts_document, start=document.start + len(section.text)
            )
            if mark.starts_document:
                place = f"line {line}"
                document = document._replace(name=mark.name, fields=mark.fields, place=place)
            elif mark.fields:
                document = document._replace(fields={**document.fields, **mark.fields})
            if mark.sets_part:
                document = document._replace(part=mark.part)
        sections.append((document._replace(line=line), Passage(source, line, text[start:])))
        document = document._replace(is_new=False, start=document.start + len(text) - start)
        yield partial(read, sections)


def with_content(documents: Iterable[Document]) -> list[Document]:
    """Those that start here or have words, and not what merely stands between them."""
    return [document for document in documents if document.is_new or document.text.strip()]
