"""The words of CoNLL-U and CoNLL-X files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from headcount_common.corpora.extracts import Document, Extract, Piece, as_token
from headcount_common.corpora.fields import find_name, listed, no_such_field
from headcount_common.corpora.opening import Opening
from headcount_common.errors import InputError
from headcount_common.files.passages import Passage, recut

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_FIRST_ROW = re.compile(r"1(?:-\d+)? *(?:\t[^\t]*){9}\s*")
_SECOND_ROW = re.compile(r"2(?:\t[^\t]*){5}\t[\d_]+(?:\t[^\t]*){3}|1(?:\t[^\t]*){5}\t[0_]\t.*")
_NO_WORD = re.compile(r"\d+[-.]\d+")
_SENTENCES = re.compile(r"(?s).*\n[^\S\n]*\n")


def is_conll(opening: Opening) -> bool:
    rows = [line for line in opening.lines if not line.startswith("#")]
    if opening.suffix == ".conllu":
        return True
    return any(map(_FIRST_ROW.fullmatch, rows[:3])) and any(map(_SECOND_ROW.fullmatch, rows))


def conll_pieces(
    passages: Iterable[Passage], opening: Opening, fields: Sequence[str], longest: int
) -> Iterator[Piece]:
    """Several fields make one token, such as `raise_VERB`."""
    columns = []
    for field in fields or ["form"]:
        name = "form" if field.lower() in ("text", "word") else field
        if (column := find_name(COLUMNS, name)) is None:
            raise no_such_field(opening.passage.source, None, field, COLUMNS[1:])
        columns.append(column)
    for passage in recut(passages, [_SENTENCES], longest):
        yield partial(_words, passage, columns)


def _words(passage: Passage, columns: list[int]) -> Extract:
    sentences: list[list[str]] = [[]]
    for number, line in passage.numbered_lines():
        if not line.strip():
            sentences.append([])
        elif not line.startswith("#"):
            row, words = [cell.strip(" ") for cell in line.strip(" \t").split("\t")], sentences[-1]
            if len(row) != len(COLUMNS):
                cause = f"expected CoNLL-U's 10 columns between tabs, and found {len(row)}"
                raise InputError(passage.source, number, cause)
            if row[0] == str(len(words) + 1):
                words.append(as_token("_".join([row[column] or "_" for column in columns])))
            elif not _NO_WORD.fullmatch(row[0]):
                hint = "; a blank line must end each sentence" * (row[0] == "1")
                cause = f"the ID is {row[0][:40]!r}; expected {len(words) + 1}{hint}"
                raise InputError(passage.source, number, cause)
    kind = f"the column {listed([COLUMNS[column] for column in columns])} of CoNLL-U"
    text = "".join(" ".join(words) + "\n" for words in sentences)
    document = Document(text, passage.first_line, keeps_lines=False)
    return Extract(passage.source, [document], frozenset(), kind)
