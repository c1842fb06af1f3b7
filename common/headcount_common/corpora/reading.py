"""Chooses a reader for each file of a corpus, by its content."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from headcount_common.corpora import tables, vertical
from headcount_common.corpora.conll import conll_pieces, is_conll
from headcount_common.corpora.extracts import CorpusSettings, Document, Extract, Piece
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.records import Records, is_json_lines
from headcount_common.corpora.refusals import refuse_binary, refuse_unless_prose
from headcount_common.corpora.tables import table_of
from headcount_common.corpora.vertical import Vertical
from headcount_common.errors import InputError
from headcount_common.files import parquet
from headcount_common.files.passages import MAX_LINE_CHARACTERS, OpenFile, Passage
from headcount_common.text.layout import STRETCH_CHARACTERS, Stretch, arrange, stretches


class CorpusFile:
    """A file whose opening has been read. Go on with either `pieces()` or `passages`."""

    def __init__(
        self,
        file: OpenFile,
        settings: CorpusSettings,
        *,
        encoding: str = "utf-8",
        tokenized: bool = False,
        longest: int = MAX_LINE_CHARACTERS,
    ) -> None:
        """`longest` is the most characters in a line, a record's text, or a sentence of columns."""
        self._file, self._settings = file, settings
        self._tokenized, self._longest = tokenized, longest
        self._is_parquet = file.opening().startswith(parquet.MAGIC + b"\x15")
        self._blank_characters = 0
        self.opening: Opening | None = None
        """None for Parquet, and for a blank file."""
        self.passages: Iterator[Passage] = iter(())
        if self._is_parquet:
            return
        refuse_binary(file)
        for passage in (rest := file.passages(encoding=encoding, size=STRETCH_CHARACTERS)):
            if passage.text.strip():
                self.opening = Opening.of(passage, file.suffix)
                self.passages = map(self._within_limit, chain([passage], rest))
                return
            self._blank_characters += len(passage.text)

    def pieces(self, *, is_prose: bool = False) -> Iterator[Piece]:
        """With `is_prose`, looks alone never make a file anything but plain text."""
        settings, opening, passages = self._settings, self.opening, self.passages
        fields = settings.fields
        records = Records(self._file.source, settings, self._tokenized, self._longest)
        if settings.arcs and (self._is_parquet or (opening and not is_conll(opening))):
            cause = "--arcs needs CoNLL-U; make it with `headcount parse`"
            raise InputError(self._file.source, None, cause)
        if not opening:
            return records.of_parquet(self._file) if self._is_parquet else iter(())
        if is_prose and not (fields or settings.id_field or _declares_its_kind(opening)):
            return self._plain_pieces()
        is_prose = is_prose or bool(settings.lines)
        if is_json_lines(opening):
            return records.of_json_lines(passages)
        if is_conll(opening):
            return conll_pieces(passages, opening, settings, self._longest)
        if columns := Vertical.of(opening, settings, may_be_bare=not (is_prose or self._tokenized)):
            return columns.pieces(passages, self._longest)
        if table := table_of(opening, fields, settings.labels):
            return records.of_table(table, passages)
        if not is_prose:
            refuse_unless_prose(opening, tokenized=self._tokenized)
        if fields or settings.id_field:
            cause = (
                f"this is plain text, with no field for {'--field' if fields else '--id'} to name"
            )
            raise InputError(self._file.source, None, cause)
        return self._plain_pieces()

    @cached_property
    def _part(self) -> str | None:
        """Of plain text."""
        path, field = Path(self._file.source).absolute(), self._settings.split_by
        if field and field not in ("file", "folder"):
            cause = "this is plain text, which has no fields; --split-by takes `file` or `folder`"
            raise InputError(self._file.source, None, cause)
        name = (
            path.name.removesuffix(path.suffix)
            if path.suffix.lower() != self._file.suffix
            else path.name
        )
        return field and (Path(name).stem if field == "file" else path.parent.resolve().name)

    def _plain_pieces(self) -> Iterator[Piece]:
        if self._tokenized:
            for source, line, text in self.passages:
                yield partial(Extract, source, [Document(text, line, part=self._part)], frozenset())
            return
        start = self._blank_characters
        for stretch in stretches(self.passages):
            yield partial(self._arranged, stretch, start)
            start += len(stretch.passage.text)

    def _arranged(self, stretch: Stretch, start: int) -> Extract:
        source, line, original = stretch.passage
        text, layout = arrange(original, self._settings.lines, stretch.before)
        document = Document(text, line, original=original, start=start, part=self._part)
        return Extract(source, [document], frozenset([layout]))

    def _within_limit(self, passage: Passage) -> Passage:
        if len(passage.text) > STRETCH_CHARACTERS + self._longest:
            cause = (
                f"--memory allows a line {self._longest:,} characters; raise it, or split the line"
            )
            raise passage.error(len(passage.text) - 1, cause)
        return passage


def _declares_its_kind(opening: Opening) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(opening.text.lstrip().partition("\n")[0]), dict)
    return opening.suffix in (".jsonl", ".ndjson", *tables.SUFFIXES, *vertical.SUFFIXES)
