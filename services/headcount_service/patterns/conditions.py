"""What stands between a token's square brackets: `lemma="get" & !(head.upos="VERB")`."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NoReturn

from headcount_service.patterns.failures import PatternError

MARK = "\f"
"""Stands before a condition's text among a batch's words. No word can hold it."""
HEAD, CHILD = "head", "child"
MOST_CHARACTERS, _DEEPEST = 20_000, 16

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[“„][^“”]*+[”“]|‘[^’]*+’)"""
OPENING = (
    r"\[[\s!(]{0,40}+(?i:(?:head|child)\.[\s!(]{0,40}+){0,16}+"
    r"""(?:\w{1,80}+\s*+[!=]?=\s*+["'“„‘]|(?i:word|lemma|[ux]?pos|tag|feats|deprel)\s*+[!=]?=)"""
)
"""Brackets that start otherwise are ordinary tokens."""
OPENS = re.compile(OPENING)
BRACKETED = re.compile(rf"""\[((?:{_QUOTED}|[^]"'“„‘])*+)\]""", re.DOTALL)
_PART = re.compile(
    rf"\s*+(?:(?P<test>(?P<layer>\w+)\s*+(?P<sign>[!=]?=)\s*+(?P<value>{_QUOTED})"
    r"(?:\s*+%(?P<flags>\w*))?)|(?P<mark>(?i:head|child)\.|&&?|\|\|?|[!()]|\Z))",
    re.DOTALL,
)


@dataclass(frozen=True)
class Test:
    layer: str
    value: str
    """A regular expression."""
    any_case: bool
    written: str = field(compare=False)


@dataclass(frozen=True)
class Not:
    part: "Condition"


@dataclass(frozen=True)
class Joined:
    needs_all: bool
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Related:
    relation: str
    """The token must have such a HEAD, or at least one such CHILD."""
    part: "Condition"


Condition = Test | Not | Joined | Related


@lru_cache(1024)
def parse_condition(text: str) -> Condition:
    if len(text) > MOST_CHARACTERS:
        raise PatternError(None, f"a token's condition may have {MOST_CHARACTERS:,} characters")
    parser = _Parser(text)
    condition = parser.either(0)
    if parser.mark != "":
        parser.refuse("& or |")
    return condition


def tests_in(condition: Condition) -> list[Test]:
    if isinstance(condition, Test):
        return [condition]
    parts = condition.parts if isinstance(condition, Joined) else [condition.part]
    return [test for part in parts for test in tests_in(part)]


def escaped(value: str) -> str:
    """What matches this value alone, between double quotes."""
    return re.sub(r'[][\\.*+?(){}|^$"]', r"\\\g<0>", value)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._read(0)

    def _read(self, at: int) -> None:
        self._at, self._next = at, _PART.match(self._text, at)
        mark = self._next["mark"] if self._next else None
        self.mark: str | None = mark and (mark[0] if mark[0] in "&|" else mark.lower())

    def _take(self, mark: str) -> bool:
        if not self._next or self.mark != mark:
            return False
        self._read(self._next.end())
        return True

    def refuse(self, expected: str) -> NoReturn:
        rest = self._text[self._at :].strip()
        place = f"at “{rest[:40]}”" if rest else "at its end"
        raise PatternError(None, f"in [{self._text[:80]}], {expected} must stand {place}")

    def either(self, depth: int) -> Condition:
        parts = [self._both(depth)]
        while self._take("|"):
            parts.append(self._both(depth))
        return Joined(False, tuple(parts)) if parts[1:] else parts[0]

    def _both(self, depth: int) -> Condition:
        parts = [self._single(depth)]
        while self._take("&"):
            parts.append(self._single(depth))
        return Joined(True, tuple(parts)) if parts[1:] else parts[0]

    def _single(self, depth: int) -> Condition:
        if depth > _DEEPEST:
            raise PatternError(None, f"a condition may be nested {_DEEPEST} deep at most")
        if found := self._next if self.mark is None else None:
            self._read(found.end())
            return _test_of(found)
        if self._take("!"):
            return Not(self._single(depth + 1))
        for relation in HEAD, CHILD:
            if self._take(f"{relation}."):
                return Related(relation, self._single(depth + 1))
        if not self._take("("):
            self.refuse('a test such as lemma="get", with its quotes,')
        condition = self.either(depth + 1)
        if not self._take(")"):
            self.refuse("a closing )")
        return condition


def _test_of(found: re.Match[str]) -> Condition:
    if found["flags"] not in (None, "c"):
        raise PatternError(None, f"in {found['test'][:80]}, the only flag is %c, for any case")
    test = Test(found["layer"].lower(), found["value"][1:-1], bool(found["flags"]), found["test"])
    return Not(test) if found["sign"] == "!=" else test
