"""The word that was probably meant."""

import string

from headcount_service.query.index import Index
from headcount_service.query.work import Work

_LENGTHS = range(3, 25)
_ACCENTED = {"a": "àáâäãå", "c": "ç", "e": "èéêë", "i": "íîï", "n": "ñ", "o": "óôöõø", "u": "ùúûü"}
_TIMES_AS_COMMON = 100


def nearest_word(index: Index, word: str, work: Work) -> str | None:
    """The commonest word one slip of the finger away, if it is far commoner than this one."""
    if len(word) not in _LENGTHS or not word.isalpha() or 1 not in index.manifest.orders:
        return None
    words = [word, *sorted(_slips(word) - {word})]
    counts = index.counts(words, tokenize=False, work=work).counts
    best = int(counts.argmax())
    return words[best] if counts[best] > _TIMES_AS_COMMON * int(counts[0]) else None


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
