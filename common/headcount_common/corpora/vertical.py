"""Vertical files: a word a line, perhaps with more columns, and with tags such as <s> between."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Self

from headcount_common.corpora import tags
from headcount_common.corpora.extracts import CorpusSettings, Piece
from headcount_common.corpora.fields import describing, find_name
from headcount_common.corpora.id_columns import IdColumns
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.sections import Mark, Marks, section_pieces
from headcount_common.corpora.tags import BREAKING_TAG, DOCUMENT_TAG, SENTENCE_TAG, is_tag
from headcount_common.corpora.web_text import without_entities
from headcount_common.corpora.word_columns import (
    STOPS,
    WORD_NAMES,
    NumberedRow,
    Row,
    Sentence,
    WordColumns,
    opens_sentence,
    sentences_of,
)
from headcount_common.errors import InputError
from headcount_common.files.delimited import line_cells
from headcount_common.files.passages import Passage, recut

SUFFIXES = (".vrt", ".vert", ".vertical")
_COMMENT = re.compile(r"# ?(?:[\w.]+ ?=|newdoc|newpar)[^\t]*")
_INLINE_TAG = re.compile(r"</\w+>")
_OPENING_TAG = re.compile(r"\s*<[^/](?!.*/>\s*$)")
# COCA and its kin give the start of a text, a paragraph or a heading a row like any word's.
_BREAKING_WORD = re.compile(r"<[phPH]>|@@\d+|##\d{5,}")
_DECLARED_NAMES = re.compile(r"(?:<!-- #vrt positional-attributes:|# global.columns =) ([^>\n]*)")
_BLANK_LINE = re.compile(r"\S[^\S\n]*\n[^\S\n]*\n\s*\S")
_OTHER_NAME = re.compile(r"\w*[ _.-]?id|lemma|[ux]?pos|tag|label|ner")

_UP_TO_TAG = re.compile(rf"(?si).*\n(?=[^\S\n]*</?(?:{tags.SENTENCES}|{tags.BLOCKS})[ />])")
_UP_TO_SENTENCE = re.compile(rf"(?si).*\n(?=[^\S\n]*<(?:{tags.SENTENCES}|{tags.DOCUMENTS})[ />])")
_UP_TO_BLANK_LINE = re.compile(r"(?s).*\n[^\S\n]*\n")


@dataclass(frozen=True)
class Vertical:
    delimiter: str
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
        delimiter = _delimiter(lines, has_tags)
        rows = [_cells(line, delimiter) for line in lines]
        header = rows.pop(0) if rows and _is_header(rows[0]) else None
        declared = _DECLARED_NAMES.search(opening.text)
        names = header or (re.findall(r"\w[\w:]*", declared[1]) if declared else [])
        ids = IdColumns.of(rows, _word_column(names))
        has_sentences = any(map(SENTENCE_TAG.match, tag_lines))
        has_blanks = not has_sentences and bool(_BLANK_LINE.search(opening.text))
        if opening.suffix not in SUFFIXES:
            is_bare = not tag_lines and not header and not any("\t" in line for line in lines)
            is_marked = has_tags and any(map(BREAKING_TAG.match, tag_lines))
            if (is_bare and not may_be_bare) or not _are_words(rows, ids, is_marked, has_blanks):
                return None
            is_conll = ids.counter is not None and has_blanks
            if delimiter == " " and not is_conll and not _are_tagged(rows, ids.width):
                return None
        if not names:
            names = [str(number) for number in range(1, max([ids.width + 1, *map(len, rows)]) + 1)]
            names[ids.width] = "word"
        columns = WordColumns(opening, names, ids.width, settings.fields)
        stops = not (has_sentences or has_blanks or _ids_mark_sentences(rows, ids, names))
        return cls(delimiter, header, ids, columns, has_tags, has_sentences, has_blanks, stops)

    def pieces(
        self, passages: Iterable[Passage], settings: CorpusSettings, longest: int
    ) -> Iterator[Piece]:
        numbers = ", ".join(str(column + 1) for column in self.columns.chosen())
        read = partial(
            self.columns.extract, self._sentences, f"column {numbers} of a vertical file"
        )
        passages = recut(passages, list(self._boundaries()), longest)
        return section_pieces(passages, self._marks(settings), read)

    def _sentences(self, passage: Passage) -> list[Sentence]:
        return sentences_of(self._rows(passage), self.ids.width, self.ends_at_stops)

    def _rows(self, passage: Passage) -> Iterator[NumberedRow]:
        ids, is_in_sentence, group = self.ids, False, list[str]()
        last = max(*self.columns.chosen(), ids.width)
        for number, line in passage.numbered_lines():
            if not line.strip():
                if self.ends_at_blank_lines:
                    yield number, None
            elif _is_no_word(line):
                if SENTENCE_TAG.match(line) or DOCUMENT_TAG.match(line):
                    is_in_sentence = bool(SENTENCE_TAG.match(line) and _OPENING_TAG.match(line))
                    yield number, None
                elif not is_in_sentence and BREAKING_TAG.match(line):
                    yield number, None
            elif (row := _cells(line, self.delimiter)) != self.header and any(row):
                if len(row) <= last:
                    raise InputError(passage.source, number, f"the line has no column {last + 1}")
                if ids.width:
                    before, group = group, [row[column] for column in ids.groups]
                    if group != before or ids.restart_at(row):
                        yield number, None
                    if ids.is_no_word(row):
                        continue
                if self.has_tags and "&" in line:
                    row = [" ".join(without_entities(cell).split("\n")) for cell in row]
                if not self.has_tags and _BREAKING_WORD.fullmatch(row[ids.width]):
                    yield number, None
                elif row[ids.width].strip():
                    yield number, row

    def _boundaries(self) -> Iterator[re.Pattern[str]]:
        """Where the file may be cut, since a sentence ends there."""
        if self.has_sentence_tags:
            yield _UP_TO_SENTENCE
            return
        ids, cell, gap = self.ids, self._cell, self._gap
        if self.ends_at_blank_lines:
            yield _UP_TO_BLANK_LINE
        if self.ends_at_stops:
            word = self._up_to(ids.width)
            yield re.compile(rf'(?s).*\n{word}"?[.?!。।]"?(?:{gap}[^\n]*)?\n(?={word}"?[^\W_])')
        if ids.counter is not None:
            yield re.compile(rf'(?s).*\n(?={self._up_to(ids.counter)}"?{ids.first_number}"?{gap})')
        for group in map(self._up_to, ids.groups):
            yield re.compile(rf"(?s).*\n{group}({cell}{gap})[^\n]*\n(?={group}(?!\1){cell}{gap})")
        yield _UP_TO_TAG

    @property
    def _cell(self) -> str:
        plain = rf"[^{self.delimiter}\n]*+"
        return rf'(?>(?:"[^"\n]*+")++|{plain})' if self.delimiter in ",;" else plain

    @property
    def _gap(self) -> str:
        return " ++" if self.delimiter == " " else self.delimiter

    def _up_to(self, column: int) -> str:
        return f"(?:{self._cell}{self._gap}){{{column}}}"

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
        last_name = None

        def marks(text: str) -> Iterator[Mark]:
            nonlocal last_name
            for run in self._runs(keys).finditer(text):
                line = run["first"]
                if not line.strip() or _is_no_word(line):
                    continue
                if (row := _cells(line, self.delimiter)) == self.header or not any(row):
                    continue
                cells = dict[int | None, str](enumerate(row))
                name, is_new = cells.get(document), cells.get(document) != last_name
                described = [(names[column], cells.get(column)) for column in texts]
                fields = describing(described) if settings.keeps_fields and self.header else {}
                yield Mark(run.start(), is_new, name, fields, True, cells.get(part))
                last_name = name

        return marks

    def _runs(self, columns: list[int]) -> re.Pattern[str]:
        """Matches lines that agree in these columns, much faster than splitting each."""
        places = range(columns[-1] + 1)
        first = (f"(?P<c{n}>{self._cell})" if n in columns else self._cell for n in places)
        later = (f"(?P=c{n})" if n in columns else self._cell for n in places)
        rest = f"(?:{self._gap}.*)?"
        lines = f"(?P<first>{self._gap.join(first)}{rest})\n(?:{self._gap.join(later)}{rest}\n)*+"
        return re.compile(f"^{lines}", re.MULTILINE)


def _is_no_word(line: str) -> bool:
    return is_tag(line) or (line[0] == "#" and bool(_COMMENT.fullmatch(line)))


def _delimiter(lines: list[str], has_tags: bool) -> str:
    if has_tags or not lines or any("\t" in line for line in lines):
        return "\t"
    for delimiter in ",;":
        if _is_header(line_cells(lines[0], delimiter)):
            return delimiter
    return " " if all(" " in line.strip(" ") for line in lines) else "\t"


def _cells(line: str, delimiter: str) -> Row:
    if delimiter == " ":
        return list(filter(None, line.split(" ")))
    if delimiter != "\t" and '"' in line:
        return line_cells(line, delimiter)
    cells = line.split(delimiter)
    return [cell.strip() for cell in cells] if " " in line else cells


def _is_header(row: Row) -> bool:
    others = (_OTHER_NAME.fullmatch(cell.lower()) for cell in row)
    return _word_column(row) is not None and any(others)


def _word_column(names: list[str]) -> int | None:
    found = (find_name(names, name) for name in WORD_NAMES)
    return next((column for column in found if column is not None), None)


def _names_sentences(name: str) -> bool:
    return name.lower().startswith(("sent", "par", "sid", "s_"))


def _ids_mark_sentences(rows: list[Row], ids: IdColumns, names: list[str]) -> bool:
    """Words may be numbered within their sentence, but also within their text or file."""
    if any(names[column].lower().startswith("sent") for column in ids.groups):
        return True
    rows = [row for row in rows if len(row) > ids.width]
    after_stops = [
        row
        for before, row in pairwise(rows)
        if before[ids.width] in STOPS and opens_sentence(row[ids.width])
    ]
    restarts = any(map(ids.restart_at, rows[1:]))
    return restarts and 3 * sum(map(ids.restart_at, after_stops)) >= 2 * len(after_stops)


def _are_tagged(rows: list[Row], word: int) -> bool:
    """Whether some column holds tags such as `NN` and `B-PER`."""
    columns = list(zip(*rows, strict=False))[word + 1 :]
    return any(2 * sum(map(str.isupper, column)) > len(column) for column in columns)


def _are_words(rows: list[Row], ids: IdColumns, is_marked: bool, has_blanks: bool) -> bool:
    words = [row[ids.width] for row in rows if len(row) > ids.width]
    if not words or any(map(_INLINE_TAG.search, words)):
        return False
    if 4 * sum(" " in word for word in words) > len(words):
        return False
    if is_marked:
        return all(len(cell.split()) < 6 for row in rows for cell in row)
    # A word list has each word once, and a table of counts has numbers last.
    has_counts = all(row[-1].isdecimal() for row in rows)
    if ids.groups and ids.has_numbers and not has_counts and max(map(len, rows)) > ids.width + 1:
        return True
    if len(rows) < 3 or (not ids.width and len({len(row) for row in rows}) > 1):
        return False
    stops = Counter(word for word in words if word in STOPS)
    if max(stops.values(), default=0) > 1 or words[-1] in STOPS or (stops and has_blanks):
        return 2 * stops.total() < len(words) and not has_counts
    return has_blanks and _are_tagged(rows, ids.width)
