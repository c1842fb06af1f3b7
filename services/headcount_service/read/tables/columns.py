"""Which columns of a table hold its words and its counts, decided once from its opening rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from headcount_common.errors import InputError
from headcount_common.files.delimited import LINES_ABOVE_A_HEADER, Row
from headcount_service.read.settings import NamedColumns
from headcount_service.read.tables.numbers import is_number
from headcount_service.store.tables import MAX_ORDER

SAMPLE_ROWS = 100
NUMBERED_HEADER = ["0", "1"]
"""What pandas writes above two columns that have no names."""

# These match a name in lower case, without its spaces and punctuation.
_COUNT = re.compile(
    r"(?:raw|abs|absolute|total|match|token|term|word|ngram)?(?:counts?|freq|frequency|frequencies)"
    r"|n|occurrences?|total|hits|anzahl|häufigkeit|frequenz|fréquence|frecuencia"
)
_NGRAM = re.compile(
    r"(?:n|uni|bi|tri|four|five|\d)?grams?|words|tokens|phrases?|features?|collocations?|patterns?"
)
_WORD = re.compile(r"word|token|terms?|types?|form|wordform|wort|mot|palabra")
_NTH_WORD = re.compile(r"(word|w|token|tok|term|gram|item|var)(\d)")
_ABOUT_WORDS = re.compile(
    r"(?:u|x)?pos\d?|tags?\d?|lemma\d?|group|doc.*|source|corpus|genre|lang|language|notes?|comments?"
)
# What pandas and R call a column that was given no name.
_UNNAMED = re.compile(r"|unnamed\d+|indexlevel\d+|[vx]?\d?")
_MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none", "inf"}
_PLAIN = re.compile(r"[0-9]+(?:[.,]0*)?(?:[eE]\+?[0-9]+)?|[0-9][.,][0-9]+[eE]\+?[0-9]+")


class Columns(NamedTuple):
    words: tuple[int, ...]
    counts: int
    names: list[str]
    """One for every column; all empty without a header."""
    header_line: int
    least: int
    """A row with fewer cells has lost some."""

    def label(self, column: int) -> str:
        return repr(self.names[column]) if self.names[column] else str(column + 1)

    def remark(self) -> str:
        words = ", ".join(map(self.label, self.words))
        others = [n for n in range(len(self.names)) if n not in (*self.words, self.counts)]
        return (
            f"words from column{'s' * (len(self.words) > 1)} {words}, "
            f"counts from column {self.label(self.counts)}"
            + (f"; left out {', '.join(map(self.label, others))}" if others else "")
        )


def is_data(cells: Sequence[str]) -> bool:
    return sum(map(bool, cells)) > 1 and any(map(is_number, cells))


def names_a_count(cells: Sequence[str]) -> bool:
    return any(_COUNT.fullmatch(_key(cell)) for cell in cells)


def are_row_numbers(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and any(
        list(cells) == [str(first + n) for n in range(len(cells))] for first in (0, 1)
    )


def numbered_words(names: Sequence[str]) -> tuple[int, ...]:
    """The columns called word1, word2 and so on, in that order."""
    found = {n: nth for n, name in enumerate(names) if (nth := _NTH_WORD.fullmatch(_key(name)))}
    if len({nth[1] for nth in found.values()}) > 1:
        return ()
    return tuple(sorted(found, key=lambda column: found[column][2]))


def find_columns(source: str, opening: Sequence[Row], named: NamedColumns) -> Columns:
    """For a sheet or a text file, whose header may stand below a title, or be missing."""
    rows = [(line, _trimmed(cells)) for line, cells in opening]
    if (at := _header_position(source, rows, named)) is None:
        if rows and rows[0][1] == NUMBERED_HEADER and not named:
            raise InputError(
                source,
                rows[0][0],
                "this may be the header that pandas writes, or the word 0 with a count of 1. "
                "For a header, give --words 0 --count 1; for a row, --words 1 --count 2",
            )
        width = max(len(cells) for _, cells in rows[:1])
        return choose_columns(source, (0, [""] * width), rows, named)._replace(least=width)
    header = rows[at][0], _aligned(rows[at][1], rows[at + 1 :])
    columns = choose_columns(source, header, rows[at + 1 :], named)
    for line, cells in rows[: at + 1]:
        count = _cell(cells, columns.counts)
        is_counted = is_number(count) or (line == header[0] and count.lower() in _MISSING)
        is_named = line == header[0] and (is_number(count) or cells != header[1])
        if is_counted and not is_named and all(_cell(cells, n) for n in columns.words):
            cause = "this line reads as data, yet no valid row does until after it"
            raise InputError(source, line, f"{cause}. Mend it, or remove it if it is a title")
    return columns


def choose_columns(source: str, header: Row, rows: Sequence[Row], named: NamedColumns) -> Columns:
    table = _Table(source, header, rows, named)
    words = tuple(map(table.column, named.words))
    count = table.column(named.count) if named.count else table.count_column(words)
    words = words or table.word_columns(count)
    if len({*words, count}) <= len(words):
        raise InputError(source, None, "--words and --count name the same column twice")
    least = 1 + max(*words, count, *table.numeric)
    return Columns(words, count, header[1], header[0], least)


def _header_position(source: str, rows: Sequence[Row], named: NamedColumns) -> int | None:
    for at, (_, cells) in enumerate(rows[:LINES_ABOVE_A_HEADER]):
        below = rows[at + 1 :]
        if _is_header(_aligned(cells, below), below[0][1] if below else None, named):
            return at
    # A header of names that we don't know can only be the line above the data.
    first = next((at for at, (_, cells) in enumerate(rows) if is_data(cells)), 0)
    if first and len(_aligned(rows[first - 1][1], rows[first:])) < len(rows[first][1]):
        line, cells = rows[0]
        cause = f"expected words and a count, but found {' '.join(cells)[:80]!r}"
        raise InputError(source, line, f"{cause}. If that is a title or a header, remove it")
    return first - 1 if first else None


def _is_header(names: list[str], next_row: list[str] | None, named: NamedColumns) -> bool:
    if len(names) < 2:
        return False
    if not names[0] and names[1:] == [str(n) for n in range(len(names) - 1)]:
        return True  # As pandas numbers its columns, after that of the row numbers.
    if names == [str(n) for n in range(len(names))] and "0" in (*named.words, named.count):
        return True  # No column has the number 0.
    given = [_key(name) for name in (*named.words, named.count or "") if not name.isdigit()]
    keys = list(map(_key, names))
    counts = [
        column
        for column, key in enumerate(keys)
        if key and (_COUNT.fullmatch(key) or key == _key(named.count or ""))
    ]
    has_words = bool(numbered_words(names)) or any(
        key
        and column not in counts
        and (key in given or _NGRAM.fullmatch(key) or _WORD.fullmatch(key))
        for column, key in enumerate(keys)
    )
    if any(map(is_number, names)):
        # Years may name columns. But `word,2` is a row, as is COCA's `500 total amount of`.
        if not has_words or len(names) < 3:
            return False
        if keys[-1] == "0" and numbered_words(names):
            return True
        counts = [c for c in counts if not keys[c].isdigit() or int(keys[c]) > len(keys)]
        return bool(next_row) and any(is_number(_cell(next_row or [], c)) for c in counts)
    return any(has_words or not next_row or is_number(_cell(next_row, c)) for c in counts)


def _aligned(names: list[str], below: Sequence[Row]) -> list[str]:
    """R's write.table leaves the column of row names out of the header."""
    rows = [cells for _, cells in below[:3]]
    if not rows or any(len(cells) != len(names) + 1 for cells in rows):
        return names
    if all(cells[0].isdigit() or cells[0] == cells[1] for cells in rows):
        return ["", *names]
    is_vector = len(names) == 1 and (names == ["x"] or names_a_count(names))
    return ["", *names] if is_vector and is_data(rows[0]) else names


