"""Two attachment decisions made from counts alone, with no training."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from headcount_client import Client, Query
from headcount_parser.web_features.lookup import widest_gap
from headcount_parser.web_features.queries import pattern_of
from headcount_parser.web_features.spelling import spell_all

COMPOUND_CHOICES = ("left", "right")
PP_CHOICES = ("verb", "noun")

_PRONOUNS = ("it", "them", "him", "her")
_FORMS_OF_BE = ("is", "are", "was", "were", "be", "been")


class Side(NamedTuple):
    """The evidence for one choice: the sum of some counts, relative to one word's count."""

    counts: dict[str, int]
    relative_to: tuple[str, int]
    at_least: list[str]
    """The patterns, and perhaps the word, whose counts are only lower bounds."""

    @property
    def rate(self) -> float:
        return sum(self.counts.values()) / max(self.relative_to[1], 1)


class Vote(NamedTuple):
    method: str
    sides: dict[str, Side]

    @property
    def choice(self) -> str | None:
        (one, first), (other, second) = self.sides.items()
        return None if first.rate == second.rate else one if first.rate > second.rate else other


class Decision(NamedTuple):
    choice: str
    votes: list[Vote]

    def as_dict(self) -> dict[str, Any]:
        votes = [
            {"method": vote.method, "choice": vote.choice}
            | {choice: side._asdict() for choice, side in vote.sides.items()}
            for vote in self.votes
        ]
        return {"choice": self.choice, "votes": votes}


_Queries = list[Sequence[str | None]]
_Test = tuple[str, list[tuple[_Queries, str]]]
"""A method's name and, for each choice, its queries and the word that they are relative to."""


def bracket_compounds(compounds: Sequence[Sequence[str]], client: Client) -> list[Decision]:
    """`left` is [[hydrogen ion] exchange], and `right` is [hydrogen [ion exchange]]."""
    widest_gap(client.info())  # Refuses an index without trigrams, and says so.
    tests = [_compound_tests(*words) for words in _spelled(compounds, client)]
    return _decide(tests, COMPOUND_CHOICES, "left", client)


def attach_phrases(cases: Sequence[Sequence[str]], client: Client) -> list[Decision]:
    """Each case is a verb, its object, a preposition and the preposition's noun."""
    gap = widest_gap(client.info())
    tests = [_pp_tests(gap, *words) for words in _spelled(cases, client)]
    return _decide(tests, PP_CHOICES, "noun", client)


def _compound_tests(first: str, second: str, third: str) -> list[_Test]:
    left: _Queries = [(first, second)]
    return [
        # Lauer 1995: does the first noun modify the second or the third?
        ("dependency", [(left, second), ([(first, third)], third)]),
        # Which two neighbours hold together better?
        ("adjacency", [(left, first), ([(second, third)], third)]),
        # Which two do writers join with a hyphen?
        ("hyphen", [([(first, "-", second)], first), ([(second, "-", third)], third)]),
    ]


def _pp_tests(gap: int, verb: str, noun: str, preposition: str, other: str) -> list[_Test]:
    wildcards = [[None] * between for between in range(gap + 1)]
    # The verb's object comes before its preposition, so only the verb is counted across gaps.
    past_object: _Queries = [(verb, *between, preposition) for between in wildcards[1:]]

    def with_phrase(word: str) -> tuple[_Queries, str]:
        return [(word, preposition, *between, other) for between in wildcards[:-1]], word

    with_pronoun: _Queries = [(verb, pronoun, preposition) for pronoun in _PRONOUNS]
    with_be: _Queries = [(be, noun, preposition) for be in _FORMS_OF_BE]
    return [
        # Volk 2001: which word does the preposition follow more often, for its frequency?
        ("preposition", [(past_object, verb), ([(noun, preposition)], noun)]),
        ("phrase", [with_phrase(verb), with_phrase(noun)]),
        # Nakov and Hearst 2005: a pronoun takes no phrase, and neither does a form of `be`.
        ("paraphrase", [(with_pronoun, verb), (with_be, noun)]),
    ]


def _decide(
    cases: Sequence[list[_Test]], choices: tuple[str, str], default: str, client: Client
) -> list[Decision]:
    """Most votes win, then the earliest method that voted, then the default."""
    sides = [side for tests in cases for _, own in tests for side in own]
    queries: list[Query] = [query for own, word in sides for query in (*own, (word,))]
    answers = client.counts_with_bounds(queries)
    counts, bounds = iter(answers.counts.tolist()), iter(answers.at_least.tolist())

    def counted(own: _Queries, word: str) -> Side:
        patterns = list(map(pattern_of, own))
        found = dict(zip(patterns, islice(counts, len(own)), strict=True))
        short = [pattern for pattern in (*patterns, word) if next(bounds)]
        return Side(found, (word, next(counts)), short)

    decisions = []
    for tests in cases:
        votes = [
            Vote(
                method, {choice: counted(*side) for choice, side in zip(choices, own, strict=True)}
            )
            for method, own in tests
        ]
        cast = [choice for vote in votes if (choice := vote.choice)]
        decisions.append(Decision(max(cast, key=cast.count, default=default), votes))
    return decisions


def _spelled(cases: Sequence[Sequence[str]], client: Client) -> list[list[str]]:
    return [spell_all(words, client.info()) for words in cases]
