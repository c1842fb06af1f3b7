"""A batch's conditions: the words that they put in its slots, and what is left to check."""

from collections.abc import Callable, Mapping

import numpy as np

from headcount_service.engine.code_sets import Among, Check, Coder, words_of
from headcount_service.engine.occurrences import SEARCH_COST
from headcount_service.engine.programs import Compiler, Programs
from headcount_service.errors import WorkLimitError
from headcount_service.native.memory import Array
from headcount_service.patterns.conditions import MARK
from headcount_service.patterns.failures import Failures, PatternError
from headcount_service.patterns.groups import Run
from headcount_service.patterns.patterns import Patterns, run_of
from headcount_service.store.layers import WORDS, Layers
from headcount_service.store.opening import Store
from headcount_service.store.vocabulary import UNKNOWN
from headcount_service.work import Work

_FEW_WORDS = 64
_NOTHING, _ANY = np.array([UNKNOWN]), np.zeros(0, np.int64)


class Coding:
    def __init__(
        self,
        store: Store,
        layers: Layers,
        normalised: Callable[[str], str],
        any_case: bool,
        work: Work,
    ) -> None:
        self._coder = Coder(store, layers, normalised, any_case, work)
        self._layers, self._work, self._checks = layers, work, dict[str, Check]()
        # Searching for more words would take longer than reading a column.
        searches = 4 * SEARCH_COST * max(1, len(store.text_sizes))
        self._most_words = max(_FEW_WORDS, sum(store.text_sizes) // searches)

    def without_faults(
        self, grouped: Mapping[int, list[Run]], failures: Failures
    ) -> dict[int, list[Run]]:
        """Codes their conditions. A query fails if the index can't answer one."""
        sound = dict(grouped)
        for position, shapes in grouped.items():
            terms = (slot[0] for shape in shapes for slot in shape if isinstance(slot, tuple))
            try:
                for term in terms:
                    if term[0] == MARK and term not in self._checks:
                        self._checks[term] = self._coder.check_of(term[1:])
            except PatternError as error:
                failures.add(position, error.cause)
                sound[position] = [()]
            except WorkLimitError:
                raise self._work.refusal(position) from None
        return sound

    def _by_number(self, patterns: Patterns) -> dict[int, Check]:
        terms = patterns.words.take(numbers := patterns.conditions).strings()
        return dict(zip(numbers.tolist(), map(self._checks.__getitem__, terms), strict=True))

    def ids_for(self, patterns: Patterns) -> dict[int, Array]:
        """As `look_up` takes them: among these are the words of all that pass."""
        given = {}
        for number, check in self._by_number(patterns).items():
            ids = _words_alone(check, False)
            ids = words_of(check, self._layers, self._most_words) if ids is None else ids
            if ids is None:
                given[number] = _ANY
            else:
                given[number] = ids if len(ids) else _NOTHING
        return given

    def checks_for(self, patterns: Patterns) -> tuple[Programs | None, dict[int, Array]]:
        """Those for the text; and by slot, the ids that a query of words alone excludes."""
        checks = self._by_number(patterns)
        left = {n: check for n, check in checks.items() if _words_alone(check, False) is None}
        if not left:
            return None, {}
        excluded = {n: ids for n in left if (ids := _words_alone(left[n], True)) is not None}
        entries = np.flatnonzero(np.isin(patterns.numbers, list(left)))
        slots, numbers = run_of(patterns.slots, entries), patterns.numbers[entries]
        owners = run_of(patterns.shapes[patterns.queries], slots)
        in_text = np.isin(owners, owners[~np.isin(numbers, list(excluded))])
        in_tables = zip(slots[~in_text].tolist(), numbers[~in_text].tolist(), strict=True)
        by_slot = {slot: excluded[number] for slot, number in in_tables}
        if not in_text.any():
            return None, by_slot
        compiler, of_slots = Compiler(), np.full(len(patterns.kinds), -1)
        added = {n: compiler.add(check, self._layers, self._most_words) for n, check in left.items()}
        of_slots[slots[in_text]] = [added[number] for number in numbers[in_text].tolist()]
        return compiler.programs(of_slots), by_slot


def _words_alone(check: Check, is_negated: bool) -> Array | None:
    """The ids that it allows, or those that it excludes, if that is all that it does."""
    if isinstance(check, Among) and check.column == WORDS and check.is_negated == is_negated:
        return check.codes
    return None
