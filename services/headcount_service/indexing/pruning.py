"""What each order of a new index lacks, by the cut-offs that its input has been through."""

from collections.abc import Sequence
from typing import NamedTuple

from headcount_service.read.formats import Format
from headcount_service.store.exactness import Exact

# The publishers' own cut-offs, for words and for longer n-grams, in the English editions.
_PUBLISHED_CUT_OFFS = {Format.WEB1T: (200, 40), Format.BOOKS: (40, 40)}
# Text with this many distinct n-grams has some that occur once, unless they were dropped.
_ROWS_THAT_SHOW_A_CUT_OFF = 1000


class Rows(NamedTuple):
    """Some counted rows of one order."""

    number: int
    least: int
    """Their lowest count."""

    @property
    def show_a_cut_off(self) -> bool:
        return self.least > 1 and self.number >= _ROWS_THAT_SHOW_A_CUT_OFF


class Pruning(NamedTuple):
    min_count: int = 1
    """No n-gram is rarer."""
    exact: Exact = Exact.ALL

    def summed(self) -> "Pruning":
        return self._replace(exact=self.exact.summed())

    def cut(self, cut_off: int) -> "Pruning":
        return Pruning(max(cut_off, self.min_count), self.exact.pruned()) if cut_off > 1 else self

    def holding(self, stored: Rows) -> "Pruning":
        """The rows have the last word: the Japanese Web 1T, for one, is cut at 20 and not 40."""
        return self._replace(min_count=min(self.min_count, stored.least)) if stored.number else self


def merged(parts: Sequence[Pruning]) -> Pruning:
    if len(parts) == 1:
        return parts[0]
    whole = all(part.exact is Exact.ALL for part in parts)
    return Pruning(min(part.min_count for part in parts), Exact.ALL if whole else Exact.NONE)


def swept_exactness(format: Format, read: Rows, *, folded: bool) -> Exact:
    """A sweep keeps no rows, so it can't tell whether a pruned table repeats an n-gram."""
    if format in _PUBLISHED_CUT_OFFS:
        return Exact.NONE if folded else Exact.FOUND
    return Exact.NONE if format is Format.COCA or read.show_a_cut_off else Exact.ALL


def pruning_of_files(
    format: Format, order: int, read: Sequence[Rows], stored: Rows, *, years: bool
) -> Pruning:
    """`read` has the rows of each of the command's paths, and `stored` those of the index."""
    may_overlap = sum(rows.number for rows in read) != stored.number
    if format in _PUBLISHED_CUT_OFFS:
        # The cut-off of Google Books is for all years together.
        pruning = Pruning(1 if years else _PUBLISHED_CUT_OFFS[format][order > 1], Exact.FOUND)
        editions = format is Format.WEB1T and len(read) > 1 and may_overlap
        return pruning.summed() if editions else pruning
    least = min(rows.least for rows in read)
    if format is Format.COCA:
        # Its lists are cut for each sequence of tags, and we sum over the tags.
        return Pruning(least, Exact.NONE)
    if any(rows.show_a_cut_off for rows in read):
        return Pruning(least, Exact.NONE if may_overlap else Exact.FOUND)
    return Pruning()
