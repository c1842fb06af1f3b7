"""What a path such as `messages.content` finds in a record, as text or as a name."""

import json
import re
from collections.abc import Iterable, Iterator

from headcount_common.corpora.fields import find_name

ABSENT = object()
"""The value of a field that the record lacks. That of a null is None."""

DEEPEST = 8
_SURROGATE = re.compile("[\ud800-\udfff]")
_PHRASE = re.compile(r"\S\s+\S|\w[.?!…。？！]+$|[^\W\d_]{20}")
_MARK = re.compile(r"[^\w\s]+")


def value_at(record: object, path: str, depth: int = 0) -> object:
    """A path passes through a list, and gives the list of what it finds in the items."""
    if isinstance(record, dict):
        if path in record:
            return record[path]
        names = list(record)
        for first, _, rest in ((path, "", ""), path.partition(".")):
            if (place := find_name(names, first)) is not None:
                value = record[names[place]]
                return value_at(value, rest, depth + 1) if rest else value
    elif isinstance(record, list) and depth < DEEPEST:
        values = [value_at(item, path, depth + 1) for item in record]
        found = [value for value in values if value is not ABSENT]
        return found if found or not values else ABSENT
    return None if is_missing(record) else ABSENT


def leaves(record: object, path: str = "", *, in_lists: bool) -> Iterator[tuple[str, object]]:
    """Each value that holds no others, with its path."""
    waiting = [(path, record)]
    while waiting:
        path, value = waiting.pop()
        if isinstance(value, dict):
            named = ((f"{path}.{name}" if path else name, item) for name, item in value.items())
            waiting += reversed(list(named))
        elif not isinstance(value, list):
            yield path, value
        elif in_lists:
            waiting += [(path, item) for item in reversed(value)] or [(path, None)]


def beside(record: object, paths: list[str], above: str = "") -> Iterator[tuple[str, object]]:
    """The values that are on none of these folded paths. A list that is on one is left out."""
    for name, value in record.items() if isinstance(record, dict) else ():
        folded = (above + name.strip()).casefold()
        if any(path.startswith(f"{folded}.") for path in paths):
            yield from beside(value, paths, f"{above}{name}.")
        elif folded not in paths:
            yield above + name, value


def paths_in(record: object, path: str = "") -> list[str]:
    return list(dict.fromkeys(path for path, _ in leaves(record, path, in_lists=True) if path))


def are_words(items: Iterable[str], *, tokenized: bool) -> bool:
    """Whether the items of a field's lists are words, rather than turns or paragraphs."""
    items = list(filter(str.strip, items))
    if tokenized:
        return 2 * sum(" " in item for item in items) < len(items)
    phrases = sum(bool(_PHRASE.search(item)) for item in items)
    marks = sum(bool(_MARK.fullmatch(item)) for item in items)
    return phrases <= marks or 10 * phrases < len(items)


def as_name(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():  # pandas, in a column with gaps.
        value = int(value)
    return None if is_missing(value) else whole_characters(str(value)).strip()


def as_cell(value: object) -> object:
    """Such as can be written to any file."""
    if isinstance(value, list | dict):
        written = json.dumps(value, ensure_ascii=False, default=str)
        return value if written == whole_characters(written) else whole_characters(written)
    return whole_characters(value) if isinstance(value, str) else value


def is_missing(value: object) -> bool:
    return value is None or value is ABSENT or value != value  # pandas has NaN for a missing text.


def whole_characters(text: str) -> str:
    """Text that was cut to a length can end in half of an emoji."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
