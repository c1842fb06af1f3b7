"""The word, or the way to write a phrase, that was probably meant."""

import string
from collections.abc import Iterator

from headcount_service.patterns.notation import as_query, is_literal, slots_of, written
from headcount_service.questions.index import Index
from headcount_service.work import Work

_LENGTHS = range(3, 25)
_ACCENTED = {"a": "àáâäãå", "c": "ç", "e": "èéêë", "i": "íîï", "n": "ñ", "o": "óôöõø", "u": "ùúûü"}
_TIMES_AS_COMMON = 100
_MOST_TOKENS_REJOINED = 8


def nearest_word(index: Index, word: str, work: Work) -> str | None:
    """The commonest word one slip of the finger away, if it is far commoner than this one."""
    if len(word) not in _LENGTHS or not word.isalpha() or 1 not in index.manifest.orders:
        return None
    words = [word, *sorted(_slips(word) - {word})]
    counts, _ = index.count(index.whole, words, False, False, work)
    best = int(counts.argmax())
    return words[best] if counts[best] > _TIMES_AS_COMMON * int(counts[0]) else None


def rejoined(index: Index, query: str, unknown: set[str], any_case: bool, work: Work) -> str | None:
    """The commonest other way to join its words: `don't` for `dont`, `website` for `web-site`."""
    if len(tokens := query.split()) > _MOST_TOKENS_REJOINED:
        return None
    lacking = [index.resolver.normalised(token) in unknown for token in tokens]
    split = {
        way: index.resolver.tokenizer.split(way, 0, work) for way in _joinings(tokens, lacking)
    }
    if not (ways := [way for way, slots in split.items() if index.resolver.holds(slots)]):
        return None
    queries = [as_query(split[way]) for way in ways]
    counts, _ = index.count(index.whole, queries, False, any_case, work)
    if not counts.any():
        return None
    best = ways[counts.argmax()]
    return best if index.manifest.tokenizer else written(split[best])


def _joinings(tokens: list[str], lacking: list[bool]) -> Iterator[str]:
    is_word = [is_literal(*slots_of(token)) and len(token) <= _LENGTHS[-1] for token in tokens]
    for place, word in enumerate(tokens):
        if not is_word[place]:
            continue
        before, after, forms = tokens[:place], tokens[place + 1 :], []
        if "-" in word.strip("-"):
            forms += [word.replace("-", " "), word.replace("-", "")]
        elif word.isalpha():
            forms += [f"{word[:cut]}'{word[cut:]}" for cut in (-1, -2, 1) if len(word) > abs(cut)]
            cuts = range(1, len(word) - 1) if lacking[place] else ()
            forms += [word[:cut] + joint + word[cut:] for cut in cuts for joint in " -"]
        yield from (" ".join([*before, form, *after]) for form in forms)
        if after and is_word[place + 1] and word.isalpha() and after[0].isalpha():
            for joint in "", "-", "'":
                yield " ".join([*before, word + joint + after[0], *after[1:]])


def _slips(word: str) -> set[str]:
    if ord(last := max(word)) < 0x250:
        letters = string.ascii_lowercase
    else:  # Small alphabets lie together in Unicode.
        letters = "".join(filter(str.islower, map(chr, range(ord(last) - 32, ord(last) + 32))))
    slips = set()
    for place in range(len(word) + 1):
        head, here, tail = word[:place], word[place : place + 1], word[place + 1 :]
        slips |= {head + tail, head + tail[:1] + here + tail[1:]}
        for letter in (letters.upper() if here.isupper() else letters) + _ACCENTED.get(here, ""):
            slips |= {head + letter + tail, head + letter + here + tail}
    return slips
