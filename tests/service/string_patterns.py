"""Patterns with globs, alternatives and gaps: how they are written, and what they match."""

import re
from collections import Counter
from itertools import product

from hypothesis import strategies as st

from tests.service.brute_force import WORDS as PLAIN_WORDS

WORDS = [*PLAIN_WORDS[:4], ",", "w1", "a|b", "|", "ſw", "nation", *PLAIN_WORDS[4:], "._PUNCT"]
WORDS = list(dict.fromkeys(WORDS))

# A token is a range of lengths, or a list of choices. A choice is the text around its stars.
_pieces = st.sampled_from(
    ["", "", "w", "1", "2", "t", "T", "he", "é", "σ", "s", "nation", "*", "al"]
)
_words = st.sampled_from([*WORDS[:16], "<S>", "</S>", "absent"]).map(lambda word: [word])
_globs = st.lists(_pieces, min_size=2, max_size=4).filter(any)
_gaps = st.builds(lambda least, more: range(least, least + more + 1), *[st.integers(0, 2)] * 2)
_tokens = st.one_of(
    st.just(range(1, 2)),
    _gaps,
    st.lists(_words, min_size=1, max_size=1),
    st.lists(_words | _globs, min_size=1, max_size=3),
)


def patterns(longest=5, tokens=4):
    return st.lists(_tokens, min_size=1, max_size=tokens).filter(
        lambda pattern: all(1 <= len(shape) <= longest for shape in shapes(pattern))
    )


def written(pattern):
    def token(own):
        if isinstance(own, range):
            return "*" if own == range(1, 2) else f"*{{{own[0]},{own[-1]}}}"
        escaped = ([re.sub(r"[*|\\]", r"\\\g<0>", piece) for piece in choice] for choice in own)
        return "|".join(map("*".join, escaped))

    return " ".join(map(token, pattern))


def shapes(pattern):
    """Each distinct way to give its gaps their lengths. None is a wildcard."""
    ways = [[[None] * n for n in own] if isinstance(own, range) else [[own]] for own in pattern]
    found = [[slot for part in chosen for slot in part] for chosen in product(*ways)]
    return [shape for place, shape in enumerate(found) if shape not in found[:place]]


def matches(counts, pattern, fold=str):
    """Each n-gram with the first shape that matches it, and its count."""
    seen = set()
    for shape in shapes(pattern):
        tests = [
            slot
            and re.compile("|".join(".*".join(re.escape(fold(p)) for p in own) for own in slot))
            for slot in shape
        ]
        for ngram, count in counts.items():
            if len(ngram) == len(shape) and all(
                not test or test.fullmatch(fold(word))
                for test, word in zip(tests, ngram, strict=True)
            ):
                if ngram not in seen:
                    yield shape, ngram, count
                seen.add(ngram)


def _varies(slot):
    return slot is None or len(slot) > 1 or len(slot[0]) > 1


def fillers(counts, pattern, fold=str):
    found = Counter()
    for shape, ngram, count in matches(counts, pattern, fold):
        found[tuple(w for w, slot in zip(ngram, shape, strict=True) if _varies(slot))] += count
    return sorted(found.items(), key=lambda item: (-item[1], item[0]))


def variant_counts(counts, pattern):
    found = Counter()
    for shape, ngram, count in matches(counts, pattern):
        found[str(shape), *(slot and w for w, slot in zip(ngram, shape, strict=True))] += count
    return sorted(found.values(), reverse=True)


def is_word(token):
    parts = [part for part in token.split("_") if part]
    is_lettered = parts and all(any(map(str.isalnum, part)) for part in parts)
    return bool(is_lettered) and token not in ("<S>", "</S>")
