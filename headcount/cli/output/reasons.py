"""Why the first few of a batch's empty answers are empty."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from headcount.cli.output.streams import MOST_NOTES

if TYPE_CHECKING:
    from headcount_client import Client, Explained, Query


def explain_first(
    client: "Client", queries: Sequence["Query"], empty: Sequence[int], options: dict[str, Any]
) -> dict[int, "Explained"]:
    """By position."""
    if not (first := empty[:MOST_NOTES]):
        return {}
    options = options | {"progress": None}
    explained = client.explain([queries[position] for position in first], **options)
    answers = zip(first, explained, strict=True)
    return {position: answer for position, answer in answers if answer.count is not None}
