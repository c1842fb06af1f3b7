"""The first conjunct of a coordination, however many follow it."""

from collections.abc import Sequence

from headcount_parser.constituency.heads import CONJUNCTIONS, NEVER_HEADS

_SEPARATORS = (",", ":", *CONJUNCTIONS)
_MODIFIERS = ("DT", "PDT", "PRP$", "CD", "JJ", "JJR", "JJS", "VBN", "ADJP", "RB", "ADVP")
_MIXED_PHRASES = ("UCP", "ADJP", "JJP", "ADVP")
_KINDS = {
    label: kind
    for kind, labels in {
        "noun": "NN NNS NNP NNPS NP NML NX PRP",
        "verb": "VB VBD VBG VBN VBP VBZ MD VP",
        "adjective": "JJ JJR JJS ADJP JJP",
        "preposition": "IN TO",
        "clause": "S SINV SQ SBARQ FRAG",
    }.items()
    for label in labels.split()
}


def first_conjunct(label: str, children: Sequence[str], head: int) -> int:
    """From the child that the head rules chose, back through any conjuncts before it."""
    last_conjunction = max(
        (place for place, child in enumerate(children) if child in CONJUNCTIONS), default=-1
    )
    while found := _conjunct_before(children, head):
        earlier, separator = found
        between = children[separator + 1 : head]
        if head < last_conjunction:
            # Within a list. A comma may also follow an opening phrase, which is of another kind.
            joined = label in _MIXED_PHRASES or _kind(children[earlier]) == _kind(children[head])
        elif separator == last_conjunction:
            # `cats and small dogs`, but not `stock and bond prices`, which shares its head.
            alike = children[earlier] == children[head]
            joined = all(c in NEVER_HEADS or (alike and c in _MODIFIERS) for c in between)
        else:
            joined = False
        if not joined:
            break
        head = earlier
    return head


def _conjunct_before(children: Sequence[str], head: int) -> tuple[int, int] | None:
    """The child that comes before the nearest separator to the left, and that separator."""
    places = iter(range(head - 1, -1, -1))
    separator = next((place for place in places if children[place] in _SEPARATORS), 0)
    for place in places:
        if children[place] in CONJUNCTIONS and children[separator] not in CONJUNCTIONS:
            separator = place
        elif children[place] not in NEVER_HEADS and children[place] not in CONJUNCTIONS:
            return place, separator
    return None


def _kind(label: str) -> str:
    return _KINDS.get(label, label)
