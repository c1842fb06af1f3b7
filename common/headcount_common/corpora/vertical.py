"""Vertical files: a word a line, perhaps with more columns, and with tags such as <s> between."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import mode
from typing import Self

from headcount_common.corpora import tags
from headcount_common.corpora.extracts import CorpusSettings, Piece
from headcount_common.corpora.fields import describing
from headcount_common.corpora.id_columns import NO_WORD, IdColumns
from headcount_common.corpora.layers import layer_columns
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.sections import Mark, Marks, section_pieces
from headcount_common.corpora.tags import BREAKING_TAG, DOCUMENT_TAG, SENTENCE_TAG, is_tag
from headcount_common.corpora.web_text import without_entities
from headcount_common.corpora.word_columns import (
    STOPS,
    UP_TO_BLANK_LINE,
    NumberedRow,
    Row,
    Sentence,
    WordColumns,
    opens_sentence,
    sentences_of,
)
from headcount_common.corpora.word_rows import Dialect, is_header, word_column
from headcount_common.errors import InputError
from headcount_common.files.delimited import from_line
from headcount_common.files.passages import Passage, recut

SUFFIXES = (".vrt", ".vert", ".vertical")
_COMMENT = re.compile(r"# ?(?:[\w.]+ ?=|newdoc|newpar)[^\t]*")
_GLUE = re.compile(r"\s*<g ?/>\s*")
_INLINE_TAG = re.compile(r"</\w+>")
_OPENS_SENTENCE = re.compile(rf"\s*<(?:{tags.SENTENCES})(?!.*/>\s*$)", re.IGNORECASE)
# COCA and its kin give the start of a text, a paragraph or a heading a row like any word's.
_BREAKING_WORD = re.compile(r"<[phPH]>|@@\d+|##\d{5,}")
_DECLARED_NAMES = re.compile(r"(?:<!-- #vrt positional-attributes:|# global.columns =) ([^>\n]*)")
_BLANK_LINE = re.compile(r"\S[^\S\n]*+\n[^\S\n]*+\n\s*+(?=\S)")
_WORDS_THAT_REPEAT = 100

_UP_TO_TAG = re.compile(rf"(?si).*\n(?=[^\S\n]*</?(?:{tags.SENTENCES}|{tags.BLOCKS})[ />])")
_UP_TO_SENTENCE = re.compile(rf"(?si).*\n(?=[^\S\n]*<(?:{tags.SENTENCES}|{tags.DOCUMENTS})[ />])")


@dataclass(frozen=True)
class Vertical:
    dialect: Dialect
    first_line: int
    """Titles stand above it."""
    header: Row | None
    ids: IdColumns
    columns: WordColumns
    has_tags: bool
    """Then `&amp;` and its kin stand for characters."""
    has_sentence_tags: bool
    ends_at_blank_lines: bool
    ends_at_stops: bool
    """For a tagger's output in which nothing else marks the sentences."""

    @classmethod
    def of(cls, opening: Opening, settings: CorpusSettings, *, may_be_bare: bool) -> Self | None:
        """Unless it `may_be_bare`, only its name, tags or columns make a file a vertical one."""
        tag_lines = [line for line in opening.lines if is_tag(line)]
        lines = [line for line in opening.lines if not _is_no_word(line)]
        has_tags = any("<" in tag for tag in tag_lines)
        dialect = Dialect.of(lines, has_tags)
        rows = list(map(dialect.cells, lines))
        is_prose = dialect.delimiter == " " and len(set(map(len, rows))) > 1
        if is_prose and opening.suffix not in SUFFIXES:
            return None
        titles = 0 if has_tags else _title_rows(rows)
        first_line = _line_of(lines[titles], opening) if titles else 0
        rows = list(filter(any, rows[titles:]))
        header = rows.pop(0) if rows and is_header(rows[0]) else None
        declared = _DECLARED_NAMES.search(opening.text)
        names = header or (re.findall(r"\w[\w:]*", declared[1]) if declared else [])
        ids = IdColumns.of(rows, word_column(names))
        has_sentences = any(map(SENTENCE_TAG.match, tag_lines))
        blanks = 0 if has_sentences else len(_BLANK_LINE.findall(opening.text))
        if ids.groups and 2 * blanks < len(_after_stops(rows, ids)):
            blanks = 0  # A table may have a stray empty row.
        if opening.suffix not in SUFFIXES:
            is_bare = not tag_lines and not header and not any("\t" in line for line in lines)
            is_marked = has_tags and any(map(BREAKING_TAG.match, tag_lines))
            if is_bare and not may_be_bare:
                return None
            if not _are_words(rows, header, ids, is_marked, bool(blanks)):
                return None
            is_conll = ids.counter is not None and blanks
            if dialect.delimiter == " " and not is_conll and not _are_tagged(rows, ids.width):
                return None
        if not names:
            names = [str(number) for number in range(1, max([ids.width + 1, *map(len, rows)]) + 1)]
            names[ids.width] = "word"
        layers = layer_columns(names, ids.width, rows) if settings.keeps_layers else {}
        return cls(
            dialect=dialect,
            first_line=first_line,
            header=header,
            ids=ids,
            columns=WordColumns(opening, names, ids.width, settings.fields, layers),
            has_tags=has_tags,
            has_sentence_tags=has_sentences,
            ends_at_blank_lines=bool(blanks),
            ends_at_stops=not (has_sentences or blanks or _ids_mark_sentences(rows, ids, names)),
        )

    def pieces(
        self, passages: Iterable[Passage], settings: CorpusSettings, longest: int
    ) -> Iterator[Piece]:
        numbers = ", ".join(str(column + 1) for column in self.columns.chosen())
        read = partial(
            self.columns.extract, self._sentences, f"column {numbers} of a vertical file"
        )
        if settings.keeps_text and self.has_tags:
            read = partial(read, joined=_glued_lines)
        passages = filter(None, (from_line(passage, self.first_line) for passage in passages))
        passages = recut(passages, list(self._boundaries()), longest)
        return section_pieces(passages, self._marks(settings), read)

    def _sentences(self, passage: Passage) -> list[Sentence]:
        return sentences_of(self._rows(passage), self.ids.width, self.ends_at_stops)

    def _rows(self, passage: Passage) -> Iterator[NumberedRow]:
        width, groups, _, counter, first_number = self.ids
        last, cells, header = max(*self.columns.chosen(), width), self.dialect.cells, self.header
        is_in_sentence, group = False, list[str]()
        for number, line in passage.numbered_lines():
            if not line[:1].isalnum():  # Most lines are spared these tests.
                if not line.strip():
                    if self.ends_at_blank_lines:
                        yield number, None
                    continue
                if _is_no_word(line):
                    if SENTENCE_TAG.match(line) or DOCUMENT_TAG.match(line):
                        is_in_sentence = bool(_OPENS_SENTENCE.match(line))
                        yield number, None
                    elif not is_in_sentence and BREAKING_TAG.match(line):
                        yield number, None
                    continue
            row = cells(line)
            if not (row[0] or any(row)) or (header and row[: len(header)] == header):
                continue
            if len(row) <= last:
                raise InputError(passage.source, number, f"the line has no column {last + 1}")
            if groups and (ids := [row[column] for column in groups]) != group:
                group = ids
                yield number, None
            if counter is not None:
                if row[counter] == first_number:
                    yield number, None
                elif not row[counter].isdecimal() and NO_WORD.fullmatch(row[counter]):
                    continue
            if "&" in line and self.has_tags:
                row = [" ".join(without_entities(cell).split("\n")) for cell in row]
            if not (word := row[width].strip()):
                continue
            if word[0] in "<@#" and not self.has_tags and _BREAKING_WORD.fullmatch(word):
                yield number, None
            else:
                yield number, row

    def _boundaries(self) -> Iterator[re.Pattern[str]]:
        """Where the file may be cut, since a sentence ends there."""
        if self.has_sentence_tags:
            yield _UP_TO_SENTENCE
            return
        ids, cell, gap, up_to = self.ids, self.dialect.cell, self.dialect.gap, self.dialect.up_to
        if self.ends_at_blank_lines:
            yield UP_TO_BLANK_LINE
        if self.ends_at_stops:
            word = up_to(ids.width)
            yield re.compile(rf'(?s).*\n{word}"?[.?!。।]"?(?:{gap}[^\n]*)?\n(?={word}"?[^\W_])')
        if ids.counter is not None:
            yield re.compile(rf'(?s).*\n(?={up_to(ids.counter)}"?{ids.first_number}"?{gap})')
        for group in map(up_to, ids.groups):
            yield re.compile(rf"(?s).*\n{group}({cell}{gap})[^\n]*\n(?={group}(?!\1){cell}{gap})")
        yield _UP_TO_TAG

    def _marks(self, settings: CorpusSettings) -> Marks:
        """Tags describe the documents or, in a file without any, columns do."""
        opening, names = self.columns.opening, self.columns.names
        by_path = settings.split_by in ("file", "folder") and settings.split_by not in names
        if self.has_tags or by_path or not (self.ids.groups or (self.header and settings.labels)):
            return tags.TagMarks.of(opening, settings)
        found = {key: self.columns.find(field, key) for key, field in settings.labels.items()}
        texts = [column for column in self.ids.groups if not _names_sentences(names[column])]
        document, part = found.get("--id", texts[0] if texts else None), found.get("--split-by")
        keys = sorted({column for column in (document, part) if column is not None})
        if not keys:
            return tags.TagMarks.of(opening, settings)
        last_name = last_part = None

        def marks(text: str) -> Iterator[Mark]:
            nonlocal last_name, last_part
            for run in self.dialect.runs(keys).finditer(text):
                line = run["first"]
                if not line.strip() or _is_no_word(line):
                    continue
                row = self.dialect.cells(line)
                if not any(row) or row[: len(names)] == self.header:
                    continue
                cells = dict[int | None, str](enumerate(row))
                name, value = cells.get(document), cells.get(part)
                if (name, value) == (last_name, last_part):
                    continue
                described = [(names[column], cells.get(column)) for column in texts]
                fields = describing(described) if settings.keeps_attributes and self.header else {}
                yield Mark(run.start(), name != last_name, name, fields, True, value)
                last_name, last_part = name, value

        return marks


