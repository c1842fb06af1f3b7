"""Vertical files: a word a line, perhaps with more columns, and with tags such as <s> between."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from headcount_common.corpora.extracts import CorpusSettings, Piece, as_token
from headcount_common.corpora.fields import find_name, no_such_field
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.sections import Markup, section_pieces
from headcount_common.errors import InputError
from headcount_common.files.passages import Passage, recut

SUFFIXES = (".vrt", ".vert", ".vertical")
_TAG = re.compile(r"\s*(?:<(?!unk>)[/!?]?(?:[^\W\d]|--)[^\t]*>\s*|-DOCSTART-.*)", re.IGNORECASE)
_MAYBE_A_TAG = re.compile(r"^[^\S\n]*(?:<|-DOCSTART-).*", re.MULTILINE | re.IGNORECASE)
_COMMENT = re.compile(r"# ?(?:[\w.]+ ?=|newdoc|newpar)[^\t]*")
_INLINE_TAG = re.compile(r"</\w+>")
_SENTENCE = "s|sentence|sent"
_BLOCK = "p|paragraph|doc|document|text|div|head|title|u|seg|item|corpus|chapter|file|article"
_SENTENCE_TAG = re.compile(rf"\s*</?(?:{_SENTENCE})[ >]", re.IGNORECASE)
_BREAKING_TAG = re.compile(rf"\s*(?:</?(?:{_SENTENCE}|{_BLOCK})[ />]|-DOCSTART-)", re.IGNORECASE)
_DOCUMENT_TAG = re.compile(r"\s*(<(?:doc|document|text|article|file))[\s>]", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s(\w{1,40})=["']""")
_STOPS = frozenset(".?!。।")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_DECLARED_NAMES = re.compile(r"(?:<!-- #vrt positional-attributes:|# global.columns =) ([^>\n]*)")
_BLANK_LINE = re.compile(r"\S[^\S\n]*\n[^\S\n]*\n\s*\S")
_WORD_NAMES = ("word", "form", "token", "text")
_OTHER_NAMES = frozenset(["id", "lemma", "pos", "upos", "xpos", "tag", "label", "ner"])

_UP_TO_TAG = re.compile(rf"(?si).*\n(?=[^\S\n]*</?(?:{_SENTENCE}|{_BLOCK})[ />])")
_UP_TO_BLANK_LINE = re.compile(r"(?s).*\n[^\S\n]*\n")
_UP_TO_STOP = re.compile(r"(?s).*\n(?:\d+[\t ])?[.?!。।](?:[\t ][^\n]*)?\n(?=\w)")

Row = list[str]


@dataclass(frozen=True)
class Vertical:
    separator: re.Pattern[str]
    columns: list[int]
    header: Row | None
    is_numbered: bool
    """Each line opens with the word's number in its sentence, as in CoNLL."""
    has_tags: bool
    """Then `&amp;` and its kin stand for characters."""
    ends_at_blank_lines: bool
    ends_at_stops: bool
    """For a tagger's output in which nothing else marks the sentences."""
    markup: Markup

    @classmethod
    def of(cls, opening: Opening, settings: CorpusSettings, *, may_be_bare: bool) -> Self | None:
        """Unless it `may_be_bare`, only its name, tags or tabs make a file a vertical one."""
        tags = [line for line in opening.lines if _is_tag(line)]
        lines = [line.strip(" ") for line in opening.lines if not _is_no_word(line)]
        has_tags = any("<" in tag for tag in tags)
        is_spaced = not has_tags and all(" " in line and "\t" not in line for line in lines)
        separator = re.compile(" +" if is_spaced else "\t")
        rows = list(map(separator.split, lines))
        header = rows.pop(0) if rows and _is_header(rows[0]) else None
        has_sentences = any(map(_SENTENCE_TAG.match, tags))
        has_blanks = not has_sentences and bool(_BLANK_LINE.search(opening.text))
        is_numbered = _are_numbered(rows)
        if opening.suffix not in SUFFIXES:
            cells = [row[is_numbered:] for row in rows]
            is_bare = not tags and not any("\t" in line for line in lines)
            is_marked = has_tags and any(map(_BREAKING_TAG.match, tags))
            if (is_bare and not may_be_bare) or not _are_words(cells, is_marked, has_blanks):
                return None
            if is_spaced and not (is_numbered and has_blanks) and not _are_tagged(cells):
                return None
        declared = _DECLARED_NAMES.search(opening.text)
        names = header or (re.findall(r"\w[\w:]*", declared[1]) if declared else [])
        fields = settings.fields or ["word"]
        columns = [_column(field, names, is_numbered, opening) for field in fields]
        stops = not (has_sentences or has_blanks)
        markup = _markup(tags, settings, opening)
        return cls(separator, columns, header, is_numbered, has_tags, has_blanks, stops, markup)

    def pieces(self, passages: Iterable[Passage], longest: int) -> Iterator[Piece]:
        boundaries = [_UP_TO_BLANK_LINE] * self.ends_at_blank_lines
        boundaries += [_UP_TO_STOP] * self.ends_at_stops
        passages = recut(passages, [*boundaries, _UP_TO_TAG], longest)
        numbers = ", ".join(str(column + 1) for column in self.columns)
        kind = f"column {numbers} of a vertical file"
        return section_pieces(passages, self.markup, self._words, kind)

    def _words(self, passage: Passage) -> str:
        parts, has_stopped = list[str](), False
        for number, line in passage.numbered_lines():
            if not line.strip():
                parts.append("\n" * self.ends_at_blank_lines)
                continue
            row = self.separator.split(line.strip(" "))
            if _is_no_word(line) or row == self.header:
                parts.append("\n" if _BREAKING_TAG.match(line) else "")
                continue
            if len(row) <= (last := max(*self.columns, self.is_numbered)):
                raise InputError(passage.source, number, f"the line has no column {last + 1}")
            if self.is_numbered and not row[0].isdecimal():  # A multiword token or an empty node.
                continue
            form = row[self.is_numbered]
            opens = has_stopped and (form[:1].isalnum() or form in ("(", "“", "``"))
            if row[0] == "1" if self.is_numbered else opens:
                parts.append("\n")
            has_stopped = (has_stopped and not opens) or (self.ends_at_stops and form in _STOPS)
            word = "_".join([row[column].strip() for column in self.columns])
            if self.has_tags and "&" in word:
                word = _ENTITY.sub(lambda entity: html.unescape(entity[0]), word)
            parts.append(as_token(word.replace("\n", " ")) + " ")
        return "".join(parts) + "\n"


