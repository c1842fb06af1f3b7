"""The pass itself: Bansal and Klein's look-up, for any wildcard patterns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress, silent
from headcount_service.engine.counting import summed_by_query
from headcount_service.engine.variants import Filler, best_variants, templates
from headcount_service.indexing.pruning import swept_exactness
from headcount_service.indexing.repeats import repeated_files, settle_repeats
from headcount_service.native.letters import are_words
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.patterns.failures import Failures
from headcount_service.patterns.notation import Query
from headcount_service.patterns.parsing import length_faults, parse_patterns
from headcount_service.patterns.patterns import Patterns, run_of
from headcount_service.read.formats import Format
from headcount_service.read.inputs import InputFile, find_inputs, read_pieces
from headcount_service.read.lines import take_lines
from headcount_service.read.numbering import Tokens, check_totals, number_tokens, order_totals
from headcount_service.read.remarks import Report, Tally, add_remarks, report_tally, unreported
from headcount_service.read.settings import ReadSettings
from headcount_service.read.survey import Survey
from headcount_service.spelling import normalise, with_capital_marks
from headcount_service.store.exactness import Exact
from headcount_service.store.tables import MAX_ORDER
from headcount_service.sweep.fillers import Fillers
from headcount_service.sweep.matching import match_rows
from headcount_service.sweep.trie import make_trie, within_reach
from headcount_service.work import Work

_BYTES_AT_A_TIME = 32 << 20


@dataclass(frozen=True)
class Swept:
    patterns: Patterns
    counts: Array
    exact: dict[int, Exact]
    """For each order that was read."""
    word_total: int
    distinct: list[int]
    top: list[list[Filler]]
    """This and `distinct` are empty when k is 0."""
    failures: Failures
    """The queries that can't be answered. Their figures mean nothing."""


def sweep(
    queries: Sequence[Query],
    files: Sequence[Path],
    settings: ReadSettings,
    *,
    k: int = 0,
    variants: bool = False,
    words_only: bool = False,
    allow_repeats: bool = False,
    progress: Progress = silent,
    note: Report = unreported,
) -> Swept:
    """What the service would answer from an import of the files.

    With `k`, that has the top fillers too, or else the `variants`. Remarks on the files go to
    `note`.
    """

    def spell(text: str) -> str:
        return normalise(
            with_capital_marks(text), lowercase=settings.lowercase, turkic=settings.turkic
        )

    inputs = find_inputs(files, settings.format)
    patterns = parse_patterns(queries, spell, work := Work(rows=1 << 62), report=True)
    patterns = patterns.failing(_with_conditions(patterns))
    patterns = within_reach(patterns.failing(length_faults(patterns, range(1, MAX_ORDER + 1))))
    failures = patterns.failures
    trie, by_shape = make_trie(patterns), np.zeros(len(patterns.shapes) - 1, np.int64)
    of_query = np.repeat(np.arange(len(queries)), np.diff(patterns.queries))
    owners = templates(patterns, work) if variants else of_query
    lists = len(by_shape) if variants else len(queries)
    fillers = Fillers(int(patterns.by_shape(patterns.shown).max(initial=0)))
    totals, survey, rows, words = Counter[int](), Survey(), 0, 0
    for tokens in _read(inputs, settings, survey, note):
        totals.update(order_totals(tokens))
        check_totals(totals)
        shape, row, wildcards, terms = match_rows(trie, tokens, of_query)
        np.add.at(by_shape, shape, tokens.counts[row])
        if k:
            fillers.add(owners[shape], row, terms if variants else terms | wildcards, tokens)
        rows += len(tokens.lengths)
        words += _word_total(tokens)
        progress("Sweeping rows", rows, 0)
    settle_repeats(repeated_files(survey), allow_repeats, note)
    for position, cause in length_faults(patterns, totals.keys()):
        failures.add(position, cause)
    distinct, top = fillers.best(lists if k else 0, k, words_only)
    if k and variants:
        distinct, top = summed_by_query(distinct, patterns.queries), best_variants(patterns, top, k)
    tables = survey.tables()
    exact = {order: swept_exactness(settings, tables, order) for order in totals}
    counts = summed_by_query(by_shape, patterns.queries, failures)
    return Swept(patterns, counts, exact, words, distinct.tolist(), top, failures)


def _with_conditions(patterns: Patterns) -> Iterator[tuple[int, str]]:
    entries = np.flatnonzero(np.isin(patterns.numbers, patterns.conditions))
    for position in run_of(patterns.slots[patterns.shapes[patterns.queries]], entries).tolist():
        yield (
            position,
            "a condition needs an index; make one of these files with `headcount import`",
        )


def _word_total(tokens: Tokens) -> int:
    if not len(alone := np.flatnonzero(tokens.lengths == 1)):
        return 0
    words = tokens.words.take(tokens.numbers[offsets_of(tokens.lengths)[alone]])
    return int(tokens.counts[alone[are_words(words)]].sum())


def _read(
    inputs: Sequence[InputFile], settings: ReadSettings, survey: Survey, report: Report
) -> Iterator[Tokens]:
    for file in inputs:
        if file.format is Format.INDEX:
            raise HeadcountError(
                f"{file.path} is an index; ask it with "
                "`headcount query --file PATTERNS --counts INDEX`"
            )
    pieces = (piece for file in inputs for piece in survey.watch(file, read_pieces(file, settings)))
    remarks: Tally = {}
    while taken := take_lines(pieces, _BYTES_AT_A_TIME):
        add_remarks(remarks, taken[0].remarks)
        yield number_tokens(
            taken[0],
            settings.format,
            lowercase=settings.lowercase,
            turkic=settings.turkic,
            tagged=settings.tagged,
        )
    report_tally(remarks, report)
