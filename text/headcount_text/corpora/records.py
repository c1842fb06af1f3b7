"""Corpora with a document in each record: JSON Lines, Parquet, and the rows of a table."""

import json
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from headcount_text.corpora.extracts import CorpusSettings, Extract, Piece, as_token
from headcount_text.corpora.fields import DEFAULT_FIELDS, find_name, listed, no_such_field
from headcount_text.corpora.opening import Opening
from headcount_text.corpora.tables import Table
from headcount_text.errors import InputError
from headcount_text.files import OpenFile, Passage
from headcount_text.layout import STRETCH_CHARACTERS, Layout, arrange
from headcount_text.parquet import parquet_columns

Record = tuple[int | None, Sequence[object]]
"""Its line, if the file has lines, and the value of each field that is read."""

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

    def of_json_lines(self, passages: Iterable[Passage]) -> Iterator[Piece]:
        kind = f"the field {listed(self.fields)} of JSON Lines"
        for passage in passages:
            yield partial(self._extract, kind, self._json_records(passage))

    def of_parquet(self, file: OpenFile) -> Iterator[Piece]:
        def columns(schema: Any) -> list[str]:
            return list(dict.fromkeys(self._step(schema.names, f, None)[0] for f in self.fields))

        def records(batch: Any) -> Iterator[Record]:
            for row in batch.to_pylist():
                yield None, [self._value(row, field, None) for field in self.fields]

        kind = f"the column {listed(self.fields)} of Parquet"
        for batch in parquet_columns(file, columns):
            yield partial(self._extract, kind, records(batch))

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
            yield line, [self._value(record, field, line) for field in self.fields]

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
        raise no_such_field(self.source, line, field, names)

    def _extract(self, kind: str, records: Iterable[Record]) -> Extract:
        texts, layouts, first = [], set(), None
        for line, values in records:
            first = first or line
            for field, value in zip(self.fields, values, strict=True):
                text = self._text(value, field, line)
                if len(text) > self.longest + STRETCH_CHARACTERS:
                    cause = f"--memory allows a text {self.longest:,} characters; raise it"
                    raise InputError(self.source, line, cause)
                if "\r" in text:
                    text = text.replace("\r\n", "\n").replace("\r", "\n")
                if "\n" in text and not self.tokenized:
                    text, layout = arrange(text, self.settings.lines)
                    layouts.add(layout)
                texts.append(text)
        # Text that was cut to a length can end in half of an emoji.
        text = _SURROGATE.sub("\ufffd", "\n".join([*texts, ""]))
        taken = layouts - {Layout.SENTENCES} or {self.settings.lines or Layout.PARAGRAPHS}
        return Extract(self.source, first, text, frozenset(() if self.tokenized else taken), kind)

    def _text(self, value: object, field: str, line: int | None, depth: int = 0) -> str:
        if isinstance(value, str):
            return value
        if value is None or value != value:  # pandas has NaN for a missing text.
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
