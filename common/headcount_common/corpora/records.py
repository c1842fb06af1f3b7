"""A document from each record of JSON or Parquet, or each row of a table."""

import reprlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

from headcount_common.corpora.extracts import CorpusSettings, Document, Extract, Piece, as_token
from headcount_common.corpora.fields import DEFAULT_FIELDS, describing, listed, no_such_field
from headcount_common.corpora.json_records import Record
from headcount_common.corpora.record_values import (
    ABSENT,
    DEEPEST,
    are_words,
    as_cell,
    as_name,
    beside,
    is_missing,
    leaves,
    paths_in,
    value_at,
    whole_characters,
)
from headcount_common.corpora.web_text import DECODED, Edit, without_html
from headcount_common.errors import InputError
from headcount_common.text.layout import STRETCH_CHARACTERS, Layout, arrange, with_line_feeds

Batch = Callable[[], Iterable[Record]]
"""Some records, which are decoded only if it is called."""

# A short chat may be all `Hi` and `Hello`.
_MOST_TURNS_OF_ONE_WORD = 20
_A_WORD_EACH = (
    "each record holds one word, and so counts as a sentence. If the words run on from row to row, "
    "save the table as TSV, with `word` and `id` or `pos` among its columns' names"
)


@dataclass(frozen=True)
class RecordSource:
    kind: str
    """Such as `the field {} of JSON Lines`."""
    batches: Iterator[tuple[int, Batch]]
    """Each with the number of its first row, which names records that have no line."""
    place: str = "line {}"
    notes: tuple[str, ...] = ()


def record_pieces(
    file: str, source: RecordSource, settings: CorpusSettings, *, tokenized: bool, longest: int
) -> Iterator[Piece]:
    if first := next(source.batches, None):
        records = _Records(file, source, first[1], settings, tokenized, longest)
        for row, batch in chain([first], source.batches):
            yield partial(records.extract, batch, row)


