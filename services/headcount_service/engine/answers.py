"""The parts of an answer that a question and a sweep fill alike: its failures and its rates."""

from collections.abc import Mapping

import numpy as np

from headcount_client import Answer, Failure
from headcount_service.errors import QueryError
from headcount_service.native.memory import Array


def listed_failures(failures: Mapping[int, QueryError]) -> list[Failure]:
    return [Failure(at, "bad_query", failures[at].cause) for at in sorted(failures)]


def per_million(counts: Array, word_total: int) -> Array:
    return 1e6 * counts / word_total if word_total else np.zeros(counts.shape)


def add_rates(answer: Answer, word_total: int) -> None:
    """Fill each column of rates that the answer declares, from its column of counts."""
    for column in answer.DECLARED:
        if column.name.endswith("per_million") and not column.wide:
            counts = answer.values[column.name.replace("per_million", "count")]
            answer.values[column.name] = per_million(counts, word_total)
