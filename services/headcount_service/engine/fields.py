"""Documents' fields as questions use them: which documents `where` means, and what `by` parts."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from headcount_common.corpora.fields import find_name, listed
from headcount_common.text.characters import composed
from headcount_service.errors import QueryError
from headcount_service.native.memory import Array
from headcount_service.store.documents import Documents
from headcount_service.work import Work

Value = str | int | float | bool
Where = Mapping[str, Value | Sequence[Value]]
UNLABELLED = "unlabelled"
ADD_FIELDS = "`headcount build FILES --keep-text --meta FIELD` keeps a record's"

_NUMBER = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)|([0-9]{3}0)s", re.I)
_DATE = re.compile(r"([0-9]{4})(?:[-/]([01]?[0-9])(?:[-/]([0-3]?[0-9])(?:[T ].*)?)?)?")
_DAY_AS_NUMBER = re.compile(r"([12][0-9]{3})([01][0-9])([0-3][0-9])(?:T.*)?")
_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}(?![0-9])")
_RANGE = re.compile(r"(.*?) ?\.\. ?(.*)")
_SPAN_OF_YEARS = re.compile(r"([0-9]{4}) ?[-–] ?([0-9]{4})")
_NAMES_A_TIME = re.compile("date|year|time", re.I)
_ROWS_A_SEGMENT, _ROWS_A_CHOICE, _ITEMS_A_ROW = 20, 2000, 4


class Field:
    def __init__(self, name: str, values: list[str], of_segment: Array) -> None:
        """The first value is empty, and stands for none."""
        self.name, self.values, self.of_segment = name, values, of_segment

    def parts(self, is_chosen: Array) -> tuple[list[str], Array]:
        """The values that these segments have, in order; and each segment's place among them."""
        labels, ranks = self._in_order
        held = np.zeros(len(labels), np.bool_)
        held[ranks[self.of_segment[is_chosen]]] = True
        return list(compress(labels, held)), (held.cumsum() - 1).clip(0)[ranks][self.of_segment]

    def having(self, wanted: Sequence[Value], work: Work) -> Array:
        """By segment: whether it has one of these values, or lies in one of these ranges."""
        is_wanted = np.zeros(len(self.values), np.bool_)
        for given in wanted:
            text = _tidied(str(given))
            for one in [text] if _folded(text) in self._places else re.split(r" ?[,|] ?", text):
                work.charge(_ROWS_A_CHOICE + len(self.values) // _ITEMS_A_ROW, 0)
                is_wanted[self._meant_by(one)] = True
        found: Array = is_wanted[self.of_segment]
        return found

    def _meant_by(self, text: str) -> Array | list[int]:
        if self._is_of_dates and _day(text) and len(text) <= len("2011-05-04"):
            return self._between(text, text)
        if places := self._places.get(_folded(text)):
            return places
        if found := _RANGE.fullmatch(text) or _SPAN_OF_YEARS.fullmatch(text):
            return self._between(found[1], found[2])
        if _number(text) is not None and self._is_of_numbers:
            return self._between(text, text)
        values = listed(self._in_order[0])
        raise QueryError(None, f"no document has the {self.name} {text[:80]!r}, only {values}")

    def _between(self, low: str, high: str) -> Array:
        bounds: tuple[float | None, float | None]
        if self._is_of_dates:
            spans, bounds = self._days, (_day(low), _day(high, is_last=True))
        elif self._is_of_numbers:
            spans, bounds = self._numbers, (_number(low), _number(high, is_last=True))
        else:
            odd = next((v for v in self._with_digits if not _day(v)), self.values[-1])
            raise QueryError(
                None,
                f"a range needs numbers, or dates such as 2011-05-04, and the field {self.name} "
                f"has {odd[:80]!r}; for dates in another form, ask for {self.name}.year",
            )
        least, most = bounds[0] if low else -math.inf, bounds[1] if high else math.inf
        if least is None or most is None or least > most:
            example = "2011-05-04..2012" if self._is_of_dates else "1990..1999"
            cause = f"{low[:40]}..{high[:40]} is no range of {self.name}"
            raise QueryError(None, f"{cause}; give the least and then the greatest: {example}")
        return np.flatnonzero((spans[0] >= least) & (spans[-1] <= most))

    @cached_property
    def _in_order(self) -> tuple[list[str], Array]:
        """The values as they are shown, and each one's place among those."""
        spellings = {
            UNLABELLED if 0 in own else self.values[own[0]]: own for own in self._places.values()
        }
        labels, ranks = sorted(spellings, key=_natural), np.empty(len(self.values), np.int64)
        for rank, label in enumerate(labels):
            ranks[spellings[label]] = rank
        return labels, ranks

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        """By folded value: those of its spellings, such as `News` and `news`."""
        places = defaultdict(list)
        for place, value in enumerate(self.values):
            places[_folded(value or UNLABELLED)].append(place)
        return dict(places)

    @cached_property
    def _with_digits(self) -> list[str]:
        """The others, such as `unknown`, lie in no range."""
        return [value for value in self.values if re.search(r"\d", value)]

    @cached_property
    def _is_of_numbers(self) -> bool:
        return bool(self._with_digits) and None not in map(_number, self._with_digits)

    @cached_property
    def _is_of_dates(self) -> bool:
        values = self._with_digits
        could_be_numbers = self._is_of_numbers and not all(map(_DAY_AS_NUMBER.fullmatch, values))
        return bool(values) and not could_be_numbers and all(map(_day, values))

    @cached_property
    def _numbers(self) -> Array:
        return np.array([list(map(_number, self.values))], float)

    @cached_property
    def _days(self) -> Array:
        """The first and the last that each may be."""
        ends = ([_day(value, is_last=last) for value in self.values] for last in (False, True))
        return np.array(list(ends), float)


class Fields:
    """Those of one index. Each is read when it is first needed, and then kept."""

    def __init__(self, documents: Documents) -> None:
        self._documents, self.names = documents, documents.field_names
        self._read: dict[str, Field] = {}

    def chosen(self, where: Where, work: Work) -> Array:
        """By segment. Each field must have one of its values."""
        is_chosen = np.ones(len(self._documents.ends), np.bool_)
        for name, wanted in where.items():
            work.charge(len(is_chosen) // _ITEMS_A_ROW, 0)
            values = [wanted] if isinstance(wanted, Value) else wanted
            is_chosen &= self.named(name, work).having(values, work)
        return is_chosen

    def named(self, name: str, work: Work) -> Field:
        """A stored one, or the `month`, `year` or `decade` of one that has dates."""
        stored, unit = self._source_of(_tidied(name))
        key = f"{stored}.{unit}" if unit and "." in name else unit or stored
        if key not in self._read:
            work.charge(
                _ROWS_A_SEGMENT * len(self._documents.ends) + self._documents.field_bytes, 0
            )
            values, of_segment = self._documents.field(stored)
            if unit:
                derived = list(map(_UNITS[unit], values))
                if not any(derived):
                    cause = f"the field {stored} has no {unit}s, but values such as"
                    raise QueryError(None, f"{cause} {values[-1][:80]!r}")
                places = {value: place for place, value in enumerate(dict.fromkeys(derived))}
                values, of_segment = list(places), np.array([*map(places.get, derived)])[of_segment]
            self._read[key] = Field(key, values, of_segment)
        return self._read[key]

    def _source_of(self, name: str) -> tuple[str, str]:
        if (place := find_name(self.names, name)) is not None:
            return self.names[place], ""
        stored, _, unit = name.rpartition(".")
        if (unit := unit.lower()) in _UNITS:
            usual = [stored] if stored else ["date"] if unit == "month" else ["year", "date"]
            for place in (find_name(self.names, one) for one in usual):
                if place is not None:
                    return self.names[place], unit
            times = [] if stored else list(filter(_NAMES_A_TIME.search, self.names))
            if len(times) == 1:
                return times[0], unit
            if times:
                choices = listed([f"{time}.{unit}" for time in times])
                raise QueryError(None, f"several fields have a {unit}; choose among {choices}")
        if not self.names:
            raise QueryError(None, f"this index's documents have no fields; {ADD_FIELDS}")
        raise QueryError(None, f"there is no field {name[:80]!r}, only {listed(self.names)}")


def _tidied(text: str) -> str:
    return composed(" ".join(text.split()))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _number(text: str, *, is_last: bool = False) -> float | None:
    """For a decade, such as `1990s`, its first year or its last."""
    if not (found := _NUMBER.fullmatch(_folded(text))):
        return None
    return float(found[1]) if found[1] else float(found[2]) + (9 if is_last else 0)


def _day(text: str, *, is_last: bool = False) -> int | None:
    """As 20110504. For a year or a month, the first day, or a number past the last."""
    if not (found := _DATE.fullmatch(text) or _DAY_AS_NUMBER.fullmatch(text)):
        return None
    year, month, day = (int(part or (99 if is_last else 1)) for part in found.groups())
    return 10_000 * year + 100 * month + day


def _year(text: str) -> str:
    if day := _day(text):
        return str(day // 10_000)
    return found[0] if (found := _YEAR.search(text)) else ""


def _month(text: str) -> str:
    found = _DATE.fullmatch(text) or _DAY_AS_NUMBER.fullmatch(text)
    return f"{found[1]}-{found[2]:0>2}" if found and found[2] else ""


def _decade(text: str) -> str:
    return f"{year[:-1]}0s" if (year := _year(text)) else ""


_UNITS: dict[str, Callable[[str], str]] = {"month": _month, "year": _year, "decade": _decade}


def _natural(label: str) -> tuple[bool, float, str, str]:
    number = _number(label)
    return label == UNLABELLED, math.inf if number is None else number, label.casefold(), label
