"""The documents of a file with a word a line, where tags or comments start and describe them."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from headcount_common.corpora.extracts import Document, Extract, Piece
from headcount_common.files.passages import Passage


class Markup(NamedTuple):
    lines: Callable[[str], Iterable[re.Match[str]]]
    """Finds the lines of a text that may be one of these two."""
    document: re.Pattern[str]
    """A line that starts a document. Its last group, if any, is the document's name."""
    part: re.Pattern[str] | None
    """A line whose last group is the value to split by from here on. Without one, it ends."""


def section_pieces(
    passages: Iterable[Passage], markup: Markup, read: Callable[[Passage], str], kind: str
) -> Iterator[Piece]:
    """A piece may be read without those before it, so it is told which document it goes on with."""
    open_ = Document("", None, keeps_lines=False)
    for passage in passages:
        sections, start, line = list[tuple[Document, Passage]](), 0, passage.first_line
        for found in markup.lines(passage.text):
            document = markup.document.match(found[0])
            part = markup.part and markup.part.match(found[0])
            if not document and not part:
                continue
            text = passage.text[start : found.start()]
            sections.append((open_, Passage(passage.source, line, text)))
            start, line = found.start(), line + text.count("\n")
            open_ = open_._replace(is_new=bool(document))
            if document:
                open_ = open_._replace(name=_value(document), place=f"line {line}")
            # A comment may stand above the one that starts its document.
            if part and (part.lastindex or not _are_comments(text)):
                open_ = open_._replace(part=_value(part))
        sections.append((open_, Passage(passage.source, line, passage.text[start:])))
        open_ = open_._replace(is_new=False)
        yield partial(_extract, sections, read, kind)


def _value(line: re.Match[str]) -> str | None:
    return html.unescape(line[line.lastindex]).strip() if line.lastindex else None


def _are_comments(text: str) -> bool:
    return text.startswith("#") and text.count("\n#") + 1 == text.count("\n")


def _extract(
    sections: list[tuple[Document, Passage]], read: Callable[[Passage], str], kind: str
) -> Extract:
    documents = [
        document._replace(text=read(passage) if passage.text else "", line=passage.first_line)
        for document, passage in sections
    ]
    return Extract(sections[0][1].source, documents, frozenset(), kind)
