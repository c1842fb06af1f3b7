"""The words or the arcs of CoNLL-U and CoNLL-X files."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from headcount_common.corpora.extracts import CorpusSettings, Piece, as_token
from headcount_common.corpora.fields import find_name, listed, no_such_field
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.sections import Markup, section_pieces
from headcount_common.errors import InputError
from headcount_common.files.passages import Passage, recut

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_FIRST_ROW = re.compile(r"1(?:-\d+)? *(?:\t[^\t]*){9}\s*")
_SECOND_ROW = re.compile(r"2(?:\t[^\t]*){5}\t[\d_]+(?:\t[^\t]*){3}|1(?:\t[^\t]*){5}\t[0_]\t.*")
_HEAD = COLUMNS.index("head")
_NEW_DOCUMENT = r"# *newdoc\b(?: id *=(.*))?"
_NO_WORD = re.compile(r"\d+[-.]\d+")
_SENTENCES = re.compile(r"(?s).*\n[^\S\n]*\n")


def is_conll(opening: Opening) -> bool:
    rows = [line for line in opening.lines if not line.startswith("#")]
    if opening.suffix == ".conllu":
        return True
    return any(map(_FIRST_ROW.fullmatch, rows[:3])) and any(map(_SECOND_ROW.fullmatch, rows))


def conll_pieces(
    passages: Iterable[Passage], opening: Opening, settings: CorpusSettings, longest: int
) -> Iterator[Piece]:
    """Several fields make one token, such as `raise_VERB`."""
    columns = []
    for field in settings.fields or ["form"]:
        name = "form" if field.lower() in ("text", "word") else field
        if (column := find_name(COLUMNS, name)) is None:
            raise no_such_field(opening.passage.source, None, field, COLUMNS[1:])
        columns.append(column)
    kind = f"the column {listed([COLUMNS[column] for column in columns])} of CoNLL-U"
    read = partial(_arcs if settings.arcs else _words, columns=columns)
    passages = recut(passages, [_SENTENCES], longest)
    return section_pieces(passages, _markup(settings), read, kind + " as arcs" * settings.arcs)


def _markup(settings: CorpusSettings) -> Markup:
    """A comment such as `# genre = news` holds until the next one, or a new document."""
    document = _comment(settings.id_field) if settings.id_field else _NEW_DOCUMENT
    part = settings.split_by and rf"{_comment(settings.split_by)}|# *newdoc\b"
    lines = re.compile(rf"^(?={document}|{part or document}).*", re.MULTILINE | re.IGNORECASE)
    parting = re.compile(part, re.IGNORECASE) if part else None
    return Markup(lines.finditer, re.compile(document, re.IGNORECASE), parting)


def _comment(field: str) -> str:
    """GUM's have `meta::` before their names."""
    return rf"# *(?:meta::|newdoc )?{re.escape(field)} *=(.*)"


def _words(passage: Passage, columns: list[int]) -> str:
    return "".join(
        " ".join([_token(row, columns) for _, row in rows]) + "\n" for rows in _sentences(passage)
    )


def _arcs(passage: Passage, columns: list[int]) -> str:
    """The root has no arc."""
    lines = []
    for rows in _sentences(passage):
        tokens = [_token(row, columns) for _, row in rows]
        for token, (number, row) in zip(tokens, rows, strict=True):
            head, relation = row[_HEAD], as_token(row[_HEAD + 1]) or "_"
            if not head.isdecimal() or len(head) > 9 or int(head) > len(rows):
                cause = f"the HEAD is {head[:40]!r}, and --arcs needs one from 0 to {len(rows)}"
                raise InputError(passage.source, number, cause + "; parse the file" * (head == "_"))
            lines.append(f"{token}\n")
            if int(head):
                left = f"{tokens[int(head) - 1]} {relation}"
                lines.append(f"{left}\n{relation} {token}\n{left} {token}\n")
    return "".join(lines)


def _token(row: list[str], columns: list[int]) -> str:
    return as_token("_".join([row[column] or "_" for column in columns]))


def _sentences(passage: Passage) -> list[list[tuple[int, list[str]]]]:
    """Each word's line and cells."""
    sentences: list[list[tuple[int, list[str]]]] = [[]]
    for number, line in passage.numbered_lines():
        if not line.strip():
            sentences.append([])
        elif not line.startswith("#"):
            row, words = [cell.strip(" ") for cell in line.strip(" \t").split("\t")], sentences[-1]
            if len(row) != len(COLUMNS):
                cause = f"expected CoNLL-U's 10 columns between tabs, and found {len(row)}"
                raise InputError(passage.source, number, cause)
            if row[0] == str(len(words) + 1):
                words.append((number, row))
            elif not _NO_WORD.fullmatch(row[0]):
                hint = "; a blank line must end each sentence" * (row[0] == "1")
                cause = f"the ID is {row[0][:40]!r}; expected {len(words) + 1}{hint}"
                raise InputError(passage.source, number, cause)
    return sentences
