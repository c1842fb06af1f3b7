"""Tagged text, as the Brown corpus and many taggers write it: `The/at board/nn` or `Our_APPGE`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Self

from headcount_common.corpora.extracts import CorpusSettings, Piece
from headcount_common.corpora.fields import listed
from headcount_common.corpora.layers import layer_columns
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.sections import section_pieces
from headcount_common.corpora.tags import BREAKING_TAG, TagMarks, is_tag
from headcount_common.corpora.word_columns import (
    STOPS,
    UP_TO_BLANK_LINE,
    NumberedRow,
    Row,
    Sentence,
    WordColumns,
    sentences_of,
)
from headcount_common.errors import InputError
from headcount_common.files.passages import Passage, recut

_SEPARATORS = "/_|"
_TOKEN = re.compile(r"[^ \t]+")
# Chunks' brackets, rules and <s> have no tags. Nothing else in tagged text lacks one.
_MARKUP = re.compile(r"[][^]|=+|</?\w+>")
_TAG = re.compile(r"[^\W\d_][\w$*+:.@%=&'-]{0,24}|[^\w\s]{1,3}(?:-\w+)*|-[A-Z]+-|\$\S")
# Nouns and verbs in the Penn, Brown, CLAWS and Universal sets.
_WELL_KNOWN_TAG = re.compile(r"NN\w{0,3}|V[BV][DGINPZ0]?|NOUN|PROPN|VERB|PRP|PRON", re.IGNORECASE)
_TAG_NAMES = ("pos", "xpos")
_WIDEST_WRAPPING = 130


@dataclass(frozen=True)
class Tagged:
    separator: str
    width: int
    """2 for a word and its tag. A lemma may make 3."""
    ends_at_lines: bool
    ends_at_stops: bool

    @classmethod
    def of(cls, opening: Opening) -> Self | None:
        lines = [line.strip() for line in opening.lines if not is_tag(line)]
        separator = max(_SEPARATORS, key=(text := " ".join(lines)).count)
        if 2 * text.count(separator) <= len(text.split()) or "\t" in text:
            return None
        tokens = [[t for t in _TOKEN.findall(line) if not _MARKUP.fullmatch(t)] for line in lines]
        every = [token for line in tokens for token in line]
        counts = Counter(token.count(separator) for token in every).most_common(1)
        if not counts or not 1 <= counts[0][0] <= 2:
            return None
        width = counts[0][0] + 1
        rows = [[_cells(token, separator, width) for token in line] for line in tokens if line]
        if not _are_tagged(rows, width):
            return None
        words = [[row[0] for row in line] for line in rows]
        ended = sum(line[-1] in STOPS for line in words)
        within = sum(a in STOPS and b[:1].isupper() for line in words for a, b in pairwise(line))
        runs_on = 2 * ended < len(words) and (len(every) == len(words) or _are_wrapped(lines))
        # The Penn Treebank has a line for each chunk.
        runs_on = runs_on or any(line.startswith("[ ") for line in lines)
        return cls(separator, width, not runs_on, runs_on or 2 * within > ended)

    def pieces(
        self, passages: Iterable[Passage], opening: Opening, settings: CorpusSettings, longest: int
    ) -> Iterator[Piece]:
        names = ["word", "tag"] if self.width == 2 else ["word", "2", "3"]
        fields = ["tag" if field.lower() in _TAG_NAMES else field for field in settings.fields]
        layers = {}
        if settings.keeps_layers:
            rows = [
                row for _, row in self._rows(opening.passage._replace(text=opening.text)) if row
            ]
            layers = layer_columns(names, 0, rows)
        columns = WordColumns(opening, names, 0, fields, layers)
        if max(chosen := columns.chosen()) >= self.width:
            cause = f"this tagged text has only the columns {listed(names)}"
            raise InputError(opening.passage.source, None, cause)
        kind = f"the column {listed([names[column] for column in chosen])} of tagged text"
        if not self.ends_at_lines:
            mark = re.escape(self.separator)
            up_to_stop = re.compile(rf"(?s).*\s[.?!。।]{mark}\S+ *\n(?= *(?:\[ )?[^\W_])")
            passages = recut(passages, [UP_TO_BLANK_LINE, up_to_stop], longest)
        read = partial(columns.extract, self._sentences, kind)
        return section_pieces(passages, TagMarks.of(opening, settings), read)

    def _sentences(self, passage: Passage) -> list[Sentence]:
        return sentences_of(self._rows(passage), 0, self.ends_at_stops)

    def _rows(self, passage: Passage) -> Iterator[NumberedRow]:
        for number, line in passage.numbered_lines():
            if not line.strip() or is_tag(line):
                yield number, None
                continue
            for token in _TOKEN.findall(line):
                if not _MARKUP.fullmatch(token):
                    yield number, _cells(token, self.separator, self.width)
                elif BREAKING_TAG.match(token):
                    yield number, None
            if self.ends_at_lines:
                yield number, None


def _cells(token: str, separator: str, width: int) -> Row:
    """A word may hold the separator too, as in `1/2/cd` or the Penn Treebank's `1\\/2/CD`."""
    cells = token.rsplit(separator, width - 1)
    if len(cells) < width or not cells[0]:
        return [token] + [""] * (width - 1)
    cells[0] = cells[0].replace("\\/", "/")
    return cells


def _are_tagged(lines: list[list[Row]], width: int) -> bool:
    """Paths, units and names such as `en_US` have neither tagged stops nor well-known tags."""
    rows = [row for line in lines for row in line]
    stops = sum(row[0] in STOPS and bool(row[1]) for row in rows)
    has_stops = 0 < 2 * stops <= len(rows) and rows[0][0] not in STOPS
    if len(rows) < 2 or (len(rows) == len(lines) and not has_stops):
        return False
    for column in range(1, width):
        tags = [row[column] for row in rows if _TAG.fullmatch(row[column])]
        are_known = 10 * sum(map(bool, map(_WELL_KNOWN_TAG.fullmatch, tags))) >= len(rows)
        if 5 * len(tags) >= 4 * len(rows) and (has_stops or are_known):
            return True
    return False


def _are_wrapped(lines: list[str]) -> bool:
    widest = max(map(len, lines))
    full = sum(4 * len(line) >= 3 * widest for line in lines)
    return widest <= _WIDEST_WRAPPING and full >= max(4, len(lines) // 2)
