"""How a pattern is written as a string."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from headcount_service.native.globs import ANY
from headcount_service.patterns.conditions import OPENING
from headcount_service.patterns.failures import PatternError

Query = str | Sequence[str | Sequence[str] | None]

Slots = list[str | list[str] | None]
Tokenized = list[Slots | None] | None
"""Each query as it was tokenized. By default, None for one that this left as it was, or for all."""
Spelling = Callable[[str], str]
"""From lines of words to the same as an index spells them."""
SPECIAL = "*|\\"
TOKEN = re.compile(r"[^ \t-\r]+")
NOTATION = re.compile(r"[*|\\]")
_MARK = re.compile(r"\\(.)|(\*+)|\|")
REPEAT = r"\{(?=[0-9,])[0-9]{0,9},?[0-9]{0,9}\}"
_GAP = re.compile(rf"\*{REPEAT}")
# `x^{2}` is TeX, and `[]{0,2}` and `.{0,2}` are other tools' gaps.
REPEATED_TOKEN = re.compile(rf"(?!(?:\\?\*|\[\]|\.)\{{)(.*[^\\^_|])({REPEAT})")
_LOOKS_LIKE_NOTATION = re.compile(rf"(?={OPENING}|(?<=[^\\]){REPEAT}\Z)")


class Term(str):
    """A token that stands for several words or for a gap, as it was written."""


def slots_of(query: Query) -> Slots:
    if not isinstance(query, str):
        return [slot if slot is None or isinstance(slot, str) else list(slot) for slot in query]
    tokens = TOKEN.findall(query)
    return list(map(slot_of, tokens)) if NOTATION.search(query) else tokens


def slot_of(token: str) -> str | None:
    if not NOTATION.search(token):
        return token
    if token == "*":
        return None
    word, *others = choices_of(token)
    return Term(token) if others or ANY in word else word


def choices_of(token: str) -> list[str]:
    """Its words and globs. Stars alone, as in `***`, and a bar with nothing beside it, are text."""
    if len(token) > 1 and not token.strip("*"):
        return [token]
    marked = _MARK.sub(lambda mark: mark[1] or (ANY if mark[2] else "\n"), token)
    return choices if all(choices := marked.split("\n")) else [marked.replace("\n", "|")]


def gap_of(token: str) -> range | None:
    """The lengths that a wildcard or a gap stands for. Raises PatternError if it has none."""
    if token == "*":
        return range(1, 2)
    if not _GAP.fullmatch(token):
        if "{" in token and any(map(_GAP.fullmatch, token.split("|"))):
            cause = f"in {token[:80]}, a gap is an alternative; ask for each by itself"
            raise PatternError(None, cause)
        return None
    return repeats_of(token)


def repeats_of(token: str) -> range:
    """Of `{0,3}` or `*{0,3}`."""
    star, _, numbers = token[:-1].partition("{")
    first, comma, last = numbers.partition(",")
    least, named = int(first or 0), f"the {'gap' if star else 'repeat'} {token}"
    if comma and not last:
        cause = f"{named} needs a greatest length, as in {star}{{{least},{least + 3}}}"
        raise PatternError(None, cause)
    if not (lengths := range(least, int(last or least) + 1)):
        raise PatternError(None, f"{named} must run from the lesser length to the greater")
    return lengths


def lengths_of(slots: Slots) -> range:
    least = most = len(slots)
    for slot in slots:
        if isinstance(slot, Term):
            with suppress(PatternError):
                if gap := gap_of(slot):
                    least, most = least + gap[0] - 1, most + gap[-1] - 1
    return range(least, most + 1)


def is_literal(slot: object) -> bool:
    return type(slot) is str


def as_query(slots: Slots) -> Query:
    """Only a string can have terms, and only a list alternatives that are not shown."""
    return written(slots) if any(isinstance(slot, Term) for slot in slots) else slots


def written(slots: Slots) -> str:
    """As a string that counts the same."""
    return " ".join(map(written_slot, slots))


def written_slot(slot: str | list[str] | None) -> str:
    if slot is None:
        return "*"
    if isinstance(slot, list):
        return "|".join(map(written_choice, slot))
    if isinstance(slot, Term):
        return slot
    word = slot if slot_of(slot) is slot else _written_word(slot)
    return _LOOKS_LIKE_NOTATION.sub(r"\\", word) if "[" in word or "{" in word else word


def written_choice(choice: str) -> str:
    return NOTATION.sub(r"\\\g<0>", choice).replace(ANY, "*")


def _written_word(word: str) -> str:
    read = slot_of(word)
    return word if is_literal(read) and read == word else written_choice(word)
