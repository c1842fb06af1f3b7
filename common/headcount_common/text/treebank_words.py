"""Words that treebanks and published counts spell differently."""

from headcount_common.text.characters import index_spelling

BRACKET_NAMES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
NEGATION_IN_FULL = {"n't": "not", "ca": "can", "wo": "will", "sha": "shall"}
_PLAIN = {name: mark for mark, name in BRACKET_NAMES.items()} | {"``": '"', "''": '"', "`": "'"}


def plain_spelling(word: str) -> str:
    """A word without the treebank's special spellings of brackets, quotes and slashes."""
    return index_spelling(_PLAIN.get(word, word).replace("\\/", "/").replace("\\*", "*"))
