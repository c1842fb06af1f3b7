"""Conditions on layers and relatives as arrays, for the kernels that check them in the text."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.code_sets import All, Among, Check, Having, parts_of, words_of
from headcount_service.engine.lookup import Batch
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.patterns.conditions import HEAD
from headcount_service.store.columns import IN_SHARD, WORDS, Layout, code_at, head_at, list_children
from headcount_service.store.layers import Layers
from headcount_service.store.reader import Reader
from headcount_service.work import spend

# A step tests the token at its DEPTH, or puts a relative of it at the next depth.
ACTION, DEPTH, COLUMN, LOW, HIGH, IS_NEGATED, YES, NO = range(8)
_TEST, _TO_HEAD, _TO_FIRST_CHILD, _TO_NEXT_CHILD = range(4)
PASSED, _FAILED = -1, -2
# A condition has plain tests, of the token or at depth 1 of its head; the first step of the rest;
# and perhaps a test of a relative's word.
FIRST_TEST, END_TEST, REST, OF_RELATIVE, IS_HEAD = range(5)
MOST_DEPTHS = 20
_STEP_COST, _COLUMNS_FETCHED = 8, 3


class Programs(NamedTuple):
    of_slots: Array
    """Each slot's condition, or -1."""
    conditions: Array
    steps: Array
    codes: Array
    """A test has those from LOW to HIGH."""


class Relatives(NamedTuple):
    """By depth: the token in hand, its children, and how many of those are still to be tried."""

    tokens: Array
    children: Array
    left: Array


def need_text(batch: Batch, programs: Programs | None) -> Array:
    """By query: whether it has a condition that no table can answer."""
    if not programs:
        return np.zeros(len(batch.queries) - 1, np.bool_)
    found: Array = np.diff(offsets_of(programs.of_slots >= 0)[batch.shapes[batch.queries]]) > 0
    return found


def no_programs(slots: int) -> Programs:
    return Compiler().programs(np.full(slots, -1))


class Compiler:
    def __init__(self) -> None:
        self._conditions, self._steps = list[list[int]](), list[list[int]]()
        self._codes, self._size = list[Array]([np.zeros(0, np.int64)]), 0
        self._places: dict[int, int] = {}

    def programs(self, of_slots: Array) -> Programs:
        conditions = np.array(self._conditions, np.int64).reshape(-1, IS_HEAD + 1)
        steps = np.array(self._steps, np.int64).reshape(-1, NO + 1)
        return Programs(of_slots, conditions, steps, np.concatenate(self._codes))

    def add(self, check: Check, layers: Layers, most_words: int) -> int:
        """Returns its number."""
        parts, first, others = parts_of(check), len(self._steps), list[Check]()
        for part in parts:
            if isinstance(part, Among):
                self._entry(part, 0, PASSED, _FAILED)
            elif tests := _tests_of_the_head(part):
                for test in tests:
                    self._entry(test, 1, PASSED, _FAILED)
            else:
                others.append(part)
        end, rest = len(self._steps), self._entry(All(others), 0, PASSED, _FAILED)
        relatives = [
            (ids, part.relation == HEAD)
            for part in parts
            if isinstance(part, Having) and not part.is_negated
            if (ids := words_of(part.part, layers, most_words)) is not None
        ]
        of_relative, is_head = -1, False
        if relatives:
            # Ids go by frequency, so the highest first id is likely the rarest.
            ids, is_head = max(relatives, key=lambda found: found[0].min(initial=IN_SHARD))
            of_relative = self._entry(Among(WORDS, ids), 0, PASSED, _FAILED)
        self._conditions.append([first, end, rest, of_relative, is_head])
        return len(self._conditions) - 1

    def _entry(self, check: Check, depth: int, yes: int, no: int) -> int:
        """Adds steps that go on to `yes` or `no`, and returns the first."""
        if isinstance(check, Among):
            if id(check.codes) not in self._places:  # Many conditions share a tag's codes.
                self._places[id(check.codes)] = self._size
                self._codes.append(check.codes)
                self._size += len(check.codes)
            low = self._places[id(check.codes)]
            test = check.column, low, low + len(check.codes), check.is_negated
            return self._added([_TEST, depth, *test, yes, no])
        if check.is_negated:
            yes, no = no, yes
        if isinstance(check, All):
            for part in reversed(check.parts):
                yes = self._entry(part, depth, yes, no)
            return yes
        if check.relation == HEAD:
            inner = self._entry(check.part, depth + 1, yes, no)
            return self._added([_TO_HEAD, depth, 0, 0, 0, 0, inner, no])
        following = self._added([_TO_NEXT_CHILD, depth, 0, 0, 0, 0, PASSED, no])
        self._steps[following][YES] = inner = self._entry(check.part, depth + 1, yes, following)
        return self._added([_TO_FIRST_CHILD, depth, 0, 0, 0, 0, inner, no])

    def _added(self, step: list[int]) -> int:
        self._steps.append(step)
        return len(self._steps) - 1


