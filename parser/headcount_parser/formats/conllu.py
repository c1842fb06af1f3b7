"""CoNLL-U and CoNLL-X, read and written with nothing lost."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from headcount_common.errors import InputError
from headcount_common.files.passages import Passage, read_passages, source_name
from headcount_common.text.offsets import Span
from headcount_parser.formats.arguments import checked_words
from headcount_parser.formats.tags import Tag, checked_tags

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
MAX_SENTENCE_LINES = 1_000_000

_RANGE, _EMPTY_NODE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})"), re.compile(r"[0-9]+\.[0-9]+")
_NUMBER = re.compile(r"[0-9]{1,9}")
_RESERVED = re.compile(r"text$|sent_id|parallel_id|newdoc|newpar|global\.|#")

Row = list[str]


class Annotation(NamedTuple):
    """What a model adds to a batch of sentences: a value for each word, in their order."""

    tags: Sequence[Tag]
    heads: Sequence[int]
    labels: Sequence[str]
    lemmas: Sequence[str] | None = None
    feats: Sequence[str] | None = None


@dataclass
class Sentence:
    """Every line of a sentence, as a row of columns. A comment is a row of one column."""

    rows: list[Row] = field(default_factory=list)
    words: list[Row] = field(default_factory=list)
    """The same rows, without comments, multiword tokens and empty nodes."""
    source: str = field(default="input", compare=False)
    """What errors call the input."""
    line: int | None = 1
    has_own_lines: bool = True
    """Whether each row is a line of the source, and not something made from it."""
    document: str | None = None
    offsets: list[Span] | None = None
    """For raw text: each word's start and end in its document, in characters."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """What describes its document, such as a record's other fields."""

    @classmethod
    def of(cls, forms: Iterable[str], tags: Iterable[str | Tag] | None = None) -> "Sentence":
        forms = checked_words(forms)
        words = [[str(number), form, *"_" * 8] for number, form in enumerate(forms, 1)]
        if tags is not None:
            for word, tag in zip(words, checked_tags(tags, len(words)), strict=True):
                word[UPOS], word[XPOS] = tag
        return cls(list(words), words, has_own_lines=False)

    @property
    def lemmas(self) -> list[str]:
        return [word[LEMMA] for word in self.words]

    @property
    def feats(self) -> list[str]:
        return [word[FEATS] for word in self.words]

    @property
    def forms(self) -> list[str]:
        return [word[FORM] for word in self.words]

    @property
    def tags(self) -> list[Tag]:
        return [(word[UPOS], word[XPOS]) for word in self.words]

    @property
    def labels(self) -> list[str]:
        return [word[DEPREL] for word in self.words]

    @property
    def heads(self) -> list[int]:
        """Each word's head, counted from 1, with 0 for the root. Refuses what is not a tree."""
        for word in self.words:
            if not _NUMBER.fullmatch(word[HEAD]) or int(word[HEAD]) > len(self.words):
                expected = f"a number from 0 to {len(self.words)}"
                raise self.error(word, f"the head is {word[HEAD][:40]!r}; expected {expected}")
        heads = [int(word[HEAD]) for word in self.words]
        reached_from = [0] * (len(heads) + 1)
        for start in range(1, len(heads) + 1):
            at = start
            while at and not reached_from[at]:
                reached_from[at], at = start, heads[at - 1]
            if reached_from[at] == start:
                raise self.error(self.words[at - 1], f"word {at} is in a cycle of heads")
        return heads

    def multiword_tokens(self) -> dict[int, tuple[int, Row]]:
        """By the number of each one's first word: the number of its last word, and its row."""
        ranges = ((_RANGE.fullmatch(row[ID]), row) for row in self.rows if "-" in row[ID])
        return {int(found[1]): (int(found[2]), row) for found, row in ranges if found}

    def clear_other_heads(self) -> None:
        """Blank DEPS, or CoNLL-X's PHEAD and PDEPREL: beside new heads they would pass for ours.

        Empty nodes go too, as only DEPS joins them to the sentence.
        """
        self.rows = [r for r in self.rows if not ("." in r[ID] and _EMPTY_NODE.fullmatch(r[ID]))]
        for row in self.rows:
            if len(row) > DEPS and row[DEPS] != "_":
                if _NUMBER.fullmatch(row[DEPS]) and "=" not in row[MISC]:
                    row[MISC] = "_"
                row[DEPS] = "_"

    def comment(self, key: str) -> str | None:
        """The value in a comment such as `# sent_id = 12`. It is empty for `# newdoc` alone."""
        row = self.comment_row(key)
        return row[0].partition("=")[2].strip() if row else None

    def set_comment(self, key: str, value: str) -> None:
        """A new one goes first, but for the marks of a new document and a new paragraph."""
        if row := self.comment_row(key):
            row[0] = f"# {key} = {value}"
        else:
            self._insert(self._place_after("# newdoc", "# newpar"), f"# {key} = {value}")

    def mark_new_document(self) -> None:
        self._insert(0, f"# newdoc id = {self.document}" if self.document else "# newdoc")

    def write_fields(self) -> None:
        """As comments, which hold until the next document. `text` and the like get `meta::`."""
        place = self._place_after("# newdoc")
        for name, value in reversed(list(self.fields.items())):
            key = f"meta::{name}" if _RESERVED.match(name) else name
            self._insert(place, f"# {key.replace('=', '_')} = {value}")

    def write_text(self) -> None:
        """Make `# text` of the tokens, unless it is there."""
        if self.comment("text") is not None:
            return
        tokens, parts, last = self.multiword_tokens(), [], 0
        for number, word in enumerate(self.words, 1):
            if number > last:
                last, row = tokens.get(number, (number, word))
                parts += [row[FORM], "" if "SpaceAfter=No" in row[MISC].split("|") else " "]
        self._insert(len(self._comments()), f"# text = {''.join(parts[:-1])}")

    def _comments(self) -> list[Row]:
        return list(takewhile(lambda row: len(row) == 1, self.rows))

    def _place_after(self, *marks: str) -> int:
        comments = enumerate(self._comments(), 1)
        return max((place for place, row in comments if row[0].startswith(marks)), default=0)

    def comment_row(self, key: str) -> Row | None:
        keyed = (row for row in self._comments() if row[0].partition("=")[0].strip("# ") == key)
        return next(keyed, None)

    def _insert(self, place: int, comment: str) -> None:
        self.rows.insert(place, [comment])
        if self.line is not None and self.has_own_lines:
            self.line -= 1

    def line_of(self, row: Row) -> int | None:
        if self.line is None or not self.has_own_lines:
            return self.line
        return self.line + next(number for number, other in enumerate(self.rows) if other is row)

    def error(self, row: Row, cause: str) -> InputError:
        return InputError(self.source, self.line_of(row), cause)

    def copy(self) -> "Sentence":
        rows = {id(row): list(row) for row in self.rows}
        return replace(self, rows=list(rows.values()), words=[rows[id(w)] for w in self.words])

    def as_dict(self) -> dict[str, Any]:
        """A parsed sentence in plain values, for JSON."""
        words = [
            {"id": number, "form": word[FORM], "lemma": word[LEMMA], "upos": word[UPOS]}
            | {"xpos": word[XPOS], "feats": word[FEATS]}
            | {"head": int(word[HEAD]), "label": word[DEPREL]}
            for number, word in enumerate(self.words, 1)
        ]
        for word, (start, end) in zip(words, self.offsets or (), strict=False):
            word.update(start=start, end=end)
        plain: dict[str, Any] = {
            "text": self.comment("text") or " ".join(self.forms),
            "words": words,
        }
        if self.fields:
            plain = {"fields": dict(self.fields)} | plain
        if not self.document:
            return plain
        return {"document": self.document, "sent_id": self.comment("sent_id")} | plain

    def conllu(self, *, offsets: bool = False) -> str:
        """With `offsets`, the words of raw text have `start_char` and `end_char` in MISC."""
        rows = self._rows_with(self.offsets) if offsets and self.offsets else self.rows
        return "\n".join(map("\t".join, rows)) + "\n\n"

    def _rows_with(self, offsets: Sequence[Span]) -> Iterator[Row]:
        for row in self.rows:
            if len(row) == 1:
                yield row
                continue
            first, _, last = row[ID].partition("-")
            start, end = offsets[int(first) - 1][0], offsets[int(last or first) - 1][1]
            before = "" if row[MISC] == "_" else f"{row[MISC]}|"
            yield [*row[:MISC], f"{before}start_char={start}|end_char={end}"]


