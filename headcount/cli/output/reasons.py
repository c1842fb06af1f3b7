"""Why the first few of a batch's empty answers are empty."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from headcount_client import Client, Explained, Query

# More reasons would bury the first.
_MOST_REASONS = 10


def explain_first(
    client: "Client", queries: Sequence["Query"], empty: Iterable[int], options: dict[str, Any]
) -> dict[int, "Explained"]:
    """By position."""
    if not (first := list(islice(empty, _MOST_REASONS))):
        return {}
    options = options | {"progress": None}
    explained = client.explain([queries[at] for at in first], **options)
    return dict(zip(first, explained, strict=True))