def _is_no_word(line: str) -> bool:
    return not line[0].isalnum() and (is_tag(line) or bool(_COMMENT.fullmatch(line)))


def _glued_lines(passage: Passage) -> set[int]:
    """Those above the tag <g/>, which says that no space stands there."""
    if "<g" not in passage.text:
        return set()
    return {number - 1 for number, line in passage.numbered_lines() if _GLUE.fullmatch(line)}


def _title_rows(rows: list[Row]) -> int:
    """Those with one cell, above a table of three columns or more."""
    filled = [sum(map(bool, row)) for row in rows]
    titles = next((number for number, cells in enumerate(filled) if cells > 1), 0)
    return titles if titles and mode(filled) > 2 else 0


def _line_of(line: str, opening: Opening) -> int:
    return next(
        number for number, text in opening.passage.numbered_lines() if text.startswith(line)
    )


def _names_sentences(name: str) -> bool:
    return name.lower().startswith(("sent", "par", "sid", "s_"))


def _ids_mark_sentences(rows: list[Row], ids: IdColumns, names: list[str]) -> bool:
    """Words may be numbered within their sentence, but also within their text or file."""
    if any(names[column].lower().startswith("sent") for column in ids.groups):
        return True
    restarts, after_stops = any(map(ids.restart_at, rows[1:])), _after_stops(rows, ids)
    return restarts and 3 * sum(map(ids.restart_at, after_stops)) >= 2 * len(after_stops)


