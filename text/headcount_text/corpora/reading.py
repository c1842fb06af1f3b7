"""Chooses a reader for each file of a corpus, by its content."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from headcount_text import parquet
from headcount_text.corpora.conll import conll_pieces, is_conll
from headcount_text.corpora.extracts import CorpusSettings, Extract, Piece
from headcount_text.corpora.opening import Opening
from headcount_text.corpora.records import Records, is_json_lines
from headcount_text.corpora.refusals import refuse_binary, refuse_unless_prose
from headcount_text.corpora.tables import table_of
from headcount_text.corpora.vertical import Vertical
from headcount_text.errors import InputError
from headcount_text.files import MAX_LINE_CHARACTERS, OpenFile, Passage
from headcount_text.layout import STRETCH_CHARACTERS, Layout, Stretch, arrange, stretches


def corpus_pieces(
    file: OpenFile,
    settings: CorpusSettings,
    *,
    encoding: str = "utf-8",
    tokenized: bool = False,
    longest: int = MAX_LINE_CHARACTERS,
) -> Iterator[Piece]:
    """`longest` is the most characters in a line, a record's text, or a sentence of columns."""
    records = Records(file.source, settings, tokenized, longest)
    if file.opening().startswith(parquet.MAGIC + b"\x15"):
        return records.of_parquet(file)
    refuse_binary(file)
    rest = file.passages(encoding=encoding, size=STRETCH_CHARACTERS)
    if not (first := next((passage for passage in rest if passage.text.strip()), None)):
        return iter(())
    opening, fields = Opening.of(first, file.suffix), settings.fields
    passages = map(partial(_within, longest), chain([first], rest))
    if is_json_lines(opening):
        return records.of_json_lines(passages)
    if is_conll(opening):
        return conll_pieces(passages, opening, fields, longest)
    if vertical := Vertical.of(opening, fields, may_be_bare=not (settings.lines or tokenized)):
        return vertical.pieces(passages, longest)
    if table := table_of(opening, fields):
        return records.of_table(table, passages)
    if not settings.lines:
        refuse_unless_prose(opening, tokenized=tokenized)
    if fields:
        raise InputError(file.source, None, "this is plain text, with no field for --field to name")
    if tokenized:
        return (partial(Extract, *passage, frozenset()) for passage in passages)
    return (partial(_arranged, stretch, settings.lines) for stretch in stretches(passages))


def _within(longest: int, passage: Passage) -> Passage:
    if len(passage.text) > STRETCH_CHARACTERS + longest:
        cause = f"--memory allows a line {longest:,} characters; raise it, or split the line"
        raise passage.error(len(passage.text) - 1, cause)
    return passage


def _arranged(stretch: Stretch, asked: Layout | None) -> Extract:
    source, line, text = stretch.passage
    text, layout = arrange(text, asked, stretch.before)
    return Extract(source, line, text, frozenset([layout]))
