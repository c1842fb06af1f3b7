"""What each order of a new index lacks, by the cut-offs that its input has been through."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from headcount_service.read.formats import Format
from headcount_service.read.settings import ReadSettings
from headcount_service.read.survey import Rows, Table
from headcount_service.store.exactness import Exact

# The publishers' own cut-offs, for words and for longer n-grams, in the English editions.
_PUBLISHED_CUT_OFFS = {Format.WEB1T: (200, 40), Format.BOOKS: (40, 40)}
# Two corpora with this many n-grams each would have one in common.
_ROWS_OF_A_SHARD = 1000

Tables = Mapping[tuple[int, str], Table]
"""By the command's path, and name."""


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


def swept_exactness(settings: ReadSettings, tables: Tables, order: int) -> Exact:
    """A sweep keeps no rows, so it can't tell whether a pruned table repeats an n-gram."""
    exact = pruning_of_files(settings, tables, order, stored={}).exact
    return exact.summed() if settings.lowercase else exact


def pruning_of_files(settings: ReadSettings, tables: Tables, order: int, stored: Table) -> Pruning:
    """`stored` has the rows of the index, which are fewer if any were summed or dropped."""
    by_path = _by_path(tables)
    if settings.complete:
        pruning = Pruning()
    elif settings.format in _PUBLISHED_CUT_OFFS:
        # The cut-off of Google Books is for all years together.
        cut_off = 1 if settings.years else _PUBLISHED_CUT_OFFS[settings.format][order > 1]
        pruning, paths = Pruning(cut_off, Exact.FOUND), _rows_of(by_path, order)
        if settings.format is Format.WEB1T and len(paths) > 1 and _overlap(by_path, order, stored):
            pruning = pruning.summed()
    else:
        pruning = _pruning_of_tables(tables.values(), order, stored)
        if settings.format is Format.COCA:
            # Its lists are cut for each sequence of tags, and we sum over the tags.
            pruning = pruning._replace(exact=Exact.NONE)
    # Parts that each run from words up to longer n-grams are corpora, not shards of one.
    for parts in by_path, tables.values():
        if all({1, 2} <= part.keys() for part in parts) and any(order not in p for p in parts):
            return pruning._replace(exact=Exact.NONE)
    return pruning


def _pruning_of_tables(tables: Collection[Table], order: int, stored: Table) -> Pruning:
    """Text has n-grams that occur once, so a table without one has been cut."""
    read = _rows_of(tables, order)
    least = min((rows.least for rows in read if rows.number), default=1)
    if any(rows.are_bounds for rows in read) or _one_lacks(tables, order, stored):
        return Pruning(least, Exact.NONE)
    if all(rows.least == 1 for rows in read):
        return Pruning()
    return Pruning(least, Exact.FOUND if _are_one_table(tables, order, stored) else Exact.NONE)


def _are_one_table(tables: Collection[Table], order: int, stored: Table) -> bool:
    """Whether no n-gram of this order had its count in two places, of which one may be cut."""
    holding = [table for table in tables if order in table]
    if _overlap(tables, order, stored):
        return False
    large = sum(table[order].number >= _ROWS_OF_A_SHARD for table in holding)
    from_words_up = sum(1 in table and len(table) > 1 for table in holding)
    return len(holding) == 1 or (large > 1 and from_words_up < 2)


def _one_lacks(tables: Collection[Table], order: int, stored: Table) -> bool:
    """Whether a table that is no shard of the others has nothing of this order."""
    beside = {n for table in tables if order in table for n in table}
    elsewhere = {n for table in tables if order not in table for n in table}
    for shared in beside & elsewhere:
        is_cut = any(rows.least != 1 for rows in _rows_of(tables, shared))
        if _overlap(tables, shared, stored) or (
            is_cut and not _are_one_table(tables, shared, stored)
        ):
            return True
    return False


def _overlap(tables: Collection[Table], order: int, stored: Table) -> bool:
    return sum(rows.number for rows in _rows_of(tables, order)) != stored.get(order, Rows()).number


def _rows_of(tables: Collection[Table], order: int) -> list[Rows]:
    return [table[order] for table in tables if order in table]


def _by_path(tables: Tables) -> list[Table]:
    paths: dict[int, Table] = {}
    for (path, _), table in tables.items():
        whole = paths.setdefault(path, {})
        for order, rows in table.items():
            whole[order] = whole.get(order, Rows()).joined(rows)
    return list(paths.values())
