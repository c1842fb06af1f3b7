"""Text that comes split into words, each with its lemma, tag or other columns."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from headcount_common.corpora.extracts import Extract, as_token
from headcount_common.corpora.fields import find_name, listed, no_such_field
from headcount_common.corpora.layers import HEAD, NO_VALUE, PARSED
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.sections import Section, with_content
from headcount_common.errors import InputError
from headcount_common.files.passages import Passage

STOPS = frozenset(".?!。।")
WORD_NAMES = ("word", "form", "token", "text")
UP_TO_BLANK_LINE = re.compile(r"(?s).*\n[^\S\n]*\n")
_OPENING_MARKS = ("(", "“", "``")
_NO_VALUE = ("", NO_VALUE)
# Every word has one of these, while most may have no features.
_NEEDED_BY_ALL = ("lemma", "upos", "xpos", "pos", "tag")
_WORDS_THAT_SHOW_A_GAP = 5

Row = list[str]
NumberedRow = tuple[int, Row | None]
"""A line's number, and a word's cells or, where a sentence must end, None."""


class Sentence(NamedTuple):
    rows: list[Row]
    lines: list[int]
    """The number of each row's line."""


@dataclass(frozen=True)
class WordColumns:
    opening: Opening
    names: Sequence[str]
    """Those of the first columns. Any others go by their numbers."""
    word: int
    fields: Sequence[str]
    """Several make one token, such as `raise_VERB`."""
    layers: Mapping[str, int]
    """The columns that fill `Document.layers`."""

    def chosen(self) -> list[int]:
        chosen = [self.find(field) for field in self.fields] or [self.word]
        annotations = {self.layers[name] for name in PARSED if name in self.layers}
        if self.layers and (chosen[1:] or chosen[0] in annotations):
            cause = "--annotate keeps lemmas and tags beside the words; leave out --field"
            raise InputError(self.opening.passage.source, None, cause)
        return chosen

    def find(self, field: str, option: str = "--field") -> int:
        if field.isdecimal() and int(field[:9]):
            return int(field[:9]) - 1
        if (column := find_name(self.names, field)) is not None:
            return column
        if field.lower() in WORD_NAMES:
            return self.word
        raise no_such_field(self.opening.passage.source, None, field, self.names, option)

    def name(self, column: int) -> str:
        return self.names[column] if column < len(self.names) else str(column + 1)

    def extract(
        self,
        read: Callable[[Passage], list[Sentence]],
        kind: str,
        sections: list[Section],
        *,
        lines: Callable[[Sentence, list[str]], str] = lambda _, tokens: " ".join(tokens) + "\n",
        joined: Callable[[Passage], Collection[int]] = lambda passage: (),
    ) -> Extract:
        """`lines` writes a sentence, given its tokens.

        `joined` gives the lines of the words that no space follows.
        """
        chosen, source = self.chosen(), self.opening.passage.source
        read_sections = [(document, read(passage)) for document, passage in sections]
        sentences = [sentence for _, some in read_sections for sentence in some]
        opens_file = sections[0][0].start == 0
        notes = [
            f"some words have nothing in the column {self.name(column)!r}, and count as _ there"
            for column in chosen
            if column != self.word and self._has_gaps(sentences, column, opens_file)
        ]
        documents = (
            document._replace(
                text="".join([lines(each, _tokens(each.rows, chosen)) for each in some]),
                layers={name: self._layer(name, some) for name in self.layers},
                is_joined=_among_lines(some, joined(passage)),
            )
            for (document, some), (_, passage) in zip(read_sections, sections, strict=True)
        )
        return Extract(source, with_content(documents), frozenset(), kind, tuple(notes))

    def _layer(self, name: str, sentences: list[Sentence]) -> list[str]:
        if name == HEAD:
            return list(chain.from_iterable(map(self._distances, sentences)))
        column, rows = self.layers[name], chain.from_iterable(each.rows for each in sentences)
        return [row[column] if column < len(row) else NO_VALUE for row in rows]

    def _distances(self, sentence: Sentence) -> Iterator[str]:
        column, size = self.layers[HEAD], len(sentence.rows)
        for place, row in enumerate(sentence.rows, 1):
            head = row[column] if column < len(row) else NO_VALUE
            if head in _NO_VALUE or head == "0":
                yield head
            elif head.isdecimal() and len(head) <= 9 and int(head) <= size:
                yield str(int(head) - place)
            else:
                cause = f"the head is {head[:40]!r}, and must be from 0 to {size}"
                raise InputError(self.opening.passage.source, sentence.lines[place - 1], cause)

    def _has_gaps(self, sentences: list[Sentence], column: int, opens_file: bool) -> bool:
        """A few words may lack a lemma. A file or a sentence that does was never given any."""
        name, words, gaps = self.name(column), 0, 0
        is_needed = name.lower() in _NEEDED_BY_ALL
        for sentence in sentences:
            cells = [row[column] for row in sentence.rows if row[self.word] not in _NO_VALUE]
            empty = sum(map(cells.count, _NO_VALUE))
            if is_needed and empty == len(cells) >= _WORDS_THAT_SHOW_A_GAP:
                raise self._empty(sentence, name)
            words, gaps = words + len(cells), gaps + empty
        if opens_file and gaps == words > 0:
            raise self._empty(sentences[0], name)
        return is_needed and gaps > 0

    def _empty(self, sentence: Sentence, name: str) -> InputError:
        columns = enumerate(zip_longest(*sentence.rows, fillvalue=""))
        filled = [self.name(other) for other, cells in columns if not set(cells) <= set(_NO_VALUE)]
        cause = (
            f"the column {name!r} is empty here. Fill it, or choose with --field among those "
            f"that are not: {listed(filled)}"
        )
        return InputError(self.opening.passage.source, sentence.lines[0], cause)


def sentences_of(rows: Iterable[NumberedRow], word: int, ends_at_stops: bool) -> list[Sentence]:
    sentences: list[Sentence] = []
    has_ended, has_stopped = True, False
    for line, row in rows:
        if row is None:
            has_ended = True
            continue
        if has_ended or (has_stopped and opens_sentence(row[word])):
            sentence_rows, lines = sentence = Sentence([], [])
            sentences.append(sentence)
            has_ended = has_stopped = False
        if ends_at_stops and row[word] in STOPS:
            has_stopped = True
        sentence_rows.append(row)
        lines.append(line)
    return sentences


def opens_sentence(word: str) -> bool:
    """Whether it does after a stop. Closing quotes and brackets stay with the stop."""
    return word[:1].isalnum() or word in _OPENING_MARKS


def _among_lines(sentences: list[Sentence], lines: Collection[int]) -> list[bool]:
    return [line in lines for each in sentences for line in each.lines] if lines else []


def _tokens(rows: list[Row], columns: list[int]) -> list[str]:
    cells = [[row[column] or "_" for row in rows] for column in columns]
    tokens = cells[0] if len(cells) == 1 else list(map("_".join, zip(*cells, strict=True)))
    return list(map(as_token, tokens)) if " " in "".join(tokens) else tokens
