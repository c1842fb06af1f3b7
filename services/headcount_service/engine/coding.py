"""A batch's conditions: the words that they put in its slots, and what is left to check."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from headcount_common.corpora.layers import LEMMA, WORD
from headcount_service.engine.code_sets import Among, Check, Coder, words_of
from headcount_service.engine.occurrences import SEARCH_COST
from headcount_service.engine.programs import Compiler, Programs
from headcount_service.errors import WorkLimitError
from headcount_service.native.memory import Array
from headcount_service.patterns.conditions import MARK, Test, parse_condition, tests_in
from headcount_service.patterns.failures import Failures, PatternError
from headcount_service.patterns.groups import Run
from headcount_service.patterns.patterns import Patterns, run_of
from headcount_service.spelling import MARKS
from headcount_service.store.columns import WORDS
from headcount_service.store.layers import Layers
from headcount_service.store.opening import Store
from headcount_service.store.vocabulary import UNKNOWN
from headcount_service.work import Work

_FEW_WORDS, _UNMET_SHOWN, _VALUES_SHOWN = 64, 3, 60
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
            try:
                for term in _conditions_in(shapes):
                    if term not in self._checks:
                        self._checks[term] = self._coder.check_of(term[1:])
            except PatternError as error:
                failures.add(position, error.cause)
                sound[position] = [()]
            except WorkLimitError:
                raise self._work.refusal(position) from None
        return sound

    def unmet_tests(self, shapes: list[Run]) -> list[str]:
        """In words: those of a query's tests that no token passes."""
        conditions = (parse_condition(term[1:]) for term in _conditions_in(shapes))
        tests = dict.fromkeys(test for condition in conditions for test in tests_in(condition))
        unmet = (test for test in tests if self._coder.codes_of(test).is_empty)
        return [
            f"no token has {test.written[:80]}{self._offer(test)}"
            for test in islice(unmet, _UNMET_SHOWN)
        ]

    def _offer(self, test: Test) -> str:
        layer, shown = self._layers[test.layer], _VALUES_SHOWN
        found = self._coder.codes_of(replace(test, any_case=True)).codes
        if len(found):
            return f", but some have {test.written[:80]}%c, in another letter case"
        if test.value.endswith("*") and not test.value.endswith(".*"):
            return "; in a condition, any letters are .*"
        if test.layer == LEMMA and not self._coder.codes_of(replace(test, layer=WORD)).is_empty:
            return f', but some have word="{test.value[:80]}"'
        if layer.values is None or test.layer == LEMMA:
            return ""
        if test.layer == "feats":
            return '; a value is all of its features, so one of them is feats=".*Tense=Past.*"'
        values = [value for value in layer.values.words.strings() if value not in MARKS]
        return f", only {' '.join(values[:shown])}{' ...' if values[shown:] else ''}"

    def _by_number(self, patterns: Patterns) -> dict[int, Check]:
        terms = patterns.words.take(numbers := patterns.conditions).strings()
        return dict(zip(numbers.tolist(), map(self._checks.__getitem__, terms), strict=True))

    def ids_for(self, patterns: Patterns) -> dict[int, Array]:
        """As `look_up` takes them: among these are the words of all that pass."""
        given: dict[int, Array] = {}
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
        added = {
            n: compiler.add(check, self._layers, self._most_words) for n, check in left.items()
        }
        of_slots[slots[in_text]] = [added[number] for number in numbers[in_text].tolist()]
        return compiler.programs(of_slots), by_slot


def _conditions_in(shapes: list[Run]) -> list[str]:
    terms = (slot[0] for shape in shapes for slot in shape if isinstance(slot, tuple))
    return [term for term in dict.fromkeys(terms) if term[0] == MARK]


def _words_alone(check: Check, is_negated: bool) -> Array | None:
    """The ids that it allows, or those that it excludes, if that is all that it does."""
    if isinstance(check, Among) and check.column == WORDS and check.is_negated == is_negated:
        return check.codes
    return None
