"""Head rules after Collins (1999, appendix A).

Stored rerankers' features rest on these, so a change here changes their answers.
"""

from collections.abc import Sequence
from functools import lru_cache

from headcount_parser.formats.tags import PUNCTUATION

CONJUNCTIONS = ("CC", "CONJP")
NEVER_HEADS = PUNCTUATION | {"-LRB-", "-RRB-", "HYPH", "EDITED"}

_LEFT, _RIGHT = 1, -1
# The end from which to search, and the labels to search for, one after the other. NML, JJP and NX
# are later additions to the treebank, and go with NP and ADJP.
_PRIORITIES = {
    "ADJP": (_LEFT, "NNS QP NN $ ADVP JJ VBN VBG ADJP JJP JJR NP NML JJS DT FW RBR RBS SBAR RB"),
    "ADVP": (_RIGHT, "RB RBR RBS FW ADVP TO CD JJR JJ IN NP NML JJS NN"),
    "CONJP": (_RIGHT, "CC RB IN"),
    "FRAG": (_RIGHT, ""),
    "INTJ": (_LEFT, ""),
    "LST": (_RIGHT, "LS :"),
    "NAC": (_LEFT, "NN NNS NNP NNPS NP NML NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW"),
    "PP": (_RIGHT, "IN TO VBG VBN RP FW"),
    "PRN": (_LEFT, ""),
    "PRT": (_RIGHT, "RP"),
    "QP": (_LEFT, "$ IN NNS NN JJ RB DT CD NCD QP JJR JJS"),
    "RRC": (_RIGHT, "VP NP ADVP ADJP PP"),
    "S": (_LEFT, "TO IN VP S SBAR ADJP UCP NP"),
    "SBAR": (_LEFT, "WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG"),
    "SBARQ": (_LEFT, "SQ S SINV SBARQ FRAG"),
    "SINV": (_LEFT, "VBZ VBD VBP VB MD VP S SINV ADJP NP"),
    "SQ": (_LEFT, "VBZ VBD VBP VB MD VP SQ"),
    "UCP": (_RIGHT, ""),
    "VP": (_LEFT, "TO VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP"),
    "WHADJP": (_LEFT, "CC WRB JJ ADJP"),
    "WHADVP": (_RIGHT, "CC WRB"),
    "WHNP": (_LEFT, "WDT WP WP$ WHADJP WHPP WHNP"),
    "WHPP": (_RIGHT, "IN TO FW"),
}
# Each search takes the first child that has any of its labels.
_NOMINAL = [
    (_RIGHT, "NN NNP NNPS NNS NX NML POS JJR"),
    (_LEFT, "NP"),
    (_RIGHT, "$ ADJP PRN"),
    (_RIGHT, "CD"),
    (_RIGHT, "JJ JJS RB QP"),
]
_SEARCHES = {
    label: (end, [(end, wanted) for wanted in labels.split()])
    for label, (end, labels) in (_PRIORITIES | {"JJP": _PRIORITIES["ADJP"]}).items()
} | dict.fromkeys(("NP", "NML", "NX"), (_RIGHT, _NOMINAL))


@lru_cache(maxsize=1 << 16)
def head_child(label: str, children: tuple[str, ...]) -> int:
    """Which of a phrase's children is its head. A label with no rule takes the first."""
    end, searches = _SEARCHES.get(label, (_LEFT, []))
    places = range(len(children))
    found = (
        place
        for start, wanted in searches
        for place in places[::start]
        if children[place] in wanted.split()
    )
    content = (place for place in places[::end] if children[place] not in NEVER_HEADS)
    return _before_conjunction(children, next(found, next(content, places[::end][0])))


def _before_conjunction(children: Sequence[str], head: int) -> int:
    if head >= 2 and children[head - 1] in CONJUNCTIONS:
        before = (place for place in range(head - 2, -1, -1) if children[place] not in NEVER_HEADS)
        return next(before, head)
    return head