def _after_stops(rows: list[Row], ids: IdColumns) -> list[Row]:
    pairs = pairwise(row for row in rows if len(row) > ids.width)
    return [b for a, b in pairs if a[ids.width] in STOPS and opens_sentence(b[ids.width])]


def _are_tagged(rows: list[Row], word: int) -> bool:
    """Whether some column holds tags such as `NN` and `B-PER`."""
    columns = list(zip(*rows, strict=False))[word + 1 :]
    return any(2 * sum(map(str.isupper, column)) > len(column) for column in columns)


def _are_words(
    rows: list[Row], header: Row | None, ids: IdColumns, is_marked: bool, has_blanks: bool
) -> bool:
    words = [row[ids.width] for row in rows if len(row) > ids.width]
    if not words or 10 * sum(map(bool, map(_INLINE_TAG.search, words))) > len(words):
        return False
    if 4 * sum(" " in word for word in words) > len(words):
        return False
    if is_marked:
        return all(len(cell.split()) < 6 for row in rows for cell in row)
    # A word list has each word once, and a table of counts has numbers last.
    has_counts = all(row[-1].isdecimal() for row in rows)
    has_counts = has_counts and not (header and header[-1].lower().endswith("id"))
    # A column of texts may hold only answers of one word.
    is_text = header and header[ids.width].lower() == "text"
    has_more = max(map(len, rows)) > ids.width + 1
    if ids.groups and ids.has_numbers and has_more and not (has_counts or is_text):
        # Records have ids too, and so has a dictionary.
        has_phrases = any(cell.count(" ") > 1 for row in rows for cell in row)
        if not has_phrases and (len(words) < _WORDS_THAT_REPEAT or len(set(words)) < len(words)):
            return True
    if len(rows) < 3 or (not ids.width and len({len(row) for row in rows}) > 1):
        return False
    stops = Counter(word for word in words if word in STOPS)
    if max(stops.values(), default=0) > 1 or words[-1] in STOPS or (stops and has_blanks):
        return 2 * stops.total() < len(words) and not has_counts
    return has_blanks and _are_tagged(rows, ids.width)
