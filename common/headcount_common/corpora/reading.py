"""Chooses a reader for each file of a corpus, by its content."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from headcount_common.corpora import prose, record_sources, tables, vertical
from headcount_common.corpora.conll import conll_pieces, is_conll
from headcount_common.corpora.extracts import CorpusSettings, Document, Extract, Piece
from headcount_common.corpora.fields import part_by_path
from headcount_common.corpora.json_records import is_json_lines, is_json_list
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.records import RecordSource, record_pieces
from headcount_common.corpora.refusals import refuse_unless_prose
from headcount_common.corpora.tables import table_of
from headcount_common.corpora.tagged import Tagged
from headcount_common.corpora.vertical import Vertical
from headcount_common.errors import InputError
from headcount_common.files import parquet, workbooks
from headcount_common.files.binary import refuse_binary
from headcount_common.files.passages import MAX_LINE_CHARACTERS, OpenFile, Passage
from headcount_common.text.layout import STRETCH_CHARACTERS, Stretch, arrange, stretches

_TAGS_KEPT = "this looks like tagged text; to count its words without their tags, add --field word"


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
        self._is_parquet = file.opening().startswith(parquet.MAGIC)
        self._is_workbook = file.opening().startswith(workbooks.MAGIC)
        self._blank_characters = 0
        self.opening: Opening | None = None
        """None for Parquet, a workbook and a blank file."""
        self.passages: Iterator[Passage] = iter(())
        if self._is_parquet or self._is_workbook:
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
        settings, opening, file = self._settings, self.opening, self._file
        if settings.arcs and (
            self._is_parquet or self._is_workbook or (opening and not is_conll(opening))
        ):
            cause = "--arcs needs CoNLL-U; make it with `headcount parse`"
            raise InputError(file.source, None, cause)
        if self._is_parquet:
            return self._records(record_sources.of_parquet(file, settings))
        if self._is_workbook:
            sheets = record_sources.of_workbook(file, settings)
            return chain.from_iterable(map(self._records, sheets))
        if not opening:
            return iter(())
        if is_prose and not (settings.fields or settings.id_field or _declares_its_kind(opening)):
            return self._plain_pieces()
        return self._text_pieces(opening, is_prose or bool(settings.lines))

    def _text_pieces(self, opening: Opening, is_prose: bool) -> Iterator[Piece]:
        settings, passages, longest = self._settings, self.passages, self._longest
        source, fields = self._file.source, settings.fields
        may_guess = not (is_prose or self._tokenized)
        if is_json_lines(opening):
            return self._records(record_sources.of_json_lines(passages))
        if is_json_list(opening):
            return self._records(record_sources.of_json_list(passages, longest))
        if is_conll(opening):
            return conll_pieces(passages, opening, settings, longest)
        tagged = None if opening.suffix in tables.SUFFIXES else Tagged.of(opening)
        is_vertical = not tagged and not prose.is_from_wikipedia(opening)
        if is_vertical and (columns := Vertical.of(opening, settings, may_be_bare=may_guess)):
            return columns.pieces(passages, settings, longest)
        # Numbers would name the cells between a tagged line's commas.
        if not (tagged and tables.are_numbers(fields)) and (found := table_of(opening, settings)):
            rows = tables.without_missing(tables.table_rows(passages, source, *found), found[1])
            return self._records(record_sources.of_table(found[0], rows, settings))
        if tagged and (may_guess or fields):
            return tagged.pieces(passages, opening, settings, longest)
        if prose.has_documents(opening):
            return prose.prose_pieces(passages, opening, settings, tokenized=self._tokenized)
        if not is_prose:
            refuse_unless_prose(opening, tokenized=self._tokenized)
        if fields or settings.id_field:
            option = "--field" if fields else "--id"
            cause = f"this is plain text, with no field for {option} to name; leave {option} out"
            raise InputError(source, None, cause)
        return self._plain_pieces((_TAGS_KEPT,) if tagged else ())

    def _records(self, source: RecordSource) -> Iterator[Piece]:
        return record_pieces(
            self._file.source,
            source,
            self._settings,
            tokenized=self._tokenized,
            longest=self._longest,
        )

    def _plain_pieces(self, notes: tuple[str, ...] = ()) -> Iterator[Piece]:
        part = part_by_path(self._file.source, self._settings.split_by)
        if self._settings.split_by and part is None:
            cause = "this is plain text, which has no fields; --split-by takes `file` or `folder`"
            raise InputError(self._file.source, None, cause)
        if self._tokenized:
            for source, line, text in self.passages:
                documents = [Document(text, line, part=part)]
                yield partial(Extract, source, documents, frozenset(), notes=notes)
            return
        start = self._blank_characters
        for stretch in stretches(self.passages):
            yield partial(self._arranged, stretch, start, part, notes)
            start += len(stretch.passage.text)

    def _arranged(
        self, stretch: Stretch, start: int, part: str | None, notes: tuple[str, ...]
    ) -> Extract:
        source, line, original = stretch.passage
        text, layout = arrange(original, self._settings.lines, stretch.before)
        document = Document(text, line, original=original, start=start, part=part)
        return Extract(source, [document], frozenset([layout]), notes=notes)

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
    suffixes = (".json", ".jsonl", ".ndjson", *tables.SUFFIXES, *vertical.SUFFIXES)
    return opening.suffix in suffixes or prose.is_from_wikipedia(opening)