class _Table:
    def __init__(self, source: str, header: Row, rows: Sequence[Row], named: NamedColumns) -> None:
        self.source, self.names, self.named = source, header[1], named
        self.line = header[0] or (rows[0][0] if rows else 0) or None
        self.keys = ["" if _UNNAMED.fullmatch(_key(n)) else _key(n) for n in self.names]
        self.cells = [[_cell(row, n) for _, row in rows] for n in range(len(self.names))]
        self.filled = [n for n, name in enumerate(self.names) if name or any(self.cells[n])]
        self.numeric = [n for n in self.filled if _mostly(list(map(is_number, self.cells[n])))]

    def column(self, given: str) -> int:
        """A number is a position, unless all that were given are the header's own names."""
        all_named = {*self.named.words, self.named.count or given} <= set(self.names)
        if given.isdecimal() and not all_named and 1 <= int(given) <= len(self.names):
            return int(given) - 1
        same = [n for n, name in enumerate(self.names) if name == given]
        same = same or [n for n, name in enumerate(self.names) if name.lower() == given.lower()]
        if len(same) != 1:
            raise self.question(f"{'several columns are' if same else 'no column is'} {given!r}")
        return same[0]

    def count_column(self, words: Sequence[int]) -> int:
        rest = [n for n in self.filled if n not in words]
        found = [n for n in rest if _COUNT.fullmatch(self.keys[n])]
        if any(self.keys[n] for n in self.numeric if self.keys[n] != "n"):
            found = [n for n in found if self.keys[n] != "n" or not self._is_rank_or_order(n)]
        if len(found) > 1:
            # A frequency beside a count is often a share of the total.
            whole = [
                n for n in found if _mostly([bool(_PLAIN.fullmatch(c)) for c in self.cells[n]])
            ]
            found = whole or found
        if not found and not self.keys[last := self.filled[-1]] and last in rest:
            has_header = any(self.names)
            others = [n for n in self.numeric if n != last and (self.names[n] or not has_header)]
            if (has_header or len(self.filled) == 2) and (len(self.filled) == 2 or not others):
                found = [last] if last in self.numeric else []
        if not found and any(self.keys):
            raise self.question("this is no row with a count, nor a header that names one")
        if len(found) != 1:
            raise self.question("can't tell which column holds the counts")
        return found[0]

    def word_columns(self, count: int) -> tuple[int, ...]:
        rest = [n for n in self.filled if n != count]
        text = [n for n in rest if n not in self.numeric and any(self.cells[n])]
        ngrams = [n for n in rest if _NGRAM.fullmatch(self.keys[n])]
        words = [n for n in rest if _WORD.fullmatch(self.keys[n])]
        if any(n in text for n in ngrams + words):
            # `tokens` and `types` may be figures too.
            ngrams, words = [n for n in ngrams if n in text], [n for n in words if n in text]
        choices: list[tuple[int, ...]] = [(n,) for n in ngrams + words]
        choices += filter(None, [numbered_words(self.names)])
        if not choices:
            # Numbers are words too, in a list of years, but not those of the rows.
            lone = [n for n in rest if len(rest) == 1 and not self._numbers_rows(n)]
            choices = [(n,) for n in text or lone]
        elif not ngrams:
            # Beside `word`, a column such as `next` may hold more of the n-gram.
            others = [n for n in text if all(self.cells[n] != self.cells[w] for w in choices[0])]
            choices += [(n,) for n in others if self._may_be_words(n)]
        if len(choices) != 1:
            raise self.question("can't tell which columns hold the words")
        return choices[0]

    def question(self, cause: str) -> InputError:
        shown = [name or next(iter(self.cells[n]), "") for n, name in enumerate(self.names)]
        listed = ", ".join(f"{n + 1} {shown[n][:30]!r}" for n in self.filled[:20])
        how = "by name or number" if any(self.names) else "by number"
        return InputError(
            self.source,
            self.line,
            f"{cause}. The columns are {listed}. Give --words COLUMN[,COLUMN...] and "
            f"--count COLUMN, {how}" + ("" if any(self.names) else ", or a collection's --format"),
        )

    def _numbers_rows(self, column: int) -> bool:
        is_so_named = self.keys[column] in ("rank", "id", "index")
        return any(self.names) and (is_so_named or are_row_numbers(self.cells[column]))

    def _is_rank_or_order(self, column: int) -> bool:
        lengths = ([str(len(cell.split())) for cell in cells] for cells in self.cells)
        return self._numbers_rows(column) or any(
            each == self.cells[column] for n, each in enumerate(lengths) if n not in self.numeric
        )

    def _may_be_words(self, column: int) -> bool:
        is_short = all(len(cell.split()) < MAX_ORDER for cell in self.cells[column])
        return is_short and not _ABOUT_WORDS.fullmatch(self.keys[column])


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _trimmed(cells: Sequence[str]) -> list[str]:
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _mostly(facts: Sequence[bool]) -> bool:
    return 2 * sum(facts) >= len(facts) > 0
