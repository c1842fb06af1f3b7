"""The kernel that reads queries, against a JSON parser."""

import json
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount_service.patterns.queries import Queries

texts = st.text(st.sampled_from('ab *\\"/\t\n\r\x0b\0é\xa0中👍[],')) | st.text()
texts |= st.text('ab *,"', min_size=50, max_size=140)
slots = st.none() | texts | st.lists(texts, min_size=1, max_size=3)
batches = st.lists(texts | st.lists(slots, max_size=4), max_size=5)
words = st.text("ab*|é", min_size=1)
shapes = st.lists(st.none() | words | st.lists(texts, min_size=1, max_size=3), max_size=4)


def scanned(patterns):
    words, shapes = patterns.words.strings(), patterns.shapes[patterns.queries]
    entries = [
        [words[number] for number in patterns.numbers[start:end]]
        for start, end in pairwise(patterns.slots)
    ]
    assert patterns.wildcards.tolist() == [not slot for slot in entries]
    return [entries[start:end] for start, end in pairwise(shapes)]


def expected(batch):
    def words(slot):
        listed = [slot] if isinstance(slot, str) else slot or []
        return [re.sub(r"[\t-\r]", " ", word) for word in listed]

    def slots(query):
        if not isinstance(query, str):
            return query
        return [None if token == "*" else token for token in re.findall(r"[^ \t-\r]+", query)]

    return [list(map(words, slots(query))) for query in batch]


LAYOUTS = [{}, {"indent": 1}, {"separators": (",", ":")}]


@given(batches, st.booleans(), st.sampled_from(LAYOUTS))
@settings(max_examples=500)
def test_any_batch_is_read_as_json_has_it(batch, ensure_ascii, layout):
    queries = Queries(json.dumps(batch, ensure_ascii=ensure_ascii, **layout).encode())
    assert scanned(queries.tokens()) == expected(batch)
    assert list(queries) == batch


@given(batches.filter(bool), st.data())
def test_some_queries_can_be_replaced(batch, data):
    changes = data.draw(st.dictionaries(st.integers(0, len(batch) - 1), shapes))
    changed = [changes.get(position, query) for position, query in enumerate(batch)]
    replaced = Queries.of(batch).tokens().replaced({at: [new] for at, new in changes.items()})
    assert scanned(replaced) == expected(changed)
    assert len(replaced.words.spans) == len(set(replaced.numbers))


@given(
    st.lists(st.sampled_from([*'[[]],,""" \\a1\n', "null", "\\u00", "\\ud83d", "\\udc4d", "e9"]))
)
@settings(max_examples=1500)
def test_nothing_is_taken_that_json_would_refuse(pieces):
    source = ("[" + "".join(pieces)).encode()
    try:
        queries = Queries(source)
    except ValueError:
        return
    assert scanned(queries.tokens()) == expected(json.loads(source[: queries.end]))


@pytest.mark.parametrize(
    "source",
    [
        b'["a",]',
        b'[["a",]]',
        b"[[[]]]",
        b'[[["a",null]]]',
        b"[1]",
        b'["\xff"]',
        b'["\\ud800"]',
        b'["a',
    ],
)
def test_faults(source):
    with pytest.raises(ValueError):
        Queries(source)
