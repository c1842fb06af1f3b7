"""Vertical files: a word a line, perhaps with more columns, and with tags such as <s> between."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from headcount_text.corpora.extracts import Extract, Piece, as_token
from headcount_text.corpora.fields import find_name, no_such_field
from headcount_text.corpora.opening import Opening
from headcount_text.errors import InputError
from headcount_text.files import Passage, recut

_SUFFIXES = (".vrt", ".vert", ".vertical")
_TAG = re.compile(r"\s*(?:<(?!unk>)[/!?]?(?:[^\W\d]|--)[^\t]*>\s*|-DOCSTART-.*)", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</\w+>")
_SENTENCE = "s|sentence|sent"
_BLOCK = "p|paragraph|doc|document|text|div|head|title|u|seg|item|corpus|chapter|file|article"
_SENTENCE_TAG = re.compile(rf"\s*</?(?:{_SENTENCE})[ >]", re.IGNORECASE)
_BREAKING_TAG = re.compile(rf"\s*(?:</?(?:{_SENTENCE}|{_BLOCK})[ />]|-DOCSTART-)", re.IGNORECASE)
_STOPS = frozenset(".?!。।")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_DECLARED_NAMES = re.compile(r"<!-- #vrt positional-attributes: (.*)-->")
_BLANK_LINE = re.compile(r"\S[^\S\n]*\n[^\S\n]*\n\s*\S")

_UP_TO_TAG = re.compile(rf"(?si).*\n(?=[^\S\n]*</?(?:{_SENTENCE}|{_BLOCK})[ />])")
_UP_TO_BLANK_LINE = re.compile(r"(?s).*\n[^\S\n]*\n")
_UP_TO_STOP = re.compile(r"(?s).*\n[.?!。।](?:[\t ][^\n]*)?\n(?=\w)")


@dataclass(frozen=True)
class Vertical:
    separator: str
    columns: list[int]
    has_tags: bool
    """Then `&amp;` and its kin stand for characters."""
    ends_at_blank_lines: bool
    ends_at_stops: bool
    """For a tagger's output in which nothing else marks the sentences."""

    @classmethod
    def of(cls, opening: Opening, fields: Sequence[str]) -> Self | None:
        tags = [line for line in opening.lines if _is_tag(line)]
        lines = [line.strip(" ") for line in opening.lines if not _is_tag(line)]
        is_spaced = not tags[1:] and all(" " in line and "\t" not in line for line in lines)
        separator = " " if is_spaced else "\t"
        has_sentences = any(map(_SENTENCE_TAG.match, tags))
        has_blanks = not has_sentences and bool(_BLANK_LINE.search(opening.text))
        rows = [line.split(separator) for line in lines]
        if opening.suffix not in _SUFFIXES and not _are_words(rows, tags, separator, has_blanks):
            return None
        columns = [_column(field, opening) for field in fields] or [0]
        has_tags = any("<" in tag for tag in tags)
        return cls(separator, columns, has_tags, has_blanks, not (has_sentences or has_blanks))

    def pieces(self, passages: Iterable[Passage], longest: int) -> Iterator[Piece]:
        boundaries = [_UP_TO_BLANK_LINE] * self.ends_at_blank_lines
        boundaries += [_UP_TO_STOP] * self.ends_at_stops
        for passage in recut(passages, [*boundaries, _UP_TO_TAG], longest):
            yield partial(self._words, passage)

    def _words(self, passage: Passage) -> Extract:
        parts, has_stopped = [], False
        for number, line in passage.numbered_lines():
            if not line.strip():
                parts.append("\n" * self.ends_at_blank_lines)
            elif _is_tag(line):
                parts.append("\n" if _BREAKING_TAG.match(line) else "")
            else:
                row = line.strip(" ").split(self.separator)
                if len(row) <= max(self.columns):
                    cause = f"the line has no column {max(self.columns) + 1}"
                    raise InputError(passage.source, number, cause)
                word = "_".join([row[column].strip() for column in self.columns])
                if self.has_tags and "&" in word:
                    word = _ENTITY.sub(lambda entity: html.unescape(entity[0]), word)
                if has_stopped and (row[0][:1].isalnum() or row[0] in ("(", "“", "``")):
                    parts.append("\n")
                    has_stopped = False
                has_stopped = has_stopped or (self.ends_at_stops and row[0] in _STOPS)
                parts.append(as_token(word.replace("\n", " ")) + " ")
        numbers = ", ".join(str(column + 1) for column in self.columns)
        kind = f"column {numbers} of a vertical file"
        return Extract(passage.source, passage.first_line, "".join(parts) + "\n", frozenset(), kind)


def _is_tag(line: str) -> bool:
    return line[0] in "<- \t" and bool(_TAG.fullmatch(line)) and "</" not in line.lstrip()[1:]


def _are_words(rows: list[list[str]], tags: list[str], separator: str, has_blanks: bool) -> bool:
    words = [row[0] for row in rows]
    if not rows or any(_INLINE_TAG.search(word) for word in words):
        return False
    if 4 * sum(" " in word for word in words) > len(words):
        return False
    if any(map(_BREAKING_TAG.match, tags)) and (separator == "\t" or len(rows[0]) == 1):
        return all(len(cell.split()) < 6 for row in rows for cell in row)
    # A word list or a table of counts has each word once, and a table has prose in its cells.
    widths = {len(row) for row in rows}
    if len(widths) > 1 or all(row[-1].isdecimal() for row in rows[1:]) or len(rows) < 3:
        return False
    stops = sum(word in _STOPS for word in words)
    if stops > 1 or (stops and (has_blanks or words[-1] in _STOPS)):
        return 2 * stops < len(words)
    is_tagged = separator == "\t" and 1 not in widths and not words[0].isdecimal()
    return is_tagged and has_blanks and not any(" " in cell for row in rows for cell in row)


def _column(field: str, opening: Opening) -> int:
    declared = _DECLARED_NAMES.search(opening.text)
    names = [name.rstrip("/") for name in declared[1].split()] if declared else ["word"]
    if field.isdecimal() and int(field[:9]):
        return int(field[:9]) - 1
    if field.lower() in ("text", "word", "form"):
        return 0
    if (column := find_name(names, field)) is None:
        raise no_such_field(opening.passage.source, None, field, [*names, "1", "2", "..."])
    return column
