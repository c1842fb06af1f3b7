"""Lists of attachment cases, as people keep them: one a line, in a text file or a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from headcount_common.errors import InputError
from headcount_common.files.passages import read_lines, source_name
from headcount_common.text.characters import composed

_SEPARATORS = "\t;, "
_LINES_ABOVE_HEADER = 10
# Column names, in lower case and without spaces or marks.
_ANSWER = re.compile(
    "(gold|right|correct|true)?(answer|label|choice|class|decision|attach(ment)?|site|"
    "bracket(ing)?|branching|direction|truth|gold|correct|expected|y)"
)
_ROW_NUMBER = re.compile("(sent(ence)?|case|row|item)?(id|no|nr|num(ber)?)|index|row|unnamed0|")
_VERB, _PREPOSITION = re.compile("v(erb)?1?"), re.compile("p(rep(osition)?)?")
_NOUN = re.compile(
    r"(n|noun|w|word|token|mod(ifier)?|head|(d|p|pp|prep)?obj(ect)?|ppnoun)\d?|"
    "(first|second|third|middle|last)(noun|word)?"
)


class Case(NamedTuple):
    words: list[str]
    answer: str | None


class _Header(NamedTuple):
    separator: str
    width: int
    words: list[int]
    answer: int | None


def read_cases(path: Path, size: int, choices: Sequence[str], encoding: str) -> Iterator[Case]:
    """Rows of `size` words. Either every row has the right choice, or none has."""
    rows = [
        (number, composed(line))
        for number, line in read_lines(path, encoding=encoding)
        if not line.startswith("#") and line.strip().strip('\t ,;"')
    ]
    answers = {spelling: choice for choice in choices for spelling in (choice, choice[0])}
    header, start = _find_header([line for _, line in rows[:_LINES_ABOVE_HEADER]], size, answers)
    first_line, answered = 0, False
    for number, line in rows[start:]:
        case = _by_header(line, header, answers) if header else _by_place(line, size, answers)
        if case and not first_line:
            first_line, answered = number, bool(case.answer)
        if not case:
            cause = f"expected {size} words and perhaps {' or '.join(choices)}, not {line[:60]!r}"
            remedy = "start a title or header with #"
        elif bool(case.answer) != answered:
            cause = f"only one of this row and line {first_line} gives the right choice"
            remedy = "give it in every row, or in none"
        else:
            yield case
            continue
        raise InputError(source_name(path), number, f"{cause}; {remedy}")


def _find_header(
    lines: Sequence[str], size: int, answers: dict[str, str]
) -> tuple[_Header | None, int]:
    """The header, and how many lines end with it. Only titles, of one cell, may stand above it."""
    for place, line in enumerate(lines):
        for separator in _SEPARATORS:
            header = _header(line, separator, size, answers)
            if header and all(sum(map(bool, _cells(own, separator))) == 1 for own in lines[:place]):
                return header, place + 1
    return None, 0


def _header(line: str, separator: str, size: int, answers: dict[str, str]) -> _Header | None:
    """A line that may be a case is no header: its names must say what the columns hold."""
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in _cells(line, separator)]

    def columns(pattern: re.Pattern[str]) -> list[int]:
        return [place for place, name in enumerate(names) if pattern.fullmatch(name)]

    answer = next(reversed(columns(_ANSWER)), None)
    verb, preposition, nouns = columns(_VERB), columns(_PREPOSITION), columns(_NOUN)
    if all(names[place][-1].isdigit() for place in nouns):
        nouns.sort(key=lambda place: names[place][-1])
    if size == 4 and (len(verb), len(preposition), len(nouns)) == (1, 1, 2):
        words = [*verb, nouns[0], *preposition, nouns[1]]
    elif len(nouns) == size and names[-1] not in answers:
        words = nouns
    else:
        others = {answer, *columns(_ROW_NUMBER)}
        words = [place for place in range(len(names)) if place not in others]
        is_named = answer is not None or (size == 4 and preposition == words[2:3])
        if len(words) != size or not is_named or names[-1] in answers:
            return None
    return _Header(separator, len(names), words, answer)


def _by_header(line: str, header: _Header, answers: dict[str, str]) -> Case | None:
    cells = _cells(line, header.separator)
    # R's write.table gives its row numbers no name.
    if len(cells) == header.width + 1 and cells[0].isdecimal() and cells[-1]:
        del cells[0]
    if any(cells[header.width :]):
        return None
    cells += [""] * header.width
    words = [cells[place] for place in header.words]
    answer = "" if header.answer is None else cells[header.answer].lower()
    if not all(words) or (answer and answer not in answers):
        return None
    return Case(words, answers.get(answer))


def _by_place(line: str, size: int, answers: dict[str, str]) -> Case | None:
    """By the first separator that gives the right number of cells."""
    for separator in _SEPARATORS:
        words = [cell for cell in _cells(line, separator) if cell]
        numbered = len(words) == size + 2 and words[0].isdecimal()
        if len(words) == size + 1 + numbered and words[-1].lower() in answers:
            return Case(words[numbered:-1], answers[words[-1].lower()])
        if len(words) == size and not _names_columns(words):
            return Case(words, None)
    return None


def _names_columns(cells: Sequence[str]) -> bool:
    """Whether this is a header that lacks a column, such as `noun1,prep,noun2,answer`."""
    names = [cell.lower() for cell in cells]
    return bool(_ANSWER.fullmatch(names[-1])) and any(
        name[-1].isdigit() and _NOUN.fullmatch(name) for name in names
    )


def _cells(line: str, separator: str) -> list[str]:
    if len(line) >= csv.field_size_limit():
        return []
    text = line.strip() if separator == " " else line
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]
