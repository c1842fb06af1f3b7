"""Saying how far a command got, when it fails with part of its output written."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from headcount_common.errors import HeadcountError

Item = TypeVar("Item")


def counting_output(sentences: Iterable[Item]) -> Iterator[Item]:
    """For a loop that prints each sentence. An error in making one says how many came before."""
    from headcount_client import ClientError

    done = 0
    try:
        for sentence in sentences:
            yield sentence
            done += 1
    except (HeadcountError, ClientError, OSError) as error:
        if isinstance(error, HeadcountError) and not done:
            raise
        raise HeadcountError(
            f"{error}\nThe output is partial: it stops after {done:,} of the input's sentences."
        ) from None
