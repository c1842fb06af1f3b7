"""The values of a layer that a regular expression matches. RE2 takes linear time for any."""

import math
import re
from collections.abc import Callable, Iterator

import numpy as np

from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.native.words import Words
from headcount_service.patterns.failures import PatternError
from headcount_service.work import Work

_SYNTAX = r"\\.*+?()[\]{}|^$"
_LETTER = rf"(?:[^{_SYNTAX}]|\\[^\w\s])"
_LITERALS = re.compile(rf"{_LETTER}*+(?:\|{_LETTER}*+)*+")
_CLASS = r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^]\\])*+\]"
_PIECE = re.compile(
    rf"\\Q.*?(?:\\E|\Z)|\\[pPx]\{{[^}}]*\}}|\\[pP].|\\x..|\\\d+|\\.|{_CLASS}|.", re.S
)
_COUNT = re.compile(r"\{(?:\d*,)?(\d{1,4}),?\}")
# RE2's own know only ASCII.
_CLASSES = {r"\w": r"\pL\pM\pN_", r"\d": r"\p{Nd}", r"\s": r"\s\p{Z}"}
_LONGEST_EXPRESSION, _MOST_STATES = 1000, 5000
# A class of Unicode, such as its letters, is slow to compile.
_ROWS_AN_EXPRESSION, _ROWS_A_CLASS, _ROWS_A_VALUE = 20_000, 40_000, 10
_VALUES_AT_A_TIME = 1 << 14


def literals_in(expression: str) -> list[str] | None:
    """The words of one that only lists some, as `give|send` does."""
    if not _LITERALS.fullmatch(expression):
        return None
    return re.sub(r"\\(.)|\|", lambda found: found[1] or "\n", expression).split("\n")


def globs_around(expression: str) -> list[str]:
    """Between them they match all that it does: `colou?r` gives `colo*r`."""
    if "(?" in expression.replace("(?:", ""):
        return [ANY]
    alternatives, depth = list[list[str]]([[]]), 0
    for piece in _PIECE.findall(expression):
        depth += (piece == "(") - (piece == ")")
        if piece == "|" and not depth:
            alternatives.append([])
        else:
            alternatives[-1].append(piece)
    globs = list(dict.fromkeys(map(_glob_around, alternatives)))
    return [ANY] if ANY in globs else globs


def _glob_around(pieces: list[str]) -> str:
    def letters(some: Iterator[str]) -> list[str]:
        found = []
        while re.fullmatch(_LETTER, piece := next(some, "")):
            found.append(piece[-1])
        return found

    head = letters(iter(pieces))
    if len(head) == len(pieces):
        return "".join(head) + ANY
    if pieces[len(head)] in "?*{":
        head = head[:-1]
    return "".join([*head, ANY, *reversed(letters(reversed(pieces)))])


def matcher(expression: str, any_case: bool, work: Work) -> Callable[[Words], Array]:
    """It gives the places of the matching ones among words that lie in lines."""
    import pyarrow  # It takes long to load.
    from pyarrow import compute

    from headcount_common.files.arrow_arrays import from_bytes

    if len(expression) > _LONGEST_EXPRESSION:
        cause = f"a regular expression may have {_LONGEST_EXPRESSION:,} characters"
        raise PatternError(None, f"{cause}, unless it only lists words")
    repeats = math.prod(max(int(count), 1) for count in _COUNT.findall(expression))
    states = min(len(expression) * repeats, _MOST_STATES)
    body = "".join(map(_for_all_letters, _PIECE.findall(expression)))
    classes = min(body.lower().count("\\p") * repeats, _MOST_STATES)

    def matches(pattern: str, lines: Array, offsets: Array) -> Array:
        texts = from_bytes(lines, offsets)
        work.charge(_ROWS_AN_EXPRESSION + 200 * states + _ROWS_A_CLASS * classes, 0)
        try:
            found = compute.match_substring_regex(texts, pattern, ignore_case=any_case)
        except pyarrow.ArrowInvalid as error:
            raise PatternError(None, _fault(expression, str(error))) from None
        bits = np.frombuffer(found.buffers()[1], np.uint8)
        return np.flatnonzero(np.unpackbits(bits, count=len(texts), bitorder="little"))

    def among(words: Words) -> Array:
        offsets = np.append(words.spans[:, 0], len(words.text))
        found: list[Array] = [np.zeros(0, np.int64)]
        for start in range(0, len(words.spans), _VALUES_AT_A_TIME):
            some = offsets[start : start + _VALUES_AT_A_TIME + 1]
            work.charge(_ROWS_A_VALUE * len(some) + int(some[-1] - some[0]) * (states >> 4), 0)
            found.append(start + matches(rf"(?m)\A(?:{body})\n\z", words.text, some))
        return np.concatenate(found)

    matches(body, np.zeros(1, np.uint8), np.arange(2))  # Or `a)|(b` would pass for sound.
    return among


def _for_all_letters(piece: str) -> str:
    if piece.lower() in _CLASSES:
        return f"[{'^' * piece.isupper()}{_CLASSES[piece.lower()]}]"
    if piece in (r"\b", r"\B"):
        raise PatternError(None, f"a value is matched whole, so leave out {piece}")
    if piece[0] == "[":
        return re.sub(r"\\.", lambda found: _in_a_class(found[0]), piece)
    return piece


def _in_a_class(escape: str) -> str:
    if escape in (r"\W", r"\S"):
        raise PatternError(None, rf"{escape} can't stand in a class; \pL is any letter")
    return r"\P{Nd}" if escape == r"\D" else _CLASSES.get(escape, escape)


def _fault(expression: str, said: str) -> str:
    cause = said.removeprefix("Invalid regular expression: ")[:80]
    hint = "any letters are .*" if "*" in cause else r"a literal mark has \ before it"
    return f"“{expression[:80]}” is no regular expression ({cause}); {hint}"
