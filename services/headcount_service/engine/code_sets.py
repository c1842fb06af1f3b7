"""A token's condition, with the codes of an index's columns in place of its values."""

from collections.abc import Callable
from functools import cache, cached_property, reduce
from typing import NamedTuple

import numpy as np

from headcount_common.corpora.fields import listed
from headcount_common.corpora.layers import LEMMA, WORD
from headcount_common.text.characters import composed, index_spelling
from headcount_service.engine.globbing import find_matches
from headcount_service.engine.lookup import ID_COST, find_ids
from headcount_service.engine.value_sets import globs_around, literals_in, matcher
from headcount_service.native.memory import Array
from headcount_service.native.words import Words, byte_array
from headcount_service.patterns import conditions
from headcount_service.patterns.conditions import Condition, Joined, Not, Related, Test
from headcount_service.patterns.failures import PatternError
from headcount_service.spelling import SENTENCE_END, SENTENCE_START
from headcount_service.store.columns import WORDS
from headcount_service.store.layers import Layer, Layers
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader
from headcount_service.store.vocabulary import spell
from headcount_service.work import Work

_MARKS = SENTENCE_START, SENTENCE_END
_ROWS_A_TEST, _ROWS_A_LITERAL = 2000, 1000
_WORDS_AT_A_TIME = 1 << 18
ADD_LAYERS = "`headcount build FILES --keep-text --annotate` gives an index lemmas, tags and heads"


class Among(NamedTuple):
    """A set of one column's codes."""

    column: int
    codes: Array
    """Sorted and distinct."""
    is_negated: bool = False

    def negated(self) -> "Among":
        return Among(self.column, self.codes, not self.is_negated)

    def both(self, other: "Among") -> "Among":
        if self.is_negated and other.is_negated:
            return self._replace(codes=np.union1d(self.codes, other.codes))
        one, other = (other, self) if self.is_negated else (self, other)
        if not len(other.codes):
            return one if other.is_negated else other
        is_shared = other.codes.take(other.codes.searchsorted(one.codes), mode="clip") == one.codes
        return Among(one.column, one.codes[is_shared != other.is_negated])

    @property
    def is_empty(self) -> bool:
        return not self.is_negated and not len(self.codes)


class All(NamedTuple):
    parts: list["Check"]
    is_negated: bool = False
    """`a | b` is `!(!a & !b)`."""

    def negated(self) -> "All":
        return All(self.parts, not self.is_negated)


class Having(NamedTuple):
    relation: str
    part: "Check"
    is_negated: bool = False

    def negated(self) -> "Having":
        return Having(self.relation, self.part, not self.is_negated)


Check = Among | All | Having


def parts_of(check: Check) -> list[Check]:
    """What must all hold."""
    return check.parts if isinstance(check, All) and not check.is_negated else [check]


def all_of(checks: list[Check]) -> Check:
    """With one set for each column, and those first."""
    sets, others = dict[int, Among](), list[Check]()
    for part in (part for check in checks for part in parts_of(check)):
        if not isinstance(part, Among):
            others.append(part)
        else:
            sets[part.column] = sets[part.column].both(part) if part.column in sets else part
    parts = [*sets.values(), *others]
    return All(parts) if parts[1:] else parts[0]


def layer_named(layers: Layers, name: str) -> Layer:
    if name.lower() not in layers.names:
        if layers.names == [WORD]:
            raise PatternError(None, f"this index has no layer {name[:80]!r}; {ADD_LAYERS}")
        raise PatternError(None, f"there is no layer {name[:80]!r}, only {listed(layers.names)}")
    return layers[name.lower()]


