"""The words or the arcs of CoNLL-U and CoNLL-X files."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import filterfalse, takewhile

from headcount_common.corpora.extracts import CorpusSettings, Piece, as_token
from headcount_common.corpora.fields import describing, listed, part_by_path
from headcount_common.corpora.id_columns import NO_WORD
from headcount_common.corpora.layers import PARSED
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.sections import Mark, section_pieces
from headcount_common.corpora.word_columns import (
    UP_TO_BLANK_LINE,
    NumberedRow,
    Sentence,
    WordColumns,
    sentences_of,
)
from headcount_common.errors import InputError
from headcount_common.files.passages import Passage, recut

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_FIRST_ROW = re.compile(r"1(?:-\d+)? *(?:\t[^\t]*){9}\s*")
_SECOND_ROW = re.compile(r"2(?:\t[^\t]*){5}\t[\d_]+(?:\t[^\t]*){3}|1(?:\t[^\t]*){5}\t[0_]\t.*")
_FORM, _HEAD = COLUMNS.index("form"), COLUMNS.index("head")

_TOKEN_OF_WORDS, _WORD = re.compile(r"\d+-(\d+)\t([^\t]*)"), re.compile(r"(\d+)\t([^\t]*)")

_COMMENTS = re.compile(r"^(?>(?:#.*\n)+)", re.MULTILINE)
_NEW_DOCUMENT = re.compile(r"^# *newdoc\b(?: id *=(.*))?", re.MULTILINE | re.IGNORECASE)
# GUM's have `meta::` before their names.
_FIELD = re.compile(r"# *+(?:meta::|newdoc (?!id *=))?+(?!newdoc\b|global\.)([^=]+)=(.*)")
_META = re.compile(r"^# *meta::", re.MULTILINE)
_OF_THE_SENTENCE = re.compile(
    r"# *(?:newpar|text(?:_[a-z]{2,3}|_orig\w*|\[\w+\])? *=|\w*sent(?:ence)?(?:_?id)? *="
    r"|translit|gloss|constituency|parallel_id)",
    re.IGNORECASE,
)


def is_conll(opening: Opening) -> bool:
    rows = [line for line in opening.lines if not line.startswith("#")]
    if opening.suffix == ".conllu":
        return True
    return any(map(_FIRST_ROW.fullmatch, rows[:3])) and any(map(_SECOND_ROW.fullmatch, rows))


def conll_pieces(
    passages: Iterable[Passage], opening: Opening, settings: CorpusSettings, longest: int
) -> Iterator[Piece]:
    source = opening.passage.source
    layers = {name: COLUMNS.index(name) for name in PARSED} if settings.keeps_layers else {}
    columns = WordColumns(opening, COLUMNS, _FORM, settings.fields, layers)
    if max(chosen := columns.chosen()) >= len(COLUMNS):
        raise InputError(source, None, f"CoNLL-U has only the columns {listed(COLUMNS)}")
    kind = f"the column {listed([COLUMNS[column] for column in chosen])} of CoNLL-U"
    if settings.arcs:
        read = partial(columns.extract, _sentences, f"{kind} as arcs", lines=partial(_arcs, source))
    elif settings.keeps_text:
        read = partial(columns.extract, _sentences, kind, joined=_joined_lines)
    else:
        read = partial(columns.extract, _sentences, kind)
    by_path = part_by_path(source, settings.split_by)
    if _comment(opening.passage.text, settings.split_by) is not None:
        by_path = None
    marks = partial(_marks, settings, by_path, bool(_META.search(opening.passage.text)))
    return section_pieces(recut(passages, [UP_TO_BLANK_LINE], longest), marks, read)


def _marks(
    settings: CorpusSettings, part_of_file: str | None, has_meta: bool, text: str
) -> Iterator[Mark]:
    """A comment such as `# genre = news` holds until the next one, or a new document."""
    if part_of_file:
        yield Mark(0, False, None, {}, True, part_of_file)
    for found in _COMMENTS.finditer(text):
        comments = found[0]
        new = _NEW_DOCUMENT.search(comments)
        name, part = _comment(comments, settings.id_field), _comment(comments, settings.split_by)
        starts = bool(new) or name is not None
        fields = describing((field, _comment(comments, field)) for field in settings.meta)
        if settings.keeps_attributes and not settings.meta:
            fields = _fields(comments, has_meta, starts)
        if not starts and part is None and not fields:
            continue
        if new and new[1] and not settings.id_field:
            name = new[1].strip()
        if starts and settings.meta:  # For an error to offer.
            fields = _fields(comments, has_meta, starts) | fields
        sets_part = not part_of_file and (bool(new) or part is not None)
        yield Mark(found.start(), starts, name, fields, sets_part, part)


def _comment(comments: str, field: str | None) -> str | None:
    if not field:
        return None
    for prefix in ("meta::", "", "newdoc "):
        line = rf"^# *{prefix}{re.escape(field)} *=(.*)"
        if found := re.search(line, comments, re.MULTILINE | re.IGNORECASE):
            return found[1].strip()
    return None


def _fields(comments: str, has_meta: bool, starts_document: bool) -> dict[str, str]:
    """Where `meta::` marks the documents' comments, later ones without it are the sentences'."""
    lines = comments.split("\n")
    if has_meta:
        leading = takewhile(
            lambda line: starts_document and not _OF_THE_SENTENCE.match(line), lines
        )
        lines = [*leading, *filter(_META.match, lines)]
    else:
        lines = list(filterfalse(_OF_THE_SENTENCE.match, lines))
    return describing((found[1], found[2]) for found in map(_FIELD.match, lines) if found)


def _joined_lines(passage: Passage) -> set[int]:
    """A token of several words is written as one if they spell it, as `do` and `n't` do."""
    lines, last, rest, token_is_joined = set(), "", "", False
    for number, line in passage.numbered_lines():
        is_joined = "SpaceAfter=No" in line
        if token := _TOKEN_OF_WORDS.match(line):
            last, rest, token_is_joined = token[1], token[2], is_joined
        elif last and (word := _WORD.match(line)):
            is_joined, rest = rest.startswith(word[2]), rest.removeprefix(word[2])
            if word[1] == last:
                last, is_joined = "", token_is_joined
        if is_joined:
            lines.add(number)
    return lines


def _arcs(source: str, sentence: Sentence, tokens: list[str]) -> str:
    """The root has no arc."""
    lines = []
    for token, row, line in zip(tokens, sentence.rows, sentence.lines, strict=True):
        head, relation = row[_HEAD], as_token(row[_HEAD + 1]) or "_"
        if not head.isdecimal() or len(head) > 9 or int(head) > len(tokens):
            cause = f"the HEAD is {head[:40]!r}, and --arcs needs one from 0 to {len(tokens)}"
            if head == "_":
                cause += "; parse the file"
            raise InputError(source, line, cause)
        lines.append(f"{token}\n")
        if int(head):
            left = f"{tokens[int(head) - 1]} {relation}"
            lines.append(f"{left}\n{relation} {token}\n{left} {token}\n")
    return "".join(lines)


def _sentences(passage: Passage) -> list[Sentence]:
    return sentences_of(_rows(passage), _FORM, ends_at_stops=False)


def _rows(passage: Passage) -> Iterator[NumberedRow]:
    expected = 1
    for number, line in passage.numbered_lines():
        if not line.strip():
            expected = 1
            yield number, None
        elif not line.startswith("#"):
            row = line.strip(" \t").split("\t")
            if " " in line:
                row = [cell.strip(" ") for cell in row]
            if len(row) != len(COLUMNS):
                cause = f"expected CoNLL-U's 10 columns between tabs, and found {len(row)}"
                raise InputError(passage.source, number, cause)
            if row[0] == str(expected):
                expected += 1
                yield number, row
            elif not NO_WORD.fullmatch(row[0]):
                cause = f"the ID is {row[0][:40]!r}; expected {expected}"
                if row[0] == "1":
                    cause += "; a blank line must end each sentence"
                raise InputError(passage.source, number, cause)