@dataclass(frozen=True)
class _Records:
    file: str
    source: RecordSource
    opening: Batch
    """The file's first records, which decide what one record alone may leave in doubt."""
    settings: CorpusSettings
    tokenized: bool
    longest: int

    @cached_property
    def _fields(self) -> tuple[str, ...]:
        return self.settings.fields or DEFAULT_FIELDS

    @cached_property
    def _samples(self) -> dict[str, list[object]]:
        """Each field's values in those of the first records that have it."""
        records = [record for _, record in self.opening()]
        return {
            field: [value for record in records if (value := value_at(record, field)) is not ABSENT]
            for field in (*self._fields, *self.settings.labels.values())
        }

    @cached_property
    def _lists_of_words(self) -> dict[str, bool | None]:
        return {field: self._are_words(field, self._samples[field]) for field in self._fields}

    def extract(self, batch: Batch, first_row: int) -> Extract:
        layouts = set[Layout]()
        documents = [
            self._document(record, line or row, line, layouts)
            for row, (line, record) in enumerate(batch(), first_row)
        ]
        taken = layouts - {Layout.SENTENCES} or {self.settings.lines or Layout.PARAGRAPHS}
        notes = self.source.notes
        if any(document.edits for document in documents):
            notes += (DECODED,)
        if _are_single_words(documents):
            notes += (_A_WORD_EACH,)
        kind = self.source.kind.replace("{}", listed(self._fields), 1)
        return Extract(
            self.file, documents, frozenset(() if self.tokenized else taken), kind, notes
        )

    def _document(
        self, record: object, number: int, line: int | None, layouts: set[Layout]
    ) -> Document:
        edits: list[Edit] = []
        originals, start, given_start = [], 0, 0
        for field in self._fields:
            value = value_at(record, field)
            if value is ABSENT and not (self._samples[field] and self._has_text(record)):
                raise no_such_field(self.file, line, field, paths_in(record))
            original = given = self._text_within_limit(value, field, line)
            if not self.tokenized:
                original, more = without_html(given, start, given_start)
                edits += more
            originals.append(original)
            start, given_start = start + len(original) + 1, given_start + len(given) + 1
        return Document(
            "".join([self._arranged(original, layouts) + "\n" for original in originals]),
            line,
            is_new=True,
            name=self._label(record, self.settings.id_field, "--id", line),
            original="\n".join(originals),
            keeps_lines=False,
            place=self.source.place.replace("{}", str(number), 1),
            part=self._label(record, self.settings.split_by, "--split-by", line),
            fields=self._describing(record) if self.settings.keeps_fields else {},
            cells=self._other_cells(record) if self.settings.keeps_cells else {},
            edits=edits,
        )

    def _has_text(self, record: object) -> bool:
        return any(value_at(record, field) is not ABSENT for field in self._fields)

    def _arranged(self, original: str, layouts: set[Layout]) -> str:
        text = with_line_feeds(original)
        if "\n" in text and not self.tokenized:
            text, layout = arrange(text, self.settings.lines)
            layouts.add(layout)
        return text

    def _label(
        self, record: object, field: str | None, option: str, line: int | None
    ) -> str | None:
        if not field:
            return None
        value = value_at(record, field)
        if value is ABSENT and not self._samples[field]:
            raise no_such_field(self.file, line, field, list(self._describing(record)), option)
        if isinstance(value, list | dict):
            cause = f"the field {field!r} holds {reprlib.repr(value)}, and {option} needs one name"
            raise InputError(self.file, line, cause)
        return as_name(value)

    def _describing(self, record: object) -> dict[str, str]:
        texts = [field.casefold() for field in self._fields]
        return describing(
            (whole_characters(path), as_name(value))
            for path, value in leaves(record, in_lists=False)
            if path.strip().casefold() not in texts and not isinstance(value, bytes)
        )

    def _other_cells(self, record: object) -> dict[str, object]:
        cells = beside(record, [field.casefold() for field in self._fields])
        return {whole_characters(name): as_cell(value) for name, value in cells}

    def _text_within_limit(self, value: object, field: str, line: int | None) -> str:
        text = self._text(value, field, line)
        if len(text) > self.longest + STRETCH_CHARACTERS:
            cause = (
                f"--memory allows a text {self.longest:,} characters; raise it, or split the text"
            )
            raise InputError(self.file, line, cause)
        return whole_characters(text)

    def _text(self, value: object, field: str, line: int | None, depth: int = 0) -> str:
        if isinstance(value, str):
            return value
        if is_missing(value):
            return ""
        if depth and isinstance(value, dict) and "type" in value and self._are_parts(field):
            return self._text(value.get("text"), field, line, depth + 1)
        if not isinstance(value, list) or depth >= DEEPEST:
            inner = paths_in(value, field) if isinstance(value, dict) else []
            remedy = f"one of {listed(inner)}" if inner else "another"
            cause = f"the field {field!r} holds {reprlib.repr(value)}, not text; name {remedy}"
            raise InputError(self.file, line, f"{cause} with --field")
        parts = [self._text(part, field, line, depth + 1) for part in value]
        is_words = self._lists_of_words[field]
        if is_words is None:
            is_words = self._are_words(field, [value])
        if not is_words or any(isinstance(part, list) for part in value):
            return "\n\n".join(parts)
        if not self.tokenized:
            cause = (
                f"the field {field!r} is a list of words; add --tokenized or, if each item is a "
                "text of its own, --lines sentences"
            )
            raise InputError(self.file, line, cause)
        return " ".join(as_token(" ".join(part.splitlines())) for part in parts)

    @staticmethod
    def _are_parts(field: str) -> bool:
        """A message's content may be a list of texts and pictures, each with its `type`."""
        return field.rpartition(".")[2].casefold() == "content"

    def _are_words(self, field: str, values: list[object]) -> bool | None:
        """Whether the lists among a field's values are lists of words. None if they don't show."""
        lists = [value for value in values if isinstance(value, list)]
        items = [item for _, item in leaves(lists, in_lists=True) if isinstance(item, str)]
        if not items:
            return None
        if not self.tokenized:
            least = _MOST_TURNS_OF_ONE_WORD if "." in field else len(lists)
            if self.settings.lines or len(items) <= least:
                return False
        return are_words(items, tokenized=self.tokenized)


def _are_single_words(documents: list[Document]) -> bool:
    """As in a tagger's table, where a full stop has a row too."""
    stops = sum(document.original == "." for document in documents)
    phrases = sum(" " in document.original for document in documents)
    return stops > 1 and 10 * phrases < len(documents)
