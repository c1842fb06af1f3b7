"""What templates can ask about a head and an argument, beyond the two words' attributes."""

import numpy as np

from headcount_common.kernels import kernel
from headcount_parser.arrays import Ints
from headcount_parser.learning.features import Column, Group, Templates, symbols
from headcount_parser.learning.tokens import Attributes, Tokens, distance_bin

_COUNTED = ("verb", "noun", "punctuation", "conjunction", "marker")
_MOST_COUNTED = 3


def verbs_around(tokens: Tokens) -> Attributes:
    """How many verbs the sentence has on either side of each word, up to 2."""
    verbs = np.cumsum(tokens["verb"], dtype=np.int64)
    first = tokens.roots[tokens.sentence[tokens.words]]
    last = tokens.roots[tokens.sentence[tokens.words] + 1] - 1
    return {
        "verbs_before": np.minimum(verbs[tokens.words - 1] - verbs[first], 2),
        "verbs_after": np.minimum(verbs[last] - verbs[tokens.words], 2),
    }


def pair_group(
    tokens: Tokens, templates: Templates, owners: Ints, head: Ints, argument: Ints
) -> Group:
    """Adds `dir`, `dist`, and counts of the words between: `verbs`, `like_head` and so on."""
    word = tokens["word"]
    _, pos = np.unique(tokens["pos"], return_inverse=True)
    opening = np.isin(word, symbols("([{")).astype(np.int64) - np.isin(word, symbols(")]}"))
    marks = [*(tokens[kind] for kind in _COUNTED), opening, word == symbols('"')]
    running = np.cumsum(np.column_stack([*marks, pos[:, None] == np.arange(pos.max() + 1)]), axis=0)
    *counted, enclosures, like_head, like_argument = _count_between(running, pos, head, argument)
    extras: dict[str, Column] = {
        **{f"{kind}s": counts for kind, counts in zip(_COUNTED, counted, strict=True)},
        "enclosures": enclosures,
        "like_head": like_head,
        "like_argument": like_argument,
        "same_word": word[head] == word[argument],
        "dir": argument > head,
        "dist": distance_bin(head, argument),
    }
    return tokens.group(templates, owners, {"h": head, "a": argument}, extras)


def between_group(
    tokens: Tokens, templates: Templates, owners: Ints, head: Ints, argument: Ints
) -> Group:
    """A row for each coarse tag that occurs between the two words, as the atom `between`."""
    names, pos = np.unique(tokens["pos"], return_inverse=True)
    running = np.cumsum(pos[:, None] == np.arange(len(names)), axis=0, dtype=np.int32)
    inner = running[np.maximum(head, argument) - 1] > running[np.minimum(head, argument)]
    pair, tag = np.nonzero(inner)
    head, argument = head[pair], argument[pair]
    extras: dict[str, Column] = {"between": names[tag], "dir": argument > head}
    return tokens.group(templates, owners[pair], {"h": head, "a": argument}, extras)


@kernel
def _count_between(running: Ints, pos: Ints, head: Ints, argument: Ints) -> Column:
    """`running` has totals of each kind, of open brackets, of quotes, and of each coarse tag."""
    kinds = len(_COUNTED)
    counts = np.empty((kinds + 3, len(head)), np.uint32)
    for pair in range(len(head)):
        left, right = min(head[pair], argument[pair]), max(head[pair], argument[pair]) - 1
        for kind in range(kinds):
            counts[kind, pair] = min(running[right, kind] - running[left, kind], _MOST_COUNTED)
        brackets = np.sign(running[right, kinds] - running[left, kinds]) + 1
        quotes = (running[right, kinds + 1] - running[left, kinds + 1]) & 1
        counts[kinds, pair] = 2 * brackets + quotes
        for row, word in ((kinds + 1, head[pair]), (kinds + 2, argument[pair])):
            tag = kinds + 2 + pos[word]
            counts[row, pair] = min(running[right, tag] - running[left, tag], _MOST_COUNTED)
    return counts