def _markup(tags: list[str], settings: CorpusSettings, opening: Opening) -> Markup:
    """Documents may lie in others, so only the file's first kind of them counts."""
    labels = {
        option: _tag_with(field, option, tags, opening) for option, field in settings.labels.items()
    }
    first = next(filter(None, map(_DOCUMENT_TAG.match, tags)), None)
    unnamed = re.compile(rf"\s*{first[1]}[\s>]" if first else r"\s*-DOCSTART-", re.IGNORECASE)
    return Markup(_tags_in, labels.get("--id", unnamed), labels.get("--split-by"))


def _tags_in(text: str) -> Iterator[re.Match[str]]:
    return (line for line in _MAYBE_A_TAG.finditer(text) if _is_tag(line[0]))


def _tag_with(field: str, option: str, tags: list[str], opening: Opening) -> re.Pattern[str]:
    value = rf"""\s{re.escape(field)}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))"""
    named = (re.match(rf"\s*(<\w+)[^>]*?{value}", tag, re.IGNORECASE) for tag in tags)
    if not (first := next(filter(None, named), None)):
        names = list(dict.fromkeys(_ATTRIBUTE.findall(opening.text)))
        raise no_such_field(opening.passage.source, None, field, names, option)
    closing = rf"|\s*</{first[1][1:]}\s*>" if option == "--split-by" else ""
    return re.compile(rf"\s*{first[1]}(?=[\s>])(?:[^>]*?{value})?{closing}", re.IGNORECASE)


def _is_tag(line: str) -> bool:
    return line[0] in "<- \t" and bool(_TAG.fullmatch(line)) and "</" not in line.lstrip()[1:]


def _is_no_word(line: str) -> bool:
    return bool(_COMMENT.fullmatch(line)) if line[0] == "#" else _is_tag(line)


def _is_header(row: Row) -> bool:
    names = {cell.strip().lower() for cell in row}
    return not names.isdisjoint(_WORD_NAMES) and not names.isdisjoint(_OTHER_NAMES)


def _are_numbered(rows: list[Row]) -> bool:
    if not rows or not all(len(row) > 1 and re.fullmatch(r"[\d.-]{1,9}", row[0]) for row in rows):
        return False
    numbers = [int(row[0]) for row in rows if row[0].isdecimal()]
    return numbers[:1] == [1] and all(b in (1, a + 1) for a, b in pairwise(numbers))


def _are_tagged(rows: list[Row]) -> bool:
    """Whether some column holds tags such as `NN` and `B-PER`."""
    columns = list(zip(*rows, strict=False))[1:]
    return any(2 * sum(map(str.isupper, column)) > len(column) for column in columns)


def _are_words(rows: list[Row], is_marked: bool, has_blanks: bool) -> bool:
    words = [row[0] for row in rows]
    if not rows or any(map(_INLINE_TAG.search, words)):
        return False
    if 4 * sum(" " in word for word in words) > len(words):
        return False
    if is_marked:
        return all(len(cell.split()) < 6 for row in rows for cell in row)
    if len(rows) < 3 or len({len(row) for row in rows}) > 1:
        return False
    # A word list has each word once, and a table of counts has numbers last.
    stops = Counter(word for word in words if word in _STOPS)
    if max(stops.values(), default=0) > 1 or words[-1] in _STOPS or (stops and has_blanks):
        return 2 * stops.total() < len(words) and not all(row[-1].isdecimal() for row in rows)
    return has_blanks and _are_tagged(rows)


def _column(field: str, names: list[str], is_numbered: bool, opening: Opening) -> int:
    if field.isdecimal() and int(field[:9]):
        return int(field[:9]) - 1
    for name in _WORD_NAMES if field.lower() in _WORD_NAMES else [field]:
        if (column := find_name(names, name)) is not None:
            return column
    if field.lower() in _WORD_NAMES:
        return int(is_numbered)
    raise no_such_field(opening.passage.source, None, field, [*names, "1", "2", "..."])
