"""The pass itself: Bansal and Klein's look-up, for any wildcard patterns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress, silent
from headcount_service.native.memory import Array
from headcount_service.query.patterns import Query, check_lengths, most_wildcards, parse_patterns
from headcount_service.read.formats import Format
from headcount_service.read.inputs import InputFile, find_inputs, read_pieces
from headcount_service.read.lines import take_lines
from headcount_service.read.numbering import Tokens, check_totals, number_tokens, order_totals
from headcount_service.read.remarks import Report, Tally, add_remarks, report_tally, unreported
from headcount_service.read.settings import ReadSettings
from headcount_service.spelling import normalise, with_capital_marks
from headcount_service.store.tables import MAX_ORDER
from headcount_service.sweep.fillers import Filler, Fillers
from headcount_service.sweep.matching import match_rows
from headcount_service.sweep.trie import make_trie

_BYTES_AT_A_TIME = 32 << 20


@dataclass(frozen=True)
class Swept:
    counts: Array
    rows: dict[int, tuple[int, int]]
    """For each order, the number of rows that were read, and their lowest count."""
    distinct: list[int]
    top: list[list[Filler]]
    """This and `distinct` are empty when k is 0."""


def sweep(
    queries: Sequence[Query],
    files: Sequence[Path],
    settings: ReadSettings,
    *,
    k: int = 0,
    progress: Progress = silent,
    report: Report = unreported,
) -> Swept:
    """What the service would answer from an import of the files; with `k`, top fillers too."""
    inputs = find_inputs(files, settings.format)
    patterns = parse_patterns(
        queries, lambda text: normalise(with_capital_marks(text), lowercase=settings.lowercase)
    )
    check_lengths(patterns, range(1, MAX_ORDER + 1))
    trie = make_trie(patterns)
    by_node = np.zeros(len(trie.is_end), np.int64)
    fillers = Fillers(most_wildcards(patterns.queries, patterns.slots))
    totals, rows, least = Counter[int](), Counter[int](), dict[int, int]()
    for tokens in _read(inputs, settings, report):
        totals.update(order_totals(tokens))
        check_totals(totals)
        matches = match_rows(trie, tokens)
        np.add.at(by_node, matches.node, tokens.counts[matches.row])
        if k:
            fillers.add(matches, tokens)
        for order in np.unique(tokens.lengths).tolist():
            own = tokens.counts[tokens.lengths == order]
            rows[order] += len(own)
            least[order] = int(own.min(initial=least.get(order, own[0])))
        progress("Sweeping rows", rows.total(), 0)
    check_lengths(patterns, totals.keys())
    counts = np.zeros(len(queries), np.int64)
    np.add.at(counts, trie.ends[:, 1], by_node[trie.ends[:, 0]])
    read = {order: (rows[order], least[order]) for order in rows}
    return Swept(counts, read, *(fillers.best(trie.ends, len(queries), k) if k else ([], [])))


def _read(inputs: Sequence[InputFile], settings: ReadSettings, report: Report) -> Iterator[Tokens]:
    for file in inputs:
        if file.format is Format.INDEX:
            raise HeadcountError(f"{file.path} is an index; ask it with `headcount query --counts`")
    pieces = (piece for file in inputs for piece in read_pieces(file, settings))
    remarks: Tally = {}
    while taken := take_lines(pieces, _BYTES_AT_A_TIME):
        add_remarks(remarks, taken[0].remarks)
        yield number_tokens(taken[0], settings.format, lowercase=settings.lowercase)
    report_tally(remarks, report)
