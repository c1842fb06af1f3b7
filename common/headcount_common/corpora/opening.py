"""The first lines of a file, which show what kind of file it is."""

import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple, Self

from headcount_common.errors import InputError
from headcount_common.files.passages import Passage

_LINES = 200
_LINE_CHARACTERS = 2_000
_FILLED_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)


class Opening(NamedTuple):
    passage: Passage
    suffix: str
    lines: list[str]
    """Those that are not blank, without the white space at their ends, and cut short if long."""
    text: str
    """The passage as far as those lines go."""

    @classmethod
    def of(cls, passage: Passage, suffix: str) -> Self:
        found = list(islice(_FILLED_LINE.finditer(passage.text), _LINES))
        lines = [line[0][:_LINE_CHARACTERS].rstrip() for line in found]
        return cls(passage, suffix, lines, passage.text[: found[-1].end() + 1])

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the lines that pass the test."""
        return sum(map(bool, map(test, self.lines))) / len(self.lines)

    @property
    def first_line(self) -> int:
        return self.passage.line_at(len(self.text) - len(self.text.lstrip()))

    def error(self, cause: str) -> InputError:
        return InputError(self.passage.source, self.first_line, cause)
