"""Corpora with a document in each record: JSON Lines, Parquet, and the rows of a table."""

import json
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from headcount_common.corpora.extracts import CorpusSettings, Document, Extract, Piece, as_token
from headcount_common.corpora.fields import DEFAULT_FIELDS, find_name, listed, no_such_field
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.tables import Table
from headcount_common.errors import InputError
from headcount_common.files.parquet import parquet_columns
from headcount_common.files.passages import OpenFile, Passage
from headcount_common.text.layout import STRETCH_CHARACTERS, Layout, arrange, with_line_feeds

Record = tuple[int | None, Sequence[object]]
"""Its line, if the file has lines, and the value of each field that is read, its labels' last."""

_JSON_OBJECT = re.compile(r"""\s*\{\s*["'][^"']*["']\s*:(?:.*[]}["\d,]|.{1000,})$""")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DEEPEST_LIST = 3
_JSON = json.JSONDecoder(strict=False)


def is_json_lines(opening: Opening) -> bool:
    if opening.lines[0].lstrip().startswith("["):
        return False
    return opening.suffix in (".jsonl", ".ndjson") or opening.share(_JSON_OBJECT.match) >= 0.5


@dataclass(frozen=True)
class Records:
    source: str
    settings: CorpusSettings
    tokenized: bool
    longest: int

    @property
    def fields(self) -> tuple[str, ...]:
        return self.settings.fields or DEFAULT_FIELDS

    @property
    def _wanted(self) -> tuple[str, ...]:
        return (*self.fields, *self.settings.labels.values())

    def of_json_lines(self, passages: Iterable[Passage]) -> Iterator[Piece]:
        kind = f"the field {listed(self.fields)} of JSON Lines"
        for passage in passages:
            yield partial(self._extract, kind, self._json_records(passage))

    def of_parquet(self, file: OpenFile) -> Iterator[Piece]:
        def columns(schema: Any) -> list[str]:
            return list(dict.fromkeys(self._step(schema.names, f, None)[0] for f in self._wanted))

        def records(batch: Any) -> Iterator[Record]:
            for row in batch.to_pylist():
                yield None, [self._value(row, field, None) for field in self._wanted]

        kind, rows = f"the column {listed(self.fields)} of Parquet", 0
        for batch in parquet_columns(file, columns):
            yield partial(self._extract, kind, records(batch), rows + 1)
            rows += len(batch)

    def of_table(self, table: Table, passages: Iterable[Passage]) -> Iterator[Piece]:
        kind, size = f"the column {listed(self.fields)} of a table", 0
        batch: list[Record] = []
        for line, cells in table.cells(passages):
            batch.append((line, cells))
            if (size := size + 16 + sum(map(len, cells))) >= STRETCH_CHARACTERS:
                yield partial(self._extract, kind, batch)
                batch, size = [], 0
        yield partial(self._extract, kind, batch)

    def _json_records(self, passage: Passage) -> Iterator[Record]:
        for line, text in passage.numbered_lines():
            if not text.strip():
                continue
            try:
                record = _JSON.decode(text)
            except (ValueError, RecursionError) as error:
                cause = (
                    f"expected a whole JSON object on each line ({getattr(error, 'msg', error)}); "
                    "if the records span lines, `jq -c .` puts each on one"
                )
                raise InputError(self.source, line, cause) from None
            record = {DEFAULT_FIELDS[0]: record} if isinstance(record, str) else record
            yield line, [self._value(record, field, line) for field in self._wanted]

    def _value(self, record: object, field: str, line: int | None) -> object:
        while field and record is not None:
            if not isinstance(record, dict):
                raise no_such_field(self.source, line, field, [])
            name, field = (field, "") if field in record else self._step(list(record), field, line)
            record = record[name]
        return record

    def _step(self, names: list[str], field: str, line: int | None) -> tuple[str, str]:
        """The name with which a field such as `meta.title` begins, and the rest of it."""
        for first, _, rest in ((field, "", ""), field.partition(".")):
            if (place := find_name(names, first)) is not None:
                return names[place], rest
        options = {label: option for option, label in self.settings.labels.items()}
        raise no_such_field(self.source, line, field, names, options.get(field, "--field"))

    def _extract(self, kind: str, records: Iterable[Record], first_row: int = 1) -> Extract:
        documents, layouts = [], set[Layout]()
        for row, (line, values) in enumerate(records, first_row):
            originals = [
                self._text_within_limit(value, field, line)
                for field, value in zip(self.fields, values, strict=False)
            ]
            text = "".join([self._arranged(original, layouts) + "\n" for original in originals])
            labelled = zip(self.settings.labels.items(), values[len(self.fields) :], strict=True)
            labels = {option: self._name(value, field, line) for (option, field), value in labelled}
            documents.append(
                Document(
                    text,
                    line,
                    is_new=True,
                    name=labels.get("--id"),
                    original="\n".join(originals),
                    keeps_lines=False,
                    place=f"line {line}" if line else f"row {row}",
                    part=labels.get("--split-by"),
                )
            )
        taken = layouts - {Layout.SENTENCES} or {self.settings.lines or Layout.PARAGRAPHS}
        return Extract(self.source, documents, frozenset(() if self.tokenized else taken), kind)

    def _arranged(self, original: str, layouts: set[Layout]) -> str:
        text = with_line_feeds(original)
        if "\n" in text and not self.tokenized:
            text, layout = arrange(text, self.settings.lines)
            layouts.add(layout)
        return text

    def _name(self, value: object, field: str, line: int | None) -> str | None:
        if isinstance(value, list | dict):
            cause = f"the field {field!r} holds {reprlib.repr(value)}, not a name"
            raise InputError(self.source, line, cause)
        if isinstance(value, float) and value.is_integer():  # pandas, in a column with gaps.
            value = int(value)
        return None if _is_missing(value) else _whole_characters(str(value)).strip()

    def _text_within_limit(self, value: object, field: str, line: int | None) -> str:
        text = self._text(value, field, line)
        if len(text) > self.longest + STRETCH_CHARACTERS:
            cause = f"--memory allows a text {self.longest:,} characters; raise it"
            raise InputError(self.source, line, cause)
        return _whole_characters(text)

    def _text(self, value: object, field: str, line: int | None, depth: int = 0) -> str:
        if isinstance(value, str):
            return value
        if _is_missing(value):
            return ""
        if not isinstance(value, list) or depth == _DEEPEST_LIST:
            held = reprlib.repr(value)
            cause = f"the field {field!r} holds {held}, not text; name another with --field"
            raise InputError(self.source, line, cause)
        parts = [self._text(part, field, line, depth + 1) for part in value]
        phrases = sum(" " in part for part in parts)
        if len(parts) < 2 or (2 * phrases >= len(parts) if self.tokenized else phrases):
            return "\n\n".join(parts)
        if not self.tokenized:
            cause = f"the field {field!r} is a list of words; add --tokenized"
            raise InputError(self.source, line, cause)
        return " ".join(map(as_token, parts))


def _is_missing(value: object) -> bool:
    return value is None or value != value  # pandas has NaN for a missing text.


def _whole_characters(text: str) -> str:
    """Text that was cut to a length can end in half of an emoji."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
