"""What each order of a new index lacks, by the cut-offs that its input has been through."""

from headcount_service.read.formats import Format
from headcount_service.store.exactness import Exact

# COCA's lists are cut for each sequence of tags, and we sum over the tags.
_PUBLISHED = {Format.WEB1T: Exact.FOUND, Format.BOOKS: Exact.FOUND, Format.COCA: Exact.NONE}


def published_exactness(format: Format, *, folded: bool) -> Exact:
    """What the format alone says about files that are in it."""
    exact = _PUBLISHED.get(format, Exact.ALL)
    return exact.summed() if folded else exact