def _tests_of_the_head(check: Check) -> list[Check]:
    """If that is all there is to it."""
    if not isinstance(check, Having) or check.relation != HEAD or check.is_negated:
        return []
    parts = parts_of(check.part)
    return parts if all(isinstance(part, Among) for part in parts) else []


@borrowing_kernel
def passes(
    reader: Reader,
    layout: Layout,
    programs: Programs,
    step: int,
    relatives: Relatives,
    meter: Array,
) -> bool:
    """Whether the token at depth 0 does, from this step on."""
    steps, tokens = programs.steps, relatives.tokens
    while step >= 0 and spend(meter, _STEP_COST):
        action, depth = steps[step, ACTION], steps[step, DEPTH]
        token = tokens[depth]
        if action == _TEST:
            code = code_at(reader, layout, steps[step, COLUMN], token)
            is_in = is_among(programs.codes, steps[step, LOW], steps[step, HIGH], code)
            goes_on = is_in != (steps[step, IS_NEGATED] != 0)
        elif action == _TO_HEAD:
            tokens[depth + 1] = head_at(reader, layout, token)
            goes_on = tokens[depth + 1] != token
        else:
            children = relatives.children[depth]
            if action == _TO_FIRST_CHILD:
                relatives.left[depth] = list_children(reader, layout, token, children)
            relatives.left[depth] -= 1
            tokens[depth + 1], goes_on = children[relatives.left[depth]], relatives.left[depth] >= 0
        step = steps[step, YES] if goes_on else steps[step, NO]
    return step == PASSED


@borrowing_kernel
def is_among(codes: Array, low: int, high: int, code: int) -> bool:
    size = high - low
    while size > 1:
        half = size >> 1
        low, size = low + half if codes[low + half] <= code else low, size - half
    found: bool = size > 0 and codes[low] == code
    return found


@borrowing_kernel
def tests_of(programs: Programs, condition: int) -> tuple[int, int]:
    """The steps of its plain tests. A slot without a condition has none."""
    if condition < 0:
        return 0, 0
    return programs.conditions[condition, FIRST_TEST], programs.conditions[condition, END_TEST]


@kernel
def codes_of(programs: Programs, step: int) -> Array:
    return programs.codes[programs.steps[step, LOW] : programs.steps[step, HIGH]]


@kernel
def columns_of_rest(programs: Programs, condition: int) -> Array:
    """The first few that its other steps test. Those follow the plain tests, and end with REST."""
    columns, used = np.empty(_COLUMNS_FETCHED, np.int64), 0
    for step in range(tests_of(programs, condition)[1], programs.conditions[condition, REST] + 1):
        if programs.steps[step, ACTION] == _TEST and used < len(columns):
            columns[used], used = programs.steps[step, COLUMN], used + 1
    return columns[:used]
