"""The records of JSON Lines, and of one JSON list of objects."""

import json
import re
from collections.abc import Iterable, Iterator

from headcount_common.corpora.fields import DEFAULT_FIELDS
from headcount_common.corpora.opening import Opening
from headcount_common.errors import InputError
from headcount_common.files.passages import Passage
from headcount_common.text.layout import STRETCH_CHARACTERS

Record = tuple[int | None, object]
"""Its line, if the file has lines, and its fields."""

_JSON_OBJECT = re.compile(r"""\s*\{\s*["'][^"']*["']\s*:(?:.*[]}["\d,]|.{1000,})$""")
_LIST_OF_OBJECTS = re.compile(r'\s*\[\s*\{\s*"')
_JSON = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")


def is_json_lines(opening: Opening) -> bool:
    if opening.lines[0].lstrip().startswith("["):
        return False
    return opening.suffix in (".jsonl", ".ndjson") or opening.share(_JSON_OBJECT.match) >= 0.5


def is_json_list(opening: Opening) -> bool:
    return bool(_LIST_OF_OBJECTS.match(opening.text))


def line_records(passage: Passage) -> Iterator[Record]:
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
            raise InputError(passage.source, line, cause) from None
        yield line, {DEFAULT_FIELDS[0]: record} if isinstance(record, str) else record


def list_records(passages: Iterable[Passage], longest: int) -> Iterator[list[Record]]:
    """Some at a time, so that the list is never held whole. Further lists may follow it."""
    text, expected, batch, size = _Text(iter(passages), longest), "[", list[Record](), 0
    while mark := text.next_character():
        if mark not in expected:
            raise text.error(f"expected {' or '.join(expected)} in JSON, and found {mark!r}")
        if mark == "{":
            record, length = text.take_value()
            batch.append((None, record))
            if (size := size + length) >= STRETCH_CHARACTERS:
                yield batch
                batch, size = [], 0
        else:
            text.offset += 1
        expected = {"[": "{]", "{": ",]", ",": "{", "]": "["}[mark]
    if expected != "[":
        raise text.error("the JSON list is cut short")
    yield batch


class _Text:
    """What is left of the passages that have been read."""

    def __init__(self, passages: Iterator[Passage], longest: int) -> None:
        self._passages, self._longest = passages, longest
        self._held, self.offset = next(passages), 0

    def next_character(self) -> str:
        """The next that is no white space. Empty at the end."""
        while True:
            space = _SPACE.match(self._held.text, self.offset)
            self.offset = space.end() if space else self.offset
            if self.offset < len(self._held.text) or not self._read_on():
                return self._held.text[self.offset : self.offset + 1]

    def take_value(self) -> tuple[object, int]:
        while True:
            try:
                value, end = _JSON.raw_decode(self._held.text, self.offset)
            except (ValueError, RecursionError) as error:
                if len(self._held.text) - self.offset > self._longest or not self._read_on():
                    cause = getattr(error, "msg", error)
                    raise self.error(f"the record that starts here is no JSON ({cause})") from None
            else:
                length, self.offset = end - self.offset, end
                return value, length

    def error(self, cause: str) -> InputError:
        return self._held.error(min(self.offset, len(self._held.text) - 1), cause)

    def _read_on(self) -> bool:
        if not (more := next(self._passages, None)):
            return False
        rest = self._held.text[self.offset :]
        self._held = Passage(more.source, self._held.line_at(self.offset), rest + more.text)
        self.offset = 0
        return True