class Coder:
    """Codes the conditions of one batch, and finds each value once."""

    def __init__(
        self,
        store: Store,
        layers: Layers,
        normalised: Callable[[str], str],
        any_case: bool,
        work: Work,
    ) -> None:
        self._store, self._layers, self._normalised = store, layers, normalised
        self._any_case, self._work = any_case, work
        self.codes_of = cache(self._codes_of)

    def check_of(self, text: str) -> Check:
        """No sentence mark passes it."""
        check = self._coded(conditions.parse_condition(text))
        sets = [part for part in parts_of(check) if isinstance(part, Among)]
        if all(part.is_negated for part in parts_of(check)):
            column = sets[0].column if sets else WORDS
            check = all_of([check, Among(column, self._marks_in(column), is_negated=True)])
        return check

    def _coded(self, condition: Condition) -> Check:
        match condition:
            case Test():
                return self.codes_of(condition)
            case Not(part):
                return self._coded(part).negated()
            case Related(relation, part):
                if not self._layers.has_heads:
                    raise PatternError(None, f"this index has no heads; {ADD_LAYERS}")
                return Having(relation, self._coded(part))
            case Joined(needs_all, parts):
                checks = list(map(self._coded, parts))
                sizes = [len(check.codes) for check in checks if isinstance(check, Among)]
                self._work.charge(_ROWS_A_TEST * len(checks) + len(sizes) * sum(sizes), 0)
                return (
                    all_of(checks) if needs_all else all_of([c.negated() for c in checks]).negated()
                )

    def _marks_in(self, column: int) -> Array:
        values = self._layers.in_column(column).values
        return (
            self._word_marks if values is None else np.array(sorted(values.find(_MARKS)), np.int64)
        )

    @cached_property
    def _word_marks(self) -> Array:
        with self._store.reader() as reader:
            ids = find_ids(reader, Words.of(_MARKS), False, self._work)[1]
        return np.sort(ids[ids >= 0])

    def _codes_of(self, test: Test) -> Among:
        layer, is_text = layer_named(self._layers, test.layer), test.layer in (WORD, LEMMA)
        manifest, any_case = self._store.manifest, test.any_case or (self._any_case and is_text)
        expression = test.value.replace(" ", "\xa0")
        expression = (index_spelling if is_text and manifest.tokenizer else composed)(expression)
        self._work.charge(_ROWS_A_TEST, 0)
        literals = literals_in(expression)
        if "$" in expression and layer.values and not is_text:  # As in Penn's tag `PRP$`.
            tags = expression.split("|")
            literals = tags if len(layer.values.find(tags)) == len(tags) else literals
        if literals is not None:
            self._work.charge(_ROWS_A_LITERAL * len(literals), 0)
            literals = [self._normalised(word) if is_text else word for word in literals]
            literals = [word for word in literals if word not in _MARKS]
        folds = any_case or (is_text and manifest.lowercase)
        if layer.values is None:
            with self._store.reader() as reader:
                if literals is not None:
                    ids = find_ids(reader, Words.of(literals), any_case, self._work)[1]
                else:
                    ids = self._matching_words(reader, expression, folds)
            self._work.charge(ID_COST * len(ids), 0)
            found = Among(WORDS, np.unique(ids[ids >= 0]).astype(np.int64))
            return found.both(Among(WORDS, self._word_marks, is_negated=True))
        if literals is not None and not any_case:
            values = np.array(sorted(set(layer.values.find(literals))), np.int64)
        else:
            if literals is not None:
                expression = "|".join(map(conditions.escaped, literals))
            values = matcher(expression, folds, self._work)(layer.values.words)
            values = values[~np.isin(values, layer.values.find(_MARKS))]
        return Among(layer.column, values)

    def _matching_words(self, reader: Reader, expression: str, any_case: bool) -> Array:
        """The vocabulary's lists of beginnings and endings leave few words to try."""
        among = matcher(expression, any_case, self._work)
        found: list[Array] = [np.zeros(0, np.int64)]
        for glob in globs_around(expression):
            ids = find_matches(reader, byte_array(glob.encode()), any_case, self._work.meter)
            self._work.charge(0, 0)
            for start in range(0, len(ids), _WORDS_AT_A_TIME):
                some = ids[start : start + _WORDS_AT_A_TIME].astype(np.int64)
                found.append(some[among(Words.from_lines(spell(reader, some)))])
        return np.concatenate(found)


def words_of(check: Check, layers: Layers, most: int) -> Array | None:
    """Sorted ids, among which each token that passes has its word. None if over `most`."""
    found: Array | None = None
    if isinstance(check, All):
        parts = [part.negated() if check.is_negated else part for part in check.parts]
        known = [ids for part in parts if (ids := words_of(part, layers, most)) is not None]
        if not check.is_negated:
            return min(known, key=len, default=None)
        found = reduce(np.union1d, known) if len(known) == len(parts) else None
    elif isinstance(check, Among) and not check.is_negated and len(check.codes) <= most:
        is_direct = check.column == WORDS or check.is_empty
        found = check.codes if is_direct else layers.forms(check.column, check.codes)
    return found if found is not None and len(found) <= most else None
