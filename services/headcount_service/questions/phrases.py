"""`must|have to` means `must to` or `have to`. If that is a surprise, offer the group."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from headcount_service.engine.resolver import Resolved
from headcount_service.errors import QueryError
from headcount_service.patterns.notation import TOKEN, Query, is_literal, slot_of
from headcount_service.questions.trying import Trying

_QUERIES_TRIED, _LONGEST_PATTERN = 100, 200
# Two words are a phrase if it has so many of the rarer one's uses. It is a surprise if the other
# alternatives go with the word beside them less often by this factor.
_SHARE_OF_A_PHRASE, _SURPRISE = 0.02, 40


class _Suspect(NamedTuple):
    phrase: str
    words: tuple[str, str]
    mixed: str
    """What the other alternatives make with the word beside them."""
    others: str
    group: str
    """The whole query."""


def groups_to_offer(trying: Trying, queries: Sequence[Query], asked: Resolved) -> list[str | None]:
    hints: list[str | None] = [None] * len(queries)
    patterns = asked.patterns
    having_terms = patterns.any_by_query(patterns.by_shape(patterns.terms)).nonzero()[0].tolist()
    plain = (position for position in having_terms if position not in asked.grouped)
    for position in islice(plain, _QUERIES_TRIED):
        with suppress(QueryError):  # A hint is not worth refusing the request for.
            for suspect in _suspects(queries[position]):
                if _is_surprise(trying, suspect) and (count := trying.count(suspect.group)):
                    hints[position] = (
                        f"a bar parts single words, so this asks for “{suspect.mixed}” too; "
                        f"phrases go in brackets: {suspect.group}, which counts {count}"
                    )
                    break
    return hints


def _suspects(query: Query) -> Iterator[_Suspect]:
    if not isinstance(query, str) or len(query) > _LONGEST_PATTERN or "\\" in query:
        return
    tokens = TOKEN.findall(query)
    for start, (first, second) in enumerate(pairwise(tokens)):
        group = " ".join([*tokens[:start], f"({first} {second})", *tokens[start + 2 :]])
        others, _, last = first.rpartition("|")
        if others and _are_words(last, second):
            yield _Suspect(f"{last} {second}", (last, second), f"{others} {second}", others, group)
        opening, _, others = second.partition("|")
        if others and _are_words(first, opening):
            yield _Suspect(
                f"{first} {opening}", (first, opening), f"{first} {others}", others, group
            )


def _are_words(*tokens: str) -> bool:
    return all(token and is_literal(slot_of(token)) for token in tokens)


def _is_surprise(trying: Trying, suspect: _Suspect) -> bool:
    queries = [suspect.phrase, *suspect.words, suspect.mixed, suspect.others]
    index = trying.index
    counts, _ = index.count(index.whole, queries, trying.tokenize, trying.any_case, trying.work)
    phrase, first, second, mixed, others = counts.tolist()
    if not phrase or not others:
        return False
    rarer = min(first, second)
    is_phrase = phrase >= _SHARE_OF_A_PHRASE * rarer
    return bool(
        is_phrase and _SURPRISE * mixed / min(others, max(first, second)) < phrase / max(rarer, 1)
    )