def read_conllu(path: Path | str, *, encoding: str = "utf-8") -> Iterator[Sentence]:
    passages = read_passages(Path(path), encoding=encoding, size=1 << 16)
    return sentences_in(lines_of(passages), source_name(Path(path)))


def lines_of(passages: Iterable[Passage]) -> Iterator[str]:
    for passage in passages:
        yield from passage.text[:-1].split("\n")


def sentences_in(
    lines: Iterable[str], source: str = "input", first_line: int = 1
) -> Iterator[Sentence]:
    """Read lines that have no line ends. Comments that stand alone make a sentence of no words."""
    sentence, is_first = Sentence(source=source, line=first_line), True
    for number, line in enumerate(lines, first_line):
        if not line or line.isspace():
            if sentence.rows:
                yield _finished(sentence)
            sentence = Sentence(source=source, line=number + 1)
        elif len(sentence.rows) == MAX_SENTENCE_LINES:
            cause = f"the sentence has more than {MAX_SENTENCE_LINES:,} lines"
            raise InputError(source, number, cause)
        elif line[0] == "#":
            sentence.rows.append([line])
        else:
            _add_row(sentence, line, is_first=is_first)
            is_first = False
    if sentence.rows:
        yield _finished(sentence)


def _add_row(sentence: Sentence, line: str, *, is_first: bool) -> None:
    row = line.strip(" \t").split("\t")
    if " \t" in line or "\t " in line:
        row = [column.strip(" ") or column for column in row]
    sentence.rows.append(row)
    if len(row) != 10:
        cause = f"expected CoNLL-U's 10 columns between tabs, and found {len(row)} in {line[:60]!r}"
        if is_first and len(row) == 1:
            cause += "; if this is plain text, `parse` reads it with --text"
        raise sentence.error(row, cause)
    if "" in row:
        raise sentence.error(row, f"column {row.index('') + 1} is empty; write _ for no value")
    expected = str(len(sentence.words) + 1)
    if row[ID] == expected:
        sentence.words.append(row)
    elif not _RANGE.fullmatch(row[ID]) and not _EMPTY_NODE.fullmatch(row[ID]):
        hint = "; a blank line must end each sentence" if row[ID] == "1" else ""
        raise sentence.error(row, f"the ID is {row[ID][:40]!r}; expected {expected}{hint}")


def _finished(sentence: Sentence) -> Sentence:
    for first, (last, row) in sentence.multiword_tokens().items():
        if not 1 <= first <= last <= len(sentence.words):
            raise sentence.error(row, f"the token {row[ID]} covers words that are not there")
    return sentence
