"""Web features as readable strings, for other people's parsers."""

from collections.abc import Iterable

import numpy as np

from headcount_client import Client
from headcount_common.errors import HeadcountError
from headcount_parser.formats.arguments import checked_words
from headcount_parser.formats.tags import Tag, checked_tags
from headcount_parser.learning.features import name_features
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.features import WebFeatures, untrained_web_features
from headcount_parser.web_features.trained import TrainedCounts

LONGEST_SENTENCE = 300
"""Every pair of words is an arc, so the output grows with the square of the length."""


def arc_features(
    words: Iterable[str],
    tags: Iterable[str | Tag],
    client: Client,
    web: TrainedCounts | None = None,
) -> dict[tuple[int, int], list[str]]:
    """The features of every (head, argument), with words counted from 1.

    A tag is a UPOS, an XPOS, or a pair of both. Paraphrases and word classes are learnt from a
    treebank, so they come only with an MST model's `web`.
    """
    words = checked_words(words)
    tagged = checked_tags(tags, len(words))
    if len(words) > LONGEST_SENTENCE:
        raise HeadcountError(
            f"the sentence has {len(words):,} words, and the limit is {LONGEST_SENTENCE}; split it"
        )
    web = web if isinstance(web, WebFeatures) else untrained_web_features(client)
    lookup, tokens = web.look_up(client, Tokens([words]).tagged(tagged))
    head, argument = np.add(np.nonzero(~np.eye(len(words), dtype=bool)), 1)
    strings, names = web.strings(tokens), [list[str]() for _ in head]
    for group in web.groups(web.evidence(lookup, tokens, head, argument)):
        for feature in name_features(group, strings):
            names[feature.owner].append(feature.name)
    return dict(zip(zip(head.tolist(), argument.tolist(), strict=True), names, strict=True))
