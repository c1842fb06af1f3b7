"""Documents of prose between <doc> tags, as WikiExtractor writes them."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from headcount_common.corpora.extracts import CorpusSettings, Extract, Piece
from headcount_common.corpora.fields import DEFAULT_FIELDS, find_name, no_such_field
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.sections import Section, section_pieces, with_content
from headcount_common.corpora.tags import DOCUMENT_TAG, TagMarks, attributes, is_tag, tag_lines
from headcount_common.corpora.web_text import DECODED, without_html
from headcount_common.files.passages import Passage
from headcount_common.text.layout import Layout, arrange, stretches, with_line_feeds

_FROM_WIKIPEDIA = re.compile(r'\s*<doc id="\d+" [^\n]{0,2000}title="([^\n]{1,300})">\n\1\n\n')
_CLOSING_TAG = re.compile(r"</[a-z][\w:.-]*>", re.IGNORECASE)
_ONE_TAG = re.compile(r'\s*+<(?:"[^"]*+"|[^<>])*+>\s*|\s*<doc .*')
_STRAY_TAGS = 0.1


def is_from_wikipedia(opening: Opening) -> bool:
    """Many of its documents are only a title, and so look like a word a line."""
    return bool(_FROM_WIKIPEDIA.match(opening.passage.text))


def has_documents(opening: Opening) -> bool:
    """Whether it opens with such a tag, and is otherwise text rather than XML."""
    first = opening.text.lstrip().partition("\n")[0]
    if not (first.startswith("<") and DOCUMENT_TAG.match(first) and is_tag(first)):
        return False
    marked = opening.share(
        lambda line: (
            not is_tag(line) and _CLOSING_TAG.search(without_html(line.replace("&", ""))[0])
        )
    )
    return marked <= (_STRAY_TAGS if attributes(first) else 0)


def prose_pieces(
    passages: Iterable[Passage], opening: Opening, settings: CorpusSettings, *, tokenized: bool
) -> Iterator[Piece]:
    for field in settings.fields:
        if find_name(DEFAULT_FIELDS, field) is None:
            raise no_such_field(opening.passage.source, None, field, DEFAULT_FIELDS)
    passages = (stretch.passage for stretch in stretches(passages))
    read = partial(_extract, settings.lines, tokenized)
    return section_pieces(passages, TagMarks.of(opening, settings), read)


def _extract(asked: Layout | None, tokenized: bool, sections: list[Section]) -> Extract:
    documents, layouts = [], set[Layout]()
    for document, passage in sections:
        text = _without_tag_lines(passage.text)
        if tokenized:
            documents.append(document._replace(text=text, keeps_lines=True))
            continue
        original, edits = without_html(text, document.start, document.start)
        arranged, layout = arrange(with_line_feeds(original), asked)
        layouts.add(layout)
        keeps_lines = arranged.count("\n") == text.count("\n")
        documents.append(
            document._replace(
                text=arranged, original=original, edits=edits, keeps_lines=keeps_lines
            )
        )
    taken = () if tokenized else layouts - {Layout.SENTENCES} or {asked or Layout.PARAGRAPHS}
    notes = (DECODED,) if any(document.edits for document in documents) else ()
    source, kind = sections[0][1].source, "documents of prose between tags"
    return Extract(source, with_content(documents), frozenset(taken), kind, notes)


def _without_tag_lines(text: str) -> str:
    """Spaces stand in for them, so that every word keeps its offset."""
    parts, end = [], 0
    for line in tag_lines(text):
        if _ONE_TAG.fullmatch(line[0]):
            parts += [text[end : line.start()], " " * len(line[0])]
            end = line.end()
    return "".join([*parts, text[end:]])
